//! The files of one side as one source, and the time that all of them cover.

use sinckit_wire::{Item, Merge, Nanos, Source};
use std::cell::Cell;
use std::rc::Rc;

/// From the latest first frame to the earliest last one, as far as is known.
#[derive(Clone, Debug)]
pub(crate) struct Overlap(Rc<Cell<[Nanos; 2]>>);

impl Overlap {
    pub const ALL: [Nanos; 2] = [Nanos::MIN, Nanos::MAX];

    /// The time that two spans share.
    pub fn of(a: [Nanos; 2], b: [Nanos; 2]) -> [Nanos; 2] {
        [a[0].max(b[0]), a[1].min(b[1])]
    }

    #[inline]
    pub fn get(&self) -> [Nanos; 2] {
        self.0.get()
    }
}

impl Default for Overlap {
    fn default() -> Self {
        Self(Rc::new(Cell::new(Self::ALL)))
    }
}

pub(crate) struct Lane<S> {
    source: S,
    latest: Option<Nanos>,
    /// `None` for the only file of its side.
    overlap: Option<Overlap>,
}

pub(crate) fn merge<S: Source>(sources: Vec<S>) -> (Merge<Lane<S>>, Overlap) {
    let overlap = Overlap::default();
    let shared = (sources.len() > 1).then(|| overlap.clone());
    let lanes =
        sources.into_iter().map(|source| Lane { source, latest: None, overlap: shared.clone() });
    (Merge::new(lanes.collect()), overlap)
}

impl<S: Source> Source for Lane<S> {
    type Error = S::Error;

    #[inline]
    fn advance(&mut self) -> Result<bool, S::Error> {
        let has_item = self.source.advance()?;
        if let Some(Overlap(overlap)) = &self.overlap {
            let [from, to] = overlap.get();
            if !has_item {
                overlap.set([from, self.latest.map_or(to, |latest| to.min(latest))]);
            } else if let Item::Frame(frame) = self.source.item()
                && self.latest.replace(frame.time).is_none()
            {
                overlap.set([from.max(frame.time), to]);
            }
        }
        Ok(has_item)
    }

    #[inline(always)]
    fn item(&self) -> Item<'_> {
        self.source.item()
    }
}
