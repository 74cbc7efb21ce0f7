//! Faults of a switch on the carriers other than UDP, and in tunnels.

use super::parser::{EXECUTES_DAMAGE, decline};
use super::{FALLS_BACK, WRONG_CHECKSUM};
use crate::Fault;
use crate::design::Design;
use crate::fields::UDP_CHECKSUM;
use crate::switch::Output;
use sinckit_wire::sinc::{self, Message};
use sinckit_wire::{Carrier, Layer, LayerKind, Packet, WayBack};

const WRONG_WAY: &[&str] = &["sinc.loopback"];

/// An egress proxy can have it too.
pub(super) const NEXT_CODE_POINT: Fault = Fault {
    name: "next-code-point",
    summary: "other traffic is taken for SINC if its queue pair, label or SPI is 1 above the \
                  profile's",
    rules: &["transit.unchanged", "transit.lost", "sinc.spurious"],
    install: |design| {
        // The walk takes the code points of a way back for SINC's too.
        let (sinc, mut lab) = (&design.profile.sinc, design.setup.clone());
        lab.way_back.queue_pair = Some(sinc.queue_pair + 1);
        lab.way_back.mpls_label = Some(sinc.mpls_label + 1);
        lab.way_back.nsh_spi = Some(sinc.nsh_spi + 1);
        design.profile = design.profile.in_lab(&lab);
    },
};

pub(super) const FAULTS: &[Fault] = &[
    Fault {
        name: "roce-bypass",
        summary: "requests on the `rocev2` carrier are forwarded unperformed, whatever the limits",
        rules: FALLS_BACK,
        install: |design| {
            decline(design, |arrival, _| arrival.packet.carrier() == Some(Carrier::Rocev2));
        },
    },
    Fault {
        name: "tunnel-bypass",
        summary: "requests in a tunnel are forwarded unperformed, whatever the limits",
        rules: FALLS_BACK,
        install: |design| decline(design, |arrival, _| arrival.packet.tunnel_kind().is_some()),
    },
    NEXT_CODE_POINT,
    Fault {
        name: "stale-icrc",
        summary: "a result keeps the ICRC of its request",
        rules: WRONG_CHECKSUM,
        install: |design| on_results(design, keep_icrc),
    },
    Fault {
        name: "icrc-unchecked",
        summary: "a request with a wrong ICRC is executed",
        rules: EXECUTES_DAMAGE,
        install: |design| overlook(design, |_, layer| layer.kind == LayerKind::Icrc),
    },
    Fault {
        name: "ethernet-length",
        summary: "the length before a result on the `ethernet` carrier counts its own two bytes",
        rules: &["sinc.checksum", "batch.value", "sinc.header"],
        install: |design| {
            let length = design.editor("sinc.length");
            design.on_results(move |output| length(output, &|len| len + 2));
        },
    },
    Fault {
        name: "stale-inner-checksum",
        summary: "a result in a tunnel keeps the inner UDP checksum of its request",
        rules: WRONG_CHECKSUM,
        install: |design| {
            on_results(design, |output, request| {
                if output.packet.tunnel_kind().is_some() {
                    keep_udp_checksum(output, request);
                }
            });
        },
    },
    Fault {
        name: "inner-checksum-unchecked",
        summary: "a request in a tunnel with a wrong inner IP or UDP checksum is executed",
        rules: EXECUTES_DAMAGE,
        install: |design| {
            overlook(design, |packet, layer| {
                let inner = packet.layers().iter().rfind(|layer| layer.kind.is_ip());
                packet.tunnel_kind().is_some()
                    && layer.kind != LayerKind::Icrc
                    && inner.is_some_and(|inner| layer.start() >= inner.start())
            });
        },
    },
    Fault {
        name: "inner-done",
        summary: "in a tunnel with a copy, D is set in the inner header instead",
        rules: &["sinc.done"],
        install: |design| {
            design.on_results(|output| {
                if set_inner_done(output) {
                    output.edit_header(|copy| sinc::DONE.set(copy, 0));
                }
            });
        },
    },
    Fault {
        name: "both-done",
        summary: "in a tunnel with a copy, D is set in the inner header as well",
        rules: &["sinc.header"],
        install: |design| design.on_results(|output| _ = set_inner_done(output)),
    },
    Fault {
        name: "copy-ignored",
        summary: "the inner header is read, not the copy, so a result in a tunnel is executed again",
        rules: &["sinc.unchanged", "atomic.order", "sinc.lost", "sinc.loopback"],
        install: |design| {
            design.on_read(|arrival, reading| {
                if let Some(inner) = arrival.packet.sinc_copy().and(arrival.packet.sinc()) {
                    reading.header = Message::of(inner, arrival.frame.bytes).header();
                }
            });
        },
    },
    Fault {
        name: "vni-cleared",
        summary: "a result in VXLAN-GPE or Geneve has the VNI 0",
        rules: &["sinc.header"],
        install: |design| {
            let fields = ["vxlan.vni", "geneve.vni"].map(|name| design.mender(name));
            design.on_results(move |output| fields.iter().for_each(|vni| vni(output, &|_| 0)));
        },
    },
    Fault {
        name: "outer-not-turned",
        summary: "an L=1 result in a tunnel over UDP keeps the outer addresses of its request",
        rules: WRONG_WAY,
        install: |design| {
            on_answers(design, |packet, bytes| {
                let is_over_udp = packet.tunnel_kind().is_some_and(|kind| kind.is_over_udp());
                swap_addresses(packet.ip().filter(|_| is_over_udp), bytes);
            });
        },
    },
    Fault {
        name: "inner-not-turned",
        summary: "an L=1 result in a tunnel keeps the inner addresses of its request",
        rules: WRONG_WAY,
        install: |design| {
            on_answers(design, |packet, bytes| {
                let inner = packet.layers().iter().rfind(|layer| layer.kind.is_ip());
                swap_addresses(inner.filter(|_| packet.tunnel_kind().is_some()), bytes);
            });
        },
    },
    Fault {
        name: "roce-ports-swapped",
        summary: "an L=1 result on the `rocev2` carrier has its UDP ports swapped",
        rules: &["sinc.lost", "sinc.loopback", "batch.timeout"],
        install: |design| {
            on_answers(design, |packet, bytes| {
                if let Some(udp) = last(packet, LayerKind::Bth).and(last(packet, LayerKind::Udp)) {
                    bytes[udp.start()..][..4].rotate_left(2);
                }
            });
        },
    },
    Fault {
        name: "way-back-ignored",
        summary: "an L=1 result keeps its queue pair, label or SPI although the setup gives one for \
                  the way back",
        rules: WRONG_WAY,
        install: |design| design.setup.way_back = WayBack::default(),
    },
];

