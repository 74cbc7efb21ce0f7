//! Faults of the node that removes INT.

use super::{after, keep};
use crate::Fault;
use crate::design::Design;
use crate::int::Deed;

const REMOVED: &[Deed] = &[Deed::Removed];

pub(super) const FAULTS: &[Fault] = &[
    Fault {
        name: "int-left-in",
        summary: "packets are reported, and leave with their INT",
        rules: &["int.sink-restores"],
        install: |design| {
            after(design, REMOVED, |output| output.after.bytes.clone_from(output.before.bytes));
        },
    },
    Fault {
        name: "port-not-restored",
        summary: "UDP packets leave with INT's destination port",
        rules: &["int.sink-restores"],
        install: |design| keep(design, REMOVED, &["udp.dstport"]),
    },
    Fault {
        name: "clone-delivered",
        summary: "a packet with the D flag, or an older version's replica, is forwarded",
        rules: &["int.sink-discards"],
        install: |design| {
            design.on_int_passage(|passage| {
                passage.carried.iter_mut().for_each(|carried| carried.is_copy = false);
            });
        },
    },
    Fault {
        name: "gre-always-kept",
        summary: "a GRE tunnel that the source added stays on the packet",
        rules: &["int.sink-gre"],
        install: |design| read_g_as(design, 0),
    },
    Fault {
        name: "gre-always-removed",
        summary: "a GRE tunnel that the packet had before INT is taken off",
        rules: &["int.sink-gre"],
        install: |design| read_g_as(design, 1),
    },
    Fault {
        name: "gre-unknown-delivered",
        summary: "a packet is forwarded though its GRE shim's next protocol is no EtherType",
        rules: &["int.gre-protocol"],
        install: |design| design.on_int_passage(|passage| passage.checks_payload = false),
    },
];

fn read_g_as(design: &mut Design, flag: u128) {
    after(design, REMOVED, move |output| {
        if output.before.get("gre.proto").is_none() {
            return;
        }
        let after = &mut output.after;
        let correct = std::mem::replace(after.bytes, output.before.bytes.clone());
        after.set("p4int.shim.g", flag);
        let removed = after.carried().map(|carried| carried.remove(&after.walk(), after.bytes));
        if removed != Some(Ok(())) {
            *after.bytes = correct;
        }
    });
}
