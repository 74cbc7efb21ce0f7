//! `replay`, `gen -i` and `capture`, with tcpdump as the witness.

mod capture;
mod record;
mod sending;

use crate::lab::{Host, Lab, Running};
use sinckit_replay::{Marks, Reader, Summary, Writer};
use sinckit_wire::units::MICROSECOND;
use sinckit_wire::{Frame, FrameBuf, Item, Source};

/// Two hosts, joined by a cable from `near` to `far`.
struct Pair {
    sender: Host,
    receiver: Host,
    lab: Lab,
}

impl Pair {
    fn new(mtu: u32) -> Option<Self> {
        let lab = Lab::new()?;
        let (sender, receiver) = (lab.host(), lab.host());
        lab.cable((&sender, "near"), (&receiver, "far"), mtu);
        Some(Self { sender, receiver, lab })
    }

    fn save(&self, name: &str, frames: &[Vec<u8>]) {
        let mut writer = Writer::create(&self.lab.path(name)).unwrap();
        for (bytes, place) in frames.iter().zip(0..) {
            writer.write(&Frame::ethernet(place * 100 * MICROSECOND, bytes)).unwrap();
        }
        writer.finish(Marks::default()).unwrap();
    }

    fn load(&self, name: &str) -> Loaded {
        let mut reader = Reader::open(&self.lab.path(name), 0).unwrap();
        let (mut frames, mut drops) = (Vec::new(), 0);
        while reader.advance().unwrap() {
            match reader.item() {
                Item::Frame(frame) => frames.push(FrameBuf::from(&frame)),
                Item::Drops { count, .. } => drops += count,
            }
        }
        assert_eq!(reader.summary().cut, None);
        Loaded { frames, drops, summary: reader.summary().clone() }
    }

    /// Gives what the command says, and the first `count` frames that tcpdump sees at the far end.
    fn witness(&self, command: &str, code: i32, count: usize) -> (String, Vec<Vec<u8>>) {
        let (tcpdump, before) = (tcpdump(&self.receiver, "far", count), self.arrived());
        let said = self.sender.run(command, code);
        assert_eq!(self.arrived() - before, count as u64, "{said}");
        tcpdump.finish(0);
        (said, self.load("seen.pcap").bytes())
    }

    fn arrived(&self) -> u64 {
        let table = self.receiver.run("grep far: /proc/net/dev", 0);
        table.split_whitespace().nth(2).unwrap().parse().unwrap()
    }
}

struct Loaded {
    frames: Vec<FrameBuf>,
    drops: u64,
    summary: Summary,
}

impl Loaded {
    fn bytes(&self) -> Vec<Vec<u8>> {
        self.frames.iter().map(|frame| frame.bytes.clone()).collect()
    }
}

fn tcpdump(host: &Host, interface: &str, count: usize) -> Running {
    let command = format!("timeout 60 tcpdump -i {interface} -c {count} -B 65536 -w - > seen.pcap");
    host.start(&command).wait_for("listening on")
}

/// With the EtherType of loop tests behind the tags. `flow` ends its source address, and `number`
/// fills it.
fn frame(flow: u8, number: u32, tags: &[u8], len: usize) -> Vec<u8> {
    let header = [&[2, 0, 0, 0, 0, 0xFF, 2, 0, 0, 0, 0, flow], tags, &[0x90, 0]].concat();
    let filling = (0..).flat_map(|place: u32| number.wrapping_add(place << 20).to_be_bytes());
    header.into_iter().chain(filling).take(len).collect()
}

fn numbered(count: u32, len: usize) -> Vec<Vec<u8>> {
    (0..count).map(|number| frame(0, number, &[], len)).collect()
}

/// Plain, with a VLAN, with a priority tag of zeros, and with two tags; from the shortest to the
/// longest that an MTU of 9000 allows, and around the size of AF_XDP's chunks.
fn every_shape(rounds: usize) -> Vec<Vec<u8>> {
    const VLAN: &[u8] = &[0x81, 0, 0xB0, 0x2A];
    let tags = [&[], VLAN, &[0x81, 0, 0, 0], &[0x88, 0xA8, 0, 7, 0x81, 0, 0, 9]];
    let lens = [42, 60, 61, 1514, 2049, 4095, 4096, 4097, 8192, 9014];
    let shapes = tags.into_iter().flat_map(|tags| lens.map(|len| (tags, len)));
    let shapes: Vec<_> = shapes.chain([(VLAN, 9018), (&[], 14)]).collect();
    shapes
        .repeat(rounds)
        .into_iter()
        .zip(0..)
        .map(|((tags, len), number)| frame(0, number, tags, len))
        .collect()
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text:?} lacks one of {parts:?}");
}
