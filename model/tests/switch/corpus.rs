//! The reference against captures from a separate implementation, found through `SINCKIT_CORPUS`.

use crate::bench::Bench;
use sinckit_replay::Reader;
use sinckit_wire::sinc::Message;
use sinckit_wire::{FrameBuf, Item, LayerKind, SincProfile, Source};
use std::fs;
use std::path::{Path, PathBuf};

fn read(path: &Path) -> Vec<FrameBuf> {
    let mut reader = Reader::open(path, 0).unwrap();
    let mut frames = Vec::new();
    while reader.advance().unwrap() {
        if let Item::Frame(frame) = reader.item() {
            frames.push(FrameBuf::from(&frame));
        }
    }
    frames
}

/// Any NaN may stand for NaN in a result, and either zero for zero.
fn level_floats(bytes: &mut [u8], profile: &SincProfile) -> Option<()> {
    let message = Message::new(bytes, bytes.len());
    let header = Some(message.header()).filter(|header| header.done)?;
    let layout = message.layout(&header, profile).ok()?;
    let element = layout.operation?.element()?;
    let float = element.float()?;
    for cell in bytes[layout.data_start..].chunks_exact_mut(element.size()) {
        match float.value(profile.byte_order.read(cell)) {
            0.0 => cell.fill(0),
            value if value.is_nan() => cell.fill(0xFF),
            _ => {}
        }
    }
    Some(())
}

/// All that lies before each SINC message, and whether the frame is damaged. A UDP checksum covers
/// the data, where a NaN may differ, so it is left out.
fn envelopes(bench: &Bench, frames: &[FrameBuf]) -> Vec<(Vec<u8>, bool)> {
    let envelope = |frame: &FrameBuf| {
        let packet = bench.walk(frame);
        let mut bytes = frame.bytes[..packet.sinc()?.start()].to_vec();
        for udp in packet.layers().iter().filter(|layer| layer.kind == LayerKind::Udp) {
            bytes[udp.payload() - 2..udp.payload()].fill(0);
        }
        Some((bytes, packet.is_damaged(&frame.bytes)))
    };
    let mut envelopes: Vec<_> = frames.iter().filter_map(envelope).collect();
    envelopes.sort();
    envelopes
}

#[test]
fn the_reference_sends_the_packets_that_the_other_implementation_does() {
    let Some(corpus) = std::env::var_os("SINCKIT_CORPUS") else {
        return eprintln!("skipped: SINCKIT_CORPUS is not set");
    };
    let folder = PathBuf::from(corpus).join("independent");
    let (mut compared, mut different) = (0, Vec::new());
    for row in fs::read_to_string(folder.join("cases.tsv")).unwrap().lines() {
        let columns: Vec<&str> = row.split('\t').collect();
        let [name, input, output, profile, "pass", _, _, _] = columns[..] else { continue };
        // The row of a plain reference is named after its input.
        if name.strip_prefix("ok-") != input.strip_suffix(".in.pcap") {
            continue;
        }
        let bench = match profile {
            "-" => Bench::default(),
            file => Bench::with_profile(&fs::read_to_string(folder.join(file)).unwrap()),
        };
        let (our_frames, their_frames) =
            (bench.run_frames(&read(&folder.join(input))), read(&folder.join(output)));
        let (mut ours, mut theirs) =
            (bench.messages_of(&our_frames), bench.messages_of(&their_frames));
        for message in ours.iter_mut().chain(&mut theirs) {
            level_floats(message, &bench.profile.sinc);
        }
        ours.sort();
        theirs.sort();
        compared += 1;
        let envelopes = [our_frames, their_frames].map(|frames| envelopes(&bench, &frames));
        different.extend((ours != theirs || envelopes[0] != envelopes[1]).then(|| name.to_owned()));
    }
    assert!(compared > 0 && different.is_empty(), "of {compared}, these differ: {different:?}");
    eprintln!("{compared} captures agree");
}
