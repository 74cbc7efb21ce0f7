//! Faults of the proxies.

use super::WRONG_CHECKSUM;
use super::carriers::{NEXT_CODE_POINT, keep_icrc, keep_udp_checksum};
use super::parser::decline;
use crate::Fault;
use crate::design::{Design, every};
use crate::switch::{Output, Reason};
use sinckit_wire::sinc::{self, HEADER_LEN};
use sinckit_wire::{LayerKind, Packet};

const WRONG_TUNNEL: &[&str] = &["proxy.encap"];
const WRONG_UNWRAPPING: &[&str] = &["proxy.decap"];

pub(super) const OF_INGRESS: &[Fault] = &[
    Fault {
        name: "ipv6-untunnelled",
        summary: "a host's packets over IPv6 are sent on without a tunnel",
        rules: WRONG_TUNNEL,
        install: |design| {
            decline(design, |arrival, _| {
                let is_ipv6 = arrival.packet.ip().is_some_and(|ip| ip.kind == LayerKind::Ipv6);
                is_ipv6 && arrival.packet.tunnel_kind().is_none()
            });
        },
    },
    Fault {
        name: "copy-seq-16-bit",
        summary: "the copy has only the low 16 bits of the SeqNum",
        rules: WRONG_TUNNEL,
        install: |design| {
            on_copy(design, |copy| sinc::SEQ.set(copy, sinc::SEQ.get(copy) & 0xFFFF));
        },
    },
    Fault {
        name: "copy-stale",
        summary: "every 10th copy is that of the packet before",
        rules: WRONG_TUNNEL,
        install: |design| {
            let (mut is_due, mut before) = (every(10), [0; HEADER_LEN]);
            on_copy(design, move |copy| {
                let stale = before;
                before.copy_from_slice(copy);
                if is_due() {
                    copy.copy_from_slice(&stale);
                }
            });
        },
    },
    Fault {
        name: "header-moved",
        summary: "the header is moved into the copy, and leaves zeros in the inner packet",
        rules: WRONG_TUNNEL,
        install: |design| {
            design.on_outputs(Reason::Wrapped, |output| {
                if output.packet.sinc_copy().is_some() {
                    edit_inner_header(output, |header| header.fill(0));
                }
            });
        },
    },
    Fault {
        name: "wrong-code-point",
        summary: "the SPI, the label or the Geneve option's class is 1 too high",
        rules: WRONG_TUNNEL,
        install: |design| {
            let fields = ["nsh.spi", "mpls.label", "geneve.option.class"];
            let fields = fields.map(|name| design.mender(name));
            design.on_outputs(Reason::Wrapped, move |output| {
                fields.iter().for_each(|code| code(output, &|code| code + 1));
            });
        },
    },
    Fault {
        name: "outer-checksum",
        summary: "the outer UDP checksum is computed before the copy is filled in",
        rules: WRONG_CHECKSUM,
        install: |design| {
            design.on_outputs(Reason::Wrapped, |output| {
                let is_over_udp =
                    output.packet.tunnel_kind().is_some_and(|kind| kind.is_over_udp());
                if let Some(copy) = output.packet.sinc_copy().filter(|_| is_over_udp) {
                    let (bytes, place) = (&mut output.frame.bytes, copy.start()..copy.payload());
                    let mut aside = [0; HEADER_LEN];
                    bytes[place.clone()].swap_with_slice(&mut aside);
                    output.packet.mend_udp_checksum(bytes);
                    bytes[place].copy_from_slice(&aside);
                }
            });
        },
    },
    Fault {
        name: "answer-left-wrapped",
        summary: "an L=1 result goes to the host still in its tunnel",
        rules: WRONG_UNWRAPPING,
        install: |design| decline(design, |arrival, _| arrival.packet.tunnel_kind().is_some()),
    },
];

pub(super) const OF_EGRESS: &[Fault] = &[
    NEXT_CODE_POINT,
    Fault {
        name: "tunnel-kept",
        summary: "every 10th packet is sent on still in its tunnel",
        rules: WRONG_UNWRAPPING,
        install: |design| {
            let mut is_due = every(10);
            design.on_read(move |arrival, reading| {
                reading.supported &= !(arrival.packet.tunnel_kind().is_some() && is_due());
            });
        },
    },
    Fault {
        name: "copy-not-written",
        summary: "the copy is not written back, so a result arrives with D=0",
        rules: WRONG_UNWRAPPING,
        install: |design| on_unwrapped(design, |output, cause| restore_header(output, cause, 0)),
    },
    Fault {
        name: "copy-flags-only",
        summary: "only the flags of the copy are written back, which shows if it differs elsewhere",
        rules: WRONG_UNWRAPPING,
        install: |design| on_unwrapped(design, |output, cause| restore_header(output, cause, 1)),
    },
    Fault {
        name: "unwrapped-stale-checksum",
        summary: "the UDP checksum is not mended after a copy that differs is written back",
        rules: WRONG_CHECKSUM,
        install: |design| on_unwrapped(design, keep_udp_checksum),
    },
    Fault {
        name: "unwrapped-stale-icrc",
        summary: "the ICRC is not mended after a copy that differs is written back",
        rules: WRONG_CHECKSUM,
        install: |design| on_unwrapped(design, keep_icrc),
    },
    Fault {
        name: "damage-hidden",
        summary: "a damaged packet is taken out of its tunnel and given right checksums",
        rules: &["sinc.checksum", "sinc.integrity"],
        install: |design| {
            design.on_read(|arrival, reading| {
                reading.damaged &= arrival.packet.tunnel_kind().is_none();
            });
            design.on_outputs(Reason::Unwrapped, |output| {
                output.packet.repair_checksums(&mut output.frame.bytes);
            });
        },
    },
];

pub(super) const OF_BOTH: &[Fault] = &[Fault {
    name: "proxy-drops",
    summary: "every 25th SINC packet vanishes",
    rules: &["sinc.lost"],
    install: |design| {
        let mut is_due = every(25);
        design.on_read(move |_, reading| reading.damaged |= is_due());
    },
}];

fn on_copy(design: &mut Design, mut change: impl FnMut(&mut [u8]) + 'static) {
    design.on_outputs(Reason::Wrapped, move |output| {
        if output.packet.sinc_copy().is_some() {
            output.edit_header(&mut change);
        }
    });
}

/// `change` is also given the walk of the frame in its tunnel.
fn on_unwrapped(design: &mut Design, change: fn(&mut Output<'_>, &Packet)) {
    let profile = design.profile.clone();
    design.on_outputs(Reason::Unwrapped, move |output| {
        change(output, &Packet::walk_served(output.cause, &profile));
    });
}

fn edit_inner_header(output: &mut Output<'_>, change: impl FnOnce(&mut [u8])) {
    if let Some(place) = output.packet.sinc().map(|layer| layer.start()..layer.payload()) {
        output.packet.edit(&mut output.frame.bytes, |bytes| change(&mut bytes[place]));
    }
}

/// Gives the header the bytes that it had in the tunnel, from byte `first` on.
fn restore_header(output: &mut Output<'_>, cause: &Packet, first: usize) {
    let own = cause.sinc().map_or(&[][..], |layer| layer.header(output.cause.bytes));
    edit_inner_header(output, |header| {
        header.iter_mut().zip(own).skip(first).for_each(|(byte, own)| *byte = *own);
    });
}
