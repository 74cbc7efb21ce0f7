//! What the summary says of each kind of layer.

use crate::decode::put::{Put, Word};
use crate::decode::reading::{Reading, Spot};
use crate::decode::value::Value;
use crate::decode::view::View;
use sinckit_wire::{FieldTable, LayerKind};

/// `{field}` stands for its value or label, and `{field?}` for nothing. Either takes the text
/// before it along if the field is absent, and the second also if it is zero. `{}` keeps the text
/// before it from going with the next field.
pub type Template = &'static str;

/// What a frame is about.
pub fn subject(kind: LayerKind) -> Template {
    use LayerKind::*;
    match kind {
        Udp => "{udp.srcport} → {udp.dstport}",
        Tcp => "{tcp.srcport} → {tcp.dstport} flags={tcp.flags} seq={tcp.seq_raw}",
        MacControl => "{macc.opcode} quanta={macc.pause_time} classes={macc.cbfc.enbv}",
        Bth => "{infiniband.bth.opcode} qp={infiniband.bth.destqp} psn={infiniband.bth.psn}",
        CcmNotification => {
            "{ccm.notify.type} for {ccm.notify.src} for {ccm.notify.src6} port \
             {ccm.notify.srcport} → {ccm.notify.dst} → {ccm.notify.dst6} port {ccm.notify.dstport}"
        }
        IntMd => "INT-MD bitmap={p4int.bitmap} D{p4int.d?} E{p4int.e?} M{p4int.m?}",
        IntMx => "INT-MX bitmap={p4int.bitmap} D{p4int.d?}",
        IntV1 => "INT 1.0 bitmap={p4int.bitmap} E{p4int.e?} M{p4int.m?}",
        IntV05 => "INT 0.5 bitmap={p4int.bitmap} E{p4int.e?}",
        IntData => "INT data",
        ReportGroup => "2.0 node={p4report.node_id} seq={p4report.seq}",
        Report => {
            "{p4report.rep_type} report{} dropped{p4report.d?} congested{p4report.q?} \
             tracked{p4report.f?} intermediate{p4report.i?}"
        }
        ReportV1 => {
            "1.0 node={p4report.node_id} seq={p4report.seq} dropped{p4report.d?} \
             congested{p4report.q?} tracked{p4report.f?} latency={p4report.latency} \
             reason={p4report.drop_reason}"
        }
        ReportV05 => {
            "0.5 seq={p4report.seq} dropped{p4report.d?} congested{p4report.q?} \
             tracked{p4report.f?}"
        }
        ReportDrop => "node={p4report.node_id} reason={p4report.drop_reason}",
        ReportLocal => "node={p4report.node_id} occupancy={p4report.queue_occupancy}",
        _ => "",
    }
}

/// How it got here.
pub fn route(kind: LayerKind) -> Template {
    use LayerKind::*;
    match kind {
        Vlan => "VLAN {vlan.id}",
        ServiceVlan => "VLAN {ieee8021ad.id}",
        Mpls => "MPLS {mpls.label}",
        Gre => "GRE",
        ErspanV2 | ErspanV3 => "ERSPAN {erspan.spanid}",
        Vxlan => "VXLAN {vxlan.vni}",
        VxlanGpe => "VXLAN-GPE {vxlan.vni}",
        Geneve => "Geneve {geneve.vni}",
        Nsh => "NSH {nsh.spi}",
        Lisp => "LISP",
        CcmTag => {
            "C-tag cc={ccm.tag.cc} ar={ccm.tag.ar_id} ar={ccm.tag.ar_ipv4} ar={ccm.tag.ar_ipv6}"
        }
        _ => "",
    }
}

/// A template, with its fields looked up.
pub struct Phrase(Vec<Part>);

struct Part {
    text: Word,
    reading: Option<Reading>,
    is_flag: bool,
}

impl Phrase {
    pub fn new(template: Template, kind: LayerKind, table: &FieldTable) -> Self {
        let parts = template.split_terminator('}').filter_map(|part| {
            let (text, name) = part.split_once('{').unwrap_or((part, ""));
            let field = name.trim_end_matches('?');
            debug_assert!(name.is_empty() || table.get(field).is_ok(), "there is no {name}");
            // A profile's layout may leave a field out.
            let reading = Reading::named(field, kind, table);
            (name.is_empty() || reading.is_some()).then(|| Part {
                text: Word::new(text),
                reading,
                is_flag: name.ends_with('?'),
            })
        });
        Self(parts.collect())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn put(&self, view: &View<'_>, layer: usize, out: &mut Vec<u8>) {
        let spot = Spot::new(view, layer);
        for Part { text, reading, is_flag } in &self.0 {
            let Some(reading) = reading else {
                out.word(text);
                continue;
            };
            match reading.get_at(&spot) {
                None => {}
                Some(Value::Integer(0)) if *is_flag => {}
                Some(_) if *is_flag => out.word(text),
                Some(value) => {
                    out.word(text);
                    let field = &view.catalog.table.fields()[reading.field];
                    match value.label(field) {
                        Some(label) => out.text(label),
                        None => value.put(reading.kind, out),
                    }
                }
            }
        }
    }
}
