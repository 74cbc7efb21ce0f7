//! Seeded randomness that is the same on every platform. Changing any of it changes users' files.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sinckit_wire::units::Share;

/// Each use within each entry has a stream of its own, so that none disturbs another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Streams<'a> {
    pub seed: u64,
    pub entry: &'a str,
}

impl Streams<'_> {
    pub fn open(self, purpose: &str) -> Random {
        let words = [self.seed, fnv1a(self.entry), fnv1a(purpose), 0];
        let key = std::array::from_fn(|byte| words[byte / 8].to_le_bytes()[byte % 8]);
        Random(ChaCha8Rng::from_seed(key))
    }
}

fn fnv1a(text: &str) -> u64 {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
    text.bytes().fold(0xCBF2_9CE4_8422_2325, mix)
}

#[derive(Debug)]
pub(crate) struct Random(ChaCha8Rng);

impl Random {
    /// From 0 to `most`, both included.
    #[inline(always)]
    pub fn up_to(&mut self, most: u128) -> u128 {
        // Half a word will do while the bias of scaling it stays under a thousandth.
        match most < 1 << 22 {
            true => ((u64::from(self.0.next_u32()) * (most as u64 + 1)) >> 32).into(),
            false => self.draw_until_within(most),
        }
    }

    fn draw_until_within(&mut self, most: u128) -> u128 {
        let mask = u128::MAX >> most.leading_zeros();
        loop {
            let high = if most >> 64 == 0 { 0 } else { u128::from(self.0.next_u64()) << 64 };
            let drawn = (high | u128::from(self.0.next_u64())) & mask;
            if drawn <= most {
                return drawn;
            }
        }
    }

    /// At least 0 and below 1.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    #[inline]
    pub fn happens(&mut self, share: Share) -> bool {
        self.fraction() < share.0
    }

    /// Goes to where `draws` small draws have been made from one of many separate sequences.
    pub fn seek(&mut self, sequence: u64, draws: u64) {
        self.0.set_stream(sequence);
        self.0.set_word_pos(draws.into());
    }

    pub fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }
}
