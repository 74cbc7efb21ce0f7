//! Where the fields of the C-tag lie.

use super::parts::{self, Known, Part, RESERVED, Written};
use crate::{Bits, IndicatorKind};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::net::IpAddr;

/// It leaves room in an IPv4 header.
const MOST_BYTES: usize = 32;
const OPEN: &str = "indicator";
/// By the kind's code, from 1.
const INDICATORS: [&str; 3] = ["ar_id", "ar_ipv4", "ar_ipv6"];

const fn known(
    name: &'static str,
    usual: Option<u32>,
    allowed: (fn(u32) -> bool, &'static str),
) -> Known {
    Known { name, usual, allowed, is_needed: false }
}

const KNOWN: &[Known] = &[
    known(RESERVED, None, (|bits| matches!(bits, 1..=32), "1 to 32 bits")),
    Known { is_needed: true, ..known("cc", Some(1), (|bits| bits == 1, "1 bit")) },
    known("kind", Some(8), (|bits| matches!(bits, 2..=16), "2 to 16 bits")),
    known(OPEN, None, (|_| false, "no width, since `kind` decides it; `ar_id` takes one")),
    known(INDICATORS[0], Some(32), (|bits| matches!(bits, 1..=32), "1 to 32 bits")),
    known(INDICATORS[1], Some(32), (|bits| bits == 32, "32 bits")),
    known(INDICATORS[2], Some(128), (|bits| bits == 128, "128 bits")),
];

/// What a C-tag says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CTag {
    pub cc: bool,
    pub indicator: ArIndicator,
}

/// Names the last switch that had a choice of paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArIndicator {
    Id(u32),
    Address(IpAddr),
}

impl ArIndicator {
    /// The one that names no switch.
    pub fn blank(kind: IndicatorKind) -> Self {
        match kind {
            IndicatorKind::Id => Self::Id(0),
            IndicatorKind::Ipv4 => Self::Address([0u8; 4].into()),
            IndicatorKind::Ipv6 => Self::Address([0u8; 16].into()),
        }
    }

    pub fn is_blank(self) -> bool {
        self == Self::blank(self.kind())
    }

    #[inline]
    pub fn kind(self) -> IndicatorKind {
        match self {
            Self::Id(_) => IndicatorKind::Id,
            Self::Address(IpAddr::V4(_)) => IndicatorKind::Ipv4,
            Self::Address(IpAddr::V6(_)) => IndicatorKind::Ipv6,
        }
    }
}

impl fmt::Display for ArIndicator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => id.fmt(f),
            Self::Address(address) => address.fmt(f),
        }
    }
}

/// The body of a C-tag, which is the same in every carrier.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Written>", into = "Vec<Written>")]
pub struct TagLayout {
    pub(crate) parts: Vec<Part>,
    cc: Bits,
    /// Without it there is only one shape.
    pub(crate) kind: Option<Bits>,
    /// The bytes that every tag has.
    head: usize,
    /// For each kind of indicator that it can hold: its place, and the body's length.
    shapes: [Option<(Bits, usize)>; 3],
}

crate::json_schema_of!(
    TagLayout,
    "The C-tag's fields in wire order, with their bits.",
    parts::schema(KNOWN)
);

impl TagLayout {
    #[inline]
    pub fn cc(&self) -> Bits {
        self.cc
    }

    /// The bytes that every tag has.
    #[inline]
    pub fn least_len(&self) -> usize {
        self.head
    }

    /// The code of a body's kind of indicator, known or not; `None` if the body is too short.
    #[inline]
    pub fn kind_code(&self, body: &[u8]) -> Option<u64> {
        let head = body.get(..self.head)?;
        Some(self.kind.map_or_else(|| self.first_kind().code().into(), |bits| bits.get(head)))
    }

    /// The indicator's place and the body's length, if the layout has that kind.
    #[inline]
    pub fn shape(&self, kind_code: u64) -> Option<(Bits, usize)> {
        *self.shapes.get((kind_code as usize).wrapping_sub(1))?
    }

