//! A fabric of model nodes in virtual time. The same scenario and seed give the same bytes.
//!
//! A [`Simulation`] of a [`Scenario`] streams the frames of the chosen links, and ends with the
//! setup that judges them and a [`Summary`]. [`record`] does all that in memory.

mod control;
mod driver;
mod hpc;
mod network;
mod options;
mod scenario;
mod simulation;
mod summary;
mod traffic;

pub use hpc::{HpcSummary, Placement};
pub use options::Options;
pub use scenario::Scenario;
pub use simulation::{Outcome, Recording, Simulation, record};
pub use summary::{Decision, Sinc, SincTask, Slots, Step};
pub use summary::{Ending, Job, Summary, Tally, Times, Transfers};
