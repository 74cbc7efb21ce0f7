//! What a difference in each key of a profile comes to.

use crate::difference::Affects::{self, Behaviour, Results, Support};

/// A key that is compared whole, and a note. Without [`Affects`] it is spelling.
pub(crate) type Key = (&'static str, Option<Affects>, &'static str);

/// They say nothing of a device.
pub(crate) const LABELS: [&str; 2] = ["version", "name"];
pub(crate) const OPERATIONS: &str = "sinc.operations";
pub(crate) const OFFSET: &str = "sinc.offset";

const BEYOND_LIMIT: &str = "one device forwards requests that the other computes";
const REPEAT: &str = "a packet that comes again may meet another fate";
const CONGESTED: &str = "a queue counts as congested at another depth";

const KEYS: &[Key] = &[
    ("sinc.udp_port", None, ""),
    ("sinc.ip_protocol", None, ""),
    ("sinc.ether_type", None, ""),
    ("sinc.queue_pair", None, ""),
    ("sinc.roce_opcode", None, ""),
    ("sinc.nsh_spi", None, ""),
    ("sinc.mpls_label", None, ""),
    ("sinc.geneve_class", None, ""),
    ("sinc.geneve_type", None, ""),
    ("sinc.byte_order", None, ""),
    (OFFSET, None, "a gap translates if both can express its length"),
    (OPERATIONS, None, ""),
    ("sinc.operands.fetch-add", None, ""),
    ("sinc.operands.cas", None, ""),
    ("sinc.overflow", Some(Results), "an integer sum past the type's range gives another result"),
    ("sinc.rounding", Some(Results), "an inexact float sum may give another result"),
    ("sinc.subnormals", Some(Results), "a float sum near zero may give another result"),
    ("sinc.timeout", Some(Behaviour), "one gives up on a slow batch that the other completes"),
    ("sinc.slack", Some(Behaviour), "an output that is in time for one is late for the other"),
    ("sinc.retain", Some(Behaviour), "a late repeat is new work to one, and not to the other"),
    ("sinc.repeats.contribution", Some(Behaviour), REPEAT),
    ("sinc.repeats.request", Some(Behaviour), REPEAT),
    ("ccm.ether_type", None, ""),
    ("ccm.ipv4_option", None, ""),
    ("ccm.ipv6_option", None, ""),
    ("ccm.notify_port", None, ""),
    ("ccm.tag", None, ""),
    ("ccm.notification", None, ""),
    ("ccm.carrier", Some(Support), "an IP option needs its version of IP, and spoils an ICRC"),
    ("ccm.kind", Some(Support), "the AR indicator names a switch by something else"),
    ("ccm.high", Some(Behaviour), CONGESTED),
    ("ccm.low", Some(Behaviour), CONGESTED),
    ("ccm.react", Some(Behaviour), "a reaction that is in time for one is late for the other"),
    ("ccm.release", Some(Behaviour), "flows are released after another wait"),
    ("ccm.hold", Some(Behaviour), "moves and notifications may repeat at another pace"),
    ("int.udp_port", None, ""),
    ("int.report_port", None, ""),
    ("int.dscp", None, ""),
    ("int.dscp_mask", Some(Support), "the signal takes other bits of the packet's own DSCP"),
    ("int.probe_marker", None, ""),
    ("int.gre_protocol", None, ""),
    ("int.gpe_protocol", None, ""),
    ("int.geneve_class", None, ""),
    ("int.before_tcp_options", Some(Support), "one takes INT for the options of TCP"),
    ("int.by_structure", Some(Behaviour), "only one reads INT that no code point announces"),
    ("int.domains", Some(Results), "the same words of a stack stand for something else"),
    ("int.hop_layouts", Some(Results), "the same bits of a hop stand for something else"),
    ("limits.elements", Some(Support), BEYOND_LIMIT),
    ("limits.sources", Some(Support), BEYOND_LIMIT),
    ("limits.batches", Some(Behaviour), "one has a full table sooner, and forwards"),
    ("limits.carriers", Some(Support), BEYOND_LIMIT),
    ("limits.tunnels", Some(Support), BEYOND_LIMIT),
];

pub(crate) fn find(key: &str) -> Option<&'static Key> {
    KEYS.iter().find(|(name, ..)| key == *name)
}
