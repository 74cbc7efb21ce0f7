//! Data Operation codes, from one table to another.

use crate::notice::Notice;
use sinckit_wire::Operations;
use std::collections::BTreeMap;

#[derive(Clone, Debug)]
pub(crate) struct Codes {
    /// Each code that either table has, with what it becomes. All others stay.
    map: BTreeMap<u16, (u16, Option<Notice>)>,
    /// One that means nothing in the new table.
    pub spare: Option<u16>,
}

impl Codes {
    /// A code that means nothing keeps meaning nothing: where the new table has taken it, it
    /// trades places with one that the new table has given up.
    pub fn new(from: &Operations, to: &Operations) -> Self {
        let mut map = BTreeMap::new();
        let unused = (0..=u16::MAX).rev().filter(|&code| to.get(code).is_none());
        let spare = unused.clone().find(|&code| from.get(code).is_none()).or(unused.max());
        let mut places: BTreeMap<_, Vec<u16>> = BTreeMap::new();
        for (code, operation) in to.iter().filter(|&(code, it)| from.get(code) != Some(it)) {
            places.entry(operation).or_default().push(code);
        }
        places.values_mut().for_each(|codes| codes.reverse());
        for (code, operation) in from.iter().filter(|&(code, it)| to.get(code) != Some(it)) {
            let becomes = match (places.get_mut(&operation).and_then(Vec::pop), to.code(operation))
            {
                (Some(new), _) => (new, None),
                (None, Some(new)) => (new, Some(Notice::SecondCode(operation))),
                (None, None) => {
                    let new = to.get(code).and(spare).unwrap_or(code);
                    (new, Some(Notice::Missing(operation)))
                }
            };
            map.insert(code, becomes);
        }
        let mut given_up = from.iter().map(|(code, _)| code).filter(|&it| to.get(it).is_none());
        for (code, _) in to.iter().filter(|&(code, _)| from.get(code).is_none()) {
            let becomes = match (given_up.next(), spare) {
                (Some(new), _) => (new, Notice::TradedCode),
                (None, Some(new)) => (new, Notice::SpareCode),
                (None, None) => (code, Notice::NoSpareCode),
            };
            map.insert(code, (becomes.0, Some(becomes.1)));
        }
        Self { map, spare }
    }

    /// Whether it stands for an operation that the new table lacks.
    pub fn lacks(&self, code: u16) -> bool {
        matches!(self.get(code).1, Some(Notice::Missing(_)))
    }

    pub fn get(&self, code: u16) -> (u16, Option<Notice>) {
        self.map.get(&code).copied().unwrap_or((code, None))
    }
}
