//! Events that each call for another, which may come before or after it.

use crate::Side;
use crate::edges::Doubt;
use crate::fabric::PATIENCE;
use sinckit_wire::{Nanos, Origin};
use std::collections::{BTreeMap, VecDeque};

const MOST_ACCOUNTS: usize = 1 << 16;
const MOST_DEBTS: usize = 1 << 20;
/// The end of a packet in a node is known only after `PATIENCE`.
const TERM: Nanos = 3 * PATIENCE;

/// With what would excuse it if it were never paid.
pub(super) type Debt = (Nanos, (Side, Origin), Doubt);

#[derive(Debug)]
pub(super) struct Debts<K> {
    accounts: BTreeMap<K, Account>,
    open: usize,
    /// More came than can be followed.
    pub is_overrun: bool,
}

#[derive(Debug, Default)]
struct Account {
    debts: VecDeque<Debt>,
    credit: u64,
    /// A payment may have been a later debt's, so a paid debt leaves its doubt to those.
    doubts: (u64, Doubt),
    /// When it was last paid into.
    paid: Nanos,
}

impl<K> Default for Debts<K> {
    fn default() -> Self {
        Self { accounts: BTreeMap::new(), open: 0, is_overrun: false }
    }
}

impl<K: Ord + Copy> Debts<K> {
    pub fn owe(&mut self, key: K, debt: Debt) {
        self.is_overrun |= self.open >= MOST_DEBTS;
        let Some(account) = self.account(key) else { return };
        match account.credit {
            0 => account.debts.push_back(debt),
            _ => return account.credit -= 1,
        }
        self.open += 1;
    }

    pub fn pay(&mut self, key: K, time: Nanos) {
        let Some(account) = self.account(key) else { return };
        account.paid = time;
        match account.debts.pop_front() {
            Some((.., doubt)) => {
                let (count, earlier) = account.doubts;
                account.doubts = (count + u64::from(doubt != Doubt::NONE), earlier | doubt);
                self.open -= 1;
            }
            None => account.credit += 1,
        }
    }

    /// Takes out those that nothing can pay any more.
    pub fn overdue(&mut self, now: Nanos) -> Vec<(K, Debt)> {
        let (mut overdue, before) = (Vec::new(), now - TERM);
        self.accounts.retain(|&key, account| {
            let count = account.debts.iter().take_while(|debt| debt.0 < before).count();
            for (time, frame, own) in account.debts.drain(..count) {
                let (left, doubt) = &mut account.doubts;
                let is_heir = own == Doubt::NONE && *left > 0;
                *left -= u64::from(is_heir);
                overdue.push((key, (time, frame, own | doubt.when(is_heir))));
            }
            !account.debts.is_empty() || account.paid >= before
        });
        self.open -= overdue.len();
        if self.is_overrun { Vec::new() } else { overdue }
    }

    fn account(&mut self, key: K) -> Option<&mut Account> {
        self.is_overrun |= self.accounts.len() >= MOST_ACCOUNTS;
        (!self.is_overrun).then(|| self.accounts.entry(key).or_default())
    }
}
