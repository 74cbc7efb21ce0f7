//! The search for an order against trying every order.

use crate::lab::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sinckit_verify::{Rule, Verdict};

#[derive(Clone, Copy, Debug)]
struct Call {
    entered: i64,
    left: i64,
    /// `None` adds `new`.
    expected: Option<i64>,
    new: i64,
    /// `None` if the result was lost.
    old: Option<i64>,
}

impl Call {
    fn apply(&self, value: i64) -> i64 {
        match self.expected {
            None => value + self.new,
            Some(expected) if expected == value => self.new,
            Some(_) => value,
        }
    }
}

fn has_order(calls: &[Call], value: i64) -> bool {
    let deadline = calls.iter().filter(|call| call.old.is_some()).map(|call| call.left).min();
    let Some(deadline) = deadline else { return true };
    calls.iter().enumerate().any(|(at, call)| {
        let rest = [&calls[..at], &calls[at + 1..]].concat();
        call.entered <= deadline
            && call.old.is_none_or(|old| old == value)
            && has_order(&rest, call.apply(value))
    })
}

/// A true history, in which a few results are then changed or lost.
fn history() -> impl Strategy<Value = Vec<Call>> {
    let call = (0..25i64, 1..25i64, prop::option::of(0..3i64), -1..3i64, 0..16u8);
    prop::collection::vec(call, 2..10).prop_map(|plans| {
        let mut value = 0;
        let make =
            |((early, late, expected, new, fate), at): ((i64, i64, Option<i64>, i64, u8), i64)| {
                let old = match fate {
                    0 => None,
                    1 => Some(value + 1),
                    _ => Some(value),
                };
                let call =
                    Call { entered: 8 * at - early, left: 8 * at + late, expected, new, old };
                value = call.apply(value);
                call
            };
        plans.into_iter().zip(0..).map(make).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_order_is_found_exactly_if_there_is_one(calls in history()) {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for (call, source) in calls.iter().zip(1..) {
            let sent = match call.expected {
                None => fetch_add(call.entered, source, 1, call.new),
                Some(expected) => cas(call.entered, source, 1, expected, call.new),
            };
            outputs.extend(call.old.map(|old| sent.gets(old).with(|p| p.time = call.left)));
            inputs.push(sent);
        }
        let mut lab = Lab::with_setup("groups: {7: {registers: [{key: 1, type: u32, value: 0}]}}");
        lab.options.max_loss = sinckit_wire::units::Share(1.0);
        let report = lab.judge(&inputs, &outputs);
        prop_assume!(!outputs.is_empty());
        prop_assert_ne!(report.verdict, Verdict::Inconclusive);
        prop_assert_eq!(report.rule(Rule::AtomicOrder).violations == 0, has_order(&calls, 0));
    }
}
