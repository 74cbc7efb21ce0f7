//! A host before a tester, and two hosts on a wire that loses, delays and marks.

use crate::bench::{Bench, EPOCH, Seen, tags};
use sinckit_model::Node;
use sinckit_model::fabric::{Flow, Host, HostEvent};
use sinckit_wire::units::{MICROSECOND, MILLISECOND};
use sinckit_wire::{BitRate, Frame, FrameBuf, Nanos, Packet, Role};
use std::collections::BTreeMap;

const DELAY: Nanos = 10 * MICROSECOND;

fn bench() -> Bench {
    let mut bench = Bench::new(Role::CcmHost, "{}", "{}");
    bench
        .setup
        .topology
        .links
        .iter_mut()
        .for_each(|link| link.rate = Some(BitRate(10_000_000_000)));
    bench
}

fn flow(id: u32, bytes: u64) -> Flow {
    Flow::new(id, "10.0.3.1".parse().unwrap(), bytes, 0)
}

struct Outcome {
    sent: Seen,
    answers: Seen,
    events: Vec<HostEvent>,
}

/// Sends flows from `near` to `far`. `wire` takes each frame with its number in its direction, and
/// whether that is forward; it gives the delay, or none for a loss.
fn exchange(
    bench: &Bench,
    flows: &[Flow],
    mut wire: impl FnMut(&mut FrameBuf, usize, bool) -> Option<Nanos>,
) -> Outcome {
    let plan = bench.plan();
    let host = |name| Host::new(&plan, plan.graph().index(name).unwrap(), &bench.behaviour);
    let (mut hosts, mut sent) = (["near", "far"].map(host), [Vec::new(), Vec::new()]);
    flows.iter().for_each(|&flow| hosts[0].add_flow(flow));
    let mut flying = BTreeMap::<(Nanos, usize, usize), FrameBuf>::new();
    loop {
        let timer = (0..2).filter_map(|at| Some((hosts[at].deadline()?, at))).min();
        let arrival = flying.keys().next().map(|&(time, at, _)| (time, at));
        let Some((now, at)) = timer.into_iter().chain(arrival).min() else { break };
        let frame = (arrival == Some((now, at))).then(|| flying.pop_first().unwrap().1);
        let mut sink = |frame: &Frame<'_>| {
            let (mut copy, number) = (FrameBuf::from(frame), sent[at].len());
            sent[at].push(copy.clone());
            if let Some(delay) = wire(&mut copy, number, at == 0) {
                flying.insert((now + delay, 1 - at, number), copy);
            }
        };
        match frame {
            Some(frame) => hosts[at].receive(&Frame { time: now, ..frame.frame() }, &mut sink),
            None => hosts[at].expire(now, &mut sink),
        }
    }
    let events = hosts.iter_mut().rev().flat_map(|host| std::iter::from_fn(|| host.next_event()));
    let [sent, answers] = sent.map(|frames| bench.seen(frames));
    Outcome { sent, answers, events: events.collect() }
}

impl Outcome {
    /// The bytes, the reordered and the retransmitted packets of the one flow.
    #[track_caller]
    fn totals(&self) -> [u64; 3] {
        use HostEvent::{Acknowledged, Delivered};
        match self.events[..] {
            [Delivered { bytes, reordered, .. }, Acknowledged { retransmitted, .. }] => {
                [bytes, reordered, retransmitted]
            }
            _ => panic!("{:?}", self.events),
        }
    }
}

#[test]
fn a_flow_of_any_size_arrives_as_sound_rocev2_on_each_carrier() {
    for (profile, field) in tags() {
        for (bytes, to) in
            [(0, "10.0.3.1"), (1, "fd00:3::1"), (2048, "10.0.3.1"), (3001, "fd00:3::1")]
        {
            let flow = Flow::new(7, to.parse().unwrap(), bytes, 0);
            let bench = Bench::new(Role::CcmHost, &profile, "{}");
            let run = exchange(&bench, &[flow], |_, _, _| Some(DELAY));
            run.sent.assert_sound();
            run.answers.assert_sound();
            assert_eq!(run.totals(), [bytes, 0, 0]);
            let opcodes: &[u128] =
                [&[4][..], &[0, 2], &[0, 1, 2]][bytes.max(1).div_ceil(1024) as usize - 1];
            assert_eq!(run.sent.column("infiniband.bth.opcode"), opcodes);
            assert_eq!(
                [run.sent.values("ccm.tag.cc"), run.sent.values(field)],
                [[0], [0]],
                "{profile}"
            );
        }
    }
}

#[test]
fn flows_fill_the_link_and_share_it_evenly() {
    let run = exchange(&bench(), &[flow(0, 102_400), flow(1, 102_400)], |_, _, _| Some(DELAY));
    let each = BitRate(10_000_000_000).time_for(1090);
    assert_eq!(run.sent.times(), (0..200).map(|nth| nth * each).collect::<Vec<_>>());
    let ports = run.sent.column("udp.srcport");
    assert!(ports.chunks(4).all(|four| four.iter().filter(|&&port| port == 49152).count() == 2));
}

#[test]
fn a_flow_finishes_whatever_is_lost() {
    let run = |is_lost: fn(usize, bool) -> bool| {
        let wire = |_: &mut FrameBuf, nth, is_data| (!is_lost(nth, is_data)).then_some(DELAY);
        let [bytes, reordered, retransmitted] =
            exchange(&bench(), &[flow(0, 1_024_000)], wire).totals();
        assert_eq!((bytes, reordered), (1_024_000, 0));
        retransmitted
    };
    // It goes back for one round trip, and then skips what the receiver has kept.
    assert!((1..30).contains(&run(|nth, is_data| is_data && nth == 100)));
    assert_eq!(run(|nth, is_data| is_data && nth == 999), 8);
    assert!(run(|nth, is_data| !is_data && nth < 32) > 0);
    assert!(run(|nth, _| nth % 7 == 3) > 100);
}

