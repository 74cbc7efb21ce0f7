//! The SINC header (draft §7), and the gap and data behind it.

use crate::{Bits, Layer, OperandLayout, Operands, SincProfile};
use sinckit_ops::{Atomic, ByteOrder, Operation, Operator};
use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

pub const HEADER_LEN: usize = 16;
pub const MAX_GROUP: u32 = 0xFF_FFFF;

pub const RESERVED: Bits = Bits::new(0, 6);
pub const DONE: Bits = Bits::new(6, 1);
pub const LOOPBACK: Bits = Bits::new(7, 1);
pub const GROUP: Bits = Bits::new(8, 24);
pub const SOURCES: Bits = Bits::new(32, 16);
pub const SOURCE: Bits = Bits::new(48, 16);
pub const SEQ: Bits = Bits::new(64, 32);
pub const OP: Bits = Bits::new(96, 16);
pub const OFFSET: Bits = Bits::new(112, 16);

/// What `gf-sum` and `rs-encode` have before the chunk.
pub(crate) const PARAMETERS_LEN: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Header {
    pub reserved: u8,
    pub done: bool,
    pub loopback: bool,
    pub group: u32,
    pub sources: u16,
    pub source: u16,
    pub seq: u32,
    pub op: u16,
    pub offset: u16,
}

impl Header {
    #[inline(always)]
    pub fn parse(bytes: &[u8; HEADER_LEN]) -> Self {
        Self {
            reserved: RESERVED.get(bytes) as u8,
            done: DONE.get(bytes) != 0,
            loopback: LOOPBACK.get(bytes) != 0,
            group: GROUP.get(bytes) as u32,
            sources: SOURCES.get(bytes) as u16,
            source: SOURCE.get(bytes) as u16,
            seq: SEQ.get(bytes) as u32,
            op: OP.get(bytes) as u16,
            offset: OFFSET.get(bytes) as u16,
        }
    }

    /// Writes the first [`HEADER_LEN`] bytes.
    #[inline]
    pub fn emit(&self, bytes: &mut [u8]) {
        let bytes = &mut bytes[..HEADER_LEN];
        RESERVED.set(bytes, self.reserved.into());
        DONE.set(bytes, self.done.into());
        LOOPBACK.set(bytes, self.loopback.into());
        GROUP.set(bytes, self.group.into());
        SOURCES.set(bytes, self.sources.into());
        SOURCE.set(bytes, self.source.into());
        SEQ.set(bytes, self.seq.into());
        OP.set(bytes, self.op.into());
        OFFSET.set(bytes, self.offset.into());
    }
}

/// Why a message is no well-formed request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Malformed {
    ShortHeader,
    Offset,
    DataLength,
    NoSources,
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ShortHeader => "its header is shorter than 16 bytes",
            Self::Offset => "its Data Offset points outside the data",
            Self::DataLength => "its data has the wrong length for the operation",
            Self::NoSources => "it is a batch of zero sources",
        })
    }
}

/// Where a well-formed message keeps its data, and what its code means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// `None` for a code that the profile lacks.
    pub operation: Option<Operation>,
    /// From the start of the header.
    pub data_start: usize,
}

/// A SINC header with its gap and data, as far as they were captured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message<'a> {
    pub bytes: &'a [u8],
    /// How long it was on the wire.
    pub wire_len: usize,
}

impl<'a> Message<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8], wire_len: usize) -> Self {
        Self { bytes, wire_len }
    }

    /// That of a SINC layer.
    #[inline]
    pub fn of(layer: &Layer, frame: &'a [u8]) -> Self {
        Self::new(layer.bytes(frame), layer.end() - layer.start())
    }

    #[inline]
    pub fn is_cut(&self) -> bool {
        self.bytes.len() < self.wire_len
    }

    /// Bytes that are missing read as zero.
    #[inline(always)]
    pub fn header(&self) -> Header {
        Header::parse(&self.bytes.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; HEADER_LEN];
            padded[..self.bytes.len()].copy_from_slice(self.bytes);
            padded
        }))
    }

    /// `header` is this message's.
    #[inline]
    pub fn layout(&self, header: &Header, profile: &SincProfile) -> Result<Layout, Malformed> {
        if self.wire_len < HEADER_LEN {
            return Err(Malformed::ShortHeader);
        }
        let data_start = profile.offset.data_start(header.offset);
        if !(HEADER_LEN..=self.wire_len).contains(&data_start) {
            return Err(Malformed::Offset);
        }
        let operation = profile.operations.get(header.op);
        if let Some(operation) = operation {
            if !fits(operation, self.wire_len - data_start, profile) {
                return Err(Malformed::DataLength);
            }
            if header.sources == 0 && operation.operator().mode() == sinckit_ops::Mode::Batch {
                return Err(Malformed::NoSources);
            }
        }
        Ok(Layout { operation, data_start })
    }
}

#[inline]
fn fits(operation: Operation, len: usize, profile: &SincProfile) -> bool {
    match operation.operator() {
        Operator::Start | Operator::End => len == 0,
        Operator::FetchAdd | Operator::Cas => {
            Some(len) == profile.operands_of(operation).data_len()
        }
        Operator::GfSum | Operator::RsEncode => len > PARAMETERS_LEN,
        // Element sizes are powers of two.
        _ => len > 0 && len & (operation.element_size() - 1) == 0,
    }
}

/// A part of the data of `fetch-add` or `cas`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Key,
    Addend,
    Expected,
    New,
    Result,
}

impl Operand {
    pub const ALL: [Self; 5] = [Self::Key, Self::Addend, Self::Expected, Self::New, Self::Result];

    pub const fn field_name(self) -> &'static str {
        ["sinc.key", "sinc.addend", "sinc.expected", "sinc.new", "sinc.result"][self as usize]
    }

    #[deprecated = "it knows only the default order: use `SincProfile::operands_of`"]
    pub fn range(self, operation: Operation) -> Option<Range<usize>> {
        by_default(operation, ByteOrder::Big).range(self)
    }

    #[deprecated = "it knows only the default order: use `SincProfile::operands_of`"]
    pub fn data_len(operation: Operation) -> Option<usize> {
        by_default(operation, ByteOrder::Big).data_len()
    }

    #[deprecated = "it knows only the default order: use `SincProfile::operands_of`"]
    pub fn read(self, operation: Operation, order: ByteOrder, data: &[u8]) -> Option<u64> {
        by_default(operation, order).read(self, data)
    }

    #[deprecated = "it knows only the default order: use `SincProfile::operands_of`"]
    pub fn write(self, operation: Operation, order: ByteOrder, data: &mut [u8], value: u64) {
        by_default(operation, order).write(self, data, value);
    }

    #[deprecated = "it knows only the default order: use `SincProfile::operands_of`"]
    pub fn request(operation: Operation, order: ByteOrder, data: &[u8]) -> Option<(u32, Atomic)> {
        by_default(operation, order).request(data)
    }
}

fn by_default(operation: Operation, order: ByteOrder) -> Operands {
    static LAYOUT: LazyLock<OperandLayout> = LazyLock::new(OperandLayout::default);
    LAYOUT.of(operation, order)
}
