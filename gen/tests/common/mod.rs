#![allow(dead_code, reason = "each test file uses a part")]

use sinckit_gen::Scenario;
use sinckit_wire::sinc::Header;
use sinckit_wire::{FieldTable, FrameBuf, Nanos, Packet, Profile, Source};

pub fn profile(text: &str) -> Profile {
    Profile::parse("profile.yaml", text.as_bytes()).unwrap()
}

pub struct Run {
    pub frames: Vec<FrameBuf>,
    profile: Profile,
}

/// `entries` is the inside of the `traffic` list.
pub fn run(entries: &str) -> Run {
    run_under("{}", &format!("traffic: [{entries}]"))
}

pub fn run_under(profile_text: &str, scenario: &str) -> Run {
    let profile = profile(profile_text);
    let scenario = Scenario::parse("s.yaml", scenario.as_bytes(), &profile).unwrap();
    let (mut source, mut frames) = (scenario.frames(None), Vec::new());
    while source.advance().unwrap() {
        frames.push(FrameBuf::from(&source.frame()));
    }
    Run { frames, profile }
}

impl Run {
    pub fn packets(&self) -> impl Iterator<Item = (Packet, &[u8])> {
        self.frames.iter().map(|one| (Packet::walk(&one.frame(), &self.profile), &one.bytes[..]))
    }

    pub fn headers(&self) -> Vec<Header> {
        self.packets().map(|(packet, bytes)| packet.message(bytes).unwrap().header()).collect()
    }

    /// The source and the SeqNum of each packet.
    pub fn names(&self) -> Vec<(u16, u32)> {
        self.headers().iter().map(|header| (header.source, header.seq)).collect()
    }

    /// Every occurrence of a field, through all frames.
    pub fn column(&self, name: &str) -> Vec<u128> {
        let table = FieldTable::compile(&self.profile);
        let field = table.get(name).unwrap();
        let in_frame = |(packet, bytes): (Packet, &[u8])| -> Vec<u128> {
            let slots = (0..).map_while(|nth| table.locate(field, nth, &packet, bytes));
            slots.map(|slot| slot.get(bytes)).collect()
        };
        self.packets().flat_map(in_frame).collect()
    }

    /// Since the first frame.
    pub fn times(&self) -> Vec<Nanos> {
        self.frames.iter().map(|frame| frame.time - self.frames[0].time).collect()
    }
}
