//! The name that an episode's packets share, and its hash.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

/// What ties outputs to inputs: a batch, or one source's request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Name {
    pub group: u32,
    pub seq: u32,
    /// `None` for a batch.
    pub source: Option<u16>,
}

impl Name {
    /// All of it but the SeqNum, in 41 bits.
    #[inline]
    pub fn stream(self) -> u64 {
        u64::from(self.group) << 17 | self.source.map_or(1 << 16, u64::from)
    }
}

impl Hash for Name {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(spread(self.stream(), self.seq));
    }
}

/// A hash that puts neighbouring SeqNums side by side, so that a large table stays in the cache.
#[inline]
pub(crate) fn spread(stream: u64, seq: u32) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let run = (stream.wrapping_mul(ODD).rotate_left(29) ^ u64::from(seq >> 4)).wrapping_mul(ODD);
    // Hash tables take the place from the low bits, and a tag from the top seven.
    run.rotate_left(32).wrapping_add(u64::from(seq & 15) * (1 << 57 | 1))
}

/// Leaves a name's hash as it is.
#[derive(Debug, Default)]
pub(super) struct Spread(u64);

impl Hasher for Spread {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 ^= fingerprint(bytes);
    }

    #[inline]
    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "group {}, SeqNum {}", self.group, self.seq)?;
        self.source.iter().try_for_each(|source| write!(f, ", source {source}"))
    }
}

/// A hash of bytes that is the same in every run.
#[inline]
pub(crate) fn fingerprint(bytes: &[u8]) -> u64 {
    foldhash::quality::FixedState::default().hash_one(bytes)
}
