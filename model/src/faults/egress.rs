//! Faults in building and sending what leaves.

use super::WRONG_CHECKSUM;
use crate::design::{Design, every};
use crate::switch::{Output, Reason};
use crate::{DESTINATION_PORT, Fault};
use sinckit_wire::{LayerKind, WayBack, sinc};

const WRONG_HEADER: &[&str] = &["sinc.header"];

pub(super) const FAULTS: &[Fault] = &[
    Fault {
        name: "no-done",
        summary: "every 10th result lacks D",
        rules: &["sinc.done", "sinc.unchanged"],
        install: |design| {
            let mut is_due = every(10);
            design.on_results(move |output| {
                if is_due() {
                    output.edit_header(|header| sinc::DONE.set(header, 0));
                }
            });
        },
    },
    Fault {
        name: "reserved-copied",
        summary: "a result keeps the reserved bits of its request",
        rules: &["sinc.reserved-zero"],
        install: |design| {
            let read = design.reader("sinc.reserved");
            design.on_results(move |output| {
                let reserved = read(output.cause).unwrap_or(0) as u64;
                output.edit_header(|header| sinc::RESERVED.set(header, reserved));
            });
        },
    },
    Fault {
        name: "count-cleared",
        summary: "a result carries the slot's countdown, 0, as its source count",
        rules: WRONG_HEADER,
        install: |design| clear_in_results(design, "sinc.sources"),
    },
    Fault {
        name: "gap-zeroed",
        summary: "a result has zeros in its gap",
        rules: WRONG_HEADER,
        install: |design| clear_in_results(design, "sinc.gap"),
    },
    Fault {
        name: "addend-cleared",
        summary: "the result of a fetch-add has 0 as its addend",
        rules: WRONG_HEADER,
        install: |design| clear_in_results(design, "sinc.addend"),
    },
    Fault {
        name: "loopback-cleared",
        summary: "an L=1 result goes back, but with L=0",
        rules: &["sinc.header", "sinc.loopback"],
        install: |design| clear_in_results(design, "sinc.loopback"),
    },
    Fault {
        name: "loopback-ignored",
        summary: "an L=1 result goes on to the destination",
        rules: &["sinc.loopback"],
        install: |design| {
            design.setup.way_back = WayBack::default();
            design.on_results(|output| {
                if output.header().loopback {
                    let turn =
                        |bytes: &mut [u8]| output.packet.send_back(bytes, &WayBack::default());
                    output.packet.edit(&mut output.frame.bytes, turn);
                    output.ports.fill(DESTINATION_PORT);
                }
            });
        },
    },
    Fault {
        name: "wrong-port",
        summary: "an L=1 result is addressed to its source, but leaves on the next port",
        rules: &["sinc.loopback"],
        install: |design| {
            design.on_results(|output| {
                if output.header().loopback {
                    output.ports.iter_mut().for_each(|port| *port = port.wrapping_add(1));
                }
            });
        },
    },
    Fault {
        name: "result-twice",
        summary: "every 10th result is sent twice",
        // One parity too many for a repeat looks like an answer that lacks the others.
        rules: &["sinc.spurious", "batch.once", "sinc.lost"],
        install: |design| {
            let mut is_due = every(10);
            design.on_results(move |output| {
                if is_due() {
                    output.ports.extend_from_within(..);
                }
            });
        },
    },
    Fault {
        name: "stale-checksum",
        summary: "a result keeps the UDP checksum of its request",
        rules: WRONG_CHECKSUM,
        install: |design| keep_checksum(design, |_| true),
    },
    Fault {
        name: "vlan-stale-checksum",
        summary: "a result behind a VLAN tag keeps the UDP checksum of its request",
        rules: WRONG_CHECKSUM,
        install: |design| {
            keep_checksum(design, |output| {
                has(output, LayerKind::Vlan) || has(output, LayerKind::ServiceVlan)
            })
        },
    },
    Fault {
        name: "ipv6-no-checksum",
        summary: "a result over IPv6 has a zero UDP checksum",
        rules: WRONG_CHECKSUM,
        install: |design| {
            let checksum = design.editor("udp.checksum");
            design.on_results(move |output| {
                if output.packet.ip().is_some_and(|ip| ip.kind == LayerKind::Ipv6) {
                    checksum(output, &|_| 0);
                }
            });
        },
    },
    Fault {
        name: "odd-byte-checksum",
        summary: "the UDP checksum of a result of odd length leaves out the last byte",
        rules: WRONG_CHECKSUM,
        install: |design| {
            design.on_results(|output| {
                let odd = output.packet.udp().filter(|udp| (udp.end() - udp.start()) % 2 == 1);
                if let Some(last) = odd.map(|udp| udp.end() - 1) {
                    let byte = std::mem::take(&mut output.frame.bytes[last]);
                    output.mend_checksums();
                    output.frame.bytes[last] = byte;
                }
            });
        },
    },
    Fault {
        name: "damaged-mended",
        summary: "a request with a wrong checksum is forwarded with a right one",
        rules: &["sinc.checksum", "sinc.integrity"],
        install: |design| {
            design.on_outputs(Reason::Damaged, |output| {
                output.keep();
                output.mend_checksums();
            });
        },
    },
    Fault {
        name: "unknown-done",
        summary: "a request with an unknown operation code is forwarded with D=1",
        rules: &["sinc.unchanged"],
        install: |design| {
            design.on_outputs(Reason::Unknown, |output| {
                output.edit_header(|header| sinc::DONE.set(header, 1));
            });
        },
    },
    Fault {
        name: "unknown-dropped",
        summary: "a request with an unknown operation code is dropped",
        rules: &["sinc.lost"],
        install: |design| design.drop_outputs(Reason::Unknown),
    },
    Fault {
        name: "release-clears-reserved",
        summary: "a contribution that times out leaves with its reserved bits cleared",
        rules: &["sinc.unchanged"],
        install: |design| {
            design.on_outputs(Reason::TimedOut, |output| {
                if output.header().reserved != 0 {
                    output.edit_header(|header| sinc::RESERVED.set(header, 0));
                }
            });
        },
    },
    Fault {
        name: "transit-marked",
        summary: "other UDP traffic has the bit flipped where D would be",
        rules: &["transit.unchanged", "transit.lost"],
        install: |design| {
            design.on_outputs(Reason::Transit, |output| {
                let payload = output.packet.udp().map(|udp| udp.payload()..udp.end());
                let payload = payload.and_then(|range| output.frame.bytes.get_mut(range));
                if let Some(payload) = payload.filter(|payload| !payload.is_empty()) {
                    sinc::DONE.set(payload, !sinc::DONE.get(payload));
                    output.mend_checksums();
                }
            });
        },
    },
    Fault {
        name: "transit-starved",
        summary: "every 5th frame of other traffic is dropped",
        rules: &["transit.lost"],
        install: |design| {
            let mut is_due = every(5);
            design.on_outputs(Reason::Transit, move |output| {
                if is_due() {
                    output.discard();
                }
            });
        },
    },
];

fn has(output: &Output<'_>, kind: LayerKind) -> bool {
    output.packet.layers().iter().any(|layer| layer.kind == kind)
}

fn clear_in_results(design: &mut Design, field: &str) {
    let edit = design.mender(field);
    design.on_results(move |output| edit(output, &|_| 0));
}

fn keep_checksum(design: &mut Design, when: fn(&Output<'_>) -> bool) {
    let (read, edit) = (design.reader("udp.checksum"), design.editor("udp.checksum"));
    design.on_results(move |output| {
        if let Some(stale) = read(output.cause).filter(|_| when(output)) {
            edit(output, &|_| stale);
        }
    });
}
