//! The reference switch as a device.

use super::{Device, Trial};
use sinckit_model::Behaviour;
use sinckit_wire::{Frame, FrameBuf, Nanos};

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
        let mut node = sinckit_model::switch(trial.profile, trial.setup, &self.0);
        let mut outputs = Vec::new();
        let mut sink = |frame: &Frame<'_>| outputs.push(FrameBuf::from(frame));
        for frame in trial.frames {
            node.run_until(frame.time, &mut sink);
            node.receive(&frame.frame(), &mut sink);
        }
        node.run_until(Nanos::MAX, &mut sink);
        Ok(outputs)
    }
}
