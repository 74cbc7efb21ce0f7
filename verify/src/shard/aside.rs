//! Where the trial of another shard's request books what nobody reads.
//!
//! A faulty switch may let one group's registers leak into another's. So every shard tries all
//! individual requests, for the steps that explain a wrong value in its own.

use crate::Options;
use crate::ledger::Ledger;
use crate::loose_ends::LooseEnds;
use crate::tally::Tally;
use crate::trial::Court;
use std::mem::swap;

#[derive(Debug)]
pub(crate) struct Aside<'a> {
    ledger: Ledger<'a>,
    tally: Tally,
    loose_ends: LooseEnds,
}

impl<'a> Aside<'a> {
    pub fn new(options: &'a Options) -> Self {
        let (tally, loose_ends) = Default::default();
        Self { ledger: Ledger::new(options), tally, loose_ends }
    }

    pub fn hear(&mut self, court: &mut Court<'a>, trial: impl FnOnce(&mut Court<'a>)) {
        self.trade(court);
        trial(court);
        self.trade(court);
    }

    fn trade(&mut self, court: &mut Court<'a>) {
        swap(&mut self.ledger, &mut court.ledger);
        swap(&mut self.tally, &mut court.tally);
        swap(&mut self.loose_ends, &mut court.loose_ends);
    }
}
