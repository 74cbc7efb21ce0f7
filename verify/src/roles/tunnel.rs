//! `proxy.encap` and `proxy.decap`: one packet's passage through a proxy.

use crate::Rule;
use crate::episode::{Episode, Seen};
use crate::finding::{Detail, Mismatch};
use crate::placement::{Integrity, Wrap};
use crate::trial::{Court, compare_messages, is_droppable};
use sinckit_wire::{Carrier, Role, TunnelKind, TunnelSetup};

/// The bits of a field that a tunnel for SINC fixes, and their value.
const FORM: [(&[TunnelKind], &str, u32, u32); 5] = [
    (&[TunnelKind::Nsh], "vxlan.gpe_flags", 0x3D, 0x0C),
    (NSH, "nsh.version", u32::MAX, 0),
    (NSH, "nsh.Obit", u32::MAX, 0),
    (NSH, "nsh.length", u32::MAX, 6),
    (&[TunnelKind::Geneve, TunnelKind::GeneveEthernet], "geneve.flags", 0x80, 0),
];
const NSH: &[TunnelKind] = &[TunnelKind::Nsh, TunnelKind::NshEthernet];

pub(super) fn may_be_dropped(court: &Court<'_>, episode: &Episode, input: &Seen) -> bool {
    input.placement.is_foreign || is_droppable(court, input, input.message(&episode.bytes))
}

pub(super) struct Passage<'p> {
    pub court: &'p Court<'p>,
    pub episode: &'p Episode,
    pub input: &'p Seen,
    pub output: &'p Seen,
}

