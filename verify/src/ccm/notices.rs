//! Where a notification goes, and which flow it names.

use super::flows::{Flows, MEMORY, Record};
use super::message::{Kind, Notice, indicator_of, owner};
use crate::edges::Doubt;
use crate::fabric::{Bench, Crossing, Map, NodeId};
use crate::finding::{Detail, Mismatch, about};
use crate::ledger::Charge;
use crate::{Rule, Side};
use sinckit_wire::ArIndicator;
use std::net::IpAddr;

/// `node` is the switch that made it, where the capture shows that.
pub(super) fn judge(
    bench: &mut Bench<'_>,
    flows: &mut Flows,
    node: Option<NodeId>,
    (sent, notice): (&Crossing, Notice),
) {
    let is_upstream = notice.kind == Kind::Upstream;
    let rule = if is_upstream { Rule::CcmUpstreamTarget } else { Rule::CcmCcTarget };
    if !is_upstream {
        bench.ledger.check(&[rule], 1);
        if !is_same_node(&bench.map, notice.to, notice.flow.src) {
            let sender = node.or(bench.map.by_address(notice.from));
            return bench.charge(sender, Charge::new(rule), || {
                let mismatch = Mismatch::new(dst_field(notice), notice.flow.src, notice.to);
                Detail::of(format_args!("{notice} does not go to its source"), mismatch)
                    .frames([sent.sent()])
            });
        }
    }
    let Some(node) = node else {
        return bench.not_judged(&[Rule::CcmUpstreamTarget], super::NEEDS_LINKS);
    };
    let never_came = flows.never_came((node, notice.flow));
    match flows.get((node, notice.flow)) {
        Some(record) if is_upstream => judge_upstream(bench, node, record, (sent, notice)),
        None if never_came => {
            let is_early = sent.time() - MEMORY < bench.edges.first[0];
            let doubt =
                bench.edges.of_missing_input(sent.time()) | Doubt::INPUT_EDGE.when(is_early);
            bench.charge(Some(node), Charge::new(rule).doubt(doubt), || {
                let never =
                    format!("never entered the switch, or not in the last {}", about(MEMORY));
                Detail::new(format!("{notice} names a flow that {never}")).frames([sent.sent()])
            });
        }
        _ => {}
    }
}

fn judge_upstream(
    bench: &mut Bench<'_>,
    node: NodeId,
    record: &Record,
    (sent, notice): (&Crossing, Notice),
) {
    let doubt = bench.edges.of_missing_input(sent.time());
    // The packet that caused it may have come a while ago.
    let since = sent.time() - super::leeway(bench, node) - bench.profile.ccm.hold.0;
    let lately = since.min(record.last_seen);
    bench.ledger.check(&[Rule::CcmCcStays], 1);
    if let Some(cc) = record.last_cc
        && record.last_plain.is_none_or(|plain| plain < lately)
    {
        return bench.charge(Some(node), Charge::new(Rule::CcmCcStays).doubt(doubt), || {
            Detail::new(format!("{notice} names CC traffic")).frames([sent.sent(), (Side::In, cc)])
        });
    }
    let map = &bench.map;
    let recent = || record.indicators.iter().filter(|seen| seen.time >= lately);
    let fits = |indicator: ArIndicator| match (indicator, owner(indicator, map)) {
        _ if indicator.is_blank() => Some(false),
        (ArIndicator::Address(address), _) => Some(is_same_node(map, address, notice.to)),
        (_, owner) => {
            let owner = owner.filter(|&owner| !map.graph.addresses(owner).is_empty())?;
            Some(map.by_address(notice.to) == Some(owner))
        }
    };
    if recent().any(|seen| fits(seen.indicator) == Some(true)) {
        return bench.ledger.check(&[Rule::CcmUpstreamTarget], 1);
    } else if recent().any(|seen| fits(seen.indicator).is_none()) {
        let reason = "give the `id` and the `addresses` of each switch in the setup's topology";
        return bench.not_judged(&[Rule::CcmUpstreamTarget], reason);
    }
    let latest = recent().next_back().copied();
    let detail = match latest.map(|seen| seen.indicator).filter(|it| !it.is_blank()) {
        None => Detail::new(format!(
            "{notice} goes to {}, but its packets name no reroute point",
            notice.to
        )),
        Some(indicator) => {
            let owner = owner(indicator, map);
            let own =
                owner.and_then(|owner| indicator_of(owner, ArIndicator::Address(notice.to), map));
            let name = owner.map_or(indicator.to_string(), |owner| map.name(owner).into());
            let mismatch = Mismatch::new(dst_field(notice), own.unwrap_or(indicator), notice.to);
            let lead = format_args!("{notice} does not go to {name}, which its AR indicator names");
            Detail::of(lead, mismatch)
        }
    };
    let frames = [sent.sent()].into_iter().chain(latest.map(|seen| (Side::In, seen.origin)));
    bench.ledger.check(&[Rule::CcmUpstreamTarget], 1);
    let charge = Charge::new(Rule::CcmUpstreamTarget).doubt(doubt);
    bench.charge(Some(node), charge, || detail.frames(frames));
}

pub(super) fn is_same_node(map: &Map, one: IpAddr, other: IpAddr) -> bool {
    one == other || map.by_address(one).is_some_and(|node| map.by_address(other) == Some(node))
}

fn dst_field(notice: Notice) -> &'static str {
    if notice.to.is_ipv4() { "ip.dst" } else { "ipv6.dst" }
}
