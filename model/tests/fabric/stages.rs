//! The two stages of the switch.

use crate::bench::{Bench, EPOCH, PACKET_TIME};
use sinckit_model::fabric::{DropReason, EgressStage, Extra, Fate, Hop, towards};
use sinckit_model::{Node, Sink};
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{Frame, Nanos, Port};
use std::cell::RefCell;
use std::rc::Rc;

#[test]
fn the_sinc_switch_serves_as_the_ingress_stage() {
    let bench = Bench::switch("");
    let mut switch = bench.build();
    switch.set_ingress(sinckit_model::switch(&bench.profile, &bench.setup, &bench.behaviour));
    let inputs = bench.craft(
        "reduce: {sources: 2, src: 10.0.3.1, dst: 10.0.1.1, port: 2},
         packet: {group: 2, sources: 2, source: 0, src: 10.0.3.1, dst: 10.0.1.1, port: 2}",
    );
    let out = bench.feed(&mut switch, &inputs);
    out.assert_sound();
    // The result, and at its timeout the contribution that stayed alone.
    assert_eq!([out.column("sinc.done"), out.column("ip.ttl")], [[1, 0], [63, 63]]);
    assert_eq!(out.times(), [1000, 10 * MILLISECOND]);
}

struct Diversion(Port);

impl Node for Diversion {
    fn receive(&mut self, frame: &Frame<'_>, sink: &mut Sink<'_>) {
        sink(&Frame { port: self.0, ..*frame });
    }

    fn deadline(&self) -> Option<Nanos> {
        None
    }

    fn expire(&mut self, _: Nanos, _: &mut Sink<'_>) {}
}

#[test]
fn an_ingress_stage_can_steer_all_but_the_flows_of_hosts() {
    let bench = Bench::switch("");
    let mut switch = bench.build();
    switch.set_ingress(Box::new(Diversion(towards(bench.plan().graph().index("side").unwrap()))));
    let inputs =
        bench.craft("packet: {dst: 10.0.1.1, port: 1}, flow: {from: far, to: near, start: 1ms}");
    let ports: Vec<_> =
        bench.feed(&mut switch, &inputs).frames.iter().map(|one| one.port).collect();
    assert_eq!(ports, [1, 0]);
}

type Passage = (Hop, Option<DropReason>);

/// Lengthens the first frame and clones it, consumes the third, and sends on what is dropped.
#[derive(Clone, Default)]
struct Meddler {
    hops: Rc<RefCell<Vec<Passage>>>,
    report: Vec<u8>,
}

impl EgressStage for Meddler {
    fn depart(&mut self, hop: &Hop, frame: &mut Vec<u8>, extra: &mut Extra) -> Fate {
        self.hops.borrow_mut().push((*hop, None));
        let is_transit =
            |(hop, reason): &&(Hop, Option<_>)| hop.ingress_port.is_some() && reason.is_none();
        match hop.ingress_port.map(|_| self.hops.borrow().iter().filter(is_transit).count()) {
            Some(1) => {
                extra.follow(frame);
                frame.extend([0; 100]);
            }
            Some(3) => return Fate::Consume,
            _ => {}
        }
        Fate::Send
    }

    fn dropped(&mut self, hop: &Hop, _: &[u8], reason: DropReason, extra: &mut Extra) {
        self.hops.borrow_mut().push((*hop, Some(reason)));
        extra.route(&self.report);
    }
}

#[test]
fn an_egress_stage_sees_the_queue_and_changes_what_leaves() {
    let bench = Bench::switch("queue: 4300");
    let report =
        bench.craft("packet: {src: 10.0.255.1, dst: 10.0.2.1, payload: 18}").remove(0).bytes;
    let (mut switch, stage) = (bench.build(), Meddler { report, ..Meddler::default() });
    switch.set_egress(Box::new(stage.clone()));
    let out =
        bench.feed(&mut switch, &bench.craft("flow: {from: far, to: near, count: 5, interval: 0}"));
    let longer = PACKET_TIME + 100 * 80;
    assert_eq!(out.data().column("infiniband.bth.psn"), [0, 0, 1, 3]);
    assert_eq!(out.data().times(), [0, longer, longer + PACKET_TIME, longer + 2 * PACKET_TIME]);
    assert_eq!(out.having("udp.dstport", 9).column("ip.ttl"), [64]);

    let hops = stage.hops.borrow();
    let drops: Vec<_> =
        hops.iter().filter_map(|(hop, why)| Some((hop.queue_depth, (*why)?))).collect();
    assert_eq!(drops, [(4 * 1066, DropReason::QueueFull)]);
    let (last, _) = hops[hops.len() - 1];
    assert_eq!((last.ingress_port, last.egress_port, last.to_host), (Some(2), Some(0), true));
    assert_eq!([last.ingress_time, last.egress_time], [EPOCH, EPOCH + longer + 2 * PACKET_TIME]);
    assert_eq!((last.queue_depth, last.mtu, hops[0].0.utilisation), (0, 9000, 0.0));
    // The link was busy for 3370 of the 100,000 bytes that are averaged over.
    assert!((0.032..0.034).contains(&last.utilisation), "{last:?}");
}
