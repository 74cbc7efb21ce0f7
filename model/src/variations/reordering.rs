//! Serves requests, and sends frames, a little out of order.

use super::Stream;
use crate::design::Design;
use crate::switch::earlier;
use crate::{Node, Sink};
use rand_chacha::rand_core::Rng;
use sinckit_wire::units::MICROSECOND;
use sinckit_wire::{Frame, FrameBuf, Nanos, Packet, Profile};

pub(super) fn install(design: &mut Design) {
    let window = (design.profile.sinc.slack.0 / 8).min(40 * MICROSECOND);
    let mut random = design.random(Stream::Delays as u64);
    design.on_output(move |output| output.delay(Nanos::from(random.next_u32()) % (window + 1)));

    let profile = design.profile.clone();
    design.wrappers.push(Box::new(move |inner| {
        let held = FrameBuf::default();
        Box::new(Overtaking { inner, profile, window, held, waiting: None, now: Nanos::MIN })
    }));
}

/// Holds an atomic request back, so that another source's can overtake it.
///
/// Nothing else changes places: a contribution served late could miss its batch's timeout, and one
/// source's order decides what is a repeat.
struct Overtaking {
    inner: Box<dyn Node>,
    profile: Profile,
    window: Nanos,
    held: FrameBuf,
    /// The Source ID of the held request, and when it is served at the latest.
    waiting: Option<(u16, Nanos)>,
    now: Nanos,
}

impl Overtaking {
    fn atomic_source(&self, frame: &Frame<'_>) -> Option<u16> {
        let header = Packet::walk_served(frame, &self.profile).leading_header(frame.bytes)?;
        let operation = self.profile.sinc.operations.get(header.op)?;
        operation.operator().is_atomic().then_some(header.source)
    }

    fn serve_held(&mut self, sink: &mut Sink<'_>) {
        if self.waiting.take().is_some() {
            // This brings the inner clock up to ours; the request keeps the time of its arrival.
            self.inner.expire(self.now, sink);
            self.inner.receive(&self.held.frame(), sink);
        }
    }
}

impl Node for Overtaking {
    fn receive(&mut self, frame: &Frame<'_>, sink: &mut Sink<'_>) {
        self.run_until(frame.time, sink);
        self.now = self.now.max(frame.time);
        match (self.atomic_source(frame), self.waiting) {
            (Some(source), None) => {
                self.held.set(frame);
                self.waiting = Some((source, self.now.saturating_add(self.window)));
            }
            (Some(source), Some((other, _))) if source != other => {
                self.inner.receive(frame, sink);
                self.serve_held(sink);
            }
            _ => {
                self.serve_held(sink);
                self.inner.receive(frame, sink);
            }
        }
    }

    fn deadline(&self) -> Option<Nanos> {
        earlier(self.inner.deadline(), self.waiting.map(|(_, due)| due))
    }

    fn expire(&mut self, now: Nanos, sink: &mut Sink<'_>) {
        self.now = self.now.max(now);
        self.inner.expire(self.now, sink);
        if self.waiting.is_some_and(|(_, due)| due <= self.now) {
            self.serve_held(sink);
        }
    }

    fn overflow(&self) -> Option<String> {
        self.inner.overflow()
    }
}
