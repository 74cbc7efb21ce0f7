//! A node on the way, which may push a hop and changes nothing else.

use super::header::{DESTINATION, Form, Header, Shim, WORD, half_word};
use super::post::{self, SURE_MTU};
use super::sheet::{Hex, Sheet, ours};
use super::step::Step;
use crate::Rule;
use crate::fabric::{Bench, Crossing};
use sinckit_wire::LayerKind;

/// What happened to a stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Deed {
    Kept,
    Pushed,
    /// It was taken off for an intermediate report.
    Restarted,
    Unclear,
}

pub(super) fn judge(
    sheet: &mut Sheet,
    bench: &mut Bench<'_>,
    step: &Step<'_>,
    [came, left]: [&Header<'_>; 2],
) -> Deed {
    if !judge_fixed(sheet, step, [came, left]) {
        return Deed::Unclear;
    }
    let (Some(old), Some(new)) = (came.stack(), left.stack()) else { return Deed::Unclear };
    if came.form == Form::Mx {
        // Metadata that the profile does not call source-only may be cumulative.
        let int = &bench.profile.int;
        let known = super::header::source_only(int, came.domain(), came.ds_instruction());
        let is_kept = old.len() == new.len() && (old == new || !known.is_some_and(|it| it.1));
        sheet.require(Rule::IntUnchanged, is_kept, "the source-inserted metadata was changed");
        return Deed::Kept;
    }
    let hop = WORD * came.hop_words();
    let counted = match came.form {
        Form::V05 => i32::from(left.bytes[3]) - i32::from(came.bytes[3]),
        _ => i32::from(came.hops_left()) - i32::from(left.hops_left()),
    };
    if is_restart(bench, step, came, (new, counted)) {
        step.judge_growth(sheet);
        sheet.check(&[Rule::IntPush, Rule::IntHopCount]);
        if counted == 1 && step.node.is_some() {
            step.judge_hop(sheet, bench, left);
        }
        return Deed::Restarted;
    }
    let grown = new.len().checked_sub(old.len()).filter(|grown| grown.is_multiple_of(hop));
    let Some(pushes) = grown.map(|grown| grown / hop.max(1)) else {
        let [old, new, hop] = [old.len(), new.len(), hop].map(|bytes| bytes / WORD);
        let text = format!("the stack went from {old} words to {new}, and a hop has {hop}");
        sheet.fail(Rule::IntPush, text);
        return Deed::Unclear;
    };
    sheet.require(
        Rule::IntPush,
        step.node.is_none() || pushes <= 1,
        format_args!("the node pushed {pushes} hops"),
    );
    if !new.ends_with(old) {
        match pushes > 0 && new.starts_with(old) {
            true => sheet.fail(Rule::IntPush, "the new hop lies behind the older ones".into()),
            false => sheet.fail(Rule::IntUnchanged, "the older hops were changed".into()),
        };
        sheet.forgive(super::Rules::of(&[Rule::IntNodeId]));
    } else if pushes > 0 && step.node.is_some() {
        step.judge_hop(sheet, bench, left);
    }
    judge_count(sheet, step, [came, left], (pushes, counted));
    if pushes > 0 {
        step.judge_growth(sheet);
        let is_marked = step.node.is_some() && left.m() && !came.m();
        sheet.require(Rule::IntMtu, !is_marked, "M was set, although the node pushed its hop");
        if let Some(duty) = step.duty {
            let text = "a hop was pushed, although the setup makes the node a bystander";
            sheet.require(ours(Rule::IntPush), duty.transit, text);
        }
        return Deed::Pushed;
    }
    if step.node.is_some() && came.hops_left() > 0 {
        judge_idleness(sheet, step, [came, left]);
    }
    Deed::Kept
}

/// Says whether the two stacks have one layout.
fn judge_fixed(sheet: &mut Sheet, step: &Step<'_>, [came, left]: [&Header<'_>; 2]) -> bool {
    let rule = Rule::IntUnchanged;
    sheet.expect(rule, "the header", [came.form.name(), left.form.name()]);
    if came.form != left.form {
        return false;
    }
    sheet.expect(rule, "p4int.hop_ml", [came.hop_words(), left.hop_words()]);
    sheet.expect(rule, "p4int.bitmap", [came.bitmap(), left.bitmap()].map(Hex));
    sheet.expect(rule, "p4int.domain", [came.domain(), left.domain()].map(Hex));
    let asked = [came.ds_instruction(), left.ds_instruction()];
    sheet.expect(rule, "p4int.ds_instruction", asked.map(Hex));
    // A node that replicates a packet marks the replicas.
    if !came.asks_for_replicas() {
        let field = if came.form.is_old() { "p4int.c" } else { "p4int.d" };
        sheet.expect(rule, field, [came.is_copy(), left.is_copy()].map(u8::from));
    }
    if came.form == Form::V05 {
        sheet.expect(rule, "p4int.max_hops", [came.bytes[2], left.bytes[2]]);
        let is_kept = came.tail().zip(left.tail()).is_none_or(|(old, new)| old == new);
        sheet.require(rule, is_kept, "the tail was changed");
    }
    if came.shim.layer.kind == left.shim.layer.kind
        && came.shim.reserved() | left.shim.reserved() == 0
    {
        let text = "what the shim saves for the sink was changed";
        sheet.require(rule, saved(&came.shim) == saved(&left.shim), text);
    }
    let is_kept = for_the_sink(step.input).eq(for_the_sink(step.output));
    sheet.require(rule, is_kept, "a destination header was changed");
    came.hop_words() == left.hop_words()
}

