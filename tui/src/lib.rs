//! Draws snapshots of the monitor, and turns keys into requests.
//!
//! An [`App`] has no terminal and no clock. [`run`] puts it between the terminal and an [`Engine`],
//! which reads frames on threads of its own, so that drawing never holds up a capture.

mod app;
mod chrome;
mod engine;
mod figures;
mod pane;
mod speed;
mod terminal;
mod theme;
mod views;

pub use app::App;
pub use engine::{Engine, Extent, Phase, Playback, Request, Target, Update};
pub use speed::Speed;
pub use terminal::run;
