//! Why a view has nothing to show.

use crate::words::{count, list, number};
use crate::{Totals, WhyEmpty};
use sinckit_wire::Profile;

const MOST_PORTS: usize = 8;

/// The UDP ports that most of the other traffic goes to (the Space-Saving algorithm).
#[derive(Debug, Default)]
pub(crate) struct BusyPorts(Vec<(u16, u64)>);

impl BusyPorts {
    #[inline]
    pub fn add(&mut self, port: u16) {
        if let Some(known) = self.0.iter_mut().find(|known| known.0 == port) {
            known.1 += 1;
        } else if self.0.len() < MOST_PORTS {
            self.0.push((port, 1));
        } else if let Some(least) = self.0.iter_mut().min_by_key(|known| known.1) {
            *least = (port, least.1 + 1);
        }
    }

    /// One that has more than a count can be off by.
    fn busiest(&self) -> Option<u16> {
        let total: u64 = self.0.iter().map(|known| known.1).sum();
        self.0.iter().max_by_key(|known| known.1).filter(|it| 3 * it.1 > total).map(|it| it.0)
    }
}

/// "12 with SINC and 3 others", or nothing for no frames.
pub(crate) fn contents(totals: &Totals) -> String {
    let with = [(totals.sinc, "SINC"), (totals.tagged, "a C-tag"), (totals.int, "INT")];
    let with =
        with.into_iter().filter(|it| it.0 > 0).map(|it| format!("{} with {}", number(it.0), it.1));
    let whole = [
        (totals.reports, "telemetry report"),
        (totals.notifications, "congestion notification"),
        (totals.cnps, "CNP"),
        (totals.pauses, "pause frame"),
        (totals.other, "other"),
    ];
    list(with.chain(whole.into_iter().filter(|it| it.0 > 0).map(|it| count(it.0, it.1))))
}

/// `is_empty` is by view.
pub(crate) fn why(
    is_empty: [bool; 3],
    totals: &Totals,
    ports: &BusyPorts,
    profile: &Profile,
) -> WhyEmpty {
    let explain = |is_empty: bool, missing: &str, advice: String| {
        is_empty.then(|| {
            if totals.frames == 0 {
                return "No frames have come.".into();
            }
            let frames = count(totals.frames, "frame");
            let mut text = format!("{missing} in {frames}: {}.", contents(totals));
            if totals.cut > 0 {
                text += &format!(
                    " The capture cut the headers of {}; raise its snap length.",
                    number(totals.cut)
                );
            }
            if let Some(port) = ports.busiest() {
                text += &format!(" Much of the other UDP goes to port {port}.");
            }
            format!("{text} {advice}")
        })
    };
    let (sinc, ccm) = (&profile.sinc, &profile.ccm);
    let (no_hops, int_advice) = match totals.int + totals.reports {
        0 => (
            "No INT",
            "If the fabric signals INT by another port or DSCP, give that in a --profile.",
        ),
        _ => (
            "No hop with a node ID",
            "INT-MX and INT-XD send theirs in reports: capture at the collector.",
        ),
    };
    WhyEmpty {
        groups: explain(
            is_empty[0],
            "No SINC",
            format!(
                "SINC is looked for on UDP port {}, IP protocol {} and EtherType {:#06x}; a --profile changes those, and `sinckit profile guess` infers one.",
                sinc.udp_port, sinc.ip_protocol, sinc.ether_type
            ),
        ),
        congestion: explain(
            is_empty[1],
            "No C-tag, notification, ECN, CNP or pause",
            format!(
                "C-tags are looked for at EtherType {:#06x} and notifications on UDP port {}; a --profile changes those.",
                ccm.ether_type, ccm.notify_port
            ),
        ),
        fabric: explain(is_empty[2], no_hops, int_advice.into()),
    }
}
