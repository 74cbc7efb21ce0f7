//! Which rules the capture cannot judge because it may lack a port or a direction.

use super::{Coverage, Host};
use crate::edges::Doubt;
use crate::placement::address_text;
use crate::sides::limit::{Limit, RATES, rules_of};
use crate::{Options, Rule};
use sinckit_wire::text::count;
use sinckit_wire::{Profile, Role, Setup};

const ALL_PORTS: &str = "if the capture sees every port both ways, say so with --all-ports";

/// What the limits rest on, besides the frames.
pub(in crate::sides) struct Premises<'a> {
    pub profile: &'a Profile,
    pub setup: &'a Setup,
    pub options: &'a Options,
    pub has_gaps: bool,
    /// Outputs were seen to precede their inputs.
    pub is_skewed: bool,
}

impl Coverage {
    pub(in crate::sides) fn limits(&self, premises: &Premises<'_>) -> Vec<Limit> {
        let mut limits = Vec::new();
        if premises.options.role == Role::Host {
            let reason = "some results lack their source's request, so a packet with D=1 may be \
                          the switch's; capture only what the hosts send";
            let is_open = self.counts.answered > 0 && self.lacking_group().is_some();
            limits.extend(
                is_open.then(|| Limit::new(&[], reason.into()).voiding(&[Rule::HostDoneClear])),
            );
            return limits;
        }
        if self.counts.sinc == [0, 0] {
            return limits;
        }
        if self.counts.came_down_twice > 0 {
            let reason = "a result with L=1 was seen twice, and a node of a tree may have made it or \
                          passed it on; say which way is in with --view or the setup's `capture`";
            let limit = Limit::gap(true, true, reason.into());
            return vec![limit.voiding(&rules_of(premises.options.role)).decisive(true)];
        }
        if !premises.setup.capture.all_ports {
            match self.one_side(premises) {
                Some(limit) => return vec![limit],
                None => self.unseen_paths(premises, &mut limits),
            }
        }
        self.duplicates(premises, &mut limits);
        self.guesses(premises, &mut limits);
        limits.extend(self.unknown_way(premises));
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

    /// The first of the groups whose outputs mostly lack an input.
    fn lacking_group(&self) -> Option<u32> {
        let lacking = self.streams.values().filter(|stream| {
            stream.lacking + stream.early > stream.whole
                && (stream.lacking > 0 || stream.whole == 0)
        });
        lacking.map(|stream| stream.group).min()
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
        if let Some(group) = self.lacking_group() {
            let reason = format!(
                "most outputs of group {group} lack a source's request, so the capture may lack \
                 that source's port; {ALL_PORTS}"
            );
            limits.push(Limit::gap(true, true, reason).voiding(&RATES));
        } else if let Some(hosts) = self.name_hosts(|host| host.is_assumed && !host.is_heard) {
            let reason = format!(
                "each packet from {hosts} was seen once and had no effect, so it may have been \
                 seen only on its way out; {ALL_PORTS}"
            );
            limits.push(Limit::gap(true, true, reason));
        }
        if let Some(hosts) = self.name_hosts(|host| host.is_missed && !host.is_heard) {
            let reason = format!(
                "packets from {hosts} were seen coming out, but none going in, so the capture may \
                 lack that port or direction; {ALL_PORTS}"
            );
            limits.push(Limit::gap(true, false, reason));
        }
        limits.extend(self.unseen_askers(premises));
        limits.extend(self.unseen_transit());
    }

    fn unseen_askers(&self, premises: &Premises<'_>) -> Option<Limit> {
        let served = || self.askers.iter().filter(|(_, askers)| askers.has_result);
        let short = served().filter_map(|(&group, askers)| {
            let listed = premises.setup.groups.get(&group).map_or(0, |group| group.sources.len());
            let (heard, expected) = (askers.heard.len(), listed.max(askers.declared.into()));
            (heard < expected).then_some((group, heard, expected))
        });
        let senders = self.hosts.values().filter(|host| host.speaks_sinc && host.is_heard).count();
        let reason = match short.min() {
            Some((group, heard, expected)) => {
                format!("only {heard} of group {group}'s {expected} sources were seen")
            }
            None if senders == 1 && served().next().is_some() && !premises.options.complete => {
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
}
