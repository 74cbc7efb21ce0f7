//! Which shard sends a frame.

use sinckit_replay::{Error, Reel};
use sinckit_verify::Shard;
use sinckit_wire::{Frame, Packet, Profile};
use std::cell::RefCell;
use std::collections::HashMap;
use std::net::IpAddr;

const MOST_HOSTS: usize = 1 << 20;

/// SINC goes by its Source ID. Everything else goes by its sender, so no flow and no fragmented
/// packet is split, and a switch that learns addresses sees each host on one port.
pub struct Sources<'a> {
    shard: Shard,
    profile: &'a Profile,
    packet: Packet,
    /// By an IP or a MAC address, the number that its first frame gave it.
    hosts: HashMap<u128, u32>,
    /// How many frames fell to other shards.
    pub passed_over: u64,
}

impl<'a> Sources<'a> {
    pub fn new(shard: Shard, profile: &'a Profile) -> Self {
        Self { shard, profile, packet: Packet::default(), hosts: HashMap::new(), passed_over: 0 }
    }

    /// Every shard must ask about every frame, in the same order.
    #[inline]
    pub fn is_own(&mut self, frame: &Frame<'_>) -> bool {
        let shard = self.shard;
        let is_own = !shard.is_part() || shard.owns(self.number(frame));
        self.passed_over += u64::from(!is_own);
        is_own
    }

    fn number(&mut self, frame: &Frame<'_>) -> u32 {
        let Self { packet, hosts, .. } = self;
        packet.rewalk(frame, self.profile);
        let is_sinc = packet.sinc().is_some_and(|layer| !layer.is_quoted());
        let message = packet.message(frame.bytes).filter(|_| is_sinc);
        let source = message.map(|message| u32::from(message.header().source));
        let join = |address, &byte: &u8| address << 8 | u128::from(byte);
        let mac = frame.bytes.get(6..12).unwrap_or_default().iter().fold(0, join);
        let ip = packet.endpoints(frame.bytes).map(|ends| match ends.src {
            IpAddr::V4(address) => address.to_ipv6_mapped().to_bits(),
            IpAddr::V6(address) => address.to_bits(),
        });
        let mut learn = |address: u128, first: Option<u32>| match hosts.len() < MOST_HOSTS {
            true => *hosts.entry(address).or_insert(first.unwrap_or(address as u32)),
            false => hosts.get(&address).copied().unwrap_or(address as u32),
        };
        let by_ip = ip.map(|ip| learn(ip, source));
        let by_mac = learn(mac, source.or(by_ip));
        source.or(by_ip).unwrap_or(by_mac)
    }
}

/// A reel of which only one shard's frames are sent.
pub struct Divided<'a> {
    pub reel: &'a dyn Reel,
    pub sources: RefCell<Sources<'a>>,
}

impl Reel for Divided<'_> {
    fn play(&self, take: &mut dyn FnMut(Option<Frame<'_>>) -> bool) -> Result<(), Error> {
        self.reel.play(take)
    }

    fn name(&self, file: u32) -> String {
        self.reel.name(file)
    }

    fn can_repeat(&self) -> bool {
        self.reel.can_repeat()
    }

    fn is_own(&self, frame: &Frame<'_>) -> bool {
        self.sources.borrow_mut().is_own(frame)
    }
}
