//! A device in its default lab, fed from a scenario.

use sinckit_gen::Scenario;
use sinckit_model::fabric::{Plan, Switch};
use sinckit_model::{Behaviour, Fault, Node};
use sinckit_wire::{FieldTable, Frame, FrameBuf, Nanos, Packet, Profile, Role, Setup};
use sinckit_wire::{Source, Topology};
use std::rc::Rc;

/// When a scenario starts.
pub const EPOCH: Nanos = 1_767_225_600_000_000_000;
/// What a flow's default packet of 1066 bytes takes at the lab's 100 Mbit/s.
pub const PACKET_TIME: Nanos = (1066 + 24) * 80;

pub struct Bench {
    pub profile: Profile,
    pub setup: Setup,
    pub behaviour: Behaviour,
    role: Role,
}

/// Frames, in the order of their time, which counts from the scenario's start.
pub struct Seen {
    pub frames: Vec<FrameBuf>,
    table: Rc<FieldTable>,
    profile: Rc<Profile>,
}

impl Bench {
    pub fn new(role: Role, profile: &str, setup: &str) -> Self {
        let mut setup = Setup::parse("setup", setup.as_bytes()).unwrap();
        setup.topology = Topology::around(role).unwrap();
        setup.topology.epoch = EPOCH;
        let profile = Profile::parse("profile", profile.as_bytes()).unwrap();
        Self { profile, setup, behaviour: Behaviour::default(), role }
    }

    /// `congestion` is the inside of that key.
    pub fn switch(congestion: &str) -> Self {
        Self::new(Role::CcmSwitch, "{}", &format!("congestion: {{{congestion}}}"))
    }

    pub fn with_fault(mut self, fault: &'static Fault) -> Self {
        self.behaviour.faults.push(fault);
        self
    }

    pub fn plan(&self) -> Rc<Plan> {
        Plan::new(&self.profile, &self.setup, 0).unwrap()
    }

    pub fn build(&self) -> Switch {
        Switch::new(&self.plan(), self.setup.topology.device_index().unwrap(), &self.behaviour)
    }

    /// `entries` is the inside of the `traffic` list.
    pub fn craft(&self, entries: &str) -> Vec<FrameBuf> {
        let text = format!("traffic: [{entries}]");
        let scenario =
            Scenario::parse_in("s", text.as_bytes(), &self.profile, &self.setup).unwrap();
        let (mut source, mut frames) = (scenario.frames(None), Vec::new());
        while source.advance().unwrap() {
            frames.push(FrameBuf::from(&source.frame()));
        }
        frames
    }

    pub fn run(&self, entries: &str) -> Seen {
        let node = sinckit_model::node(self.role, &self.profile, &self.setup, &self.behaviour);
        self.feed(node.unwrap().as_mut(), &self.craft(entries))
    }

    pub fn feed(&self, node: &mut dyn Node, inputs: &[FrameBuf]) -> Seen {
        let mut frames = Vec::new();
        let mut sink =
            |frame: &Frame<'_>| frames.push((&Frame { time: frame.time - EPOCH, ..*frame }).into());
        inputs.iter().for_each(|input| node.receive(&input.frame(), &mut sink));
        node.run_until(Nanos::MAX, &mut sink);
        self.seen(frames)
    }

    pub fn seen(&self, frames: Vec<FrameBuf>) -> Seen {
        assert!(frames.is_sorted_by_key(|frame| frame.time));
        let profile = Rc::new(self.profile.clone());
        Seen { frames, table: Rc::new(FieldTable::compile(&profile)), profile }
    }
}

impl Seen {
    fn field(&self, frame: &FrameBuf, name: &str) -> Option<u128> {
        let packet = Packet::walk(&frame.frame(), &self.profile);
        let slot = self.table.locate(self.table.get(name).unwrap(), 0, &packet, &frame.bytes)?;
        Some(slot.get(&frame.bytes))
    }

    pub fn having(&self, name: &str, value: u128) -> Self {
        let has = |frame: &&FrameBuf| self.field(frame, name) == Some(value);
        Self {
            frames: self.frames.iter().filter(has).cloned().collect(),
            table: self.table.clone(),
            profile: self.profile.clone(),
        }
    }

    pub fn data(&self) -> Self {
        self.having("udp.dstport", 4791)
    }

    pub fn marked(&self) -> Self {
        self.having("ip.dsfield.ecn", 3)
    }

    pub fn notices(&self, kind: u128) -> Self {
        self.having("ccm.notify.type", kind)
    }

    pub fn len(&self) -> usize {
        self.frames.len()
    }

    pub fn column(&self, name: &str) -> Vec<u128> {
        self.frames.iter().filter_map(|frame| self.field(frame, name)).collect()
    }

    /// Each once, in rising order.
    pub fn values(&self, name: &str) -> Vec<u128> {
        self.column(name)
            .into_iter()
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    pub fn times(&self) -> Vec<Nanos> {
        self.frames.iter().map(|frame| frame.time).collect()
    }

    /// The PSNs of one flow with which it takes another port.
    pub fn moves(&self) -> Vec<u128> {
        let data = self.data();
        let ports = data.frames.iter().map(|frame| frame.port);
        let mut path: Vec<_> = data.column("infiniband.bth.psn").into_iter().zip(ports).collect();
        path.sort_unstable();
        path.windows(2).filter(|pair| pair[0].1 != pair[1].1).map(|pair| pair[1].0).collect()
    }

    /// No frame has a wrong checksum or ICRC, or anything else to note.
    #[track_caller]
    pub fn assert_sound(&self) {
        assert!(!self.frames.is_empty());
        for frame in &self.frames {
            let packet = Packet::walk(&frame.frame(), &self.profile);
            assert_eq!(packet.stop, None);
            assert!(!packet.integrity(&frame.bytes).is_damaged(), "{frame:?}");
            assert_ne!(packet.icrc_is_right(&frame.bytes), Some(false), "{frame:?}");
        }
    }
}

pub fn address(text: &str) -> u128 {
    match text.parse().unwrap() {
        std::net::IpAddr::V4(address) => address.to_bits().into(),
        std::net::IpAddr::V6(address) => address.to_bits(),
    }
}

/// Each carrier with each kind that it has room for, as a profile, and the field of its indicator.
pub fn tags() -> impl Iterator<Item = (String, &'static str)> {
    let kinds = [("id", "ccm.tag.ar_id"), ("ipv4", "ccm.tag.ar_ipv4"), ("ipv6", "ccm.tag.ar_ipv6")];
    let all = ["ethernet", "ipv4-option", "ipv6-option"].map(|one| kinds.map(|kind| (one, kind)));
    (all.into_iter()
        .flatten()
        .filter(|&(carrier, (kind, _))| (carrier, kind) != ("ipv4-option", "ipv6")))
    .map(|(carrier, (kind, field))| (format!("ccm: {{carrier: {carrier}, kind: {kind}}}"), field))
}
