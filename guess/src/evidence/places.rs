//! Where requests lay, how large they were, and whether they were performed.

use crate::episode::Episode;
use crate::sighting::Sighting;
use crate::spot::Spot;
use foldhash::HashMap;
use sinckit_wire::Nanos;

const MOST_USES: usize = 1 << 14;
const MOST_SERIES: usize = 1 << 12;
const MOST_HOLDS: usize = 32;
/// A series whose SeqNum has risen by one so often is no accident.
const LEAST_STEPS: u64 = 4;

/// A kind of request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Use {
    pub spot: Spot,
    pub code: u16,
    pub sources: u16,
    pub offset_field: u16,
    pub len: usize,
}

impl Use {
    fn of(request: &Sighting) -> Self {
        let Sighting { spot, header, len, .. } = *request;
        Self { spot, code: header.op, sources: header.sources, offset_field: header.offset, len }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Fate {
    pub results: u64,
    /// Episodes with a result.
    pub performed: u64,
    /// Whole batches that had none.
    pub idle_batches: u64,
    /// Episodes whose requests all came out unchanged: those that are no whole batch, and those
    /// that are.
    pub forwarded: [Forwarded; 2],
}

#[derive(Debug, Default)]
pub(crate) struct Forwarded {
    count: u64,
    /// The longest delay in each of the first ones.
    holds: Vec<Nanos>,
}

impl Forwarded {
    /// About how many came out within `limit`.
    pub fn within(&self, limit: Nanos) -> u64 {
        let prompt = self.holds.iter().filter(|&&hold| hold <= limit).count() as u64;
        self.count * prompt / self.holds.len().max(1) as u64
    }
}

#[derive(Debug, Default)]
pub(crate) struct Places {
    pub uses: HashMap<Use, Fate>,
    /// By spot, group and code: the last SeqNum, and how often it rose by one.
    series: HashMap<(Spot, u32, u16), (u32, u64)>,
    /// The spots and codes of the series that went on for long enough, and their messages.
    pub counting: HashMap<(Spot, u16), u64>,
}

pub(super) fn looks_like_batch(episode: &Episode) -> bool {
    episode.requests.len() > 1 && episode.is_whole()
}

impl Places {
    /// Finds SINC by its SeqNums, for a capture of one direction.
    pub fn see(&mut self, sighting: &Sighting) {
        let Sighting { spot, header, len, is_damaged, .. } = *sighting;
        let is_plausible = header.reserved == 0
            && (header.sources > 0 || header.op > 0)
            && usize::from(header.offset) <= len + sinckit_wire::sinc::HEADER_LEN;
        if !is_plausible || is_damaged {
            return;
        }
        if self.series.len() == MOST_SERIES {
            self.series.clear();
        }
        let (last, steps) =
            self.series.entry((spot, header.group, header.op)).or_insert((header.seq, 0));
        let rises = header.seq == last.wrapping_add(1);
        (*last, *steps) = (header.seq, *steps + u64::from(rises));
        if *steps >= LEAST_STEPS
            && let Some(count) = super::capped(&mut self.counting, (spot, header.op), MOST_SERIES)
        {
            *count += 1;
        }
    }

    pub(super) fn perform(&mut self, request: &Sighting) {
        // Room is kept for these, whatever the noise.
        if let Some(fate) = super::capped(&mut self.uses, Use::of(request), 2 * MOST_USES) {
            fate.results += 1;
        }
    }

    pub(super) fn add(&mut self, episode: &Episode) {
        let first = Use::of(&episode.requests[0].first);
        let is_alike = episode.requests.iter().all(|it| it.first.len == first.len);
        let Some(fate) = super::capped(&mut self.uses, first, MOST_USES).filter(|_| is_alike)
        else {
            return;
        };
        if !episode.results.is_empty() {
            fate.performed += 1;
            return;
        }
        fate.idle_batches += u64::from(looks_like_batch(episode));
        let holds = episode.requests.iter().map(|it| Some(it.forwarded? - it.first.time));
        if let Some(hold) = holds.collect::<Option<Vec<_>>>().and_then(|it| it.into_iter().max()) {
            let forwarded = &mut fate.forwarded[usize::from(episode.is_whole())];
            forwarded.count += 1;
            if forwarded.holds.len() < MOST_HOLDS {
                forwarded.holds.push(hold);
            }
        }
    }
}
