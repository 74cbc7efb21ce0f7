//! Tells the verifier sooner where the outputs end.
//!
//! A request is judged one wait after it went in. With an unsure clock its output may lie a further
//! wait on, so by then it must be known whether the capture goes that far.

use crate::Side;
use crate::edges::Edges;
use crate::intake::{Event, Parcel};
use sinckit_wire::Nanos;
use std::collections::VecDeque;

/// A capture whose time stands still must not pile up.
const MOST_PARCELS: usize = 1024;

#[derive(Debug)]
pub(crate) struct Lookahead {
    /// `None` if the clock is sure.
    span: Option<Nanos>,
    latest: Nanos,
    /// Each with the latest time up to its end.
    waiting: VecDeque<(Nanos, Parcel)>,
}

impl Lookahead {
    pub fn new(edges: &Edges) -> Self {
        let span = edges.is_clock_unsure.then_some(edges.horizon);
        Self { span, latest: 0, waiting: VecDeque::new() }
    }

    /// Leaves `parcel` empty, and gives `take` what is due.
    pub fn pass(&mut self, parcel: &mut Parcel, mut take: impl FnMut(&mut Parcel)) {
        let Some(span) = self.span else { return take(parcel) };
        let is_end = |event: &mut Event| {
            matches!(event, Event::Ended(Side::Out, _) | Event::Overlap(Side::Out, _))
        };
        let events = parcel.events.extract_if(.., is_end).collect();
        take(&mut Parcel { events, ..Parcel::default() });
        self.latest = parcel.events.iter().filter_map(Event::time).fold(self.latest, Nanos::max);
        self.waiting.push_back((self.latest, std::mem::take(parcel)));
        let due = self.waiting.partition_point(|(until, _)| until + span < self.latest);
        let surplus = self.waiting.len().saturating_sub(MOST_PARCELS);
        self.waiting.drain(..due.max(surplus)).for_each(|(_, mut parcel)| take(&mut parcel));
    }

    pub fn rest(self) -> impl Iterator<Item = Parcel> {
        self.waiting.into_iter().map(|(_, parcel)| parcel)
    }
}
