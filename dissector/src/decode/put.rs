//! Appends numbers and addresses to a buffer, several times as fast as `write!`.

use std::fmt;
use std::io::Write;

const HEX: &[u8; 16] = b"0123456789abcdef";
const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);
const EIGHT_DIGITS: u64 = 100_000_000;
const SECOND: u64 = 1_000_000_000;

/// The digits of each byte and a dot, and how many characters those are.
const OCTETS: [([u8; 4], u8); 256] = {
    let (mut table, mut octet) = ([([0; 4], 0); 256], 0);
    while octet < 256 {
        let [hundreds, tens, ones] = [octet as u8 / 100, octet as u8 / 10 % 10, octet as u8 % 10];
        table[octet] = match octet {
            0..10 => ([b'0' + ones, b'.', 0, 0], 2),
            10..100 => ([b'0' + tens, b'0' + ones, b'.', 0], 3),
            _ => ([b'0' + hundreds, b'0' + tens, b'0' + ones, b'.'], 4),
        };
        octet += 1;
    }
    table
};

/// Short text, kept so that it is quick to copy.
pub struct Word([u8; 32], usize);

impl Word {
    /// `text` has at most 32 bytes.
    pub fn new(text: &str) -> Self {
        let mut bytes = [0; 32];
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        Self(bytes, text.len())
    }
}

pub trait Put {
    fn buffer(&mut self) -> &mut Vec<u8>;

    #[inline(always)]
    fn text(&mut self, text: &str) {
        self.buffer().extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    fn word(&mut self, word: &Word) {
        self.part(word.0, word.1);
    }

    /// For what is rare, or has no faster way.
    fn display(&mut self, value: impl fmt::Display) {
        let _ = write!(self.buffer(), "{value}");
    }

    /// The first `length` bytes. A copy of a fixed size is a few instructions, and not a call.
    #[inline(always)]
    fn part<const SIZE: usize>(&mut self, bytes: [u8; SIZE], length: usize) {
        let buffer = self.buffer();
        let end = buffer.len() + length;
        buffer.extend_from_slice(&bytes);
        buffer.truncate(end);
    }

    /// Adds spaces, at most 32, until what was put since `start` is `width` bytes long.
    #[inline(always)]
    fn pad(&mut self, start: usize, width: usize) {
        let missing = (start + width).saturating_sub(self.buffer().len());
        self.part([b' '; 32], missing);
    }

    #[inline(always)]
    fn number(&mut self, number: u64) {
        match number {
            0..10 => self.buffer().push(b'0' + number as u8),
            10..EIGHT_DIGITS => {
                let digits = digits(number);
                let zeros = digits.trailing_zeros() / 8;
                self.part(((digits | ZEROS) >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize);
            }
            _ => self.long_number(number),
        }
    }

    fn long_number(&mut self, number: u64) {
        self.number(number / EIGHT_DIGITS);
        self.part((digits(number % EIGHT_DIGITS) | ZEROS).to_le_bytes(), 8);
    }

    /// With spaces before it, up to `width`.
    #[inline(always)]
    fn aligned(&mut self, number: u64, width: usize) {
        let length = number.checked_ilog10().unwrap_or(0) as usize + 1;
        self.part([b' '; 8], width.saturating_sub(length));
        self.number(number);
    }

    /// Any `i64` or `u64`.
    #[inline(always)]
    fn integer(&mut self, integer: i128) {
        if integer < 0 {
            self.text("-");
        }
        self.number(integer.unsigned_abs() as u64);
    }

    /// Nanoseconds as seconds, with the whole ones aligned to `width` unless they are negative.
    #[inline(always)]
    fn seconds(&mut self, nanos: i128, width: usize) {
        let Ok(nanos) = u64::try_from(nanos) else { return self.odd_seconds(nanos) };
        let (whole, fraction) = (nanos / SECOND, nanos % SECOND);
        self.aligned(whole, width);
        self.part([b'.', b'0' + (fraction / EIGHT_DIGITS) as u8], 2);
        self.part((digits(fraction % EIGHT_DIGITS) | ZEROS).to_le_bytes(), 8);
    }

    #[cold]
    fn odd_seconds(&mut self, nanos: i128) {
        let (sign, size) = (if nanos < 0 { "-" } else { "" }, nanos.unsigned_abs());
        let second = u128::from(SECOND);
        self.display(format_args!("{sign}{}.{:09}", size / second, size % second));
    }

    /// At least `least` digits, which is 16 at most, and no `0x`.
    #[inline]
    fn hex(&mut self, number: u64, least: u8) {
        let count = (number.checked_ilog2().unwrap_or(0) / 4 + 1).clamp(least.into(), 16);
        let (mut text, mut rest) = ([0; 16], number << (64 - 4 * count));
        for digit in &mut text[..count as usize] {
            (*digit, rest) = (HEX[(rest >> 60) as usize], rest << 4);
        }
        self.part(text, count as usize);
    }

    fn hex_bytes(&mut self, bytes: &[u8]) {
        self.buffer().extend(bytes.iter().flat_map(|&byte| hex_pair(byte)));
    }

    fn mac(&mut self, address: u64) {
        let mut text = [b':'; 18];
        for (group, &byte) in text.chunks_exact_mut(3).zip(&address.to_be_bytes()[2..]) {
            group[..2].copy_from_slice(&hex_pair(byte));
        }
        self.part(text, 17);
    }

    #[inline]
    fn ipv4(&mut self, address: u32) {
        let (mut text, mut end) = (0u128, 0);
        for octet in address.to_le_bytes() {
            let (digits, length) = OCTETS[usize::from(octet)];
            text = text << (8 * length % 64) | u128::from(u32::from_le_bytes(digits));
            end += usize::from(length);
        }
        self.part(text.to_le_bytes(), end - 1);
    }

    /// As `inet_ntop` does it, and so Wireshark.
    fn ipv6(&mut self, address: u128) {
        if let 0x1_0000..=0xFFFF_FFFF | 0xFFFF_0000_0000..=0xFFFF_FFFF_FFFF = address {
            self.text(if address >> 32 == 0 { "::" } else { "::ffff:" });
            return self.ipv4(address as u32);
        }
        let groups = std::net::Ipv6Addr::from_bits(address).segments();
        let (mut gap, mut run_start) = (0..0, 0);
        for (index, &group) in groups.iter().enumerate() {
            if group != 0 {
                run_start = index + 1;
            } else if index + 1 - run_start > gap.len().max(1) {
                gap = run_start..index + 1;
            }
        }
        for (index, &group) in groups.iter().enumerate() {
            if !gap.contains(&index) {
                self.part([b':'], usize::from(index != gap.end && index != 0));
                self.hex(group.into(), 1);
            } else if index == gap.start {
                self.text("::");
            }
        }
    }
}

impl Put for Vec<u8> {
    #[inline(always)]
    fn buffer(&mut self) -> &mut Vec<u8> {
        self
    }
}

#[inline(always)]
fn hex_pair(byte: u8) -> [u8; 2] {
    [HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 0xF)]]
}

