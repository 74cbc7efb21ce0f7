//! Which operation each code is.

use super::code_points::{Numbers, is_at};
use super::{Verdicts, distinct};
use crate::search::Meaning;
use crate::{Key, Mark};
use sinckit_ops::{Operation, Operator};
use sinckit_wire::text::count;
use std::collections::BTreeSet;

/// Of those that never had a result.
const MOST_IDLE_CODES: usize = 32;

impl Verdicts<'_> {
    pub(super) fn codes(&mut self, numbers: &Numbers) {
        let places = &self.evidence.places;
        let batched = places.uses.keys().map(|kind| (kind.spot, kind.code));
        let seen = batched.chain(places.counting.keys().copied());
        let idle: BTreeSet<u16> =
            seen.filter(|(spot, _)| is_at(spot, numbers)).map(|it| it.1).collect();
        let mut codes: BTreeSet<u16> = self.evidence.codes.keys().copied().collect();
        codes.extend(idle.into_iter().take(MOST_IDLE_CODES));
        let given = self.known.profile.sinc.operations.iter().map(|(code, _)| code);
        codes.extend(given.filter(|&code| self.search.given(code).is_some()));
        for code in codes {
            let key = self.code(code, &format!("sinc.operations.{code}"));
            self.keys.push(key);
        }
        if self.evidence.has_more_codes {
            let tried = count(self.evidence.codes.len() as u64, "code");
            self.warnings.push(format!("only the first {tried} with results were tried"));
        }
    }

    fn code(&self, code: u16, path: &str) -> Key {
        if let Some(operation) = self.search.given(code) {
            return Key::new(path, operation, Mark::Given, "");
        }
        let left_out = |why: &str| Key::new(path, (), Mark::Ambiguous, why);
        let Ok(at) = self.search.codes.binary_search_by_key(&code, |it| it.0) else {
            return left_out("no request was seen with a result; if the device has it, add it");
        };
        let Some(best) = self.best().meanings[at].first().filter(|best| best.holds()) else {
            return left_out("no operation explains its results");
        };
        let rivals = self.dialects.iter().flat_map(|dialect| &dialect.meanings[at]);
        let operations = distinct(rivals.filter(|it| it.holds()).map(|it| it.operation));
        if operations.len() == 1 && best.chain.is_none_or(|chain| chain.links > 0) {
            return Key::new(path, best.operation, Mark::Observed, &evidence(best));
        }
        let why = format!("{}; {} would tell", evidence(best), advice(&operations));
        let candidates = operations.iter().map(Operation::to_string);
        Key::new(path, best.operation, Mark::Ambiguous, &why).among(candidates)
    }
}

fn evidence(meaning: &Meaning) -> String {
    match meaning.proven() {
        all if all == meaning.tried => format!("explains {}", count(all, "result")),
        some => format!("explains {some} of {}", count(meaning.tried, "result")),
    }
}

fn advice(operations: &[Operation]) -> &'static str {
    let all = |is: fn(Operator) -> bool| operations.iter().all(|it| is(it.operator()));
    if all(|it| matches!(it, Operator::Start | Operator::End)) {
        "the device's manual, or whether a register restarts from 0 after it,"
    } else if all(Operator::is_atomic) {
        "several requests for one register"
    } else if all(|it| it == Operator::Sum) {
        "random values over the whole range (though sums that wrap never show their sign)"
    } else {
        "batches of several sources with random values over the whole range"
    }
}