#[test]
fn brief_reordering_is_counted_and_costs_no_repeat() {
    let wire = |_: &mut FrameBuf, nth, is_data| {
        Some(if is_data && (50..60).contains(&nth) { 4 * DELAY } else { DELAY })
    };
    assert_eq!(exchange(&bench(), &[flow(0, 204_800)], wire).totals(), [204_800, 10, 0]);
}

#[test]
fn a_flow_that_cannot_arrive_is_given_up() {
    let nowhere = Flow::new(1, "192.0.2.1".parse().unwrap(), 1, 0);
    let run = exchange(&bench(), &[flow(0, 1), nowhere, flow(1 << 24, 1)], |_, _, _| None);
    let given_up = |event: &HostEvent| match *event {
        HostEvent::GaveUp { id, time, .. } => (id, time / MILLISECOND),
        _ => panic!("{event:?}"),
    };
    assert_eq!(
        run.events.iter().map(given_up).collect::<Vec<_>>(),
        [(1, 0), (1 << 24, 0), (0, 2550)]
    );
    assert_eq!(run.sent.len(), 8);
}

#[test]
fn marks_bring_one_cnp_which_halves_the_rate_until_it_recovers() {
    let bench = bench();
    let run = exchange(&bench, &[flow(0, 2_048_000)], |frame, nth, is_data| {
        if is_data && nth < 10 {
            let packet = Packet::walk(&frame.frame(), &bench.profile);
            packet.edit(&mut frame.bytes, |bytes| bytes[packet.ip().unwrap().start() + 1] |= 3);
        }
        Some(DELAY)
    });
    assert_eq!(run.answers.having("infiniband.bth.opcode", 0x81).len(), 1);
    let times = run.sent.times();
    let gap_at = |time| {
        let nth = times.partition_point(|&sent| sent < time * MICROSECOND);
        times[nth + 1] - times[nth]
    };
    // 1114 bytes at 10, 5, 7.5 and again 10 Gbit/s.
    assert_eq!([10, 50, 100, 1500].map(gap_at), [892, 1783, 1189, 892]);
}

#[test]
fn the_cc_indicator_follows_the_notifications_of_its_own_flow() {
    let out = Bench::new(Role::CcmHost, "{}", "{}").run(
        "read: {from: far, to: near, flows: 2, seq: 5},
         notify: {from: leaf, to: near, about: [near, far], start: 4ms},
         notify: {from: leaf, to: near, about: [near, far], start: 6ms, kind: upstream},
         notify: {from: leaf, to: near, about: [near, far], start: 8ms, kind: release}",
    );
    out.assert_sound();
    let [named, other] = [49152, 49153].map(|port| out.having("udp.srcport", port));
    let is_due = |time: Nanos| u128::from((4..8).contains(&(time / MILLISECOND)));
    assert_eq!(
        named.column("ccm.tag.cc"),
        named.times().into_iter().map(is_due).collect::<Vec<_>>()
    );
    assert_eq!(other.values("ccm.tag.cc"), [0]);
    assert_eq!(other.column("infiniband.bth.psn"), (5..103).collect::<Vec<_>>());
}

#[test]
fn a_host_obeys_pfc_and_tags_only_when_coordinated() {
    let out = Bench::new(Role::CcmHost, "{}", "congestion: {mode: cc}").run(
        "packet: {headers: [pfc], fields: {macc.cbfc.enbv: 8, macc.cbfc.pause_time.c3: 1000}},
         read: {from: far, to: near, bytes: 1, start: 1us}",
    );
    assert_eq!((out.times(), out.column("ccm.tag.cc")), (vec![5_120_000], vec![]));
}

#[test]
fn other_frames_take_turns_with_the_flows() {
    let (bench, mut frames) = (bench(), Vec::new());
    let plan = bench.plan();
    let mut host = Host::new(&plan, plan.graph().index("near").unwrap(), &bench.behaviour);
    host.add_flow(Flow::new(0, flow(0, 0).to, 4096, EPOCH));
    let mut sink = |frame: &Frame<'_>| frames.push(FrameBuf::from(frame));
    for frame in bench.craft("packet: {src: 10.0.1.1, dst: 10.0.3.1, count: 2, interval: 0}") {
        host.send(&frame.frame(), &mut sink);
    }
    host.run_until(EPOCH + MILLISECOND, &mut sink);
    let out = bench.seen(frames);
    assert_eq!(out.column("udp.dstport"), [4791, 62000, 4791, 62000, 4791, 4791]);
    assert_eq!(out.values("eth.dst"), [0x0200_0000_FF05]);
}

#[test]
fn a_repeat_is_known_until_its_flow_is_forgotten() {
    let bench = bench();
    let packet = exchange(&bench, &[flow(7, 100)], |_, _, _| Some(DELAY)).sent.frames.remove(0);
    let plan = bench.plan();
    let [near, far] = ["near", "far"].map(|name| plan.graph().index(name).unwrap());
    let mut host = Host::new(&plan, far, &bench.behaviour);
    let delivers = |host: &mut Host| {
        host.receive(&packet.frame(), &mut |_| {});
        host.next_event().is_some()
    };
    assert!(delivers(&mut host));
    host.forget_flow(near, 8);
    assert!(!delivers(&mut host));
    host.forget_flow(near, 7);
    assert!(delivers(&mut host));
}
