//! What one packet shows: its format, and what a switch did to its tag.

use super::message::{field_of, flaw, has_ccm, indicator_of, owner};
use crate::Rule;
use crate::fabric::{Bench, Crossing, NodeId, Passage};
use crate::finding::{Detail, Mismatch};
use crate::ledger::Charge;
use sinckit_wire::{CTag, LayerKind};

/// Charges whoever sent a flaw that did not come in with `input`.
pub(super) fn judge_format(
    bench: &mut Bench<'_>,
    node: Option<NodeId>,
    input: Option<&Crossing>,
    output: &Crossing,
) {
    if !has_ccm(output) {
        return;
    }
    bench.ledger.check(&[Rule::CcmFormat], 1);
    // The look at every field is slow, and a tag that came in was looked at then.
    let tag_head = |crossing: &Crossing| {
        let is_plain = !has_reserved_bits(bench, crossing)
            && crossing.layer(LayerKind::CcmNotification).is_none();
        let kind = crossing.tag.filter(|_| is_plain)?.indicator.kind();
        let option = crossing.layer(LayerKind::CcmOption);
        let declared = option.and_then(|option| option.header(crossing.bytes()).get(1).copied());
        Some((kind, declared, crossing.tag_body()?.len(), crossing.own_layers().len()))
    };
    if tag_head(output).is_some() && input.and_then(tag_head) == tag_head(output) {
        return;
    }
    let Some(text) = flaw(&bench.fields, output) else { return };
    if input.is_none_or(|input| flaw(&bench.fields, input).is_none()) {
        let frames = [output.sent()].into_iter().chain(input.map(Crossing::received));
        bench.charge(node, Charge::new(Rule::CcmFormat), || Detail::new(text).frames(frames));
    }
}

/// A tagged packet that went in and came out.
pub(super) fn judge_passage(bench: &mut Bench<'_>, passage: &Passage<'_>) {
    let (Some(input), Some(output)) = (passage.input, passage.output) else { return };
    let (Some(before), Some(flow)) = (input.tag, input.flow) else { return };
    if flaw_excuses(bench, input, output, before) {
        return;
    }
    let frames = [output.sent(), input.received()];
    let doubt = bench.edges.of_missing_input(output.time()).when(passage.is_ambiguous);
    bench.ledger.check(&[Rule::CcmTagKept], 1);
    let lead = format_args!("a packet of {flow}");
    let (rule, detail) = match output.tag {
        None if has_ccm(output) => return,
        None => (Rule::CcmTagKept, Detail::new(format!("{lead} came out without its C-tag"))),
        Some(after) if after.cc != before.cc => {
            let mismatch = Mismatch::new("ccm.tag.cc", u8::from(before.cc), u8::from(after.cc));
            let lead = format_args!("{lead} came out with another CC indicator");
            (Rule::CcmTagKept, Detail::of(lead, mismatch))
        }
        Some(after) if after.indicator.kind() != before.indicator.kind() => {
            let kinds = [before, after].map(|tag| tag.indicator.kind().code());
            let mismatch = Mismatch::new("ccm.tag.kind", kinds[0], kinds[1]);
            (Rule::CcmFormat, Detail::of("a fabric uses one kind of AR indicator", mismatch))
        }
        Some(after) => {
            judge_indicator(bench, passage, [input, output], [before, after]);
            return;
        }
    };
    bench.charge(passage.node, Charge::new(rule).doubt(doubt), || detail.frames(frames));
}

/// A switch need not understand a malformed tag.
fn flaw_excuses(bench: &Bench<'_>, input: &Crossing, output: &Crossing, before: CTag) -> bool {
    let is_option = input.layer(LayerKind::CcmTag).is_some_and(|tag| tag.items == 0);
    (is_option
        || has_reserved_bits(bench, input)
        || output.tag.is_none_or(|after| after.cc != before.cc))
        && flaw(&bench.fields, input).is_some()
}

/// Of a tag that can be read.
fn has_reserved_bits(bench: &Bench<'_>, crossing: &Crossing) -> bool {
    let is_set = |body| bench.profile.ccm.tag.reserved().any(|bits| bits.get(body) != 0);
    crossing.tag.and(crossing.tag_body()).is_some_and(is_set)
}

fn judge_indicator(
    bench: &mut Bench<'_>,
    passage: &Passage<'_>,
    [input, output]: [&Crossing; 2],
    [before, after]: [CTag; 2],
) -> Option<()> {
    let (before, after) = (before.indicator, after.indicator);
    let Some(node) = passage.node.filter(|_| bench.map.has_links()) else {
        bench.not_judged(&[Rule::CcmArIndicator], super::NEEDS_TOPOLOGY);
        return None;
    };
    // A tree has paths of its own.
    let flow = input.routed_flow().filter(|_| !input.has_sinc() && super::is_coordinated(bench))?;
    let Some(target) = bench.map.by_address(flow.dst) else {
        let reason = "some packets go to an address that no node of the setup's topology has";
        bench.not_judged(&[Rule::CcmArIndicator], reason);
        return None;
    };
    let own = indicator_of(node, after, &bench.map);
    let is_own = match own {
        Some(_) => owner(after, &bench.map) == Some(node),
        None => !after.is_blank() && after != before,
    };
    // Routes take a while to follow a failure.
    let mut paths = 0;
    let is_right =
        bench.map.eras(input.time() - bench.profile.sinc.slack.0..=output.time()).any(|era| {
            paths = bench.map.next_hops(era, node, target).len();
            if paths > 1 { is_own } else { after == before || passage.is_ambiguous && !is_own }
        });
    bench.ledger.check(&[Rule::CcmArIndicator], 1);
    if is_right {
        return None;
    }
    let (what, expected) = match (paths, own) {
        (2.., Some(own)) => (format!("has {paths} paths"), own.to_string()),
        (2.., None) => (format!("has {paths} paths"), "its own".into()),
        _ => ("has no choice of paths".into(), before.to_string()),
    };
    bench.charge(Some(node), Charge::new(Rule::CcmArIndicator), || {
        let mismatch = Mismatch::new(field_of(after), expected, after);
        Detail::of(format_args!("the switch {what} for {flow}"), mismatch)
            .frames([output.sent(), input.received()])
    });
    None
}
