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
    /// As `add_slice`, in a third of the instructions: words this narrow need no carry.
    #[inline(always)]
    fn add_bytes(mut self, bytes: &[u8]) -> Self {
        let (words, rest) = bytes.as_chunks();
        let last = match *rest {
            [a] => [a, 0, 0, 0],
            [a, b] => [a, b, 0, 0],
            [a, b, c] => [a, b, c, 0],
            _ => [0; 4],
        };
        let widen = |word: [u8; 4]| u64::from(u32::from_ne_bytes(word));
        let sum = words.iter().fold(widen(last), |sum, &word| sum + widen(word));
        self.add_8bytes(sum.to_ne_bytes())
    }
}
