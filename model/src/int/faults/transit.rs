//! Faults of a node on the way.

use super::{after, keep, update};
use crate::Fault;
use crate::int::{Deed, Editor, Outgoing};
use sinckit_wire::{LayerKind, Within};
use std::ops::Range;

const PUSHED: &[Deed] = &[Deed::Pushed];
const FORWARDED: &[Deed] = &[Deed::Pushed, Deed::Kept];

pub(super) const FAULTS: &[Fault] = &[
    Fault {
        name: "never-pushes",
        summary: "a stack leaves as it came",
        rules: &["int.push"],
        install: |design| {
            after(design, PUSHED, |output| output.after.bytes.clone_from(output.before.bytes));
        },
    },
    Fault {
        name: "pushes-twice",
        summary: "the node's hop is pushed twice, and counted once",
        rules: &["int.push", "int.hop-count"],
        install: |design| {
            after(design, PUSHED, |output| {
                let after = &mut output.after;
                let Some((carried, top)) = after.carried().zip(top_hop(after)) else { return };
                let (block, left) = (after.bytes[top].to_vec(), carried.remaining.into());
                if carried.push(&after.walk(), after.bytes, &block, 0, true).is_ok() {
                    after.set("p4int.remaining_hops", left);
                }
            });
        },
    },
    Fault {
        name: "pushes-at-bottom",
        summary: "the node's hop goes behind the others",
        rules: &["int.push", "int.unchanged"],
        install: |design| {
            after(design, PUSHED, |output| {
                if let Some((carried, top)) = output.after.carried().zip(top_hop(&output.after)) {
                    output.after.edit(|bytes| bytes[carried.stack].rotate_left(top.len()));
                }
            });
        },
    },
    Fault {
        name: "hop-not-counted",
        summary: "a push leaves the Remaining Hop Count as it was",
        rules: &["int.hop-count"],
        install: |design| keep(design, PUSHED, &["p4int.remaining_hops"]),
    },
    Fault {
        name: "total-not-counted",
        summary: "in version 0.5, a push leaves the Total Hop Count as it was",
        rules: &["int.v05-counts", "int.hop-count"],
        install: |design| keep(design, PUSHED, &["p4int.total_hops"]),
    },
    Fault {
        name: "hop-limit-ignored",
        summary: "the node pushes though no hops are left, and the count wraps",
        rules: &["int.hop-count", "int.exceeded"],
        install: |design| {
            design.on_int_passage(|passage| {
                passage.carried.iter_mut().for_each(|carried| carried.remaining |= 1);
            });
        },
    },
    Fault {
        name: "e-not-set",
        summary: "a packet with no hops left does not get the E flag",
        rules: &["int.exceeded"],
        install: |design| keep(design, &[Deed::Exceeded], &["p4int.e"]),
    },
    Fault {
        name: "e-too-early",
        summary: "the push that uses the last hop sets the E flag",
        rules: &["int.exceeded"],
        install: |design| {
            after(design, PUSHED, |output| {
                if output.after.get("p4int.remaining_hops") == Some(0) {
                    output.after.set("p4int.e", 1);
                }
            });
        },
    },
    Fault {
        name: "padded-with-zeros",
        summary: "the words for a reserved instruction or an unknown domain are zeros",
        rules: &["int.padding"],
        install: |design| {
            after(design, PUSHED, |output| {
                let Some(top) = top_hop(&output.after) else { return };
                for name in ["p4int.hop.reserved", "p4int.hop.ds"] {
                    let place = output.after.locate(name).map(|slot| slot.bytes());
                    if let Some(place) = place.filter(|place| place.start < top.end) {
                        output
                            .after
                            .edit(|bytes| bytes[place.start..place.end.min(top.end)].fill(0));
                    }
                }
            });
        },
    },
    Fault {
        name: "domain-changed",
        summary: "the lowest bit of the Domain Specific ID is flipped",
        rules: &["int.unchanged"],
        install: |design| update(design, FORWARDED, "p4int.domain", |domain| domain ^ 1),
    },
    Fault {
        name: "older-hop-changed",
        summary: "the last byte of the stack that came is flipped",
        rules: &["int.unchanged", "int.push"],
        install: |design| {
            after(design, PUSHED, |output| {
                let had_hops = output.before.carried().is_some_and(|came| !came.stack.is_empty());
                if let Some(carried) = output.after.carried().filter(|_| had_hops) {
                    output.after.edit(|bytes| bytes[carried.stack.end - 1] ^= 0xFF);
                }
            });
        },
    },
    Fault {
        name: "gpe-flag-lost",
        summary: "in VXLAN-GPE, the P flag is cleared",
        rules: &["int.gpe", "int.unchanged"],
        install: |design| update(design, FORWARDED, "vxlan.gpe_flags", |flags| flags & !0x04),
    },
    Fault {
        name: "gre-next-as-protocol",
        summary: "in GRE, the shim's next protocol becomes IP's number 4, which is no EtherType",
        rules: &["int.gre-protocol", "int.unchanged"],
        install: |design| {
            after(design, FORWARDED, |output| {
                if output.after.get("gre.proto").is_some() {
                    output.after.set("p4int.shim.next_proto", 4);
                }
            });
        },
    },
    Fault {
        name: "geneve-second-option",
        summary: "in Geneve, the node's hop goes into an INT option of its own",
        rules: &["int.geneve", "int.one-signal", "int.type", "int.push"],
        install: |design| after(design, PUSHED, |output| _ = second_option(output)),
    },
];

fn second_option(output: &mut Outgoing<'_>) -> Option<()> {
    let mut packet = output.before.walk();
    let index_of = |kind| packet.layers().iter().position(|layer| layer.kind == kind);
    let (geneve, shim) = (index_of(LayerKind::Geneve)?, index_of(LayerKind::IntShimGeneve)?);
    let (start, end) = (packet.layers()[shim].start(), output.before.carried()?.stack.end);
    let mut option = output.after.bytes[start..top_hop(&output.after)?.end].to_vec();
    // The last byte of an option's header counts the words behind it.
    option[3] = (option.len() / 4 - 1) as u8;
    let mut bytes = output.before.bytes.clone();
    packet.splice(&mut bytes, Within::Header(geneve), end..end, &option, |_| ()).ok()?;
    *output.after.bytes = bytes;
    Some(())
}

/// Where the newest hop lies.
fn top_hop(frame: &Editor<'_>) -> Option<Range<usize>> {
    let carried = frame.carried()?;
    let top = carried.stack.start..carried.stack.start + 4 * carried.hop_words;
    (top.end <= carried.stack.end).then_some(top)
}
