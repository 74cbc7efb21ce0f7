//! What is kept of the episodes: tallies and samples, each with a cap.

mod fits;
mod floats;
mod places;
mod timing;

use fits::Fits;
use floats::Exact;
use places::Places;
pub(crate) use places::Use;
use timing::Timing;

use crate::episode::{Episode, Request};
use crate::sighting::Sighting;
use crate::{Known, dialect};
use foldhash::{HashMap, HashSet};
use sinckit_verify::ResultCheck;
use sinckit_wire::{Nanos, Offset, Origin};
use std::collections::BTreeMap;
use std::hash::Hash;

const MOST_CODES: usize = 256;
const MOST_GROUPS: usize = 1 << 16;
pub(crate) const MOST_EXCHANGES: usize = 1024;
/// The longest data that a profile allows `fetch-add` and `cas`.
const LONGEST_OPERANDS: usize = 128;

/// The entry of `key`, unless it is new and the map has `most`.
fn capped<K: Hash + Eq, V: Default>(
    map: &mut HashMap<K, V>,
    key: K,
    most: usize,
) -> Option<&mut V> {
    (map.len() < most || map.contains_key(&key)).then(|| map.entry(key).or_default())
}

/// A request whose result differs from it in no more than one element.
#[derive(Debug)]
pub(crate) struct Exchange {
    pub time: Nanos,
    pub origin: Origin,
    pub group: u32,
    pub offset_field: u16,
    /// Of the gap and the data.
    pub len: usize,
    /// Their last bytes.
    pub request: Vec<u8>,
    pub result: Vec<u8>,
}

/// What the results of one Data Operation code show.
#[derive(Debug, Default)]
pub(crate) struct Code {
    /// Those whose data was captured. Equal results of one episode count once.
    pub results: u64,
    pub fits: Fits,
    pub exact: Exact,
    /// How many results could be an [`Exchange`], and the first of them.
    pub narrow: u64,
    pub exchanges: Vec<Exchange>,
    /// How often it came before any data of its group, less how often it came after.
    pub opens: i64,
}

pub(crate) struct Evidence {
    pub codes: BTreeMap<u16, Code>,
    /// Whether more codes had results than are kept.
    pub has_more_codes: bool,
    pub results: u64,
    /// Results that cannot be laid over their request.
    pub misshapen: u64,
    /// Episodes that suggest that the sides are swapped.
    pub backwards: u64,
    pub places: Places,
    pub timing: Timing,
    pub is_two_sided: bool,
    offsets: Vec<Offset>,
    groups_with_data: HashSet<u32>,
    check: ResultCheck,
}

impl Evidence {
    pub fn new(known: &Known, is_two_sided: bool) -> Self {
        Self {
            codes: BTreeMap::new(),
            has_more_codes: false,
            results: 0,
            misshapen: 0,
            backwards: 0,
            places: Places::default(),
            timing: Timing::default(),
            is_two_sided,
            offsets: dialect::offsets(known),
            groups_with_data: HashSet::default(),
            check: ResultCheck::default(),
        }
    }

    pub fn weigh(&mut self, episode: &Episode) {
        self.backwards += u64::from(episode.is_backwards());
        let Some(first) = episode.requests.first().filter(|_| !episode.is_muddled) else { return };
        let op = first.first.header.op;
        let mut tried: Vec<&Sighting> = Vec::new();
        for result in &episode.results {
            let Some(Request { first: request, .. }) = episode.request_of(result.header.source)
            else {
                continue;
            };
            if !is_answered_by(request, result) {
                self.misshapen += u64::from(
                    request.header.sources == result.header.sources && !request.is_damaged,
                );
                continue;
            }
            self.results += 1;
            self.places.perform(request);
            if tried.iter().all(|earlier| earlier.body != result.body) {
                self.try_result(episode, request, result);
                tried.push(result);
            }
        }
        let is_answered = self.codes.contains_key(&op);
        if episode.is_sound() && (is_answered || places::looks_like_batch(episode)) {
            self.timing.add(episode);
            self.places.add(episode);
        }
    }

    fn try_result(&mut self, episode: &Episode, request: &Sighting, result: &Sighting) {
        let (op, group) = (request.header.op, request.header.group);
        if self.codes.len() == MOST_CODES && !self.codes.contains_key(&op) {
            self.has_more_codes = true;
            return;
        }
        let code = self.codes.entry(op).or_default();
        let gaps =
            self.offsets.iter().map(|&it| dialect::gap(it, request.header.offset, request.len));
        let mut gaps: Vec<usize> = gaps.flatten().collect();
        gaps.sort_unstable();
        gaps.dedup();
        let captured = request.body.len().min(result.body.len());
        // What was cut off must not count against any offset.
        if captured < request.len && gaps.last().is_none_or(|gap| gap + 8 > captured) {
            return;
        }
        code.results += 1;
        code.opens += if self.groups_with_data.contains(&group) { -1 } else { 1 };
        if request.body != result.body && self.groups_with_data.len() < MOST_GROUPS {
            self.groups_with_data.insert(group);
        }
        let unchanged = request.body.iter().zip(&result.body).take_while(|(a, b)| a == b).count();
        gaps.retain(|&gap| gap <= unchanged);
        let readings = code.fits.add(&mut self.check, episode, result, &gaps);
        code.exact.add(episode, result, &readings);
        if is_narrow(request, result) {
            code.narrow += 1;
            if code.exchanges.len() < MOST_EXCHANGES {
                let tail =
                    |it: &Sighting| it.body[it.len.saturating_sub(LONGEST_OPERANDS)..].to_vec();
                code.exchanges.push(Exchange {
                    time: request.time,
                    origin: result.origin,
                    group,
                    offset_field: request.header.offset,
                    len: request.len,
                    request: tail(request),
                    result: tail(result),
                });
            }
        }
    }
}

fn is_answered_by(request: &Sighting, result: &Sighting) -> bool {
    (request.len, request.header.offset) == (result.len, result.header.offset)
}

/// Whether both are whole, and differ at most in eight bytes near their end.
fn is_narrow(request: &Sighting, result: &Sighting) -> bool {
    let mut pairs = request.body.iter().zip(&result.body);
    let is_whole = pairs.len() == request.len;
    let Some(first) = pairs.position(|(a, b)| a != b) else { return is_whole };
    is_whole && request.len - first <= LONGEST_OPERANDS && pairs.skip(7).all(|(a, b)| a == b)
}
