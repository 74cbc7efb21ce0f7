//! Memory stays bounded, the steady state allocates nothing, and no bytes make it panic.

use crate::lab::*;
use proptest::prelude::*;
use sinckit_monitor::{Config, EventKind, Explainer, Monitor};
use sinckit_wire::{FrameBuf, Packet, Profile, Setup, sinc};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::LazyLock;

thread_local! {
    /// This thread's allocations, and the bytes that it holds.
    static HEAP: Cell<(u64, i64)> = const { Cell::new((0, 0)) };
}

struct Counting;

// SAFETY: it passes each call on unchanged, and its counter allocates nothing.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP.set((HEAP.get().0 + 1, HEAP.get().1 + layout.size() as i64));
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.set((HEAP.get().0, HEAP.get().1 - layout.size() as i64));
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

static MIXED: LazyLock<Vec<FrameBuf>> = LazyLock::new(|| {
    let sinc = generate("traffic: [reduce: {rounds: 9}, lock: {group: 2}, sequencer: {group: 3}]");
    let formats = generate(include_str!("../../../examples/every-format.yaml"));
    [capture(&sinc, Tap::Ports), formats].concat()
});

#[test]
fn a_crowd_of_groups_and_flows_takes_flat_memory_and_says_what_it_lost() {
    let mut frame =
        generate("traffic: [reduce: {sources: 2, fields: {ip.dsfield.ecn: 2}}]").remove(0);
    let packet = Packet::walk(&frame.frame(), &Profile::default());
    let (start, source) = (packet.sinc().unwrap().start(), packet.ip().unwrap().start() + 12);
    let mut config = Config::default();
    (config.capacity, config.events) = (1000, true);
    let mut monitor = Monitor::new(&Profile::default(), &Setup::default(), config);
    let held = [0..100_000u32, 100_000..1_000_000].map(|ids| {
        for id in ids {
            sinc::GROUP.set(&mut frame.bytes[start..], id.into());
            frame.bytes[source..source + 4].copy_from_slice(&id.to_be_bytes());
            packet.mend_checksums(&mut frame.bytes);
            frame.time += 1000;
            monitor.frame(&frame.frame());
        }
        HEAP.get().1
    });
    assert!(held[1] - held[0] < 1 << 20, "{held:?}");
    let snapshot = monitor.snapshot();
    assert_eq!((snapshot.evicted.groups, snapshot.evicted.flows), (999_000, 999_000));
    assert_eq!((snapshot.groups.total, snapshot.groups.rows.len()), (1000, 256));
    assert_eq!(snapshot.groups.rows.last().unwrap().group, 999_999);
    assert!(monitor.events().iter().any(|it| it.kind == EventKind::Evicting { table: "group" }));
    assert_eq!(monitor.events(), []);
}

#[test]
fn each_table_keeps_to_its_own_limit_and_counts_what_it_lost() {
    let evicted = |traffic: &str, count: u32| {
        let frames = generate(&format!("traffic: [{}]", traffic.replace('N', &count.to_string())));
        // Only a result shows a register.
        let frames = if traffic.contains("key") { capture(&frames, Tap::Ports) } else { frames };
        let mut config = Config::default();
        config.capacity = 10;
        let monitor = Monitor::new(&Profile::default(), &Setup::default(), config);
        finished(monitor, &frames).0.evicted.list()
    };
    let without_one = "sources: 1, seq: 9, start: 1ms, rounds: N, fields: {sinc.sources: 2}";
    let each_its_own = "fields: {p4int.hop.node_id: {increment: {start: 1}}}";
    for (traffic, most, table) in [
        ("reduce: {sources: N, rounds: 1}", 40, "source"),
        (
            &format!("reduce: {{sources: 2, rounds: 1}}, reduce: {{{without_one}}}"),
            38,
            "open batch",
        ),
        ("sequencer: {sources: 1, requests: N, key: {increment: {}}}", 10, "register"),
        (&format!("int: {{hops: 1, bitmap: 0xF000, count: N, {each_its_own}}}"), 10, "port"),
    ] {
        assert_eq!(evicted(traffic, most), [], "{traffic}");
        let lost = evicted(traffic, most + 10);
        assert!(lost.iter().any(|it| it.0 >= 5 && it.1 == table), "{traffic}: {lost:?}");
    }
}

#[test]
fn the_steady_state_allocates_nothing_for_a_frame() {
    let sinc = capture(
        &generate(
            "traffic:
  - reduce: {rounds: 6000, rate: 100kpps, loopback: true}
  - sequencer: {group: 2, requests: 6000, rate: 100kpps}
  - lock: {group: 3, requests: 6000, rate: 100kpps, keys: 4}
  - int: {hops: 3, flows: 4, count: 6000, rate: 100kpps}",
        ),
        Tap::Ports,
    );
    let mut monitor = Monitor::new(&Profile::default(), &Setup::default(), Config::default());
    let (warming, steady) = sinc.split_at(sinc.len() / 2);
    feed(&mut monitor, warming);
    let before = HEAP.get().0;
    feed(&mut monitor, steady);
    let allocations = HEAP.get().0 - before;
    assert!(allocations < steady.len() as u64 / 1000, "{allocations} for {} frames", steady.len());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn no_damage_or_disorder_makes_it_panic(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..120usize, any::<u8>(), 0..8u8), 200),
        capacity in 1..12usize,
    ) {
        let mut frames = MIXED.clone();
        for (frame, at, byte, kind) in edits {
            let frame = frame.get_mut(&mut frames);
            match (kind, frame.bytes.get_mut(at)) {
                (0, _) => frame.bytes.truncate(at),
                (1, _) => frame.time = (frame.time + ((i64::from(byte) - 128) << (at / 3))).max(0),
                (_, Some(old)) => *old = byte,
                _ => {}
            }
            if kind > 3 {
                Packet::walk(&frame.frame(), &Profile::default()).mend_checksums(&mut frame.bytes);
            }
        }
        let mut config = Config::default();
        (config.capacity, config.rows, config.events) = (capacity, capacity, true);
        let (snapshot, events) = finished(Monitor::new(&Profile::default(), &Setup::default(), config), &frames);
        prop_assert_eq!(snapshot.totals.frames, frames.len() as u64);
        prop_assert!(serde_json::to_string(&(snapshot, events)).is_ok());
        let mut explainer = Explainer::new(&Profile::default(), &Setup::default());
        frames.iter().for_each(|frame| explainer.frame(&frame.frame()));
        prop_assert!(explainer.finish(true, None).to_string().starts_with("The capture has"));
    }
}
