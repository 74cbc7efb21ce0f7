//! `gen --shard`, and the start time.

use crate::support::{Folder, assert_says};
use sinckit_replay::{Reader, now};
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{Frame, Item, Nanos, Packet, Port, Profile, Source};
use std::collections::BTreeSet;

type Sent = (Nanos, Port, Vec<u8>);

fn frames(folder: &Folder, name: &str) -> Vec<Sent> {
    let (mut reader, mut frames) = (Reader::open(&folder.path(name), 0).unwrap(), Vec::new());
    while reader.advance().unwrap() {
        if let Item::Frame(frame) = reader.item() {
            frames.push((frame.time, frame.port, frame.bytes.into()));
        }
    }
    frames
}

/// Their union is the whole.
fn divide(folder: &Folder, count: u32) -> Vec<Vec<Sent>> {
    let shard = |index| {
        let line = format!("gen job.yaml --shard {index}/{count} -o in-{{shard}}.pcapng");
        assert_says(&folder.run(&line, 0), &format!("shard {index}/{count}"));
        frames(folder, &format!("in-{index}.pcapng"))
    };
    let shards: Vec<Vec<Sent>> = (0..count).map(shard).collect();
    folder.run("gen job.yaml -o whole.pcapng", 0);
    let mut both = [frames(folder, "whole.pcapng"), shards.concat()];
    both.iter_mut().for_each(|frames| frames.sort());
    assert!(both[0] == both[1], "{} frames became {}", both[0].len(), both[1].len());
    shards
}

#[test]
fn sources_are_dealt_by_their_id_on_every_carrier() {
    let folder = Folder::new();
    let traffic = "traffic:
  - reduce: {sources: 7, rounds: 9, impair: {loss: 10%, reorder: 20%, duplicate: 10%}}
  - reduce: {group: 2, sources: 5, carrier: ethernet, port: 1}
  - lock: {group: 3, tunnel: geneve}
  - sequencer: {group: 4, carrier: rocev2, sources: [9, 300]}";
    folder.write("job.yaml", traffic);
    for (shard, index) in divide(&folder, 3).iter().zip(0..) {
        assert!(!shard.is_empty());
        for (.., bytes) in shard {
            let packet = Packet::walk(&Frame::ethernet(0, bytes), &Profile::default());
            assert_eq!(packet.message(bytes).unwrap().header().source % 3, index);
        }
    }
}

#[test]
fn other_frames_and_fragments_stay_with_their_host() {
    let folder = Folder::new();
    let traffic = "traffic:
  - reduce: {sources: 2}
  - packet: {payload: 40, sources: 6, count: 18, start: 1ms}
  - packet: {payload: 40, sources: 6, count: 18, start: 2ms, fields: {ip.frag_offset: 5}}
  - packet: {headers: [], payload: 40, sources: 6, start: 3ms}";
    folder.write("job.yaml", traffic);
    let hosts = |shard: &Vec<Sent>| BTreeSet::from_iter(shard.iter().map(|(.., bytes)| bytes[11]));
    let hosts: Vec<_> = divide(&folder, 3).iter().map(hosts).collect();
    assert_eq!(hosts.iter().map(BTreeSet::len).sum::<usize>(), 6, "{hosts:?}");
    assert!(hosts.iter().all(|hosts| !hosts.is_empty()), "{hosts:?}");
}

#[test]
fn the_files_of_the_shards_are_the_ports_of_one_run() {
    let folder = Folder::new();
    assert!(divide(&folder, 5).iter().any(|shard| shard.len() > 100));
    let inputs = "--in in-0.pcapng in-1.pcapng in-2.pcapng in-3.pcapng in-4.pcapng";
    folder.run(&format!("switch {inputs} -o out.pcapng"), 0);
    folder.run(&format!("verify {inputs} --out out.pcapng"), 0);
}

#[test]
fn nothing_happens_before_the_start_time_and_one_that_has_passed_is_said() {
    let folder = Folder::with_run("");
    for command in ["gen job.yaml -o late.pcap", "verify --in in.pcap --out out.pcap"] {
        let start = now() / MILLISECOND + 300;
        folder.run(&format!("{command} --start-at {}.{:03}", start / 1000, start % 1000), 0);
        assert!(now() >= start * MILLISECOND);
        let said = folder.run(&format!("{command} --start-at 2020-01-01T01:00:00+01:00"), 0);
        assert_says(&said, "the start time passed");
    }
}
