//! SINC as fields and as a step of the walk. Its bits are in [`crate::sinc`].

use crate::NoteKind::{SincParameters, SincReserved};
use crate::field::row::layouts;
use crate::field::row::{FieldKind, Place, Row, bytes, number, reserved, typed};
use crate::sinc::{self, HEADER_LEN, Operand};
use crate::walk::{Step, Walk};
use crate::{Bits, Carrier, Cause, LayerKind};
use sinckit_ops::Operator::{GfSum, RsEncode};

/// By the `detail` of a SINC layer.
pub(crate) const CARRIERS: [Carrier; 4] =
    [Carrier::Udp, Carrier::Ip, Carrier::Ethernet, Carrier::Rocev2];

pub(crate) const COEFFICIENT: Bits = Bits::new(0, 8);
pub(crate) const PARITIES: Bits = Bits::new(0, 8);
pub(crate) const INDEX: Bits = Bits::new(8, 8);

const fn operand(operand: Operand, title: &'static str) -> Row {
    number(operand.field_name(), title).at(Place::Operand(operand))
}

macro_rules! header_rows {
    ($prefix:literal $(, $other:expr)* $(,)?) => {&[
        reserved(concat!($prefix, "reserved"), SincReserved).at(Place::Header(sinc::RESERVED)),
        number(concat!($prefix, "done"), "Done (D)").at(Place::Header(sinc::DONE)),
        number(concat!($prefix, "loopback"), "Loopback (L)").at(Place::Header(sinc::LOOPBACK)),
        number(concat!($prefix, "group"), "Group ID").at(Place::Header(sinc::GROUP)),
        number(concat!($prefix, "sources"), "Number of Data Sources").at(Place::Header(sinc::SOURCES)),
        number(concat!($prefix, "source"), "Data Source ID").at(Place::Header(sinc::SOURCE)),
        number(concat!($prefix, "seq"), "SeqNum").at(Place::Header(sinc::SEQ)),
        number(concat!($prefix, "op"), "Data Operation").at(Place::Header(sinc::OP)),
        number(concat!($prefix, "offset"), "Data Offset").at(Place::Header(sinc::OFFSET)),
        $($other),*
    ]};
}

pub(crate) const COPY: &[Row] = header_rows!("sinc.copy.");

pub(crate) const MESSAGE: &[Row] = header_rows!(
    "sinc.",
    number("sinc.carrier", "Carrier")
        .labels(&[(0, "udp"), (1, "ip"), (2, "ethernet"), (3, "rocev2")])
        .at(Place::Detail),
    bytes("sinc.gap", "Gap").at(Place::Gap),
    bytes("sinc.data", "Data").at(Place::Data),
    typed("sinc.value", "Element", FieldKind::Element).at(Place::Elements),
    operand(Operand::Key, "Key"),
    operand(Operand::Addend, "Addend"),
    operand(Operand::Expected, "Expected value"),
    operand(Operand::New, "New value"),
    operand(Operand::Result, "Result"),
    number("sinc.coefficient", "Coefficient").at(Place::Parameter(GfSum, COEFFICIENT)),
    number("sinc.parities", "Parity chunks (m)").at(Place::Parameter(RsEncode, PARITIES)),
    number("sinc.index", "Chunk index").at(Place::Parameter(RsEncode, INDEX)),
    reserved("sinc.zero", SincParameters).at(Place::Parameter(GfSum, Bits::new(8, 24))),
    reserved("sinc.zero", SincParameters).at(Place::Parameter(RsEncode, Bits::new(16, 16))),
    bytes("sinc.chunk", "Chunk").at(Place::Chunk),
);

layouts! {
    prefix(2) { LENGTH = 0 + 16 => length("sinc.length", "Length", "bytes") }
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    /// The layer is there even if its header is not.
    #[inline(always)]
    pub(super) fn sinc(&mut self, carrier: Carrier) -> Step {
        let whole = self.header(LayerKind::Sinc, HEADER_LEN);
        let index = self.push(LayerKind::Sinc, HEADER_LEN.min(self.left()), carrier as u8, 0)?;
        self.packet.sinc.get_or_insert(index);
        whole.map(drop)
    }

    pub(super) fn sinc_over_ethernet(&mut self) -> Step {
        let kind = LayerKind::SincLength;
        let declared = prefix::LENGTH.size(self.header(kind, prefix::LEN)?);
        let present = self.left() - prefix::LEN;
        if declared <= present {
            self.end -= present - declared;
        } else {
            let stop = self.stop(kind, Cause::Length { declared, present });
            self.packet.stop.get_or_insert(stop);
        }
        self.take(kind, prefix::LEN)?;
        self.sinc(Carrier::Ethernet)
    }

    pub(super) fn sinc_copy(&mut self) -> Step {
        self.take(LayerKind::SincCopy, HEADER_LEN).map(drop)
    }
}
