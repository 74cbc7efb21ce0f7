//! `host.done-clear` and `host.reserved-zero`: what a sender sent.

use crate::edges::Doubt;
use crate::episode::{Name, Seen};
use crate::finding::{Detail, Mismatch};
use crate::ledger::{Charge, Unjudged};
use crate::trial::Court;
use crate::{Rule, Side};
use foldhash::HashSet;
use sinckit_wire::Carrier;
use sinckit_wire::sinc::HEADER_LEN;
use std::net::IpAddr;

const MOST_ASKERS: usize = 1 << 18;

#[derive(Debug, Default)]
pub(crate) struct Hosts {
    /// The address, group and Source ID of each that has sent a request with L=1.
    askers: HashSet<(IpAddr, u32, u16)>,
}

impl Hosts {
    /// A capture of the host's link also has the answers that it gets, which are not its doing.
    pub fn judge(&mut self, court: &mut Court<'_>, name: Name, seen: &Seen) {
        let (header, ends) = (&seen.header, &seen.ends);
        if seen.integrity.is_damaged() || (seen.wire_len as usize) < HEADER_LEN {
            return court.ledger.skip(Unjudged::Garbled, 1);
        }
        let (is_udp, port) = (seen.placement.carrier == Carrier::Udp, court.profile.sinc.udp_port);
        let may_be_answer = header.done && header.loopback && (!is_udp || ends.src_port == port);
        let was_asked = || self.askers.contains(&(ends.dst, header.group, header.source));
        if is_udp && ends.dst_port != port || may_be_answer && was_asked() {
            return;
        }
        let is_full = self.askers.len() == MOST_ASKERS;
        if header.loopback && !header.done && !is_full {
            self.askers.insert((ends.src, header.group, header.source));
        }
        court.ledger.check(&[Rule::HostDoneClear, Rule::HostReservedZero], 1);
        court.ledger.settled += 1;
        let doubt = court.edges.of_missing_input(seen.time) | Doubt::SNAP.when(is_full);
        let operation = court.profile.sinc.operations.get(header.op);
        let broken = [
            (Rule::HostDoneClear, "with D=1", "sinc.done", u8::from(header.done)),
            (Rule::HostReservedZero, "with reserved bits set", "sinc.reserved", header.reserved),
        ];
        for (rule, how, field, value) in broken.into_iter().filter(|broken| broken.3 != 0) {
            let charge = Charge::new(rule).doubt(doubt.when(may_be_answer));
            court.ledger.charge(charge.on(Some(name.group), operation), || {
                let name = Name { source: Some(header.source), ..name };
                Detail::of(
                    format!("{name}: a request was sent {how}"),
                    Mismatch::new(field, 0, value),
                )
                .frames([(Side::In, seen.origin)])
            });
        }
    }
}
