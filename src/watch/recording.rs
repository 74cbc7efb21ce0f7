//! Reads captures into a feed, merged by time.

use super::batch::Inlet;
use super::feed::{Ending, Outlet};
use crate::dialects::Dialects;
use crate::files;
use crate::reel::{Gap, Reel, Set};
use sinckit_replay::Marks;
use sinckit_wire::{Frame, Item, Merge, Port, Source};
use std::collections::HashMap;

pub fn is_piped(sets: &[Set]) -> bool {
    sets.iter().any(|set| files::is_stream(&set.files[0].0))
}

/// In order of time.
pub fn gaps(sets: &[Set]) -> Vec<Gap> {
    let mut gaps: Vec<Gap> = sets.iter().flat_map(|set| set.gaps.clone()).collect();
    gaps.sort_by_key(|gap| gap.span);
    gaps
}

pub fn open_all(sets: &[Set], dialects: &Dialects) -> anyhow::Result<Merge<Reel>> {
    let reels = sets.iter().map(|set| Reel::open(set.clone(), dialects));
    Ok(Merge::new(reels.collect::<Result<_, _>>()?))
}

/// Each interface of each capture becomes a port.
pub fn read(sets: &[Set], dialects: &Dialects, outlet: &mut Outlet) -> anyhow::Result<Ending> {
    let mut merged = open_all(sets, dialects)?;
    outlet.opened();
    let mut ports = Ports { numbers: HashMap::new(), is_lone: sets.len() == 1 };
    let (mut latest, is_piped, gaps) = (None, is_piped(sets), gaps(sets));
    let mut ahead = gaps.iter().peekable();
    while merged.advance()? {
        let (lane, reel) = (merged.lane(), &merged.lanes()[merged.lane()]);
        let mut flow = match merged.item() {
            Item::Drops { count, .. } => outlet.drops(count),
            Item::Frame(frame) => {
                while let Some(gap) = ahead.next_if(|gap| gap.span[0] < frame.time) {
                    outlet.gap(gap.span[1]);
                }
                if latest.is_none() {
                    ports.open(merged.lanes(), outlet);
                }
                let place = (lane, frame.port);
                let port = match latest {
                    Some((known, port)) if known == place => port,
                    _ => ports.number(place, reel, reel.reader().details().interface, outlet),
                };
                latest = Some((place, port));
                outlet.frame(&Frame { port, ..frame })
            }
        };
        if is_piped && flow.is_continue() && reel.reader().may_wait() {
            flow = outlet.flush(None);
        }
        if flow.is_break() {
            break;
        }
    }
    let cuts = merged.lanes().iter().flat_map(Reel::summaries).filter_map(|it| it.cut.clone());
    let warnings = cuts.chain(gaps.into_iter().map(|gap| gap.text)).collect();
    Ok(Ending { warnings, is_complete: marks_of(&merged).complete })
}

struct Ports {
    /// By lane, and by port in that.
    numbers: HashMap<(usize, Port), Port>,
    /// One capture keeps its own numbers.
    is_lone: bool,
}

impl Ports {
    /// The verifier judges a node only if it knows all of its links before the first frame.
    fn open(&mut self, reels: &[Reel], outlet: &mut Outlet) {
        for (lane, reel) in reels.iter().enumerate() {
            let interfaces = reel.reader().summary().interfaces.len() as Port;
            for port in 0..interfaces.max(1) {
                self.number((lane, port), reel, (interfaces > 0).then_some(port), outlet);
            }
        }
    }

    /// Describes the port if it is new.
    fn number(
        &mut self,
        place @ (_, own): (usize, Port),
        reel: &Reel,
        interface: Option<u32>,
        outlet: &mut Outlet,
    ) -> Port {
        let port = if self.is_lone { own } else { self.numbers.len() as Port };
        *self.numbers.entry(place).or_insert_with(|| {
            let name = reel.reader().summary().interfaces.get(own as usize);
            let name = name.filter(|name| !name.is_empty()).cloned();
            let name = name.unwrap_or_else(|| files::name(&reel.set.files[0].0));
            outlet.describe(Inlet { port, name, interface });
            port
        })
    }
}

/// Of captures that have been read to their end.
pub fn marks_of(merged: &Merge<Reel>) -> Marks {
    let all = |has: fn(Marks) -> bool| merged.lanes().iter().all(|reel| has(reel.marks()));
    Marks {
        complete: all(|marks| marks.complete),
        switch_directions: all(|marks| marks.switch_directions),
        excerpt: !all(|marks| !marks.excerpt),
    }
}
