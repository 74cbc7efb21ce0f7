//! A story's captures in memory, and their verdict.

use crate::manifest::{Capture, FABRIC, INPUT, Maker, Story};
use sinckit_replay::Reader;
use sinckit_verify::{Evidence, Fabric, Options, Report, Verifier};
use sinckit_wire::{FrameBuf, Graph, Item, Profile, Recorded, Setup, Source};
use std::fs;
use std::path::Path;

pub struct Run {
    pub profile: Profile,
    /// Of a fabric, the frames of all its links.
    pub outputs: Vec<FrameBuf>,
    /// `None` for a fabric.
    inputs: Option<Vec<FrameBuf>>,
    interfaces: Vec<String>,
    setup: Setup,
    options: Options,
}

impl Run {
    pub fn of(story: &Story, capture: &Capture) -> Self {
        let is_fabric = story.made_by == Maker::Sim;
        let setup = fs::read(story.source(if is_fabric { FABRIC } else { "setup.yaml" }));
        let setup = setup.map(|text| Setup::parse("setup", &text).unwrap()).unwrap_or_default();
        let (outputs, interfaces) = read(&story.source(&story.name(capture)), (!is_fabric).into());
        let mut options = Options::default();
        options.role = story.role.as_ref().map(|role| role.parse().unwrap()).unwrap_or_default();
        options.files = vec![INPUT.into(), story.name(capture)];
        options.complete = is_fabric;
        options.same_ports = !is_fabric && options.role.is_of_fabric() && interfaces.len() > 1;
        let inputs = (!is_fabric).then(|| read(&story.source(INPUT), 0).0);
        Self { profile: story.profile(), outputs, inputs, interfaces, setup, options }
    }

    /// The places of the frames that a device sent, each with whether a host is next.
    pub fn sent(&self) -> Vec<(usize, bool)> {
        let graph = Graph::new(&self.setup.topology);
        let hosts = (0..graph.len()).filter(|&node| graph.is_host(node));
        let macs = Vec::from_iter(hosts.map(|host| graph.mac(host).0));
        let is_host = |mac: &[u8]| macs.iter().any(|it| it == mac);
        let frames = self.outputs.iter().enumerate();
        let sent = frames.filter(|(_, frame)| !is_host(&frame.bytes[6..12]));
        sent.map(|(index, frame)| (index, is_host(&frame.bytes[..6]))).collect()
    }

    /// With these in place of its own outputs.
    pub fn judge(&self, outputs: &[FrameBuf]) -> Report {
        let Self { profile, setup, options, .. } = self;
        let mut evidence = Evidence::default();
        (evidence.inputs_whole, evidence.outputs_whole) = (true, true);
        let Some(inputs) = &self.inputs else {
            let mut fabric = Fabric::new(profile, setup, options);
            for (name, port) in self.interfaces.iter().zip(0..) {
                fabric.describe_at(port, &[name], Some(port));
            }
            outputs.iter().for_each(|frame| fabric.frame(&frame.frame()));
            return fabric.finish(&evidence);
        };
        let (inputs, outputs) = (vec![Recorded::new(inputs)], vec![Recorded::new(outputs)]);
        if Fabric::is_called_for(setup, options.role, true) {
            let Ok(fabric) = Fabric::read([inputs, outputs], &[], profile, setup, options);
            return fabric.finish(&evidence);
        }
        let Ok(verifier) = Verifier::read(inputs, outputs, profile, setup, options);
        verifier.finish(&evidence)
    }
}

/// The frames, and the names of the interfaces.
fn read(path: &Path, file: u32) -> (Vec<FrameBuf>, Vec<String>) {
    let (mut reader, mut frames) = (Reader::open(path, file).unwrap(), Vec::new());
    while reader.advance().unwrap() {
        if let Item::Frame(frame) = reader.item() {
            frames.push(FrameBuf::from(&frame));
        }
    }
    (frames, reader.summary().interfaces.clone())
}
