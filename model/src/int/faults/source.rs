//! Faults of the node that adds INT.

use super::{after, update};
use crate::Fault;
use crate::design::Design;
use crate::int::Deed;
use sinckit_wire::{IntMode, IntSetup};

const ADDED: &[Deed] = &[Deed::Added];
const UTILISATION: u16 = 0x0100;

pub(super) const FAULTS: &[Fault] = &[
    Fault {
        name: "int-never-added",
        summary: "watched packets leave without INT",
        rules: &["int.source"],
        install: |design| design.on_int_passage(|passage| passage.duty.source = false),
    },
    Fault {
        name: "watch-list-ignored",
        summary: "flows that the `watch` list leaves out get INT too",
        rules: &["int.source"],
        install: |design| setup(design).watch.clear(),
    },
    Fault {
        name: "other-instructions",
        summary: "the instruction for utilisation is the opposite of the setup's",
        rules: &["int.source"],
        install: |design| setup(design).instructions ^= UTILISATION,
    },
    Fault {
        name: "clone-unmarked",
        summary: "a clone lacks the D flag, so the sink delivers it",
        rules: &["int.source"],
        install: |design| update(design, ADDED, "p4int.d", |_| 0),
    },
    Fault {
        name: "shim-type-4",
        summary: "the shim's type is 4",
        rules: &["int.type"],
        install: |design| update(design, ADDED, "p4int.shim.type", |_| 4),
    },
    Fault {
        name: "int-version-0",
        summary: "the header of version 1.0 or 2.1 says version 0",
        rules: &["int.version"],
        install: |design| update(design, ADDED, "p4int.version", |_| 0),
    },
    Fault {
        name: "length-one-more",
        summary: "in MD, the shim's length counts a word too many",
        rules: &["int.stack", "int.length"],
        install: |design| lengthen(design, IntMode::Md),
    },
    Fault {
        name: "mx-length-one-more",
        summary: "in MX, the shim's length counts the shim too",
        rules: &["int.mx-length", "int.length"],
        install: |design| lengthen(design, IntMode::Mx),
    },
    Fault {
        name: "hop-length-in-bytes",
        summary: "Hop ML counts bytes",
        rules: &["int.hop-length", "int.stack"],
        install: |design| update(design, ADDED, "p4int.hop_ml", |words| 4 * words),
    },
    Fault {
        name: "npt-0",
        summary: "with `signal: port` or `udp`, the shim's next protocol type is 0",
        rules: &["int.npt"],
        install: |design| update(design, ADDED, "p4int.shim.npt", |_| 0),
    },
    Fault {
        name: "shim-reserved-set",
        summary: "a reserved bit of the shim is set",
        rules: &["int.shim-reserved", "int.v1-reserved"],
        install: |design| update(design, ADDED, "p4int.shim.reserved", |_| 1),
    },
    Fault {
        name: "int-reserved-set",
        summary: "a reserved bit of the INT header is set",
        rules: &["int.reserved", "int.v1-reserved"],
        install: |design| update(design, ADDED, "p4int.reserved", |_| 1),
    },
    Fault {
        name: "born-a-replica",
        summary: "in version 1.0, packets leave with the C flag",
        rules: &["int.v1-reserved"],
        install: |design| update(design, ADDED, "p4int.c", |_| 1),
    },
    Fault {
        name: "dscp-as-well",
        summary: "packets get INT's DSCP beside the port or the probe marker",
        rules: &["int.one-signal"],
        install: |design| {
            after(design, ADDED, |output| {
                let dscp = output.after.profile.int.dscp.into();
                output.after.set("ip.dsfield.dscp", dscp);
                output.after.set("ipv6.tclass.dscp", dscp);
            });
        },
    },
    Fault {
        name: "dscp-let-in",
        summary: "with `signal: dscp`, a packet that is not watched keeps INT's DSCP",
        rules: &["int.signal"],
        install: |design| design.on_int_passage(|passage| passage.guards_dscp = false),
    },
    Fault {
        name: "added-udp-summed",
        summary: "a UDP header that the source adds has a checksum",
        rules: &["int.udp-header"],
        install: |design| {
            after(design, ADDED, |output| {
                if output.after.get("p4int.shim.proto").is_some() {
                    output.after.walk().mend_udp_checksum(output.after.bytes);
                }
            });
        },
    },
    Fault {
        name: "added-udp-port-varies",
        summary: "a UDP header that the source adds has another source port in each packet",
        rules: &["int.udp-header"],
        install: |design| {
            let mut packets = 0;
            after(design, ADDED, move |output| {
                if output.after.get("p4int.shim.proto").is_some() {
                    packets += 1;
                    output.after.set("udp.srcport", 0x8000 + packets % 0x100);
                }
            });
        },
    },
    Fault {
        name: "source-not-counted",
        summary: "the source pushes its hop, and leaves the hop count at the limit",
        rules: &["int.hop-count"],
        install: |design| update(design, ADDED, "p4int.remaining_hops", |left| left + 1),
    },
    Fault {
        name: "born-exceeded",
        summary: "packets leave with the E flag",
        rules: &["int.exceeded"],
        install: |design| update(design, ADDED, "p4int.e", |_| 1),
    },
    Fault {
        name: "port-not-saved",
        summary: "the shim has 0 for the original destination port",
        rules: &["int.unchanged"],
        install: |design| update(design, ADDED, "p4int.shim.port", |_| 0),
    },
    Fault {
        name: "tail-without-port",
        summary: "in version 0.5, the tail has 0 for the original destination port",
        rules: &["int.v05-tail"],
        install: |design| update(design, ADDED, "p4int.tail.port", |_| 0),
    },
];

fn setup(design: &mut Design) -> &mut IntSetup {
    design.setup.int.get_or_insert_default()
}

fn lengthen(design: &mut Design, mode: IntMode) {
    if setup(design).mode == mode {
        update(design, ADDED, "p4int.shim.length", |words| words + 1);
    }
}
