//! The values of batches and registers: what is legal, and which mistake a finding names.

mod batch_causes;
mod code_causes;
mod float_sums;
mod history;
mod register_causes;
mod register_evidence;
mod register_orders;
mod register_rounds;

use crate::lab::*;
use sinckit_verify::Report;

/// Sources 1, 2, … send one row each.
fn reduced(profile: &str, op: u16, rows: &[Vec<u8>], results: &[Vec<u8>]) -> Report {
    let mut sent = Vec::new();
    for (row, source) in rows.iter().zip(1..) {
        sent.push(request(0, op, source, 1, row.clone()));
    }
    sent.iter_mut().for_each(|packet| packet.header.sources = rows.len() as u16);
    let results: Vec<Pkt> = results.iter().map(|data| sent[0].result(data.clone())).collect();
    Lab::new(profile).judge(&sent, &results)
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: i64) -> i64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((u128::from(self.0) * limit as u128) >> 64) as i64
    }
}