/// The eight digits of a number, the first in the lowest byte. Each step halves all groups at
/// once; the multiplications and shifts divide by 100 and by 10.
#[inline(always)]
fn digits(number: u64) -> u64 {
    let fours = (number / 10_000) | ((number % 10_000) << 32);
    let high = ((fours * 10_486) >> 20) & 0x0000_007F_0000_007F;
    let twos = high | ((fours - 100 * high) << 16);
    let high = ((twos * 103) >> 10) & 0x000F_000F_000F_000F;
    high | ((twos - 10 * high) << 8)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::net::{Ipv4Addr, Ipv6Addr};

    fn put(write: impl FnOnce(&mut Vec<u8>)) -> String {
        let mut buffer = Vec::new();
        write(&mut buffer);
        String::from_utf8(buffer).unwrap()
    }

    #[test]
    fn numbers_equal_the_standard_librarys() {
        let powers = (0..20).map(|exponent| 10u64.pow(exponent));
        let edges = powers.flat_map(|power| [power - 1, power, power + 1]).chain([u64::MAX]);
        let spread = (0..10_000u64).flat_map(|n| [n, n * 10_001, n.wrapping_pow(7)]);
        for n in edges.chain(spread) {
            assert_eq!(put(|out| out.aligned(n, 6)), format!("{n:6}"));
            assert_eq!(put(|out| out.hex(n, 4)), format!("{n:04x}"));
            assert_eq!(put(|out| out.integer((n as i64).into())), (n as i64).to_string());
            assert_eq!(put(|out| out.ipv4(n as u32)), Ipv4Addr::from_bits(n as u32).to_string());
        }
    }

    #[test]
    fn times_have_nine_decimals() {
        assert_eq!(put(|out| out.seconds(1_766_361_926_067_647_291, 0)), "1766361926.067647291");
        assert_eq!(put(|out| out.seconds(900_000_000, 3)), "  0.900000000");
        assert_eq!(put(|out| out.seconds(-5, 3)), "-0.000000005");
    }

    #[test]
    fn ipv6_drops_the_first_longest_run_of_zeros() {
        for zeros in (0..=255u8).filter(|zeros| zeros & 0x7F != 0x3F) {
            let groups: [u16; 8] =
                std::array::from_fn(|at| if zeros >> at & 1 == 1 { 0 } else { 0xA << at });
            let address = Ipv6Addr::from(groups);
            assert_eq!(put(|out| out.ipv6(address.to_bits())), address.to_string());
        }
        assert_eq!(put(|out| out.ipv6(0x0102_0304)), "::1.2.3.4");
        assert_eq!(put(|out| out.ipv6(0xFFFF_0102_0304)), "::ffff:1.2.3.4");
    }
}
