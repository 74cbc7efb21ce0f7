//! Ones' complement sums.

use etherparse::checksum::Sum16BitWords;

/// The checksum of bytes that were summed with `stored` still in their checksum field.
#[inline]
pub(super) fn checksum_without(sum: Sum16BitWords, stored: u16) -> u16 {
    sum.add_2bytes((!stored).to_be_bytes()).ones_complement().to_be()
}

#[inline]
pub(super) fn never_zero(checksum: u16) -> u16 {
    if checksum == 0 { u16::MAX } else { checksum }
}

/// Whether bytes with their own checksum in them add up. `more` is what a pseudo-header adds.
#[inline(always)]
pub(super) fn adds_up(bytes: &[u8], more: usize) -> bool {
    // In either byte order, a right sum is a multiple of 0xFFFF.
    let sum = folded(bytes, (more as u128) << 8);
    sum != 0 && sum.is_multiple_of(0xFFFF)
}

/// The sum of little-endian words. The carries gather in the upper half.
#[inline(always)]
fn folded(bytes: &[u8], start: u128) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let last = match bytes.last_chunk() {
        Some(&end) => u64::from_le_bytes(end).unbounded_shr(64 - 8 * rest.len() as u32),
        None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let add = |sum, &word| sum + u128::from(u64::from_le_bytes(word));
    let sum = words.iter().fold(start + u128::from(last), add);
    let (sum, carry) = (sum as u64).overflowing_add((sum >> 64) as u64);
    sum + u64::from(carry)
}

pub(super) trait AddBytes {
    fn add_bytes(self, bytes: &[u8]) -> Self;
}

impl AddBytes for Sum16BitWords {
    /// As `add_slice`, in a third of the instructions.
    #[inline(always)]
    fn add_bytes(mut self, bytes: &[u8]) -> Self {
        self.add_8bytes(folded(bytes, 0).to_le_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_add_up_just_when_their_complement_is_zero() {
        for (len, more) in (2..40).flat_map(|len| [0u16, 17, 0xFFFF].map(|more| (len, more))) {
            for fill in [0, 0x5B, 0xFF] {
                let mut bytes = vec![fill; len];
                let sum = |bytes: &[u8]| {
                    Sum16BitWords::new().add_2bytes(more.to_be_bytes()).add_slice(bytes)
                };
                let right = checksum_without(sum(&bytes), u16::from_be_bytes([fill; 2]));
                for stored in [right, !right, right ^ 1, right.swap_bytes(), 0, u16::MAX] {
                    bytes[..2].copy_from_slice(&stored.to_be_bytes());
                    assert_eq!(adds_up(&bytes, more.into()), sum(&bytes).ones_complement() == 0);
                }
            }
        }
    }
}
