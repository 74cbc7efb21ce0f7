//! The one trait of everything that the suite can test.

mod model;
mod placeholder;
pub(crate) mod process;
mod program;

pub use model::Model;
pub use program::Program;

use crate::hosts::Policy;
use sinckit_wire::{FrameBuf, Link, Profile, Role, Setup};

/// What a device is given for one case.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Trial<'a> {
    /// In order of time.
    pub frames: &'a [FrameBuf],
    pub profile: &'a Profile,
    pub setup: &'a Setup,
    pub role: Role,
    pub(crate) case: &'a str,
    /// The setup is the case's, and says what the device must not serve too.
    pub(crate) owns_setup: bool,
    pub(crate) congests: bool,
    pub(crate) hosts: Option<Policy>,
}

impl Trial<'_> {
    /// Whether the device is a node of a fabric, whose cases give each frame's port and addresses.
    pub(crate) fn is_placed(&self) -> bool {
        is_placed(self.role, self.setup)
    }

    /// How many ports a placed device needs.
    pub(crate) fn ports(&self) -> usize {
        let topology = &self.setup.topology;
        let is_own =
            |link: &&Link| topology.device.as_ref().is_some_and(|one| link.ends.contains(one));
        let used = self.frames.iter().map(|frame| frame.port as usize + 1).max().unwrap_or(0);
        let least = if self.role == Role::CcmHost { 1 } else { 2 };
        topology.links.iter().filter(is_own).count().max(used).max(least)
    }

    /// For the ports of a placed device that is not cabled.
    pub(crate) fn port_names(&self) -> Vec<String> {
        (0..self.ports()).map(|port| format!("port {port}")).collect()
    }
}

pub(crate) fn is_placed(role: Role, setup: &Setup) -> bool {
    role.is_of_fabric() || setup.topology.device.is_some()
}

/// What went in and came out in one trial.
#[derive(Clone, Debug, Default)]
pub struct Exchange {
    /// `None` if they were the trial's frames.
    pub(crate) inputs: Option<Vec<FrameBuf>>,
    pub(crate) outputs: Vec<FrameBuf>,
    /// The names of the ports, if they have the same numbers among inputs and outputs.
    pub(crate) ports: Vec<String>,
    pub(crate) used_registers: bool,
    /// Why the tester's own work cannot be trusted, which leaves nothing to judge.
    pub(crate) spoilt: Option<String>,
    /// Why the hosts left work undone, which rules out a pass.
    pub(crate) surrender: Option<String>,
}

pub trait Device {
    /// For the report.
    fn name(&self) -> String;

    /// Why it cannot be given a case's own setup, if it cannot.
    fn refuses_setup(&self) -> Option<&str>;

    /// Starts afresh, takes the frames, and lets its timers run out. Gives all that came out, or
    /// else why it could not be run.
    fn run(&mut self, trial: Trial<'_>) -> Result<Vec<FrameBuf>, String>;

    /// As [`Self::run`], for a device where what goes in is known only afterwards.
    fn exchange(&mut self, trial: Trial<'_>) -> Result<Exchange, String> {
        Ok(Exchange { outputs: self.run(trial)?, ..Exchange::default() })
    }

    /// How it is cabled, if it is real: it then keeps its state from one case to the next.
    fn wiring(&self) -> Option<&crate::Wiring> {
        None
    }

    /// Whether the run must end here, and why.
    fn halt(&self) -> Option<String> {
        None
    }
}
