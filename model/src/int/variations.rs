//! The choices that the INT and report specifications leave to a node.

use super::{Deed, ROLES};
use crate::Variation;
use crate::variations::variation;
use sinckit_wire::Role;

const PUSHERS: &[Role] = &[Role::IntSource, Role::IntTransit];
/// The queue, level 2 ports, utilisation and the buffer.
const RARE_ITEMS: u16 = 0x1380;
const LAST_SEQUENCES: u32 = (1 << 22) - 3;

pub(crate) static ALL: &[Variation] = &[
    variation(
        "few-items",
        &ROLES,
        "knows nothing of its queue, its buffer, its utilisation and level 2 ports",
        |design| design.on_int_passage(|passage| passage.metadata.lacks = RARE_ITEMS),
    ),
    variation(
        "no-complement",
        PUSHERS,
        "rewrites the TCP or UDP checksum even where a checksum complement is asked for",
        |design| design.on_int_passage(|passage| passage.by_complement = false),
    ),
    variation(
        "skips-unknown",
        &[Role::IntTransit],
        "pushes nothing for a reserved instruction or a domain's own",
        |design| {
            design.on_int_passage(|passage| {
                if let Some(carried) = &mut passage.carried
                    && (carried.reserved_instructions() != 0 || carried.ds_instruction != 0)
                {
                    carried.hop_words = 0;
                }
            });
        },
    ),
    variation("dscp-unsaved", &[Role::IntSource], "does not save the original DSCP", |design| {
        design.on_int_output(|output| {
            if output.deed == Deed::Added {
                output.after.set("p4int.shim.dscp", 0);
            }
        });
    }),
    variation(
        "own-hop-stacked",
        &[Role::IntSink],
        "puts its own hop on the stack that it quotes, and not in the report's metadata",
        |design| design.on_int_passage(|passage| passage.stacks_at_sink = true),
    ),
    variation("quotes-ethernet", &ROLES, "quotes a packet from its Ethernet header", |design| {
        design.on_int_report(|report| report.quotes_link = true);
    }),
    variation("counted-ip-id", &ROLES, "numbers its reports by IP ID, without DF", |design| {
        let mut id = 0;
        design.on_int_datagram(move |report| {
            id += 1;
            if report.get("eth.type") == Some(super::faults::IPV4) {
                report.set("ip.flags.df", 0);
                report.set("ip.id", id);
            }
        });
    }),
    variation(
        "sequence-wraps",
        &ROLES,
        "starts its reports' sequence numbers just before they wrap",
        |design| {
            design.on_int_report(|report| {
                report.sequence = report.sequence.wrapping_add(LAST_SEQUENCES);
            });
        },
    ),
];
