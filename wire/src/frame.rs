//! The one frame that every part of the kit passes around.

/// A moment in nanoseconds since the Unix epoch, or a span of them.
///
/// Sources keep moments within `0..=Frame::LATEST`, so adding a profile's spans cannot overflow.
pub type Nanos = i64;

/// A port of a switch: a capture file, an interface in a pcapng, or a real interface.
pub type Port = u32;

/// A `LINKTYPE_` number from the tcpdump registry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LinkType(pub u16);

impl LinkType {
    /// BSD loopback: an address family in the byte order of the machine that captured.
    pub const NULL: Self = Self(0);
    pub const ETHERNET: Self = Self(1);
    pub const RAW_IP: Self = Self(101);
    pub const LOOP: Self = Self(108);
    pub const LINUX_COOKED: Self = Self(113);
    pub const IPV4: Self = Self(228);
    pub const IPV6: Self = Self(229);
    pub const LINUX_COOKED_V2: Self = Self(276);
}

impl Default for LinkType {
    fn default() -> Self {
        Self::ETHERNET
    }
}

/// Which way a frame crossed its port.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    #[default]
    Unknown,
    In,
    Out,
}

/// Where a frame was read.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct Origin {
    /// An index into the caller's list of files.
    pub file: u32,
    /// From 1, as Wireshark counts.
    pub number: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame<'a> {
    /// What was captured, which a snap length makes shorter than `wire_len`.
    pub bytes: &'a [u8],
    pub wire_len: u32,
    pub link: LinkType,
    pub time: Nanos,
    pub port: Port,
    pub direction: Direction,
    pub origin: Origin,
}

impl<'a> Frame<'a> {
    /// The last moment that a frame can have, in the year 2255.
    pub const LATEST: Nanos = 9_000_000_000_000_000_000;

    /// A whole Ethernet frame on port 0.
    #[inline]
    pub fn ethernet(time: Nanos, bytes: &'a [u8]) -> Self {
        Self { bytes, wire_len: bytes.len() as u32, time, ..Self::default() }
    }

    #[inline]
    pub fn is_cut(&self) -> bool {
        self.bytes.len() < self.wire_len as usize
    }

    /// The same facts around other bytes, which are whole.
    #[inline]
    pub fn with_bytes<'b>(&self, bytes: &'b [u8]) -> Frame<'b> {
        Frame { bytes, wire_len: bytes.len() as u32, ..*self }
    }
}

/// A frame that owns its bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameBuf {
    pub bytes: Vec<u8>,
    pub wire_len: u32,
    pub link: LinkType,
    pub time: Nanos,
    pub port: Port,
    pub direction: Direction,
    pub origin: Origin,
}

impl FrameBuf {
    #[inline]
    pub fn frame(&self) -> Frame<'_> {
        let Self { wire_len, link, time, port, direction, origin, .. } = *self;
        Frame { bytes: &self.bytes, wire_len, link, time, port, direction, origin }
    }

    /// Becomes a copy of `frame`, in the memory that it already has.
    #[inline]
    pub fn set(&mut self, frame: &Frame<'_>) {
        let Frame { wire_len, link, time, port, direction, origin, .. } = *frame;
        let mut bytes = std::mem::take(&mut self.bytes);
        bytes.clear();
        bytes.extend_from_slice(frame.bytes);
        *self = Self { bytes, wire_len, link, time, port, direction, origin };
    }
}

impl From<&Frame<'_>> for FrameBuf {
    fn from(frame: &Frame<'_>) -> Self {
        let mut owned = Self::default();
        owned.set(frame);
        owned
    }
}
