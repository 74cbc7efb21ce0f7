//! Reads both sides together, so that a request and its result come close to each other.

use crate::sighting::{Lookout, Side, Sighting};
use foldhash::HashMap;
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{Item, Nanos, Source};
use std::collections::VecDeque;

/// So many messages of each side are read ahead to compare the clocks.
const PREVIEW: usize = 4096;
/// No switch takes longer than this for the common result.
const LONGEST_DELAY: Nanos = 100 * MILLISECOND;

struct Lane<S> {
    /// `None` at the end.
    source: Option<S>,
    side: Side,
    waiting: VecDeque<Sighting>,
}

impl<S: Source> Lane<S> {
    fn fill(&mut self, count: usize, lookout: &mut Lookout) -> Result<(), S::Error> {
        while let Some(source) = self.source.as_mut().filter(|_| self.waiting.len() < count) {
            if !source.advance()? {
                self.source = None;
            } else if let Item::Frame(frame) = source.item() {
                self.waiting.extend(lookout.look(&frame, self.side));
            }
        }
        Ok(())
    }
}

pub(crate) fn read<S: Source>(
    inputs: S,
    outputs: Option<S>,
    lookout: &mut Lookout,
    mut take: impl FnMut(Sighting),
) -> Result<(), S::Error> {
    let side = if outputs.is_some() { Side::In } else { Side::Either };
    let mut lanes = [(Some(inputs), side), (outputs, Side::Out)].map(|(source, side)| Lane {
        source,
        side,
        waiting: VecDeque::new(),
    });
    for lane in &mut lanes {
        lane.fill(PREVIEW, lookout)?;
    }
    let ahead = clock_ahead(&lanes[0].waiting, &lanes[1].waiting);
    loop {
        let next = match lanes.each_ref().map(|lane| lane.waiting.front().map(|it| it.time)) {
            [Some(input), Some(output)] => usize::from(output.saturating_sub(ahead) < input),
            [input, _] => usize::from(input.is_none()),
        };
        let Some(sighting) = lanes[next].waiting.pop_front() else { return Ok(()) };
        take(sighting);
        lanes[next].fill(1, lookout)?;
    }
}

/// How far the outputs' clock is ahead; 0 if one clock explains the delays.
fn clock_ahead(inputs: &VecDeque<Sighting>, outputs: &VecDeque<Sighting>) -> Nanos {
    let name = |it: &Sighting| (it.header.group, it.header.seq, it.header.op, it.header.source);
    let sent: HashMap<_, _> = inputs.iter().rev().map(|it| (name(it), it.time)).collect();
    let mut came = HashMap::default();
    outputs.iter().for_each(|it| _ = came.entry(name(it)).or_insert(it.time));
    let delays = came.iter().filter_map(|(name, time)| Some(time - sent.get(name)?));
    let mut delays: Vec<Nanos> = delays.collect();
    delays.sort_unstable();
    // A low one, because a contribution waits for the others.
    delays
        .get(delays.len() / 16)
        .copied()
        .filter(|it| !(0..LONGEST_DELAY).contains(it))
        .unwrap_or(0)
}