/// A shim without its length.
fn saved(shim: &Shim<'_>) -> u16 {
    match shim.layer.kind {
        LayerKind::IntShimGeneve => 0,
        LayerKind::IntShimV1 | LayerKind::IntShimGpeV1 => shim.bytes[3].into(),
        _ => half_word(shim.bytes, 2) ^ u16::from(shim.bytes[0]).rotate_right(4),
    }
}

pub(super) fn for_the_sink(crossing: &Crossing) -> impl Iterator<Item = &[u8]> {
    let shims = Shim::all(crossing.own_layers(), crossing.bytes());
    let whole = |shim: &Shim<'_>| shim.contents().len() + WORD == shim.size();
    shims.filter(move |it| it.int_type() == DESTINATION && whole(it)).map(|shim| shim.contents())
}

/// Whether the stack is a new one, and another hop on the old one may not have fitted.
fn is_restart(
    bench: &Bench<'_>,
    step: &Step<'_>,
    came: &Header<'_>,
    (new, counted): (&[u8], i32),
) -> bool {
    let (old, hop) = (came.stack().unwrap_or_default(), WORD * came.hop_words());
    let own = WORD * came.source_words(&bench.profile.int).unwrap_or(0);
    let most = if step.node.is_some() { counted.min(1) } else { counted };
    let is_new = |len: usize| match step.node {
        Some(_) => most == counted && len as i64 == i64::from(most) * hop as i64,
        None => len.is_multiple_of(hop) && len as i64 <= i64::from(most) * hop as i64,
    };
    let is_full = step.mtu.map(|mtu| post::ip_len(step.input) + hop > mtu);
    came.form == Form::Md
        && old.len() > own
        && (is_new(new.len()) || new.len().checked_sub(own).is_some_and(is_new))
        && is_full.unwrap_or(!new.ends_with(old))
}

/// The hop count, and the flags that no node clears.
fn judge_count(
    sheet: &mut Sheet,
    step: &Step<'_>,
    [came, left]: [&Header<'_>; 2],
    (pushes, counted): (usize, i32),
) {
    let allowed = usize::from(came.hops_left());
    if pushes > allowed {
        let text = format!("the hop count allowed {allowed} more, and the stack grew by {pushes}");
        sheet.fail(Rule::IntExceeded, text);
    }
    let (field, step_by) = match came.form {
        Form::V05 => ("p4int.total_hops", pushes as i32),
        _ => ("p4int.remaining_hops", -(pushes.min(allowed) as i32)),
    };
    let counts = [i32::from(came.bytes[3]) + step_by, left.bytes[3].into()];
    if let Some(flaw) = sheet.expect(Rule::IntHopCount, field, counts) {
        flaw.because(match (pushes, counted) {
            (0, _) => "no hop was pushed",
            (_, 0) => "the push was not counted",
            _ => "each push counts once",
        });
    }
    if step.node.is_some() && !came.e() {
        if allowed > 0 {
            let text = format_args!("E was set, although the packet came with {allowed} hops left");
            sheet.require(Rule::IntExceeded, !left.e(), text);
        } else if step.duty.is_some_and(|duty| duty.transit) {
            sheet.require(
                Rule::IntExceeded,
                left.e(),
                "it came with no hops left, and E is not set",
            );
        }
    }
    if came.e() {
        sheet.require(ours(Rule::IntExceeded), left.e(), "E was cleared");
    }
    if came.m() {
        sheet.require(ours(Rule::IntMtu), left.m(), "M was cleared");
    }
}

/// A node that pushes nothing, with hops left, needs a reason.
fn judge_idleness(sheet: &mut Sheet, step: &Step<'_>, [came, left]: [&Header<'_>; 2]) {
    let hop = WORD * came.hop_words();
    if left.m() && !came.m() {
        return step.judge_skip(sheet, hop);
    }
    let geneve = came.shim.host.kind == LayerKind::Geneve;
    let options = geneve.then(|| usize::from(came.shim.host.header(came.shim.frame)[0] & 0x3F));
    let may_skip = hop == 0
        || came.bitmap() & came.form.reserved_instructions() != 0
        || (came.domain(), came.ds_instruction()) != (0, 0)
        || came.shim.length() + came.hop_words() > came.shim.most_length()
        || options.is_some_and(|words| words + came.hop_words() > 0x3F)
        || post::ip_len(step.input) + hop > u16::MAX.into();
    if may_skip || !step.duty.is_some_and(|duty| duty.transit) {
        return;
    }
    // Neither version 0.5 nor a packet that has M already can say that the hop did not fit.
    let is_mute = came.m() || came.form == Form::V05;
    match step.has_room(hop) {
        Some(false) => {
            sheet.require(Rule::IntMtu, is_mute, "the hop does not fit the MTU, and M is not set")
        }
        None if is_mute && (came.m() || post::ip_len(step.output) + hop > SURE_MTU) => {}
        _ => {
            let hops = came.hops_left();
            let text = format!("no hop was pushed, with {hops} left and no sign of a lack of room");
            sheet.fail(ours(Rule::IntPush), text);
        }
    }
}
