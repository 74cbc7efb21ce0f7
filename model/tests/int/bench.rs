//! One node, and frames to give it.

use sinckit_gen::Scenario;
use sinckit_model::Behaviour;
use sinckit_wire::{FieldTable, Frame, Nanos, Packet, Profile, Role, Setup, Source};
use std::sync::LazyLock;

pub const TIME: Nanos = 0x0000_0001_0203_0405;
pub const PROFILE: &str = "int: {probe_marker: 0x1122334455667788}";

static PARSED: LazyLock<Profile> =
    LazyLock::new(|| Profile::parse("profile", PROFILE.as_bytes()).unwrap());
static TABLE: LazyLock<FieldTable> = LazyLock::new(|| FieldTable::compile(&PARSED));

pub type Frames = Vec<Vec<u8>>;

pub struct Bench {
    role: Role,
    setup: Setup,
    pub behaviour: Behaviour,
}

/// `int` is the inside of the setup's key.
pub fn node(role: Role, int: &str) -> Bench {
    let setup = Setup::parse("setup", format!("int: {{{int}}}").as_bytes()).unwrap();
    Bench { role, setup, behaviour: Behaviour::default() }
}

pub fn source(int: &str) -> Bench {
    node(Role::IntSource, int)
}

pub fn transit(int: &str) -> Bench {
    node(Role::IntTransit, int)
}

pub fn sink(int: &str) -> Bench {
    node(Role::IntSink, int)
}

impl Bench {
    /// All that leaves, in its order. Each input lacks `missing` bytes.
    pub fn run_cut(&self, inputs: &[Vec<u8>], missing: u32) -> Frames {
        let mut node =
            sinckit_model::node(self.role, &PARSED, &self.setup, &self.behaviour).unwrap();
        let mut outputs = Vec::new();
        for bytes in inputs {
            let frame =
                Frame { wire_len: bytes.len() as u32 + missing, ..Frame::ethernet(TIME, bytes) };
            node.receive(&frame, &mut |frame| outputs.push(frame.bytes.to_vec()));
        }
        outputs
    }

    /// The packets, and the reports.
    pub fn run(&self, inputs: &[Vec<u8>]) -> (Frames, Frames) {
        self.run_cut(inputs, 0).into_iter().partition(|bytes| !is_report(bytes))
    }

    pub fn packets(&self, inputs: &[Vec<u8>]) -> Frames {
        self.run(inputs).0
    }
}

fn is_report(bytes: &[u8]) -> bool {
    values(bytes, "udp.dstport").first() == Some(&32766)
}

/// `entries` is the inside of a scenario's `traffic`.
pub fn craft(entries: &str) -> Frames {
    craft_scenario(&format!("traffic: [{entries}]"))
}

pub fn craft_scenario(text: &str) -> Frames {
    let scenario = Scenario::parse("scenario", text.as_bytes(), &PARSED).unwrap();
    let (mut source, mut frames) = (scenario.frames(None), Vec::new());
    while source.advance().unwrap() {
        frames.push(source.frame().bytes.to_vec());
    }
    frames
}

pub fn walk(bytes: &[u8]) -> Packet {
    Packet::walk(&Frame::ethernet(0, bytes), &PARSED)
}

pub fn values(bytes: &[u8], name: &str) -> Vec<u128> {
    let (field, packet) = (TABLE.get(name).unwrap(), walk(bytes));
    let slots = (0..).map_while(|nth| TABLE.locate(field, nth, &packet, bytes));
    slots.map(|slot| slot.get(bytes)).collect()
}

/// Every occurrence of a field, through all frames.
pub fn column(frames: &[Vec<u8>], name: &str) -> Vec<u128> {
    frames.iter().flat_map(|bytes| values(bytes, name)).collect()
}

/// Whether computing every checksum afresh changes nothing.
pub fn is_sound(bytes: &[u8]) -> bool {
    let mut repaired = bytes.to_vec();
    walk(bytes).repair_checksums(&mut repaired);
    repaired == bytes
}
