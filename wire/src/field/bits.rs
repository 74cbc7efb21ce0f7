//! A run of bits in a header.

use std::net::IpAddr;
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

    /// As [`Self::get`], and quicker for bits that are known only at run time. `onward` starts with
    /// the header, and may go on behind it.
    #[inline(always)]
    pub fn load(self, onward: &[u8]) -> u64 {
        match onward[self.bytes().start..].first_chunk() {
            Some(&word) => u64::from_be_bytes(word) << (self.offset % 8) >> (64 - self.width),
            None => self.get(onward),
        }
    }

    /// Writes the low bits of `value` to a field that touches at most eight bytes.
    #[inline(always)]
    pub fn set(self, header: &mut [u8], value: u64) {
        let mask = self.mask() << self.shift();
        let word = self.word(header) & !mask | value << self.shift() & mask;
        match &mut header[self.bytes()] {
            [byte] => *byte = word as u8,
            bytes @ [_, _, _, _] => bytes.copy_from_slice(&(word as u32).to_be_bytes()),
            bytes => {
                bytes.iter_mut().rev().zip(word.to_le_bytes()).for_each(|(to, byte)| *to = byte)
            }
        }
    }

    #[inline(always)]
    pub(crate) fn array<const N: usize>(self, header: &[u8]) -> [u8; N] {
        let mut array = [0; N];
        array.copy_from_slice(&header[self.bytes()]);
        array
    }

    /// Of a field of 4 or 16 whole bytes.
    #[inline]
    pub(crate) fn address(self, header: &[u8]) -> IpAddr {
        match self.width {
            32 => self.array::<4>(header).into(),
            _ => self.array::<16>(header).into(),
        }
    }

    /// The field is as wide as the address.
    #[inline]
    pub(crate) fn set_address(self, header: &mut [u8], address: IpAddr) {
        match address {
            IpAddr::V4(address) => header[self.bytes()].copy_from_slice(&address.octets()),
            IpAddr::V6(address) => header[self.bytes()].copy_from_slice(&address.octets()),
        }
    }

    /// The common lengths are spelled out for bits that are known only at run time.
    #[inline(always)]
    fn word(self, header: &[u8]) -> u64 {
        match header[self.bytes()] {
            [a] => a.into(),
            [a, b] => u16::from_be_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_be_bytes([a, b, c, d]).into(),
            ref bytes => bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        }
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
