//! Where each kind of header keeps the numbers that announce what follows it.

use sinckit_wire::{Bits, Condition, FieldTable, Layer, LayerKind, Place, Profile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    EtherType,
    Protocol,
    Dscp,
    SrcPort,
    DstPort,
    /// The destination port from before INT took its place.
    SavedPort,
    /// Of VXLAN-GPE, or of a shim behind it.
    GpeProtocol,
    QueuePair,
    Opcode,
    Spi,
    Label,
    GeneveFlags,
    OptionClass,
    OptionType,
    ProbeMarker,
    TcpWords,
}

const ROLES: usize = Role::TcpWords as usize + 1;

fn role(kind: LayerKind, field: &str) -> Option<Role> {
    Some(match field {
        "eth.type" | "vlan.etype" | "ieee8021ah.etype" | "sll.etype" => Role::EtherType,
        "gre.proto" | "geneve.proto_type" => Role::EtherType,
        "p4int.shim.next_proto" if kind == LayerKind::IntShimGre => Role::EtherType,
        "p4int.shim.next_proto" | "vxlan.next_proto" => Role::GpeProtocol,
        "ip.proto" | "ipv6.nxt" | "ah.next_header" => Role::Protocol,
        "p4int.shim.proto" | "p4int.tail.proto" => Role::Protocol,
        "ip.dsfield.dscp" | "ipv6.tclass.dscp" => Role::Dscp,
        "udp.srcport" | "tcp.srcport" => Role::SrcPort,
        "udp.dstport" | "tcp.dstport" => Role::DstPort,
        "p4int.shim.port" | "p4int.tail.port" => Role::SavedPort,
        "infiniband.bth.destqp" => Role::QueuePair,
        "infiniband.bth.opcode" => Role::Opcode,
        "nsh.spi" => Role::Spi,
        "mpls.label" => Role::Label,
        "geneve.flags" => Role::GeneveFlags,
        "geneve.option.class" => Role::OptionClass,
        "geneve.option.type" | "ccm.tag.option_type" => Role::OptionType,
        "p4int.probe_marker" => Role::ProbeMarker,
        "tcp.data_offset" => Role::TcpWords,
        _ => return None,
    })
}

/// By kind of layer, from the field table.
#[derive(Clone, Debug)]
pub(crate) struct Places(Vec<Vec<(Role, Bits, Option<Condition>)>>);

/// The latest field of each role on the way into a frame, counted from the frame's start.
#[derive(Default)]
pub(crate) struct Latest([Option<Bits>; ROLES]);

impl Latest {
    pub fn get(&self, role: Role) -> Option<Bits> {
        self.0[role as usize]
    }

    fn set(&mut self, role: Role, start: usize, bits: Bits) {
        self.0[role as usize] = Some(Bits::new(8 * start as u32 + bits.offset, bits.width));
        if role == Role::DstPort {
            self.0[Role::SavedPort as usize] = None;
        }
    }
}

impl Places {
    pub fn new(profile: &Profile) -> Self {
        let table = FieldTable::compile(profile);
        let of_kind = |&kind: &LayerKind| {
            let placed = table.layout(kind).iter().filter_map(|entry| {
                let Place::Header(bits) = entry.place else { return None };
                Some((role(kind, table.fields()[entry.field].name)?, bits, entry.when))
            });
            placed.collect()
        };
        Self(LayerKind::ALL.iter().map(of_kind).collect())
    }

    pub fn enter(&self, layer: &Layer, frame: &[u8], latest: &mut Latest) {
        let header = layer.header(frame);
        let is_there = |bits: Bits| bits.bytes().end <= header.len();
        for &(role, bits, when) in &self.0[layer.kind as usize] {
            let holds = |when: Condition| {
                is_there(when.bits) && (when.least..=when.most).contains(&when.bits.get(header))
            };
            if is_there(bits) && when.is_none_or(holds) {
                latest.set(role, layer.start(), bits);
            }
        }
        // These two have no fixed place in the table.
        match layer.kind {
            LayerKind::Ipv6Extension => latest.set(Role::Protocol, layer.start(), Bits::new(0, 8)),
            LayerKind::CcmTag if layer.items != 0 => {
                latest.set(Role::EtherType, layer.payload() - 2, Bits::new(0, 16));
            }
            _ => {}
        }
    }
}
