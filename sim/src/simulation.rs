//! One run of a scenario.

use crate::control::ControlPlane;
use crate::driver::Driver;
use crate::hpc::Hpc;
use crate::network::Network;
use crate::scenario::{self, Names};
use crate::traffic::Traffic;
use crate::{Options, Scenario, Summary};
use sinckit_model::Behaviour;
use sinckit_wire::{Frame, FrameBuf, Nanos, Profile, Setup};
use std::ops::ControlFlow;

pub struct Simulation {
    network: Network,
    drivers: Vec<Box<dyn Driver>>,
    interfaces: Vec<String>,
    limit: Nanos,
    snap: usize,
    summary: Summary,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What a judge of the frames has to be told.
    pub setup: Setup,
    pub summary: Summary,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recording {
    /// The links' names, by [`Frame::port`].
    pub interfaces: Vec<String>,
    pub frames: Vec<FrameBuf>,
    pub setup: Setup,
    pub summary: Summary,
}

impl Simulation {
    /// It fails for options that do not fit the scenario.
    pub fn new(scenario: &Scenario, options: &Options) -> Result<Self, String> {
        let seed = options.seed.unwrap_or(scenario.seed);
        let mut setup = scenario.setup.clone();
        setup.congestion.mode = options.mode.unwrap_or(setup.congestion.mode);
        let names = Names::new(&setup.topology);

        let mut faults = scenario.faults.clone();
        for (nodes, name) in &options.faults {
            faults.extend(scenario::place_fault(&names, nodes, name)?);
        }
        let mut behaviours = vec![Behaviour { seed, ..Behaviour::default() }; names.graph().len()];
        let idle = scenario::idle_faults(&faults, scenario.sinc.is_some(), &setup);
        for (node, fault) in faults {
            behaviours[node].faults.push(fault);
        }

        let recorded = match &options.links {
            Some(links) => names.links(links)?,
            None => scenario.recorded.clone(),
        };
        let snap = options.snap.or(scenario.snap).map(scenario::check_snap).transpose()?;
        let mut summary = Summary::new(&scenario.name, seed, &setup);
        summary.notes = [&scenario.notes[..], &idle].concat();
        let interfaces = recorded.iter().map(|&link| setup.topology.links[link].name()).collect();
        let limit = setup.topology.epoch + scenario.limit.0;
        let network = Network::new(&scenario.profile, setup, seed, behaviours, &recorded)?;
        Ok(Self {
            interfaces,
            limit,
            snap: snap.map_or(usize::MAX, |snap| snap as usize),
            summary,
            drivers: drivers(scenario, &network),
            network,
        })
    }

    /// The names of the recorded links, by [`Frame::port`].
    pub fn interfaces(&self) -> &[String] {
        &self.interfaces
    }

    /// `record` gets each frame on a recorded link as its first bit is sent, and may stop the run.
    /// An outbound frame goes from the link's first end to its second.
    pub fn run(self, record: &mut dyn FnMut(&Frame<'_>) -> ControlFlow<()>) -> Outcome {
        let Self { mut network, mut drivers, mut summary, limit, snap, .. } = self;
        let (ending, end) = network.run(&mut drivers, limit, snap, record);
        let mut setup = network.finish(&mut summary);
        for driver in drivers {
            driver.finish(&mut setup, &mut summary);
        }
        summary.close(ending, setup.topology.epoch, end);
        Outcome { setup, summary }
    }
}

fn drivers(scenario: &Scenario, network: &Network) -> Vec<Box<dyn Driver>> {
    let mut drivers: Vec<Box<dyn Driver>> = Vec::new();
    for work in &scenario.works {
        drivers.push(Box::new(Traffic::new(work, network.seed())));
    }
    if let Some(plan) = &scenario.hpc {
        drivers.push(Box::new(Hpc::new(plan)));
    }
    if let Some(brief) = &scenario.sinc {
        drivers.push(Box::new(ControlPlane::new(brief, network)));
    }
    drivers
}

/// Runs the text of a scenario, and keeps its frames.
pub fn record(text: &str, profile: &Profile, options: &Options) -> Result<Recording, String> {
    let scenario =
        Scenario::parse("scenario", text.as_bytes(), profile).map_err(|error| error.to_string())?;
    let simulation = Simulation::new(&scenario, options)?;
    let (interfaces, mut frames) = (simulation.interfaces().to_vec(), Vec::new());
    let Outcome { setup, summary } = simulation.run(&mut |frame| {
        let mut kept = FrameBuf::from(frame);
        kept.origin.number = frames.len() as u64 + 1;
        frames.push(kept);
        ControlFlow::Continue(())
    });
    Ok(Recording { interfaces, frames, setup, summary })
}
