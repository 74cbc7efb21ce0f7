//! Faults of any node that sends Telemetry Reports.

use crate::Fault;
use crate::design::Design;
use crate::int::Editor;
use sinckit_wire::{LayerKind, Within};

/// The instructions for the node ID, and for utilisation and the buffer.
const NODE_ID: u128 = 0x8000;
const LOADS: u16 = 0x0180;

pub(super) const FAULTS: &[Fault] = &[
    Fault {
        name: "no-reports",
        summary: "no report is sent",
        rules: &["report.missing"],
        install: |design| design.on_int_datagram(|report| report.bytes.clear()),
    },
    Fault {
        name: "report-without-df",
        summary: "reports over IPv4 lack DF, and all have one IP ID",
        rules: &["report.ip-id"],
        install: |design| update(design, "ip.flags.df", |_| 0),
    },
    Fault {
        name: "report-version-1",
        summary: "the group header says version 1",
        rules: &["report.header"],
        install: |design| update(design, "p4report.version", |_| 1),
    },
    Fault {
        name: "report-length-one-more",
        summary: "Report Length counts the report's first word too",
        rules: &["report.length"],
        install: |design| update(design, "p4report.length", |words| (words + 1).min(0xFF)),
    },
    Fault {
        name: "report-inner-type-6",
        summary: "InType is 6, which is reserved",
        rules: &["report.type"],
        install: |design| update(design, "p4report.in_type", |_| 6),
    },
    Fault {
        name: "report-bit-without-item",
        summary: "RepMdBits lacks its highest bit, though the item is there",
        rules: &["report.md-length"],
        install: |design| {
            update(design, "p4report.md_bits", |bits| {
                bits ^ bits.checked_ilog2().map_or(0, |n| 1 << n)
            });
        },
    },
    Fault {
        name: "report-reserved-set",
        summary: "a reserved bit of the report's header is set",
        rules: &["report.reserved"],
        install: |design| update(design, "p4report.reserved", |_| 1),
    },
    Fault {
        name: "report-node-bit",
        summary: "RepMdBits has the bit of the node ID, which is reserved there",
        rules: &["report.md-bits"],
        install: |design| update(design, "p4report.md_bits", |bits| bits | NODE_ID),
    },
    Fault {
        name: "report-says-ipv4",
        summary: "InType says IPv4, and an Ethernet frame follows",
        rules: &["report.inner"],
        install: |design| {
            design.on_int_report(|report| report.quotes_link = true);
            update(design, "p4report.in_type", |_| 4);
        },
    },
    Fault {
        name: "report-untracked",
        summary: "a report that quotes INT lacks the F flag",
        rules: &["report.tracked"],
        install: |design| design.on_int_report(|report| report.is_tracked = false),
    },
    Fault {
        name: "report-intermediate",
        summary: "every report has the I flag",
        rules: &["report.intermediate"],
        install: |design| design.on_int_report(|report| report.is_intermediate = true),
    },
    Fault {
        name: "report-unasked",
        summary: "reports give utilisation and the buffer, whatever the packet asks for",
        rules: &["report.instructions"],
        install: |design| {
            design.on_int_report(|report| {
                report.instructions = report.instructions.map(|asked| asked | LOADS);
            });
        },
    },
    Fault {
        name: "report-ds-bits-copied",
        summary: "DSMdBits is the packet's DS Instruction, though no such item is in the metadata",
        rules: &["report.source-data", "report.md-length"],
        install: |design| {
            design.on_int_datagram(|report| {
                if let Some(asked) = report.get("p4int.ds_instruction") {
                    report.set("p4report.ds_md_bits", asked);
                }
            });
        },
    },
    Fault {
        name: "report-old-too-long",
        summary: "reports have the header of version 1.0, whose Length counts a word too many",
        rules: &["report.old-header"],
        install: |design| design.on_int_datagram(|report| _ = as_version_1(report)),
    },
    Fault {
        name: "report-sequence-stuck",
        summary: "every report has sequence number 0",
        rules: &["report.sequence"],
        install: |design| design.on_int_report(|report| report.sequence = 0),
    },
    Fault {
        name: "report-checksum-wrong",
        summary: "a report's UDP checksum is wrong",
        rules: &["report.checksum"],
        install: |design| update(design, "udp.checksum", |sum| (sum ^ 0x0101).max(1)),
    },
    Fault {
        name: "report-other-node",
        summary: "reports have the next higher node ID",
        rules: &["report.node-id"],
        install: |design| update(design, "p4report.node_id", |id| id + 1),
    },
];

/// Puts a header without metadata, and a stray word, in place of all before the quote.
fn as_version_1(report: &mut Editor<'_>) -> Option<()> {
    const VERSION_AND_LENGTH: u32 = 0x1500_0000;
    const TRACKED: u32 = 0x40;
    let mut packet = report.walk();
    let udp = packet.layers().iter().position(|layer| layer.kind == LayerKind::Udp)?;
    let mut behind = packet.layers()[udp + 1..].iter();
    let quote = behind.find(|layer| !layer.kind.is_report())?;
    let first = [LayerKind::Ethernet, LayerKind::Ipv4, LayerKind::Ipv6];
    let next_protocol = first.iter().position(|&kind| kind == quote.kind)? as u32;
    let (node, sequence) = (report.get("p4report.node_id")?, report.get("p4report.seq")?);
    let words =
        [VERSION_AND_LENGTH | next_protocol << 21 | TRACKED, node as u32, sequence as u32, 0, 0];
    let (range, header) = (packet.udp()?.payload()..quote.start(), words.map(u32::to_be_bytes));
    packet.splice(report.bytes, Within::Payload(udp), range, header.as_flattened(), |_| ()).ok()
}

fn update(design: &mut Design, name: &'static str, to: fn(u128) -> u128) {
    design.on_int_datagram(move |report| report.update(name, to));
}
