//! A switch of a fabric hands on what it has no business with as it came.

use super::{Bench, Crossing, Judge, NodeId, Passage, sinc};
use crate::Rule;
use crate::finding::{Detail, Mismatch};
use crate::ledger::Charge;
use sinckit_wire::text::count;
use sinckit_wire::{Integrity, LayerKind};

#[derive(Debug, Default)]
pub(super) struct Transit {
    dropped: u64,
}

impl Judge for Transit {
    fn passage(&mut self, bench: &mut Bench<'_>, passage: &Passage<'_>) {
        let Some(node) = passage.node.filter(|&node| !bench.map.is_host(node)) else { return };
        let is_exempt = |crossing: &Crossing| crossing.has_sinc() && sinc::serves(bench, node);
        match (passage.input, passage.output) {
            (Some(crossing), _) | (_, Some(crossing)) if is_exempt(crossing) => {}
            (Some(input), Some(output)) if !input.has_int() && !output.has_int() => {
                compare(bench, node, [input, output], !passage.is_ambiguous && !passage.is_copy);
            }
            (None, Some(output)) => appear(bench, node, output),
            (Some(input), None) if !input.has_int() => {
                let owner = input.routed_flow().and_then(|flow| bench.map.by_address(flow.dst));
                self.dropped += u64::from(owner.is_some_and(|owner| owner != node));
            }
            _ => {}
        }
    }

    fn finish(&mut self, bench: &mut Bench<'_>) {
        if self.dropped > 0 {
            let packets = count(self.dropped, "packet");
            bench.note(format!("{packets} went into a switch and did not come out"));
        }
    }
}

/// Unless `is_sure`, the true input may be a damaged twin.
fn compare(bench: &mut Bench<'_>, node: NodeId, [input, output]: [&Crossing; 2], is_sure: bool) {
    let (Some(sent), Some(came)) = (input.flow, output.flow) else { return };
    bench.ledger.check(&[Rule::TransitUnchanged], 1);
    let mismatch = if sent.dst_port != came.dst_port {
        Mismatch::new("the destination port", sent.dst_port, came.dst_port)
    } else if input.body.len() != output.body.len() {
        Mismatch::new("the payload's length", input.body.len(), output.body.len())
    } else if !input.agrees_with(output) {
        Mismatch::new("the payload", "the same", "different")
    } else if let Some(mismatch) = new_damage(input, output).filter(|_| is_sure) {
        mismatch
    } else {
        return;
    };
    let doubt = bench.edges.of_missing_input(output.time());
    bench.charge(Some(node), Charge::new(Rule::TransitUnchanged).doubt(doubt), || {
        Detail::of(format_args!("a packet of {sent} was altered"), mismatch)
            .frames([output.sent(), input.received()])
    });
}

fn new_damage(input: &Crossing, output: &Crossing) -> Option<Mismatch> {
    let integrity = |crossing: &Crossing| crossing.packet.integrity(crossing.bytes());
    if let Integrity::Damaged(damage) = integrity(output) {
        let [expected, actual] = [damage.expected, damage.actual].map(|it| damage.format(it));
        let mismatch = Mismatch::new(damage.field(), expected, actual);
        // A damaged notification breaks `ccm.format`.
        let is_notice = output.layer(LayerKind::CcmNotification).is_some();
        return (integrity(input) == Integrity::Sound && !is_notice).then_some(mismatch);
    }
    let icrc = |crossing: &Crossing| crossing.packet.icrc_is_right(crossing.bytes());
    // The ICRC covers a C-tag in an IP option, and no switch need renew it for its AR indicator.
    let is_spoilt = input.layer(LayerKind::CcmOption).is_none()
        && icrc(output) == Some(false)
        && icrc(input) == Some(true);
    is_spoilt.then(|| Mismatch::new("the ICRC", "right", "wrong"))
}

/// A packet in another node's name that did not go in was altered past recognition.
fn appear(bench: &mut Bench<'_>, node: NodeId, output: &Crossing) {
    let Some(flow) = output.routed_flow() else { return };
    let is_foreign = bench.map.by_address(flow.src).is_some_and(|owner| owner != node);
    // A switch may send a CNP in a receiver's name, and INT has rules of its own.
    if !is_foreign || output.has_int() || output.layer(LayerKind::Cnp).is_some() {
        return;
    }
    let doubt = bench.edges.of_missing_input(output.time());
    let why = output.has_sinc().then(|| "the setup does not say that it serves SINC".into());
    bench.charge(Some(node), Charge::new(Rule::TransitUnchanged).doubt(doubt), || {
        Detail::new(format!("a packet of {flow} came out, but none like it went in"))
            .why(why)
            .frames([output.sent()])
    });
}
