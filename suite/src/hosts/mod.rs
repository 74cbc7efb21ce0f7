//! The hosts that send a case's frames: by the clock alone, or in a closed loop, where what they
//! send next depends on the answers.

mod closed;
mod host;
mod lock;

use crate::Trial;
use schemars::JsonSchema;
use serde::Deserialize;
use sinckit_model::{Node, Sink};
use sinckit_wire::units::Share;
use sinckit_wire::{Frame, FrameBuf, Nanos};
use std::num::NonZeroU16;

/// A case's key `hosts`.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Policy {
    /// The contributions that a host may have unanswered.
    window: NonZeroU16,
    /// Of first transmissions, on the way to the device.
    loss: Share,
}

impl Default for Policy {
    fn default() -> Self {
        Self { window: NonZeroU16::MIN, loss: Share(0.0) }
    }
}

/// They send only in [`Node::expire`], and are done when they have no deadline.
pub(crate) trait Hosts: Node {
    /// Why they stopped before their work was done.
    fn surrender(&self) -> Option<String> {
        None
    }
}

pub(crate) fn of<'a>(trial: &Trial<'a>) -> Box<dyn Hosts + 'a> {
    match trial.hosts {
        Some(policy) => Box::new(closed::ClosedLoop::new(trial.frames, trial.profile, policy)),
        None => Box::new(OpenLoop(trial.frames)),
    }
}

/// What is still to be sent.
pub(crate) struct OpenLoop<'a>(pub &'a [FrameBuf]);

impl Node for OpenLoop<'_> {
    fn receive(&mut self, _: &Frame<'_>, _: &mut Sink<'_>) {}

    fn deadline(&self) -> Option<Nanos> {
        self.0.first().map(|frame| frame.time)
    }

    fn expire(&mut self, now: Nanos, sink: &mut Sink<'_>) {
        while let Some((frame, rest)) = self.0.split_first().filter(|(one, _)| one.time <= now) {
            sink(&frame.frame());
            self.0 = rest;
        }
    }
}

impl Hosts for OpenLoop<'_> {}
