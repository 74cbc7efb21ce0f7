//! Which rules the capture cannot judge, and why.

use super::{Counts, Coverage, Host};
use crate::edges::Doubt;
use crate::placement::address_text;
use crate::sides::limit::{Limit, RATES, rules_of};
use crate::sides::points::Basis;
use crate::{Options, Rule, Side};
use sinckit_wire::text::count;
use sinckit_wire::{ContributionRepeat, Profile, RequestRepeat, Setup};

const ALL_PORTS: &str = "if the capture sees every port both ways, say so with --all-ports";
const SIDES: &str = "capture the two directions apart, or with direction flags";

/// What the limits rest on, besides the frames.
pub(in crate::sides) struct Premises<'a> {
    pub profile: &'a Profile,
    pub setup: &'a Setup,
    pub options: &'a Options,
    pub has_gaps: bool,
}

impl Coverage {
    pub(in crate::sides) fn limits(&self, premises: &Premises<'_>) -> Vec<Limit> {
        let mut limits = Vec::new();
        if self.counts.sinc == [0, 0] {
            return limits;
        }
        if !premises.setup.capture.all_ports {
            match self.one_side(premises) {
                Some(limit) => return vec![limit],
                None => self.unseen_paths(premises, &mut limits),
            }
        }
        self.duplicates(premises, &mut limits);
        self.guesses(premises, &mut limits);
        limits
    }

    fn one_side(&self, premises: &Premises<'_>) -> Option<Limit> {
        let reason = match self.counts.sinc {
            [_, 0] => format!(
                "the capture has requests, but nothing that came out of the switch: a one-way \
                 mirror, or one link, looks like that, as does a switch that drops all; {ALL_PORTS}"
            ),
            [0, _] => "the capture has what came out of the switch, but no request: capture the \
                       ports of the sources too"
                .into(),
            _ => return None,
        };
        Some(
            Limit::gap(true, true, reason).voiding(&rules_of(premises.options.role)).decisive(true),
        )
    }

    /// The first of the hosts that fit, and how many more there are.
    fn name_hosts(&self, fits: impl Fn(&Host) -> bool) -> Option<String> {
        let hosts = self.hosts.iter().filter(|(_, host)| fits(host)).map(|(&address, _)| address);
        let first = address_text(hosts.clone().min()?);
        Some(match hosts.count() - 1 {
            0 => first,
            more => format!("{first} and {}", count(more as u64, "more host")),
        })
    }

    fn unseen_paths(&self, premises: &Premises<'_>, limits: &mut Vec<Limit>) {
        let is_complete = premises.options.complete;
        let is_unreached = |host: &Host| !(host.is_reached || host.is_guessed && is_complete);
        if let Some(hosts) = self.name_hosts(|host| host.is_guessed && is_unreached(host)) {
            let reason = format!(
                "all that seems to leave towards {hosts} looks just like a request, so it may be \
                 fallback, retransmission or the mirror's doing; {ALL_PORTS}"
            );
            limits.push(Limit::gap(false, true, reason).voiding(&RATES).decisive(true));
        } else if let Some(hosts) =
            self.name_hosts(|host| host.awaits_results && is_unreached(host))
        {
            let reason = format!(
                "nothing was seen leaving towards {hosts}, so the capture may lack that port or \
                 direction; {ALL_PORTS}"
            );
            limits.push(Limit::gap(false, true, reason).voiding(&RATES));
        } else if let Some(hosts) =
            self.name_hosts(|host| host.awaits_fallback && is_unreached(host) && !is_complete)
        {
            let reason = format!(
                "nothing was seen leaving towards {hosts}, so a request that was forwarded there \
                 would not show; {ALL_PORTS}"
            );
            let limit = Limit::new(&[Rule::Fallback, Rule::Spurious, Rule::BatchOnce], reason);
            limits.push(limit.voiding(&[Rule::Lost, Rule::ReservedIgnored]));
        }
        let lacking = self.streams.values().filter(|stream| stream.lacking > stream.whole || stream.whole == 0 && stream.early > 0);
        if let Some(group) = lacking.map(|stream| stream.group).min() {
            let reason = format!(
                "most outputs of group {group} lack a source's request, so the capture may lack \
                 that source's port; {ALL_PORTS}"
            );
            limits.push(Limit::gap(true, true, reason));
        } else if let Some(hosts) = self.name_hosts(|host| host.is_assumed && !host.is_heard) {
            let reason = format!(
                "each packet from {hosts} was seen once and had no effect, so it may have been \
                 seen only on its way out; {ALL_PORTS}"
            );
            limits.push(Limit::gap(true, true, reason));
        }
        limits.extend(self.unseen_askers(premises));
        limits.extend(self.unseen_transit());
    }

