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

pub(super) trait AddBytes {
    fn add_bytes(self, bytes: &[u8]) -> Self;
}

impl AddBytes for Sum16BitWords {
    /// As `add_slice`, in a third of the instructions: the carries gather in the upper half.
    #[inline(always)]
    fn add_bytes(mut self, bytes: &[u8]) -> Self {
        let (words, rest) = bytes.as_chunks();
        let last = match bytes.last_chunk() {
            Some(&end) => u64::from_le_bytes(end).unbounded_shr(64 - 8 * rest.len() as u32),
            None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        let add = |sum, &word| sum + u128::from(u64::from_le_bytes(word));
        let sum = words.iter().fold(u128::from(last), add);
        let (sum, carry) = (sum as u64).overflowing_add((sum >> 64) as u64);
        self.add_8bytes((sum + u64::from(carry)).to_le_bytes())
    }
}