impl Passage<'_> {
    /// The one that governs it: by what the proxy had to do, or else by what it did.
    pub fn rule(&self) -> Rule {
        let by_deed = match [self.input, self.output].map(Seen::is_tunnelled) {
            [false, true] => Rule::ProxyEncap,
            [true, false] if self.input.placement.is_foreign => Rule::TransitUnchanged,
            [true, false] => Rule::ProxyDecap,
            _ => Rule::Unchanged,
        };
        self.duty().unwrap_or(by_deed)
    }

    fn duty(&self) -> Option<Rule> {
        let Self { court, input, .. } = *self;
        let (placement, header) = (input.placement, &input.header);
        let is_answer = header.done && header.loopback;
        let (wraps, unwraps) = match court.role {
            Role::IngressProxy => (!header.done, is_answer),
            _ => (is_answer, !is_answer),
        };
        let is_bound = placement.carrier != Carrier::Ethernet
            && placement.is_within(&court.limits)
            && !may_be_dropped(court, self.episode, input);
        let can_wrap = court.limits.allows_tunnel(court.setup.tunnel.kind)
            || court.setup.tunnel == TunnelSetup::default()
                && court.limits.tunnels != Some(Vec::new());
        match placement.tunnel {
            None => (is_bound && wraps && can_wrap).then_some(Rule::ProxyEncap),
            Some(_) => (is_bound && unwraps).then_some(Rule::ProxyDecap),
        }
    }

    pub fn fault(&self) -> Option<(Rule, Detail)> {
        let Self { input, output, episode, .. } = *self;
        match (input.integrity, output.integrity) {
            (Integrity::Damaged(damage), Integrity::Sound) => {
                let message = format!("a damaged packet ({damage}) left looking sound");
                return Some((Rule::Checksum, Detail::new(message)));
            }
            (Integrity::Damaged(_), _) => return None,
            // A cut input may have had the same damage.
            (Integrity::Unknown, Integrity::Damaged(it)) if !it.is_length() && !it.is_outer => {}
            (_, Integrity::Damaged(damage)) => {
                let detail = damage.detail(std::slice::from_ref(input), &episode.wraps);
                return Some((Rule::Checksum, detail));
            }
            _ => {}
        }
        let rule = self.rule();
        let detail = match rule {
            Rule::ProxyEncap => self.of_encap(),
            Rule::ProxyDecap => self.of_decap(),
            Rule::TransitUnchanged => {
                Some(Detail::new("a tunnel that is none of the profile's was removed"))
            }
            _ => self.of_forward(),
        };
        Some((rule, detail?))
    }

    fn wraps(&self) -> [&Wrap; 2] {
        [self.input, self.output].map(|seen| seen.wrap(&self.episode.wraps))
    }

    fn of_encap(&self) -> Option<Detail> {
        let (header, [_, came]) = (&self.input.header, self.wraps());
        let Some(kind) = self.output.placement.tunnel else {
            return Some(match self.output.placement.is_foreign {
                false => Detail::new("the packet left without a tunnel"),
                true => Detail::new("the packet left in a tunnel that is none of the profile's")
                    .why(Some(
                    "check the port, the next protocols, the SPI, label or option, and the copy"
                        .into(),
                )),
            });
        };
        let inner = came.inner.and_then(|inner| Mismatch::of_headers(header, &inner));
        let copy = came.inner.and_then(|_| Mismatch::of_headers(header, &self.output.header));
        if let (Some(mut mismatch), None) = (copy, &inner) {
            mismatch.field = mismatch.field.replace("sinc.", "sinc.copy.");
            return Some(Detail::of("the copy differs from the header", mismatch));
        }
        let changed = inner.or_else(|| self.of_hosts_packet());
        (changed.map(|mismatch| Detail::of("the inner packet changed", mismatch)))
            .or_else(|| Some(Detail::of("the tunnel is malformed", Self::of_form(kind, came)?)))
            .or_else(|| Some(Detail::of("the tunnel is not the lab's", self.of_setup(kind, came)?)))
    }

    fn of_form(kind: TunnelKind, came: &Wrap) -> Option<Mismatch> {
        let mut fixed = FORM.into_iter().filter(|(kinds, ..)| kinds.contains(&kind));
        fixed.find_map(|(_, field, mask, right)| {
            let value = came.field(field);
            (value & mask != right).then(|| Mismatch::new(field, value & !mask | right, value))
        })
    }

    /// A value that the setup leaves at its default says nothing of a vendor's lab.
    fn of_setup(&self, kind: TunnelKind, came: &Wrap) -> Option<Mismatch> {
        let Court { setup, profile, role, .. } = self.court;
        let (given, unset, goes_back) =
            (&setup.tunnel, TunnelSetup::default(), *role == Role::EgressProxy);
        if given.kind != unset.kind && kind != given.kind {
            return Some(Mismatch::new("the tunnel", given.kind, kind));
        }
        let right = if goes_back { given.ingress } else { given.egress };
        let ends = [given.ingress, given.egress];
        if let Some(outer) = came.outer.filter(|outer| outer.dst != right)
            && (ends != [unset.ingress, unset.egress] || ends.contains(&outer.src))
        {
            let field = if outer.dst.is_ipv4() { "ip.dst" } else { "ipv6.dst" };
            return Some(Mismatch::new(field, right, outer.dst).outer());
        }
        let path = |onward, back: Option<u32>| back.filter(|_| goes_back).unwrap_or(onward);
        let network =
            |field| (given.vni != unset.vni).then(|| (field, given.vni, came.field(field)));
        let spi = ("nsh.spi", path(profile.sinc.nsh_spi, setup.way_back.nsh_spi), came.path);
        let label = path(profile.sinc.mpls_label, setup.way_back.mpls_label);
        let numbers = match kind {
            TunnelKind::Nsh => [Some(spi), network("vxlan.vni")],
            TunnelKind::NshEthernet => [Some(spi), None],
            TunnelKind::Mpls => [Some(("mpls.label", label, came.path)), None],
            TunnelKind::Lisp => [network("lisp-data.iid"), None],
            _ => [network("geneve.vni"), None],
        };
        let (field, right, value) = numbers.into_iter().flatten().find(|it| it.1 != it.2)?;
        Some(Mismatch::new(field, right, value))
    }

    fn of_decap(&self) -> Option<Detail> {
        if self.output.is_tunnelled() {
            return Some(Detail::new("the tunnel was not removed"));
        }
        let ([sent, _], came) = (self.wraps(), &self.output.header);
        match Mismatch::of_headers(&self.input.header, came).filter(|_| sent.inner.is_some()) {
            Some(mismatch) => {
                let why =
                    (sent.inner == Some(*came)).then(|| "it is still the inner header".into());
                Some(Detail::of("the copy was not written back", mismatch).why(why))
            }
            None => Some(Detail::of("the inner packet changed", self.of_hosts_packet()?)),
        }
    }

    fn of_forward(&self) -> Option<Detail> {
        let departure = || self.input.forward_departs(self.output, &self.episode.wraps);
        let mismatch = self.of_hosts_packet().or_else(|| Some(departure()?.mismatch()))?;
        Some(Detail::of("the packet was forwarded, but changed", mismatch))
    }

    /// The first field in which the host's packet differs, under the header that counts.
    fn of_hosts_packet(&self) -> Option<Mismatch> {
        let Self { input, output, episode, court } = *self;
        let ([sent, came], carrier) = (self.wraps(), input.placement.carrier);
        if carrier != output.placement.carrier {
            let names = [input, output].map(|seen| seen.placement.carrier_name());
            return Some(Mismatch::new("sinc.carrier", names[0], names[1]));
        }
        if !input.is_followed_by(output) {
            return Some(output.astray(&input.ends));
        }
        let messages = [input, output].map(|seen| seen.message(&episode.bytes));
        compare_messages(carrier, messages[0], messages[1], &court.profile.sinc)
            .or_else(|| sent.bth_difference(came))
    }
}
