//! From samples to probabilities.

mod features;
mod history;
mod model;
mod pace;
mod rhythm;
mod series;
mod tracker;

pub(crate) use features::{Features, INPUTS};
pub use model::Model;
pub(crate) use series::{Lesson, Series};
pub(crate) use tracker::{Listener, Tracker};

/// Time passes in intervals, and a forecast covers so many of them.
const INTERVALS_AHEAD: usize = 8;
