//! The node that removes INT.

use super::checksums::{self, Sums};
use super::header::{Header, Shim};
use super::original;
use super::sheet::Sheet;
use super::step::Step;
use crate::Rule;
use crate::fabric::{Bench, Crossing};
use sinckit_wire::LayerKind;

const ADDED_TUNNEL: u8 = 0x08;

/// For a packet that left with its INT, although the node is its sink.
pub(super) fn judge_kept(sheet: &mut Sheet, came: &Header<'_>) {
    if came.is_copy() {
        judge_copy(sheet, came);
    } else {
        sheet.fail(Rule::IntSinkRestores, "it left the sink with its INT".into());
    }
}

fn judge_copy(sheet: &mut Sheet, came: &Header<'_>) {
    let flag = if came.form.is_old() { "C" } else { "D" };
    sheet.fail(Rule::IntSinkDiscards, format!("it has {flag} set, and the sink forwarded it"));
}

/// `unmarked` are the sums of the packet before its source, if no node but the sink can be meant.
pub(super) fn judge_removed(
    sheet: &mut Sheet,
    bench: &Bench<'_>,
    step: &Step<'_>,
    (came, unmarked): (&Header<'_>, Option<Sums>),
) {
    if step.duty.is_some_and(|duty| !duty.sink) {
        sheet.fail(Rule::IntUnchanged, "its INT was removed, and the node is not its sink".into());
        return;
    }
    if came.is_copy() {
        return judge_copy(sheet, came);
    }
    let rule = Rule::IntSinkRestores;
    let shims = |crossing: &Crossing| Shim::all(crossing.own_layers(), crossing.bytes()).count();
    let own = Shim::all(step.input.own_layers(), step.input.bytes());
    let others = own.filter(|shim| shim.host != came.shim.host).count();
    let has_marker = step.output.layer(LayerKind::IntProbe).is_some() && others == 0;
    let is_clean = shims(step.output) <= others && !has_marker;
    sheet.require(rule, is_clean, "it left the sink with a part of its INT");
    if let Some(mismatch) = original::difference(step.input, step.output) {
        sheet.differ(rule, mismatch);
    }
    judge_sums(sheet, bench, step, came, unmarked);
    if came.shim.host.kind == LayerKind::Gre {
        judge_tunnel(sheet, step, came);
    }
}

fn judge_sums(
    sheet: &mut Sheet,
    bench: &Bench<'_>,
    step: &Step<'_>,
    came: &Header<'_>,
    unmarked: Option<Sums>,
) {
    let before = Sums::of(step.input, bench.profile);
    let Some(damage) = Sums::of(step.output, bench.profile).damage() else { return };
    let is_excused = match unmarked {
        Some(unmarked) => !unmarked.is_sound(),
        None if checksums::is_of_transport(damage) => {
            // A header that lay behind the INT keeps the checksum that its host gave it.
            let [old, new] = [step.input, step.output].map(|crossing| {
                original::transport(crossing).map(|it| checksums::stored(it, crossing.bytes()))
            });
            let inner = original::transport(step.input);
            // In a tunnel that stays, the damaged header is the tunnel's.
            let ips = step.output.own_layers().iter().filter(|layer| layer.kind.is_ip());
            !before.is_sound() || old == new && inner != came.shim.transport && ips.count() == 1
        }
        None => before.damage().is_some_and(|old| !checksums::is_of_transport(old)),
    };
    if !is_excused {
        sheet.differ(Rule::IntSinkRestores, checksums::mismatch(damage));
    }
}

fn judge_tunnel(sheet: &mut Sheet, step: &Step<'_>, came: &Header<'_>) {
    let tunnels = |crossing: &Crossing| {
        crossing.own_layers().iter().filter(|layer| layer.kind == LayerKind::Gre).count()
    };
    let is_kept = tunnels(step.output) >= tunnels(step.input);
    if came.shim.bytes[0] & ADDED_TUNNEL != 0 {
        sheet.require(Rule::IntSinkGre, !is_kept, "G is 1, and the GRE tunnel was left on");
    } else if step.node.is_some() {
        // Further on, the tunnel may have reached its own end.
        sheet.require(Rule::IntSinkGre, is_kept, "G is 0, and the GRE tunnel was taken off");
    }
}
