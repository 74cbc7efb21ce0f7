//! Faults of the switch and the host in coordinated congestion management.

use super::notice::{Kind, Notice};
use crate::Fault;
use crate::design::Design;
use sinckit_wire::units::Span;
use sinckit_wire::{Frame, Packet, TagLayout};
use std::mem::swap;

pub(crate) const OF_SWITCH: &[Fault] = &[
    RESERVED_SET,
    Fault {
        name: "notification-version",
        summary: "notifications have version 0",
        rules: &["ccm.format", "ccm.incast", "ccm.reroute-first"],
        install: |design| on_notices(design, |notice| notice.version = 0),
    },
    Fault {
        name: "tag-stripped",
        summary: "the C-tag is taken off, or as an option overwritten with padding",
        rules: &["ccm.tag-kept"],
        install: strip_tags,
    },
    Fault {
        name: "cc-cleared",
        summary: "the CC indicator is set to 0",
        rules: &["ccm.tag-kept"],
        install: |design| edit_tags(design, |layout, body| layout.cc().set(body, 0)),
    },
    Fault {
        name: "indicator-never",
        summary: "the AR indicator is left alone even where there is a choice of paths",
        rules: &["ccm.ar-indicator"],
        install: |design| design.on_treat(|treatment| treatment.writes_indicator = false),
    },
    Fault {
        name: "indicator-always",
        summary: "the switch writes itself into the AR indicator even where it has one path",
        rules: &["ccm.ar-indicator"],
        install: |design| design.on_treat(|treatment| treatment.writes_indicator = true),
    },
    Fault {
        name: "indicator-reversed",
        summary: "the AR indicator leaves with its bytes in reverse order",
        rules: &["ccm.ar-indicator"],
        install: |design| edit_tags(design, reverse_indicator),
    },
    Fault {
        name: "cc-to-receiver",
        summary: "CC notifications and releases go to the flow's destination",
        rules: &["ccm.cc-target", "ccm.incast"],
        install: |design| on_incast_notices(design, |notice| notice.to = notice.flow.dst),
    },
    Fault {
        name: "cc-ports-swapped",
        summary: "CC notifications and releases have the flow's two ports swapped",
        rules: &["ccm.cc-target", "ccm.incast"],
        install: |design| {
            on_incast_notices(design, |Notice { flow, .. }| {
                swap(&mut flow.src_port, &mut flow.dst_port);
            });
        },
    },
    Fault {
        name: "upstream-to-source",
        summary: "an upstream AR goes to the flow's source",
        rules: &["ccm.upstream-target", "ccm.reroute-first"],
        install: |design| on_notices(design, |notice| notice.to = notice.flow.src),
    },
    Fault {
        name: "cc-moved",
        summary: "CC traffic is moved off a congested path like any other",
        rules: &["ccm.cc-stays"],
        install: |design| design.on_treat(|treatment| treatment.may_move = true),
    },
    Fault {
        name: "cc-sent-upstream",
        summary: "CC traffic in a congested queue is named in an upstream AR",
        rules: &["ccm.cc-stays"],
        install: |design| design.on_treat(|treatment| treatment.may_ask_upstream = true),
    },
    Fault {
        name: "upstream-ignored",
        summary: "an upstream AR moves no flow",
        rules: &["ccm.reroutes"],
        install: |design| design.on_notified(|notice| *notice = None),
    },
    Fault {
        name: "marks-first",
        summary: "a congested queue inside the fabric marks ECN, and tries no reroute",
        rules: &["ccm.reroute-first"],
        install: |design| design.on_treat(|treatment| treatment.marks_at_once = true),
    },
    Fault {
        name: "incast-unreported",
        summary: "incast brings no CC notification",
        rules: &["ccm.incast"],
        install: |design| {
            design.on_notify(|notice| *notice = notice.filter(|sent| sent.kind == Kind::Upstream));
        },
    },
    Fault {
        name: "never-released",
        summary: "the end of an incast brings no release",
        rules: &["ccm.incast"],
        install: |design| design.on_notify(lose(Kind::Release)),
    },
    Fault {
        name: "no-dampening",
        summary: "a flow moves, and a notification repeats, with no regard to `hold`",
        rules: &["ccm.dampening"],
        install: |design| design.profile.ccm.hold = Span(0),
    },
];

pub(crate) const OF_HOST: &[Fault] = &[
    RESERVED_SET,
    Fault {
        name: "always-cc",
        summary: "the CC indicator is 1 from the start",
        rules: FOLLOWS,
        install: |design| design.on_indicate(|indication| indication.cc = true),
    },
    Fault {
        name: "cc-ignored",
        summary: "a CC notification has no effect",
        rules: FOLLOWS,
        install: |design| design.on_notified(lose(Kind::Cc)),
    },
    Fault {
        name: "release-ignored",
        summary: "a release has no effect",
        rules: FOLLOWS,
        install: |design| design.on_notified(lose(Kind::Release)),
    },
    Fault {
        name: "cc-for-all-flows",
        summary: "a CC notification for one flow sets the CC indicator of all",
        rules: FOLLOWS,
        install: |design| design.on_indicate(|indication| indication.cc = indication.any_cc),
    },
];

const FOLLOWS: &[&str] = &["ccm.host-follows"];

const RESERVED_SET: Fault = Fault {
    name: "tag-reserved-set",
    summary: "C-tags leave with a reserved flag set",
    rules: &["ccm.format"],
    install: |design| {
        edit_tags(design, |layout, body| {
            layout.reserved().take(1).for_each(|bits| bits.set(body, 1 << (bits.width - 1)));
        });
    },
};

fn edit_tags(design: &mut Design, change: fn(&TagLayout, &mut [u8])) {
    let profile = design.profile.clone();
    design
        .on_tag(move |tag, bytes| tag.edit(bytes, &profile, |body| change(&profile.ccm.tag, body)));
}

fn reverse_indicator(layout: &TagLayout, body: &mut [u8]) {
    match layout.kind_code(body).and_then(|kind| layout.shape(kind)) {
        Some((bits, _)) if bits.width > 32 => body[bits.bytes()].reverse(),
        Some((bits, _)) => {
            let reversed = bits.get(body).swap_bytes() >> (64 - bits.width.next_multiple_of(8));
            bits.set(body, reversed);
        }
        None => {}
    }
}

fn strip_tags(design: &mut Design) {
    let profile = design.profile.clone();
    design.on_tag(move |tag, bytes| {
        let whole = tag.at - 2..tag.body().end;
        if !tag.is_option {
            bytes.drain(whole);
            return;
        }
        // Only the length of an IPv4 option counts its own two bytes; there, 1 pads, and in IPv6 0.
        let padding = u8::from(usize::from(bytes[tag.at - 1]) == whole.len());
        let packet = Packet::walk(&Frame::ethernet(0, bytes), &profile);
        packet.edit(bytes, |bytes| bytes[whole].fill(padding));
    });
}

fn on_notices(design: &mut Design, change: impl Fn(&mut Notice) + 'static) {
    design.on_notify(move |notice| notice.iter_mut().for_each(&change));
}

fn on_incast_notices(design: &mut Design, change: fn(&mut Notice)) {
    on_notices(design, move |notice| {
        if notice.kind != Kind::Upstream {
            change(notice);
        }
    });
}

fn lose(kind: Kind) -> impl FnMut(&mut Option<Notice>) {
    move |notice| *notice = notice.filter(|notice| notice.kind != kind)
}
