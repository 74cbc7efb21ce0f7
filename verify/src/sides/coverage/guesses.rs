//! Which rules the capture cannot judge because its frames allow more than one reading.

use super::{Counts, Coverage, Premises};
use crate::edges::Doubt;
use crate::sides::limit::{Limit, RATES, rules_of};
use crate::sides::points::Basis;
use crate::{Rule, Side};
use sinckit_wire::text::count;
use sinckit_wire::{ContributionRepeat, RequestRepeat, Setup};

/// Hosts and networks double a request now and then, so a few echoes prove no mirror.
const MANY_ECHOES: u64 = 10;
const COMMON_ECHO: f64 = 0.08;

const SIDES: &str = "capture the two directions apart, or with direction flags";

impl Coverage {
    /// The earlier of two copies is the input only if one clock stamped both.
    pub(super) fn unknown_way(&self, premises: &Premises<'_>) -> Option<Limit> {
        let Counts { by_order, by_rank, only_by_order, answered, .. } = self.counts;
        let is_open = by_order > 0 && answered + by_rank == 0 && !premises.options.one_clock
            || only_by_order > 0 && premises.is_skewed;
        let reason = "only their times tell some forwards from their requests; say which way is in \
                      with --view or the setup's `capture`, or that there is one clock with --one-clock";
        let mut rules = rules_of(premises.options.role);
        rules.retain(|rule| !RATES.contains(rule));
        is_open.then(|| Limit::new(&[], reason.into()).voiding(&rules))
    }

    /// A mirror doubles requests and results alike, where a faulty switch doubles one kind.
    pub(super) fn echoes_are_mirrors(&self, setup: &Setup) -> bool {
        let Counts { echoes, answered, results, doubles, .. } = self.counts;
        let share = |side: Side, of: u64| echoes[side as usize] as f64 / of.max(1) as f64;
        let (inputs, outputs) = (share(Side::In, answered), share(Side::Out, results));
        setup.capture.duplicates == Some(true)
            || doubles > 0 && 10.0 * inputs.max(outputs) <= 1.0
            || echoes == [0, 0]
            || echoes[0].min(echoes[1]) >= MANY_ECHOES
                && inputs.min(outputs) >= COMMON_ECHO
                && inputs.max(outputs) <= 2.0 * inputs.min(outputs)
    }

    pub(super) fn duplicates(&self, premises: &Premises<'_>, limits: &mut Vec<Limit>) {
        let Counts { echoes: [inputs, outputs], seen_twice, answered, .. } = self.counts;
        let rules = [Rule::Spurious, Rule::BatchOnce];
        if !self.echoes_are_mirrors(premises.setup) {
            let reason = format!(
                "{} and {} were seen twice at once, which the mirror, a host or the switch may have \
                 done; if the mirror doubles frames, say so with --duplicates yes",
                count(inputs, "request"),
                count(outputs, "output")
            );
            // A doubled input of other traffic would seem to lack its output, and the flooded copy
            // of a forward would seem to precede the doubled request that it is then left to.
            let void = [Rule::TransitLost, Rule::Spurious];
            limits.push(Limit::new(&rules, reason).voiding(&void).decisive(true));
        }
        if self.counts.doubles + inputs + outputs > 0 && self.echoes_are_mirrors(premises.setup) {
            let reason =
                "a frame that the switch sends twice at once passes for a mirror's duplicate";
            limits.push(Limit::new(&rules, reason.into()));
        }
        if seen_twice > 0 && 10 * seen_twice >= 9 * answered {
            let reason = "every request that was answered is seen at two points: the switch also \
                          forwards it, or both points lie before the switch; say which is which \
                          with --view, or with `capture.in` and `capture.out` in the setup";
            limits.push(Limit::new(&[], reason.into()).voiding(&rules).voiding(&RATES));
        }
    }

