//! A run of bits in a header, and where each header keeps its fields.

use std::ops::Range;

/// Counted from the most significant bit of a header's first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    pub offset: u32,
    pub width: u32,
}

impl Bits {
    pub const fn new(offset: u32, width: u32) -> Self {
        Self { offset, width }
    }

    /// The bytes that it touches.
    #[inline(always)]
    pub fn bytes(self) -> Range<usize> {
        (self.offset / 8) as usize..(self.offset + self.width).div_ceil(8) as usize
    }

    /// Reads a field that touches at most eight bytes.
    #[inline(always)]
    pub fn get(self, header: &[u8]) -> u64 {
        self.word(header) >> self.shift() & self.mask()
    }

    /// Writes the low bits of `value` to a field that touches at most eight bytes.
    #[inline(always)]
    pub fn set(self, header: &mut [u8], value: u64) {
        let mask = self.mask() << self.shift();
        let mut word = self.word(header) & !mask | value << self.shift() & mask;
        for byte in header[self.bytes()].iter_mut().rev() {
            *byte = word as u8;
            word >>= 8;
        }
    }

    #[inline(always)]
    pub(crate) fn array<const N: usize>(self, header: &[u8]) -> [u8; N] {
        let mut array = [0; N];
        array.copy_from_slice(&header[self.bytes()]);
        array
    }

    #[inline(always)]
    fn word(self, header: &[u8]) -> u64 {
        header[self.bytes()].iter().fold(0, |word, &byte| word << 8 | u64::from(byte))
    }

    #[inline(always)]
    fn shift(self) -> u32 {
        (self.offset + self.width).wrapping_neg() % 8
    }

    #[inline(always)]
    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }
}

macro_rules! positions {
    ($($header:ident { $($name:ident = $offset:literal + $width:literal),* $(,)? })*) => {$(
        pub(crate) mod $header {
            $(pub(crate) const $name: super::Bits = super::Bits::new($offset, $width);)*
        }
    )*};
}

positions! {
    ethernet { DST = 0 + 48, SRC = 48 + 48, TYPE = 96 + 16 }
    vlan { PRIORITY = 0 + 3, DROP_ELIGIBLE = 3 + 1, ID = 4 + 12, TYPE = 16 + 16 }
    ipv4 {
        VERSION = 0 + 4, HEADER_WORDS = 4 + 4, DSCP = 8 + 6, ECN = 14 + 2, LEN = 16 + 16,
        ID = 32 + 16, DONT_FRAGMENT = 49 + 1, MORE_FRAGMENTS = 50 + 1, FRAGMENT_OFFSET = 51 + 13,
        TTL = 64 + 8, PROTOCOL = 72 + 8, CHECKSUM = 80 + 16, SRC = 96 + 32, DST = 128 + 32,
    }
    ipv6 {
        VERSION = 0 + 4, DSCP = 4 + 6, ECN = 10 + 2, FLOW = 12 + 20, PAYLOAD_LEN = 32 + 16,
        NEXT_HEADER = 48 + 8, HOP_LIMIT = 56 + 8, SRC = 64 + 128, DST = 192 + 128,
    }
    udp { SRC_PORT = 0 + 16, DST_PORT = 16 + 16, LEN = 32 + 16, CHECKSUM = 48 + 16 }
}
