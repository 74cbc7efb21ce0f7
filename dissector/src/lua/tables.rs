//! The field table and the profile, as the data that the Lua files read.

use super::colors;
use super::value::{Value, record};
use sinckit_ops::{ByteOrder, Mode, Operation, Operator};
use sinckit_wire::sinc::Operand;
use sinckit_wire::units::{SECOND, Span};
use sinckit_wire::{
    Base, Entry, Field, FieldKind, FieldTable, LayerKind, NoteKind, Operands, Place, Profile,
    Severity, text,
};

/// Every layout, because the walk reads standard headers too; but only our own fields, because
/// Wireshark has the others.
pub(super) fn field_table(profile: &Profile) -> Value {
    let table = FieldTable::compile(profile);
    let entries = |layout: &[Entry]| Value::list(layout.iter().map(|one| entry(&table, one)));
    let kinds = LayerKind::ALL.iter().map(|&kind| {
        let layout = record! {
            protocol: kind.protocol(),
            title: kind.title(),
            ours: Value::flag(kind.is_ours()),
            entries: entries(table.layout(kind)),
        };
        (format!("{kind:?}"), layout)
    });
    let hop_layouts =
        profile.int.hop_layouts.iter().zip(table.hop_layouts()).map(|(hop, layout)| {
            record! {
                protocol: LayerKind::IntHopCustom.protocol(),
                title: LayerKind::IntHopCustom.title(),
                ours: true,
                words: hop.words(),
                bitmap: hop.bitmap(),
                entries: entries(layout),
            }
        });
    record! {
        fields: Value::list(table.fields().iter().filter(|one| one.layer.is_ours()).map(field)),
        kinds: Value::map(kinds),
        hop_layouts: Value::list(hop_layouts),
        notes: Value::list(NoteKind::ALL.iter().copied().map(note)),
    }
}