    fn unseen_askers(&self, premises: &Premises<'_>) -> Option<Limit> {
        let short = self.askers.iter().filter_map(|(&group, askers)| {
            let listed = premises.setup.groups.get(&group).map_or(0, |group| group.sources.len());
            let (heard, expected) = (askers.heard.len(), listed.max(askers.declared.into()));
            (heard < expected).then_some((group, heard, expected))
        });
        let senders = self.hosts.values().filter(|host| host.speaks_sinc && host.is_heard).count();
        let reason = match short.min() {
            Some((group, heard, expected)) => {
                format!("only {heard} of group {group}'s {expected} sources were seen")
            }
            None if senders == 1 && !self.askers.is_empty() && !premises.options.complete => {
                "only one host was seen sending".into()
            }
            None => return None,
        };
        let reason = format!("{reason}, and others may have changed the registers; {ALL_PORTS}");
        Some(Limit::new(&[Rule::AtomicOrder], reason).doubting(Doubt::INPUT_GAP))
    }

    fn unseen_transit(&self) -> Option<Limit> {
        let unseen = self.transit.iter().filter(|(src, dst)| {
            self.hosts.get(src).zip(self.hosts.get(dst)).is_some_and(|(src, dst)| {
                src.speaks_sinc && dst.speaks_sinc && !(src.is_heard && dst.is_reached)
            })
        });
        let (src, dst) = unseen.min()?;
        let reason =
            format!("the capture may see only one end of the way from {src} to {dst}; {ALL_PORTS}");
        Some(Limit::new(&[], reason).voiding(&[Rule::TransitLost]))
    }

    /// A mirror doubles requests and results alike, where a faulty switch doubles one kind.
    pub(super) fn echoes_are_mirrors(&self, setup: &Setup) -> bool {
        let Counts { echoes, answered, results, doubles, .. } = self.counts;
        let share = |side: Side, of: u64| echoes[side as usize] as f64 / of.max(1) as f64;
        let (inputs, outputs) = (share(Side::In, answered), share(Side::Out, results));
        setup.capture.duplicates == Some(true)
            || doubles > 0 && 10.0 * inputs.max(outputs) <= 1.0
            || inputs.max(outputs) <= 4.0 * inputs.min(outputs)
    }

    fn duplicates(&self, premises: &Premises<'_>, limits: &mut Vec<Limit>) {
        let Counts { echoes: [inputs, outputs], seen_twice, answered, .. } = self.counts;
        let rules = [Rule::Spurious, Rule::BatchOnce];
        if !self.echoes_are_mirrors(premises.setup) {
            let reason = format!(
                "{} and {} were seen twice at once, which the mirror, a host or the switch may have \
                 done; if the mirror doubles frames, say so with --duplicates yes",
                count(inputs, "request"),
                count(outputs, "output")
            );
            limits.push(Limit::new(&rules, reason).decisive(true));
        }
        if seen_twice > 0 && 10 * seen_twice >= 9 * answered {
            let reason = "every request that was answered is seen at two points: the switch also \
                          forwards it, or both points lie before the switch; say which is which \
                          with --view, or with `capture.in` and `capture.out` in the setup";
            limits.push(Limit::new(&[], reason.into()).voiding(&rules).voiding(&RATES));
        }
    }

    fn guesses(&self, premises: &Premises<'_>, limits: &mut Vec<Limit>) {
        let Counts { repeats, guesses, renumbered, altered, early, cut_off, echoes, .. } =
            self.counts;
        let has_gaps = premises.has_gaps || limits.iter().any(Limit::hides_outputs);
        let mut add =
            |number: u64, limit: &dyn Fn() -> Limit| limits.extend((number > 0).then(limit));
        add(repeats, &|| {
            let reason = format!(
                "{} that had been counted came again to no effect: a host's retransmission, or the \
                 switch's forward; {SIDES}",
                count(repeats, "contribution")
            );
            Limit::new(&[Rule::BatchOnce], reason).decisive(true)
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
