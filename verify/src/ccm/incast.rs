//! Congestion towards a host brings a CC notification, and its end a release.

use super::SETTLED;
use super::flows::Key;
use super::message::Kind;
use crate::fabric::{Bench, Crossing, End};
use crate::finding::Detail;
use crate::ledger::Charge;
use crate::{Rule, Side};
use sinckit_wire::units::Bytes;
use sinckit_wire::{Nanos, Origin};

/// A switch that samples its queue may miss a flow with fewer packets in it.
const FEWEST_PACKETS: u32 = 4;

#[derive(Debug, Default)]
pub(super) struct Incast {
    /// The CC notification that is in force.
    told: Option<(Nanos, Origin)>,
    last_notice: Option<Nanos>,
    untold: Option<Untold>,
}

/// Packets that found the queue congested, with no notification so far.
#[derive(Clone, Copy, Debug)]
struct Untold {
    port: End,
    time: [Nanos; 2],
    ahead: u64,
    packets: u32,
    frames: [(Side, Origin); 2],
}

impl Incast {
    pub fn is_open(&self) -> bool {
        self.told.is_some() || self.untold.is_some()
    }

    pub fn notify(&mut self, bench: &mut Bench<'_>, sent: &Crossing, kind: Kind) {
        let was_told = self.told.is_some();
        self.told = (kind == Kind::Cc).then_some((sent.time(), sent.frame.origin));
        (self.last_notice, self.untold) = (Some(sent.time()), None);
        bench.ledger.check(&[Rule::CcmIncast], usize::from(was_told && kind == Kind::Release));
    }

    /// A packet leaves for a host, after `ahead` bytes.
    pub fn pass(
        &mut self,
        bench: &mut Bench<'_>,
        [input, output]: [&Crossing; 2],
        ahead: u64,
        cc: bool,
    ) {
        let (ccm, Some(port)) = (&bench.profile.ccm, output.from) else { return };
        // Switches count in cells, with or without headers, and take time even when idle.
        let rate = bench.map.link_of(port).and_then(|link| link.rate).map_or(0, |rate| rate.0);
        let in_pipeline = bench.queues.load(port.node).latency as f64 * rate as f64 / 8e9;
        let margin = ccm.high.0 / 8 + 2 * u64::from(output.frame.wire_len) + in_pipeline as u64;
        if ahead < ccm.high.0.saturating_add(margin) {
            return;
        }
        bench.ledger.check(&[Rule::CcmIncast], 1);
        let is_damped = self.last_notice.is_some_and(|time| time + ccm.hold.0 >= input.arrives);
        if !cc && self.told.is_none() && !is_damped {
            let (time, frames) =
                ([input.arrives, output.time()], [input.received(), output.sent()]);
            self.untold.get_or_insert(Untold { port, time, ahead, packets: 0, frames }).packets +=
                1;
        }
    }

    /// `port` is the one that the flow last left on.
    pub fn settle(&mut self, bench: &mut Bench<'_>, key: Key, port: Option<End>, now: Nanos) {
        let (node, flow) = key;
        let ccm = &bench.profile.ccm;
        // With a link down, there may be no way to the source.
        let is_cut_off = |bench: &Bench<'_>, [from, to]: [Nanos; 2]| {
            bench.map.has_failure_in(from..=to + bench.edges.horizon)
        };
        if let Some(untold) = self.untold.take_if(|untold| untold.time[1] < now - SETTLED)
            && untold.packets >= FEWEST_PACKETS
            && !is_cut_off(bench, untold.time)
        {
            let doubt = bench.edges.of_missing_output(untold.time[0] - ccm.hold.0, untold.time[1]);
            let (port, high) = (bench.map.port_text(untold.port), ccm.high);
            bench.charge(Some(node), Charge::new(Rule::CcmIncast).doubt(doubt), || {
                Detail::new(format!(
                    "{flow} waited behind {} on {port}, and `high` is {high}, but its source got no \
                     CC notification",
                    Bytes(untold.ahead / 1000 * 1000)
                ))
                .frames(untold.frames)
            });
        }
        let Some((told, origin)) = self.told else { return };
        let calm = port.and_then(|port| bench.queues.calm_since(port)).unwrap_or(told);
        let due = calm.max(told + ccm.hold.0) + ccm.release.0;
        if due >= now - SETTLED {
            return;
        }
        self.told = None;
        let Some(port) = port.filter(|_| !is_cut_off(bench, [told, due])) else { return };
        let (doubt, port) = (bench.edges.of_missing_output(due, due), bench.map.port_text(port));
        bench.ledger.check(&[Rule::CcmIncast], 1);
        bench.charge(Some(node), Charge::new(Rule::CcmIncast).doubt(doubt), || {
            Detail::new(format!(
                "the queue of {port} cleared, but no release followed the CC notification for {flow}"
            ))
            .frames([(Side::Out, origin)])
        });
    }
}