pub(super) fn roster(dialects: &[super::Dialect<'_>]) -> Value {
    Value::list(dialects.iter().map(|(_, interfaces)| {
        record! { interfaces: Value::list(interfaces.iter().map(String::as_str)) }
    }))
}

fn field(field: &Field) -> Value {
    let labels = field.labels.iter().map(|(code, label)| (*code, label.as_str()));
    record! {
        name: field.name,
        title: field.title,
        kind: match field.kind {
            FieldKind::Number => "number",
            FieldKind::Mac => "mac",
            FieldKind::Ipv4 => "ipv4",
            FieldKind::Ipv6 => "ipv6",
            FieldKind::Element => "element",
            _ => "bytes",
        },
        width: field.width,
        digits: if let Base::Hex(digits) = field.base { Some(digits) } else { None },
        unit: field.unit,
        labels: (!field.labels.is_empty()).then(|| Value::map(labels)),
    }
}

fn entry(table: &FieldTable, entry: &Entry) -> Value {
    let (mut offset, mut width, mut mask, mut operator) = (None, None, None, None);
    match entry.place {
        Place::Header(bits) => (offset, width) = (Some(bits.offset), Some(bits.width)),
        Place::Parameter(of, bits) => {
            (offset, width, operator) = (Some(bits.offset), Some(bits.width), Some(of.name()));
        }
        Place::Item { mask: bit, width: bits } | Place::Last { mask: bit, width: bits } => {
            (mask, width) = (Some(bit), Some(bits));
        }
        _ => {}
    }
    let when = entry.when.map(|when| {
        record! { offset: when.bits.offset, width: when.bits.width, least: when.least, most: when.most }
    });
    let place = format!("{:?}", entry.place).to_lowercase();
    record! {
        field: table.fields()[entry.field].name,
        place: place.split([' ', '(']).next(),
        offset: offset,
        width: width,
        mask: mask,
        operator: operator,
        when: when,
        must_be: entry.must_be.map(|(value, _)| value),
        note: entry.must_be.map(|(_, note)| note.id()),
    }
}

fn note(note: NoteKind) -> Value {
    let severity = match note.severity() {
        Severity::Note => "NOTE",
        Severity::Warning => "WARN",
        Severity::Error => "ERROR",
    };
    record! { id: note.id(), severity: severity, template: note.template() }
}

pub(super) fn profile(profile: &Profile) -> Value {
    let (sinc, ccm, int) = (&profile.sinc, &profile.ccm, &profile.int);
    let seconds = |span: Span| span.0 as f64 / SECOND as f64;
    let domains =
        int.domains.iter().map(|(&id, domain)| (id, Value::map(domain.source_only.clone())));
    record! {
        name: text::excerpt(&profile.name),
        version: env!("CARGO_PKG_VERSION"),
        sinc: record! {
            udp_port: sinc.udp_port,
            ip_protocol: sinc.ip_protocol,
            ether_type: sinc.ether_type,
            queue_pair: sinc.queue_pair,
            roce_opcode: sinc.roce_opcode,
            nsh_spi: sinc.nsh_spi,
            mpls_label: sinc.mpls_label,
            geneve_class: sinc.geneve_class,
            geneve_type: sinc.geneve_type,
            queue_pair_back: sinc.way_back().queue_pair,
            nsh_spi_back: sinc.way_back().nsh_spi,
            mpls_label_back: sinc.way_back().mpls_label,
        },
        ccm: record! {
            ether_type: ccm.ether_type,
            ipv4_option: ccm.ipv4_option,
            ipv6_option: ccm.ipv6_option,
            notify_port: ccm.notify_port,
            least_tag: ccm.tag.least_len(),
            tag_sizes: Value::map((1..=3u64).filter_map(|kind| Some((kind, ccm.tag.shape(kind)?.1)))),
            least_notification: ccm.notification.least_len(),
            notification_sizes: Value::map([4u64, 6].into_iter().filter_map(|family| Some((family, ccm.notification.len_for(family)?)))),
        },
        int: record! {
            udp_port: int.udp_port,
            report_port: int.report_port,
            dscp: int.dscp,
            dscp_mask: int.dscp_mask,
            probe_marker: int.probe_marker.map(|marker| Value::Text(marker.to_be_bytes().into())),
            gre_protocol: int.gre_protocol,
            gpe_protocol: int.gpe_protocol,
            geneve_class: int.geneve_class,
            before_tcp_options: int.before_tcp_options,
            by_structure: int.by_structure,
            domains: Value::map(domains),
        },
        little_endian: sinc.byte_order == ByteOrder::Little,
        data_offset: record! { origin: sinc.offset.data_start(0), unit: sinc.offset.unit.get() },
        timeout: seconds(sinc.timeout),
        retain: seconds(sinc.retain),
        operations: Value::map(sinc.operations.iter().map(|(code, one)| (code, operation(one, sinc.operands_of(one))))),
        colors: Value::list(colors::rules().map(|rule| {
            record! { slot: rule.slot, filter: rule.filter }
        })),
    }
}

fn operation(operation: Operation, operands: Operands) -> Value {
    let (operator, element) = (operation.operator(), operation.element());
    let has_chunk = matches!(operator, Operator::GfSum | Operator::RsEncode);
    let exact_length = match operator {
        Operator::Start | Operator::End => Some(0),
        _ => operands.data_len(),
    };
    let ranges = Operand::ALL.into_iter().filter_map(|operand| {
        let range = operands.range(operand)?;
        Some((operand.field_name(), Value::list([range.start, range.end])))
    });
    record! {
        name: operation.to_string(),
        operator: operator.name(),
        batch: Value::flag(operator.mode() == Mode::Batch),
        size: operation.element_size(),
        signed: Value::flag(element.is_some_and(|element| element.name().starts_with('i'))),
        fraction_bits: element.and_then(|element| element.float()).map(|float| float.fraction_bits()),
        has_elements: Value::flag(element.is_some() && !operator.is_atomic()),
        has_chunk: Value::flag(has_chunk),
        length: exact_length,
        operands: operator.is_atomic().then(|| Value::map(ranges)),
    }
}