    pub fn reserved(&self) -> impl Iterator<Item = Bits> + '_ {
        parts::reserved(&self.parts, 0)
    }

    /// `None` for a body that is too short, or of a kind that the layout lacks.
    #[inline]
    pub fn read(&self, body: &[u8]) -> Option<CTag> {
        let code = self.kind_code(body)?;
        let (bits, len) = self.shape(code)?;
        let body = body.get(..len)?;
        let indicator = match code {
            1 => ArIndicator::Id(bits.get(body) as u32),
            _ => ArIndicator::Address(bits.address(body)),
        };
        Some(CTag { cc: self.cc.get(body) == 1, indicator })
    }

    /// Replaces the indicator of a body that [`Self::read`] takes by one of the same kind. An ID
    /// loses the bits that do not fit.
    #[inline]
    pub fn set_indicator(&self, body: &mut [u8], indicator: ArIndicator) {
        match (self.shape(indicator.kind().code().into()), indicator) {
            (Some((bits, _)), ArIndicator::Id(id)) => bits.set(body, id.into()),
            (Some((bits, _)), ArIndicator::Address(address)) => bits.set_address(body, address),
            (None, _) => {}
        }
    }

    /// Appends a body. The error says what the layout has no room for.
    pub fn write(&self, tag: CTag, bytes: &mut Vec<u8>) -> Result<(), String> {
        let (start, code) = (bytes.len(), tag.indicator.kind().code());
        let (bits, len) = self.shape(code.into()).ok_or_else(|| {
            format!("the profile's `ccm.tag` has no `{}`", INDICATORS[usize::from(code) - 1])
        })?;
        if let ArIndicator::Id(id) = tag.indicator
            && u64::from(id) >> bits.width != 0
        {
            let width = bits.width;
            return Err(format!("the switch ID {id} does not fit the {width} bits in `ccm.tag`"));
        }
        bytes.resize(start + len, 0);
        let body = &mut bytes[start..];
        self.cc.set(body, tag.cc.into());
        self.kind.inspect(|bits| bits.set(body, code.into()));
        self.set_indicator(body, tag.indicator);
        Ok(())
    }

    /// The same body in another layout. The error says what that has no room for.
    pub fn convert(&self, body: &[u8], to: &Self) -> Result<Vec<u8>, String> {
        let tag = self.read(body).ok_or("it is too short, or of an unknown kind")?;
        let mut moved = Vec::new();
        to.write(tag, &mut moved)?;
        parts::move_reserved((self.reserved(), body), (to.reserved(), &mut moved))?;
        Ok(moved)
    }

    /// What a tag holds unless something says otherwise.
    #[inline]
    pub(crate) fn first_kind(&self) -> IndicatorKind {
        match self.shapes {
            [Some(_), ..] => IndicatorKind::Id,
            [_, Some(_), _] => IndicatorKind::Ipv4,
            _ => IndicatorKind::Ipv6,
        }
    }
}

impl TryFrom<Vec<Written>> for TagLayout {
    type Error = String;

    fn try_from(written: Vec<Written>) -> Result<Self, String> {
        let parts = parts::check(written, KNOWN)?;
        let is_indicator = |part: &&Part| part.name == OPEN || INDICATORS.contains(&part.name);
        let [indicator] = parts.iter().filter(is_indicator).collect::<Vec<_>>()[..] else {
            return Err("give one of `indicator`, `ar_id`, `ar_ipv4` and `ar_ipv6`".into());
        };
        let kind = parts::find(&parts, 0, "kind");
        if indicator.name == OPEN && (kind.is_none() || parts.last() != Some(indicator)) {
            return Err("`indicator` comes last, and needs a `kind` to tell its length; \
                        `ar_id`, `ar_ipv4` or `ar_ipv6` can lie anywhere"
                .into());
        }
        let mut shapes = [None; 3];
        for ((shape, name), open) in shapes.iter_mut().zip(INDICATORS).zip([32, 32, 128]) {
            if let Some(bits) = parts::find(&parts, open, name).or(parts::find(&parts, open, OPEN))
            {
                if name != INDICATORS[0] {
                    parts::starts_a_byte(indicator.name, bits)?;
                }
                *shape = Some((bits, parts::len(&parts, open, MOST_BYTES)?));
            }
        }
        let cc = parts::find(&parts, 0, "cc").expect("it is needed");
        Ok(Self { cc, kind, head: parts::len(&parts, 0, MOST_BYTES)?, shapes, parts })
    }
}

impl From<TagLayout> for Vec<Written> {
    fn from(layout: TagLayout) -> Self {
        layout.parts.into_iter().map(Written::from).collect()
    }
}

impl Default for TagLayout {
    fn default() -> Self {
        let parts = [(RESERVED, Some(7)), ("cc", None), ("kind", None), (OPEN, None)];
        parts::written(&parts).try_into().expect("the default layout is sound")
    }
}