fn last(packet: &Packet, kind: LayerKind) -> Option<Layer> {
    packet.layers().iter().rfind(|layer| layer.kind == kind).copied()
}

/// `change` is also given the walk of the request.
fn on_results(design: &mut Design, change: fn(&mut Output<'_>, &Packet)) {
    let profile = design.profile.clone();
    design.on_results(move |output| change(output, &Packet::walk_served(output.cause, &profile)));
}

/// Changes the results that go back. Their checksums follow.
fn on_answers(design: &mut Design, change: fn(&Packet, &mut [u8])) {
    design.on_results(move |output| {
        if output.header().loopback {
            output.packet.edit(&mut output.frame.bytes, |bytes| change(&output.packet, bytes));
        }
    });
}

fn swap_addresses(ip: Option<&Layer>, bytes: &mut [u8]) {
    let Some(ip) = ip else { return };
    let (start, len) = if ip.kind == LayerKind::Ipv4 { (12, 4) } else { (8, 16) };
    bytes[ip.start() + start..][..2 * len].rotate_left(len);
}

/// Says whether there is a copy, and so an inner header.
fn set_inner_done(output: &mut Output<'_>) -> bool {
    let inner = output.packet.sinc_copy().and(output.packet.sinc()).map(Layer::start);
    if let Some(start) = inner {
        output.packet.edit(&mut output.frame.bytes, |bytes| sinc::DONE.set(&mut bytes[start..], 1));
    }
    inner.is_some()
}

/// `cause` is the walk of the frame that the output was made from.
pub(super) fn keep_icrc(output: &mut Output<'_>, cause: &Packet) {
    keep(output, cause, LayerKind::Icrc, 0..4);
}

/// That of the host's own UDP header.
pub(super) fn keep_udp_checksum(output: &mut Output<'_>, cause: &Packet) {
    if matches!(output.packet.carrier(), Some(Carrier::Udp | Carrier::Rocev2)) {
        keep(output, cause, LayerKind::Udp, UDP_CHECKSUM);
    }
}

/// Puts back the checksum of the innermost layer of a kind. Those around it follow.
fn keep(output: &mut Output<'_>, cause: &Packet, kind: LayerKind, place: std::ops::Range<usize>) {
    if let (Some(old), Some(new)) = (last(cause, kind), last(&output.packet, kind)) {
        let stale = &old.header(output.cause.bytes)[place.clone()];
        output.packet.edit(&mut output.frame.bytes, |bytes| {
            bytes[new.start()..][place].copy_from_slice(stale);
        });
    }
}

/// Takes a packet for sound if only checksums that `is_skipped` names are wrong.
fn overlook(design: &mut Design, is_skipped: fn(&Packet, &Layer) -> bool) {
    design.on_read(move |arrival, reading| {
        let mut wrong = arrival.packet.wrong_checksums(arrival.frame.bytes).peekable();
        if wrong.peek().is_some() && wrong.all(|layer| is_skipped(arrival.packet, layer)) {
            reading.damaged = false;
        }
    });
}
