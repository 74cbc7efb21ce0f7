//! The one trait of everything that the suite can test.

mod model;
mod process;
mod program;

pub use model::Model;
pub use program::Program;

use sinckit_wire::{FrameBuf, Profile, Setup};

/// What a device is given for one case.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Trial<'a> {
    /// In order of time.
    pub frames: &'a [FrameBuf],
    pub profile: &'a Profile,
    pub setup: &'a Setup,
}

pub trait Device {
    /// For the report.
    fn name(&self) -> String;

    /// Why it cannot be given a case's own setup, if it cannot.
    fn refuses_setup(&self) -> Option<&str>;

    /// Starts afresh, takes the frames, and lets its timers run out. Gives all that came out, or
    /// else why it could not be run.
    fn run(&mut self, trial: Trial<'_>) -> Result<Vec<FrameBuf>, String>;
}
