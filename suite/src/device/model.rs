//! The reference nodes as a device.

use super::{Device, Exchange, Trial};
use crate::hosts;
use sinckit_model::{Behaviour, DESTINATION_PORT};
use sinckit_wire::{Frame, FrameBuf, Role};

#[derive(Clone, Debug, Default)]
pub struct Model(pub Behaviour);

impl Device for Model {
    fn name(&self) -> String {
        let faults = self.0.faults.iter().map(|fault| format!(", fault {}", fault.name));
        let variations = self.0.variations.iter().map(|one| format!(", variation {}", one.name));
        faults.chain(variations).fold("the reference switch".into(), |name, part| name + &part)
    }

    fn refuses_setup(&self) -> Option<&str> {
        None
    }

    fn run(&mut self, trial: Trial<'_>) -> Result<Vec<FrameBuf>, String> {
        Ok(self.exchange(Trial { hosts: None, ..trial })?.outputs)
    }

    fn exchange(&mut self, trial: Trial<'_>) -> Result<Exchange, String> {
        let mut behaviour = self.0.clone();
        behaviour.faults.retain(|fault| fault.applies_to(trial.role));
        behaviour.variations.retain(|variation| variation.applies_to(trial.role));
        let mut node = sinckit_model::node(trial.role, trial.profile, trial.setup, &behaviour)?;
        let (mut hosts, is_placed) = (hosts::of(&trial), trial.is_placed());
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        while let Some(now) = hosts.deadline().into_iter().chain(node.deadline()).min() {
            let (sent, heard) = (inputs.len(), outputs.len());
            let mut sink = |frame: &Frame<'_>| outputs.push(FrameBuf::from(frame));
            node.run_until(now, &mut sink);
            hosts.expire(now, &mut |frame| {
                let port = if is_placed { frame.port } else { DESTINATION_PORT + 1 };
                inputs.push(FrameBuf { port, ..frame.into() })
            });
            for frame in &inputs[sent..] {
                node.run_until(now, &mut sink);
                node.receive(&frame.frame(), &mut sink);
            }
            outputs[heard..].iter().for_each(|frame| hosts.receive(&frame.frame(), &mut |_| ()));
        }
        let ports = match trial.role {
            _ if is_placed => trial.port_names(),
            // The model has no routes, so it cannot send on what comes down a tree.
            Role::Switch if trial.setup.has_trees() && has_both_ways(&inputs) => Vec::new(),
            Role::Switch => vec!["the destination's port".into(), "the sources' port".into()],
            _ => Vec::new(),
        };
        let surrender = hosts.surrender();
        Ok(Exchange { inputs: Some(inputs), outputs, ports, surrender, ..Exchange::default() })
    }
}

/// Whether the first frame's receiver sends too.
fn has_both_ways(frames: &[FrameBuf]) -> bool {
    let destination = frames.first().and_then(|first| first.bytes.get(..6));
    frames.iter().any(|frame| frame.bytes.get(6..12) == destination)
}
