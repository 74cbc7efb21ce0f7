//! Shows that a stripe's data can be rebuilt from any k of the chunks that were captured.
//!
//! Every parity is held to the profile's matrix byte for byte. Whether k chunks determine the data
//! depends only on that matrix, so one stripe of each code stands for all of them.

use serde::{Deserialize, Serialize};
use sinckit_ops::erasure::Code;
use sinckit_wire::text::count;
use std::collections::BTreeMap;
use std::fmt;

/// In products of two bytes: for one code, and for all codes together.
const WORK_A_CODE: u64 = 1 << 28;
const WORK_A_RUN: u64 = 1 << 31;
/// What a choice costs besides its products, in the same unit, for each of k × k steps.
const STEP_COST: u64 = 64;

/// What was shown of one Reed-Solomon code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CodeProof {
    pub k: usize,
    pub m: usize,
    /// Those whose m parities were all captured, and right.
    pub stripes: u64,
    /// The ways to choose k of the k + m chunks, or `u64::MAX` if there are more.
    pub choices: u64,
    /// From so many of them the first stripe's data was rebuilt.
    pub rebuilt: u64,
    /// The most that the bound on the work allowed.
    pub bound: u64,
}

impl fmt::Display for CodeProof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { k, m, stripes, choices, rebuilt, bound } = *self;
        let (all, stripes) = (k + m, count(stripes, "stripe"));
        write!(
            f,
            "RS({k},{m}): {stripes} had the profile's parities; the first was rebuilt from "
        )?;
        if rebuilt == choices {
            let bound = format!("the bound on the work allows {bound}");
            return write!(f, "all {choices} choices of {k} of its {all} chunks ({bound})");
        }
        let choices = if choices == u64::MAX { "over 10^19".into() } else { choices.to_string() };
        write!(
            f,
            "{rebuilt} of the {choices} choices of {k} of its {all} chunks, which is the bound on \
             the work; the others rest on every square part of a Cauchy matrix being invertible"
        )
    }
}

#[derive(Debug, Default)]
pub(crate) struct Proofs {
    by_code: BTreeMap<(usize, usize), CodeProof>,
    work: u64,
}

impl Proofs {
    /// `chunks` gives all k + m by index, of one length. The error is a choice that fails.
    pub fn add<'c>(
        &mut self,
        (k, m): (usize, usize),
        chunks: impl FnOnce() -> Vec<&'c [u8]>,
    ) -> Result<(), Vec<u8>> {
        if let Some(proof) = self.by_code.get_mut(&(k, m)) {
            proof.stripes += 1;
            return Ok(());
        }
        let (chunks, Ok(code)) = (chunks(), Code::new(k, m)) else { return Ok(()) };
        let cost =
            (k * k) as u64 * (2 * k as u64 + STEP_COST) + (k * k.min(m) * chunks[0].len()) as u64;
        let bound = (WORK_A_CODE.min(WORK_A_RUN.saturating_sub(self.work)) / cost).max(1);
        let choices = binomial(k + m, k);
        let mut have: Vec<u8> = (0..k).map(|index| index as u8).collect();
        let rebuilt = choices.min(bound);
        self.work += rebuilt * cost;
        for attempt in 0..rebuilt {
            if choices > bound {
                have = draw(k, m, attempt);
            }
            if !rebuilds(&code, &chunks, &have) {
                return Err(have);
            }
            advance(&mut have, k + m);
        }
        self.by_code.insert((k, m), CodeProof { k, m, stripes: 1, choices, rebuilt, bound });
        Ok(())
    }

    pub fn finish(self) -> Vec<CodeProof> {
        self.by_code.into_values().collect()
    }
}

fn rebuilds(code: &Code, chunks: &[&[u8]], have: &[u8]) -> bool {
    let Some(decoder) = code.decoder(have) else { return false };
    let chosen: Vec<&[u8]> = have.iter().map(|&index| chunks[usize::from(index)]).collect();
    let mut lost = (0..have.len()).filter(|&index| !have.contains(&(index as u8)));
    lost.all(|index| decoder.rebuild(index as u8, &chosen) == chunks[index])
}

fn binomial(all: usize, chosen: usize) -> u64 {
    let step = |ways: u64, at: usize| {
        u64::try_from(u128::from(ways) * (all - at) as u128 / (at as u128 + 1)).ok()
    };
    (0..chosen.min(all - chosen)).try_fold(1, step).unwrap_or(u64::MAX)
}

/// Becomes the next choice among `all` indices, in lexical order.
fn advance(have: &mut [u8], all: usize) {
    let spare = all - have.len();
    if let Some(at) = (0..have.len()).rfind(|&at| usize::from(have[at]) < at + spare) {
        let from = usize::from(have[at]) + 1;
        have[at..].iter_mut().zip(from..).for_each(|(index, next)| *index = next as u8);
    }
}

/// A choice that is the same in every run. The first has as many parities as can be used.
fn draw(k: usize, m: usize, attempt: u64) -> Vec<u8> {
    let mut indices: Vec<u8> = (0..k + m).rev().map(|index| index as u8).collect();
    if attempt > 0 {
        let key = |&index: &u8| (attempt << 8 | u64::from(index)).to_le_bytes();
        indices.sort_by_cached_key(|index| crate::episode::fingerprint(&key(index)));
    }
    indices.truncate(k);
    indices.sort_unstable();
    indices
}

#[cfg(test)]
mod tests {
    use super::*;

    const STRIPE: [[u8; 4]; 7] = [
        [0x01, 0x02, 0x03, 0x04],
        [0x10, 0x20, 0x30, 0x40],
        [0xde, 0xad, 0xbe, 0xef],
        [0xff, 0x00, 0x80, 0x7f],
        [0x37, 0x9f, 0x58, 0x4c],
        [0x94, 0x0b, 0xdf, 0x41],
        [0x9f, 0x46, 0xe7, 0xec],
    ];

    #[test]
    fn a_parity_that_does_not_rebuild_the_data_is_found() {
        let prove = |stripe: &[[u8; 4]; 7]| {
            Proofs::default().add((4, 3), || stripe.iter().map(|chunk| &chunk[..]).collect())
        };
        assert_eq!(prove(&STRIPE), Ok(()));
        let mut spoilt = STRIPE;
        spoilt[6][2] ^= 1;
        assert_eq!(prove(&spoilt), Err(vec![0, 1, 2, 6]));
    }

    #[test]
    fn every_choice_comes_once() {
        let (mut have, mut seen) = (vec![0, 1, 2], std::collections::BTreeSet::new());
        while seen.insert(have.clone()) {
            advance(&mut have, 7);
        }
        assert_eq!((seen.len() as u64, binomial(7, 3), binomial(256, 128)), (35, 35, u64::MAX));
    }
}
