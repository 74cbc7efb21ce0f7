//! ERSPAN, which carries a mirrored frame in GRE. Type I has no header.

use crate::LayerKind;
use crate::field::row::layouts;
use crate::walk::{Step, Walk};

pub(crate) const FIRST_OR_SECOND: u16 = 0x88BE;
pub(crate) const THIRD: u16 = 0x22EB;
const SUBHEADER_LEN: usize = 8;

layouts! {
    second(8) {
        VERSION = 0 + 4 => number("erspan.version", "Version"),
        VLAN = 4 + 12 => number("erspan.vlan", "VLAN ID"),
        CLASS = 16 + 3 => number("erspan.cos", "Class of service"),
        ENCAPSULATION = 19 + 2 => number("erspan.encap", "Original encapsulation"),
        TRUNCATED = 21 + 1 => number("erspan.truncated", "Truncated"),
        SESSION = 22 + 10 => number("erspan.spanid", "Session ID"),
        INDEX = 44 + 20 => number("erspan.index", "Port index"),
    }
    third(12) {
        VERSION = 0 + 4 => number("erspan.version", "Version"),
        VLAN = 4 + 12 => number("erspan.vlan", "VLAN ID"),
        CLASS = 16 + 3 => number("erspan.cos", "Class of service"),
        BAD_FRAME = 19 + 2 => number("erspan.bso", "Bad, short or oversized"),
        TRUNCATED = 21 + 1 => number("erspan.truncated", "Truncated"),
        SESSION = 22 + 10 => number("erspan.spanid", "Session ID"),
        TIMESTAMP = 32 + 32 => number("erspan.timestamp", "Timestamp"),
        GROUP = 64 + 16 => number("erspan.sgt", "Security group tag"),
        FRAME_TYPE = 81 + 5 => number("erspan.ft", "Frame type").labels(&[(0, "Ethernet"), (2, "IP")]),
        HARDWARE = 86 + 6 => number("erspan.hw", "Hardware ID"),
        DIRECTION = 92 + 1 => number("erspan.direction", "Direction").labels(&[(0, "ingress"), (1, "egress")]),
        GRANULARITY = 93 + 2 => number("erspan.gra", "Timestamp granularity"),
        HAS_SUBHEADER = 95 + 1 => number("erspan.o", "Has a platform subheader"),
    }
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    /// Only GRE's sequence number tells type II from type I.
    pub(super) fn erspan(&mut self, protocol: u16, has_seq: bool) -> Step {
        if protocol == FIRST_OR_SECOND {
            if has_seq {
                self.take(LayerKind::ErspanV2, second::LEN)?;
            }
            return self.ethernet();
        }
        let header = self.header(LayerKind::ErspanV3, third::LEN)?;
        self.take(
            LayerKind::ErspanV3,
            third::LEN + SUBHEADER_LEN * third::HAS_SUBHEADER.size(header),
        )?;
        match third::FRAME_TYPE.get(header) {
            0 => self.ethernet(),
            2 => self.ip(self.ip_version()?),
            _ => Ok(()),
        }
    }
}
