//! The headers of OTG's model that the export uses, field by field in wire order.

use super::pattern::Notation;

pub(super) struct Model {
    pub name: &'static str,
    pub fields: &'static [Field],
}

pub(super) struct Field {
    /// `priority.dscp.phb` is `phb` in the choice `dscp` of `priority`.
    pub path: &'static str,
    pub width: u32,
    pub notation: Notation,
    /// The model's, where that is a plain value. A field that has it is left out.
    pub default: Option<u128>,
    /// The largest value that the model takes.
    pub most: u128,
    pub is_checksum: bool,
}

impl Model {
    pub fn len(&self) -> usize {
        self.fields.iter().map(|field| field.width as usize).sum::<usize>() / 8
    }

    /// Each field, after its offset in bits.
    pub fn placed(&self) -> impl Iterator<Item = (u32, &'static Field)> + use<> {
        self.fields.iter().scan(0, |offset, field| {
            *offset += field.width;
            Some((*offset - field.width, field))
        })
    }
}

const fn written(path: &'static str, width: u32, notation: Notation) -> Field {
    Field { path, width, notation, default: None, most: u128::MAX, is_checksum: false }
}

const fn number(path: &'static str, width: u32) -> Field {
    written(path, width, Notation::Number)
}

const fn usually(path: &'static str, width: u32, default: u128) -> Field {
    Field { default: Some(default), ..number(path, width) }
}

const fn checksum(path: &'static str) -> Field {
    Field { is_checksum: true, ..number(path, 16) }
}

pub(super) const ETHERNET: Model = Model {
    name: "ethernet",
    fields: &[
        written("dst", 48, Notation::Mac),
        written("src", 48, Notation::Mac),
        number("ether_type", 16),
    ],
};

pub(super) const IPV4: Model = Model {
    name: "ipv4",
    fields: &[
        usually("version", 4, 4),
        number("header_length", 4),
        usually("priority.dscp.phb", 6, 0),
        usually("priority.dscp.ecn", 2, 0),
        number("total_length", 16),
        usually("identification", 16, 0),
        usually("reserved", 1, 0),
        usually("dont_fragment", 1, 0),
        usually("more_fragments", 1, 0),
        // The model has only five of its bits.
        Field { most: 31, ..usually("fragment_offset", 13, 0) },
        usually("time_to_live", 8, 64),
        number("protocol", 8),
        checksum("header_checksum"),
        written("src", 32, Notation::Ipv4),
        written("dst", 32, Notation::Ipv4),
    ],
};

pub(super) const IPV6: Model = Model {
    name: "ipv6",
    fields: &[
        usually("version", 4, 6),
        usually("traffic_class", 8, 0),
        usually("flow_label", 20, 0),
        number("payload_length", 16),
        number("next_header", 8),
        usually("hop_limit", 8, 64),
        written("src", 128, Notation::Ipv6),
        written("dst", 128, Notation::Ipv6),
    ],
};

pub(super) const UDP: Model = Model {
    name: "udp",
    fields: &[
        number("src_port", 16),
        number("dst_port", 16),
        number("length", 16),
        checksum("checksum"),
    ],
};

/// A `custom` header takes no pattern, so this stands in for any eight bytes that vary. It suits
/// because a tester computes none of its fields.
pub(super) const STAND_IN: Model = Model {
    name: "vxlan",
    fields: &[
        number("flags", 8),
        number("reserved0", 24),
        number("vni", 24),
        number("reserved1", 8),
    ],
};
