//! The triggers of faults in carriers, tunnels, erasure codes, proxies and the destination.

use crate::bench::*;
use crate::triggers::tickets;
use sinckit_wire::units::MILLISECOND;

const NSH: &str = TUNNELS[0];

pub fn of(fault: &str) -> Option<Vec<Sent>> {
    of_carriers(fault).or_else(|| of_erasure(fault)).or_else(|| of_other_roles(fault))
}

/// The second gets the ticket 1, so its data changes.
fn two_on(headers: &str, change: impl Fn(Sent) -> Sent) -> Vec<Sent> {
    vec![ticket(1).on(headers), change(ticket(2).on(headers))]
}

fn of_carriers(fault: &str) -> Option<Vec<Sent>> {
    let tunnelled = &format!("{NSH}, {UDP}");
    Some(match fault {
        "roce-bypass" | "stale-icrc" => two_on(ROCE, |sent| sent),
        "icrc-unchecked" => two_on(ROCE, |sent| sent.set("infiniband.invariant.crc", 1)),
        "roce-ports-swapped" | "way-back-ignored" => two_on(ROCE, Sent::looped),
        "next-code-point" => two_on("mpls, copy, ip", |sent| sent.set("mpls.label", 62001)),
        "ethernet-length" => two_on("", |sent| sent),
        "tunnel-bypass" | "stale-inner-checksum" | "inner-done" | "both-done" | "vni-cleared" => {
            two_on(tunnelled, |sent| sent)
        }
        "inner-checksum-unchecked" => two_on(tunnelled, |sent| sent.set("udp.checksum", 1)),
        "copy-ignored" => two_on(tunnelled, |sent| sent.set("sinc.copy.done", 1)),
        "outer-not-turned" | "inner-not-turned" => two_on(tunnelled, Sent::looped),
        _ => return None,
    })
}

fn of_erasure(fault: &str) -> Option<Vec<Sent>> {
    Some(match fault {
        "gf-polynomial" | "gf-tail" | "gf-zero-as-one" | "coefficient-kept" => {
            batch(GF_SUM, &["00000000 1122", "07000000 80f1"])
        }
        "vandermonde" | "index-ignored" | "parity-missing" => {
            batch(RS_ENCODE, &["03010000 1122", "03000000 80f1"])
        }
        _ => return None,
    })
}

fn of_other_roles(fault: &str) -> Option<Vec<Sent>> {
    let result = |carrier| ticket(1).inside(NSH, carrier).set("sinc.copy.done", 1);
    Some(match fault {
        "ipv6-untunnelled" => vec![ticket(1).with(|sent| sent.ipv6 = true)],
        "copy-seq-16-bit" => vec![ticket(65536)],
        "copy-stale" | "header-moved" | "wrong-code-point" | "outer-checksum" | "proxy-drops"
        | "nothing-finished" | "undone-dropped" => tickets(25),
        "answer-left-wrapped" => vec![result(UDP).looped()],
        "tunnel-kept" => tickets(10).into_iter().map(|sent| sent.inside(NSH, UDP)).collect(),
        "copy-not-written" | "unwrapped-stale-checksum" => vec![result(UDP)],
        "unwrapped-stale-icrc" => vec![result(ROCE)],
        "copy-flags-only" => vec![result(UDP).set("sinc.copy.source", 9)],
        "damage-hidden" => vec![result(UDP).set("udp.checksum", 1)],
        "impatient" => vec![rounds(1).remove(0), rounds(1).remove(1).at(20 * MILLISECOND)],
        "partial-delivered" => vec![rounds(1).remove(0)],
        "last-one-wins" => rounds(1),
        "finished-twice" | "results-dropped" => each(tickets(10), |sent| sent.header.done = true),
        _ => return None,
    })
}