    pub(super) fn guesses(&self, premises: &Premises<'_>, limits: &mut Vec<Limit>) {
        let Counts { repeats, guesses, renumbered, altered, early, cut_off, echoes, .. } =
            self.counts;
        let has_gaps = premises.has_gaps || limits.iter().any(Limit::hides_outputs);
        let mut add =
            |number: u64, limit: &dyn Fn() -> Limit| limits.extend((number > 0).then(limit));
        add(if echoes == [0, 0] { 0 } else { guesses }, &|| {
            let reason = format!("a request that the mirror doubled looks like fallback; {SIDES}");
            Limit::new(&[], reason).voiding(&RATES)
        });
        let Counts { done, answered, by_order, .. } = self.counts;
        add(if done > 4 * answered { guesses + by_order } else { 0 }, &|| {
            let reason = format!(
                "few results have their request in the capture, so what looks like a request and \
                 its forward may be two copies of the forward; {SIDES}"
            );
            Limit::new(&[], reason).voiding(&RATES).voiding(&[Rule::AtomicOrder])
        });
        let [later, at_start] = self.counts.passed_unevenly;
        add(at_start.saturating_sub(later), &|| {
            let reason = "near the start, what looks like a contribution and its forward may be two \
                          flooded copies of an earlier one; if the capture holds the whole run, say \
                          so with --complete";
            Limit::new(&[], reason.into()).voiding(&RATES)
        });
        add(repeats, &|| {
            let reason = format!(
                "{} that had been counted came again to no effect: a host's retransmission, or the \
                 switch's forward; {SIDES}",
                count(repeats, "contribution")
            );
            Limit::new(&[Rule::BatchOnce], reason).decisive(true)
        });
        add(self.counts.strays, &|| {
            let reason = format!(
                "{} had the name and source of a request, and other bytes: a host reused the \
                 name, or the switch changed the request; {SIDES}",
                count(self.counts.strays, "packet")
            );
            Limit::new(&[Rule::Done, Rule::Unchanged], reason).decisive(true)
        });
        add(renumbered, &|| {
            let reason = format!(
                "{} came again with another IP ID and no result: forwarded, or lost and sent \
                 again; {SIDES}",
                count(renumbered, "request")
            );
            Limit::new(&[Rule::Lost], reason).voiding(&RATES).decisive(true)
        });
        add(if has_gaps { altered } else { 0 }, &|| {
            let packets = count(altered, "damaged or changed packet");
            let reason = format!("{packets} may have gone in like that, or come out so; {SIDES}");
            Limit::new(&[], reason).voiding(&rules_of(premises.options.role))
        });
        add(early, &|| {
            let packets = count(early, "packet");
            let reason = format!(
                "{packets} near the start may be forwards of earlier requests; if the capture \
                 holds the whole run, say so with --complete"
            );
            Limit::new(&[Rule::Lost], reason).doubting(Doubt::SIDE)
        });
        add(cut_off[0], &|| {
            let reason = format!("one group and SeqNum was sent without a pause; {SIDES}");
            Limit::gap(true, true, reason)
        });
        add(
            if self.counts.passed_transit == 0 { self.counts.lone_transit / 2 } else { 0 },
            &|| {
                let reason = format!(
                    "no other packet was seen twice, so the switch may change their IP IDs; {SIDES}"
                );
                Limit::new(&[], reason).voiding(&[Rule::TransitLost])
            },
        );
        add(self.counts.repeated_transit, &|| {
            let reason = format!(
                "other packets were sent again just the same, so two that were lost look like one \
                 and its forward; {SIDES}"
            );
            Limit::new(&[Rule::TransitLost], reason)
        });
        add(cut_off[1], &|| {
            let reason = format!("one packet was sent over and over without a pause; {SIDES}");
            Limit::new(&[], reason).voiding(&[Rule::TransitLost])
        });
        let pins = &premises.profile.sinc.repeats;
        let is_pinned =
            pins.contribution != ContributionRepeat::Any || pins.request != RequestRepeat::Any;
        add(
            if is_pinned {
                guesses + echoes[0] + echoes[1] + u64::from(self.is_blurred)
            } else {
                0
            },
            &|| {
                let reason = format!(
                    "the profile pins what becomes of a repeat, but one cannot be told from a forward; \
                 {SIDES}"
                );
                Limit::new(&[], reason).voiding(&[Rule::Lost, Rule::Spurious, Rule::AtomicOrder])
            },
        );
        add(self.bases.contains(&Basis::Traffic).into(), &|| {
            let reason = "without directions, an altered packet looks like another packet";
            Limit::new(&[Rule::TransitUnchanged], reason.into())
        });
    }
}
