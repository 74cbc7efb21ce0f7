//! A profile binds what the draft leaves open: the port, the codes, the arithmetic, the timers.

mod ccm;
mod clashes;
mod formats;
mod limits;
mod notification;
mod operands;
mod operations;
pub(crate) mod parts;
mod tag;

pub use ccm::{CcmProfile, IndicatorKind, TagCarrier};
pub(crate) use formats::optional_bits;
pub use formats::{Domain, HopLayout, IntProfile};
pub use limits::{Carrier, Limits};
pub use notification::{Notification, NotificationLayout};
pub use operands::{OperandLayout, Operands};
pub use operations::Operations;
pub use tag::{ArIndicator, CTag, TagLayout};

use crate::header::{geneve, lisp, roce, vxlan};
use crate::sinc::HEADER_LEN;
use crate::units::{MILLISECOND, SECOND, Span};
use crate::yaml::{self, Version};
use crate::{Setup, WayBack};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sinckit_ops::{Arithmetic, ByteOrder, Operation, Overflow, Rounding, Subnormals};
use std::num::NonZeroU16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Profile {
    version: Version<1>,
    pub name: String,
    pub sinc: SincProfile,
    pub ccm: CcmProfile,
    pub int: IntProfile,
    pub limits: Limits,
}

impl Profile {
    /// Whether a UDP packet with these ports is SINC: to its port, or from it to nobody else's.
    #[inline]
    pub(crate) fn is_sinc_udp(&self, src: u16, dst: u16) -> bool {
        let port = self.sinc.udp_port;
        dst == port || src == port && dst >= 1024 && !self.names_port(dst)
    }

    fn names_port(&self, port: u16) -> bool {
        [vxlan::PORT, vxlan::GPE_PORT, roce::PORT, geneve::PORT, lisp::PORT].contains(&port)
            || [self.ccm.notify_port, self.int.udp_port, self.int.report_port].contains(&port)
    }

    /// The profile with the setup's way back, so that the walk knows SINC by those code points too.
    #[must_use]
    pub fn in_lab(&self, setup: &Setup) -> Self {
        let mut profile = self.clone();
        profile.sinc.way_back = setup.way_back;
        profile
    }

    /// `file` names the text in errors.
    pub fn parse(file: &str, text: &[u8]) -> Result<Self, yaml::Error> {
        let document = yaml::Document::parse(file, text)?;
        let profile: Self = document.read()?;
        let Some((key, why)) = profile.ccm.conflict() else { return Ok(profile) };
        Err(document.error(&yaml::Path::root().key("ccm").key(key), why))
    }

    /// Every key, with the defaults filled in.
    pub fn to_yaml(&self) -> String {
        serde_yaml::to_string(self).expect("a profile is plain data")
    }
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            version: Version,
            name: "default".into(),
            sinc: SincProfile::default(),
            ccm: CcmProfile::default(),
            int: IntProfile::default(),
            limits: Limits::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SincProfile {
    pub udp_port: u16,
    pub ip_protocol: u8,
    pub ether_type: u16,
    /// The destination queue pair of the RoCEv2 carrier.
    #[serde(deserialize_with = "formats::bits::<_, _, 24>")]
    #[schemars(range(max = (1 << 24) - 1))]
    pub queue_pair: u32,
    /// The BTH opcode of the RoCEv2 carrier.
    pub roce_opcode: u8,
    #[serde(deserialize_with = "formats::bits::<_, _, 24>")]
    #[schemars(range(max = (1 << 24) - 1))]
    pub nsh_spi: u32,
    #[serde(deserialize_with = "formats::bits::<_, _, 20>")]
    #[schemars(range(max = (1 << 20) - 1))]
    pub mpls_label: u32,
    pub geneve_class: u16,
    pub geneve_type: u8,
    /// Of elements and keys. The header is always big-endian.
    pub byte_order: ByteOrder,
    pub offset: Offset,
    pub overflow: Overflow,
    pub rounding: Rounding,
    pub subnormals: Subnormals,
    /// How long an incomplete batch is held.
    pub timeout: Span,
    /// How much later than `timeout` an output may still come.
    pub slack: Span,
    /// How long a result is saved for repeats.
    pub retain: Span,
    pub repeats: Repeats,
    pub operations: Operations,
    /// The order of the data of `fetch-add` and `cas`.
    pub operands: OperandLayout,
    /// See [`Profile::in_lab`].
    #[serde(skip)]
    pub(crate) way_back: WayBack,
}

impl SincProfile {
    /// That of the setup that [`Profile::in_lab`] was given.
    pub fn way_back(&self) -> WayBack {
        self.way_back
    }

    #[inline]
    pub fn operands_of(&self, operation: Operation) -> Operands {
        self.operands.of(operation, self.byte_order)
    }

    #[inline]
    pub fn arithmetic(&self) -> Arithmetic {
        let Self { byte_order, overflow, rounding, subnormals, .. } = *self;
        Arithmetic { byte_order, overflow, rounding, subnormals }
    }
}

/// Whether a queue pair, a label or an SPI is SINC's, on its way there or back.
#[inline]
pub(crate) fn is_either(found: u64, onward: u32, back: Option<u32>) -> bool {
    found == u64::from(onward) || back.is_some_and(|back| found == u64::from(back))
}

impl Default for SincProfile {
    fn default() -> Self {
        Self {
            udp_port: 62000,
            ip_protocol: 253,
            ether_type: 0x88B5,
            queue_pair: 62000,
            roce_opcode: 0x24,
            nsh_spi: 62000,
            mpls_label: 62000,
            geneve_class: 0xFF62,
            geneve_type: 1,
            byte_order: ByteOrder::default(),
            offset: Offset::default(),
            overflow: Overflow::default(),
            rounding: Rounding::default(),
            subnormals: Subnormals::default(),
            timeout: Span(10 * MILLISECOND),
            slack: Span(50 * MILLISECOND),
            retain: Span(SECOND),
            repeats: Repeats::default(),
            operations: Operations::default(),
            operands: OperandLayout::default(),
            way_back: WayBack::default(),
        }
    }
}

/// What Data Offset counts, and from where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Offset {
    pub from: OffsetOrigin,
    /// In bytes.
    pub unit: NonZeroU16,
}

/// An end of the SINC header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OffsetOrigin {
    Start,
    End,
}

impl Offset {
    /// Where the data starts, from the start of the header.
    #[inline]
    pub fn data_start(self, field: u16) -> usize {
        self.origin() + usize::from(field) * usize::from(self.unit.get())
    }

    /// The least Data Offset that leaves a gap of at least `gap` bytes.
    pub fn field_for_gap(self, gap: usize) -> Option<u16> {
        let distance = gap.checked_add(HEADER_LEN - self.origin())?;
        distance.div_ceil(self.unit.get().into()).try_into().ok()
    }

    #[inline]
    fn origin(self) -> usize {
        if self.from == OffsetOrigin::End { HEADER_LEN } else { 0 }
    }
}

impl Default for Offset {
    fn default() -> Self {
        Self { from: OffsetOrigin::End, unit: NonZeroU16::MIN }
    }
}

/// Pins what a device does with a repeat, where several things are legal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Repeats {
    pub contribution: ContributionRepeat,
    pub request: RequestRepeat,
}

/// The fate of a contribution that comes again after its batch's result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ContributionRepeat {
    #[default]
    Any,
    /// With the saved result.
    Answer,
    Drop,
    Forward,
    /// It starts a new batch.
    Restart,
}

/// The fate of a source's last individual request when it comes again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RequestRepeat {
    #[default]
    Any,
    /// With the saved result.
    Answer,
    Execute,
}
