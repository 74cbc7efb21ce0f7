//! Which operation each code is.

use super::code_points::{Numbers, is_at};
use super::{Verdicts, distinct};
use crate::search::Meaning;
use crate::yaml::spell_code;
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
        let has_usual_operator = |(code, found): (u16, Operation)| {
            self.search.usual.get(code).is_some_and(|usual| usual.operator() == found.operator())
        };
        let is_usual =
            !self.known.has("sinc.operations") && self.unusual_codes().all(has_usual_operator);
        let usual = |code| self.search.usual.get(code).filter(|_| is_usual);
        let all = self.search.usual.iter().map(|(code, _)| code).filter(|_| is_usual);
        let keys =
            codes.iter().copied().chain(all).collect::<BTreeSet<_>>().into_iter().map(|code| {
                let path = format!("sinc.operations.{code}");
                match codes.contains(&code) {
                    true => self.code(code, &path, usual(code)),
                    false => Key::new(&path, usual(code), Mark::Default, ""),
                }
            });
        self.keys.extend(keys.collect::<Vec<_>>());
        self.doubt_unusual_codes();
        if self.evidence.has_more_codes {
            let tried = count(self.evidence.codes.len() as u64, "code");
            self.warnings.push(format!("only the first {tried} with results were tried"));
        }
    }

    /// Those whose meaning is not that of the default table.
    fn unusual_codes(&self) -> impl Iterator<Item = (u16, Operation)> {
        let meant =
            self.search.codes.iter().filter_map(|&(code, _)| Some((code, self.operation(code)?)));
        meant.filter(|&(code, operation)| self.search.usual.get(code) != Some(operation))
    }

    /// A code with the default table's operator but another type is more likely a fault.
    fn doubt_unusual_codes(&mut self) {
        let doubts = self.unusual_codes().filter_map(|(code, found)| {
            let usual =
                self.search.usual.get(code).filter(|it| it.operator() == found.operator())?;
            let spelt = spell_code(code);
            self.search.given(code).is_none().then(|| {
                format!(
                    "code {spelt} acts as `{found}`; if the device follows the default \
                         table, where it is `{usual}`, that is a fault"
                )
            })
        });
        self.warnings.extend(doubts.collect::<Vec<_>>());
    }

    /// `usual` is taken if the results say nothing.
    fn code(&self, code: u16, path: &str, usual: Option<Operation>) -> Key {
        if let Some(operation) = self.search.given(code) {
            return Key::new(path, operation, Mark::Given, "");
        }

        let left_out = |why: &str| {
            let taken =
                if usual.is_some() { "this is the default table's" } else { "it is left out" };
            Key::new(path, usual, Mark::Ambiguous, &format!("{why}; {taken}"))
        };
        let Ok(at) = self.search.codes.binary_search_by_key(&code, |it| it.0) else {
            return left_out("no request was seen with a result, so the device may lack it");
        };
        let Some(best) = self.best().meanings[at].first().filter(|best| best.holds()) else {
            return left_out("no operation is seen to give its results");
        };
        let rivals = self.dialects.iter().flat_map(|dialect| &dialect.meanings[at]);
        let operations = distinct(rivals.filter(|it| it.holds()).map(|it| it.operation));
        if operations.len() == 1 && best.chain.is_none_or(|chain| chain.links > 0) {
            return Key::new(path, best.operation, Mark::Observed, &evidence(best));
        }
        let why = format!("{}; {}", evidence(best), advice(&operations));
        let candidates = operations.iter().map(Operation::to_string);
        Key::new(path, best.operation, Mark::Ambiguous, &why).among(candidates)
    }
}

fn evidence(meaning: &Meaning) -> String {
    if let Some(chain) = meaning.chain.filter(|chain| chain.tried < chain.shaped) {
        let (results, linked) = (count(chain.shaped, "result"), chain.tried - chain.breaks);
        return format!(
            "{results} have its shape, and it explains {linked} of the first {}",
            chain.tried
        );
    }
    match meaning.proven() {
        all if all == meaning.tried => format!("explains {}", count(all, "result")),
        some => format!("explains {some} of {}", count(meaning.tried, "result")),
    }
}

fn advice(operations: &[Operation]) -> &'static str {
    let all = |is: fn(Operator) -> bool| operations.iter().all(|it| is(it.operator()));
    if all(|it| matches!(it, Operator::Start | Operator::End)) {
        "ask the vendor, or see whether a register restarts from 0 after it"
    } else if all(Operator::is_atomic) {
        "several requests for one register would tell"
    } else if all(|it| it == Operator::Sum) {
        "random values over the whole range tell the width; if sums wrap, ask the vendor for \
         the sign"
    } else {
        "batches of several sources with random values over the whole range would tell"
    }
}
