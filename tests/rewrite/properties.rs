//! What holds for any frame, on seeded mutations of every format.

use crate::support::{Capture, frames};
use crate::witness::real_traffic;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};
use sinckit_gen::rewrite::*;
use sinckit_wire::{ChecksumState, FrameBuf, LayerKind, Packet, Profile};
use std::cell::RefCell;
use std::sync::LazyLock;

static PROFILE: LazyLock<Profile> = LazyLock::new(Profile::default);
static SAMPLES: LazyLock<Vec<FrameBuf>> = LazyLock::new(|| {
    let captures = [Capture::of_every_format()].into_iter().chain(real_traffic());
    captures.flat_map(|capture| frames(&capture)).collect()
});

struct Edits(RefCell<Rewriter>);

impl Edits {
    fn new(edits: impl IntoIterator<Item = Edit>) -> Self {
        let mut rewriter = Rewriter::new(&PROFILE);
        edits.into_iter().for_each(|edit| rewriter.add("edit", edit).unwrap());
        Self(rewriter.into())
    }

    fn on(&self, frame: &FrameBuf) -> Option<FrameBuf> {
        self.0.borrow_mut().rewrite(&frame.frame()).ok()?.first().cloned()
    }
}

fn walk(frame: &FrameBuf) -> Packet {
    Packet::walk(&frame.frame(), &PROFILE)
}

fn states(frame: &FrameBuf) -> Vec<ChecksumState> {
    walk(frame).checksums(&frame.bytes).map(|checksum| checksum.state).collect()
}

/// Each frame has up to `flips` bytes changed, and half are cut.
fn for_frames(cases: u32, flips: usize, check: impl Fn(FrameBuf)) {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    };
    let changes = vec((0..140usize, any::<u8>()), 0..=flips);
    let mutants = (select(&SAMPLES[..]), changes, any::<Option<Index>>());
    let outcome = TestRunner::new(config).run(&mutants, |(mut frame, changes, kept)| {
        let len = frame.bytes.len();
        changes.into_iter().for_each(|(at, byte)| frame.bytes[at % len] = byte);
        frame.bytes.truncate(kept.map_or(len, |kept| kept.index(len)));
        check(frame);
        Ok(())
    });
    outcome.unwrap();
}

fn tags() -> Vec<Edit> {
    let long = Indicator::Address("2001:db8::1".parse().unwrap());
    let short = [TagCarrier::Ethernet, TagCarrier::Ipv4Option, TagCarrier::Ipv6Option];
    let short = short.map(|carrier| Edit::AddTag(carrier, Indicator::Switch(7)));
    [&short[..], &[Edit::AddTag(TagCarrier::Ipv6Option, long)]].concat()
}

fn values() -> Vec<Edit> {
    let swap = "0.0.0.0/1:128.0.0.0/1,128.0.0.0/1:0.0.0.0/1,[::/1]:[8000::/1],[8000::/1]:[::/1]";
    let flips = ["sinc.seq^=0x55", "sinc.value^=3", "p4int.hop.node_id^=1", "tcp.seq_raw^=9"];
    vec![Edit::Map(Mapped::Addresses, vec![swap.into()]), Edit::Set(flips.map(String::from).into())]
}

#[test]
fn adding_and_then_removing_gives_the_same_bytes() {
    let mut pairs: Vec<_> = tags().into_iter().map(|add| (add, Edit::RemoveTag)).collect();
    pairs.push((Edit::AddVlan(VlanTag::default()), Edit::RemoveVlan));
    for (add, remove) in pairs {
        let (add, remove, grown) = (Edits::new([add]), Edits::new([remove]), RefCell::new(0));
        for_frames(2000, 1, |frame| {
            let is_tag = |kind| matches!(kind, LayerKind::CcmTag | LayerKind::CcmOption);
            let (packet, added) = (walk(&frame), add.on(&frame));
            let has_tag = packet.layers().iter().any(|layer| is_tag(layer.kind));
            // A mutant's broken list of options can hide what is added behind it.
            let is_broken =
                packet.layers().iter().any(|layer| layer.kind == LayerKind::Ipv6Extension)
                    && !SAMPLES.iter().any(|sample| sample.bytes.starts_with(&frame.bytes));
            let Some(added) = added.filter(|added| *added != frame && !has_tag && !is_broken)
            else {
                return;
            };
            *grown.borrow_mut() += 1;
            assert_eq!(
                added.wire_len - frame.wire_len,
                (added.bytes.len() - frame.bytes.len()) as u32
            );
            assert_eq!(remove.on(&added), Some(frame));
        });
        assert!(grown.into_inner() > 100);
    }
}

#[test]
fn checksums_keep_their_states_and_an_edit_undone_gives_the_same_bytes() {
    let edits = Edits::new(values());
    for_frames(6000, 2, |frame| {
        let edited = edits.on(&frame).unwrap();
        // In a cut frame a checksum can come to equal the pseudo-header's sum, and nothing tells.
        let mut changes = states(&frame).into_iter().zip(states(&edited));
        if changes
            .any(|change| matches!(change, (ChecksumState::Partial(_), ChecksumState::Offloaded)))
        {
            return;
        }
        assert_eq!(states(&edited), states(&frame));
        // INT that is known by its structure can lose that.
        if walk(&edited).layers() == walk(&frame).layers() {
            assert_eq!(edits.on(&edited), Some(frame));
        }
    });
}

#[test]
fn a_cut_frame_changes_as_the_whole_one_does() {
    let edits =
        Edits::new([Edit::Hops("+3".into()), Edit::Map(Mapped::Ports, vec!["50000:7".into()])]);
    for_frames(3000, 0, |cut| {
        let whole = SAMPLES
            .iter()
            .find(|sample| sample.origin == cut.origin && sample.bytes.starts_with(&cut.bytes));
        let whole = whole.unwrap();
        if walk(&cut).layers() == walk(whole).layers() {
            assert!(edits.on(whole).unwrap().bytes.starts_with(&edits.on(&cut).unwrap().bytes));
        }
    });
}

#[test]
fn no_frame_makes_an_edit_panic_or_lose_count_of_its_length() {
    let depths = [Depth::Outermost, Depth::All, Depth::Report].map(Edit::Decapsulate);
    let lengths = [CutFrames::Pad, CutFrames::Truncate].map(Edit::FixLength);
    let data = Edit::Set(vec!["sinc.data=010203".into()]);
    let others = [Edit::RemoveFcs, Edit::RemoveTag, Edit::FixChecksums, Edit::Snap(61), data];
    let firsts = [&depths[..], &lengths, &others, &tags()].concat();
    let all: Vec<_> =
        firsts.into_iter().map(|first| Edits::new([vec![first], values()].concat())).collect();
    let mut cut = Cut::default();
    cut.seqs = Numbers::parse("0-9", u32::MAX).ok();
    let cutter = RefCell::new(Cutter::new(cut, &PROFILE));
    for_frames(8000, 4, |frame| {
        cutter.borrow_mut().keeps(&frame.frame());
        for edited in all.iter().filter_map(|edits| edits.on(&frame)) {
            assert!(edited.bytes.len() <= edited.wire_len as usize);
        }
    });
}
