//! The correct switch. It knows of no fault: see [`crate::design`].

mod batch;
mod batching;
mod capacity;
mod coding;
mod cover;
mod egress;
mod individual;
mod managed;
mod reduce;
mod relay;
mod request;
mod saved;

pub(crate) use batch::Batch;
pub(crate) use batching::{Admission, Ending};
pub(crate) use coding::Term;
pub(crate) use egress::{Egress, Output, Reason};
pub(crate) use individual::{Access, RegisterName, Update, Wipe};
pub(crate) use managed::Managed;
pub use managed::Orders;
pub(crate) use reduce::{Grouping, Step};
pub(crate) use relay::Relay;
pub(crate) use request::{Arrival, Reading, Request, is_cut};

use crate::design::Design;
use crate::{Node, Sink};
use batch::OpenBatches;
use capacity::Overflow;
use individual::Registers;
use reduce::Reducer;
use saved::{LastRequests, SavedBatches};
use sinckit_ops::Mode;
use sinckit_wire::{Frame, Nanos, Packet};

pub(crate) struct Switch {
    design: Design,
    /// The latest time seen, so it never runs backwards.
    now: Nanos,
    open: OpenBatches,
    saved: SavedBatches,
    registers: Registers,
    last_requests: LastRequests,
    reducer: Reducer,
    egress: Egress,
    overflow: Overflow,
}

impl Switch {
    pub fn new(mut design: Design) -> Self {
        Self {
            now: Nanos::MIN,
            open: OpenBatches::default(),
            saved: SavedBatches::default(),
            registers: Registers::preset(&mut design),
            last_requests: LastRequests::new(&design.profile.sinc),
            reducer: Reducer::default(),
            egress: Egress::default(),
            overflow: Overflow::default(),
            design,
        }
    }

    /// Sends a frame on as it came, or drops it, as its reason says.
    fn pass(&mut self, frame: &Frame<'_>, packet: &Packet, reason: Reason, sink: &mut Sink<'_>) {
        self.egress.pass(&mut self.design, self.now, frame, packet, reason, sink);
    }

    /// Sends the result of a request, whose data `fill` updates.
    fn answer(
        &mut self,
        request: &Request<'_>,
        reason: Reason,
        fill: impl FnOnce(&mut [u8]),
        sink: &mut Sink<'_>,
    ) {
        self.egress.answer(&mut self.design, self.now, request, reason, fill, sink);
    }
}

impl Node for Switch {
    fn receive(&mut self, frame: &Frame<'_>, sink: &mut Sink<'_>) {
        self.run_until(frame.time, sink);
        self.now = self.now.max(frame.time);
        let mut packet = Packet::default();
        packet.rewalk_served(frame, &self.design.profile);
        match Request::screen(frame, &packet, &mut self.design) {
            Err(Reason::Done) if self.relay(frame, &packet, sink).is_some() => {}
            Err(reason) => self.pass(frame, &packet, reason, sink),
            Ok(request) => match request.operation.operator().mode() {
                Mode::Individual => self.execute(&request, sink),
                Mode::Batch => self.contribute(&request, sink),
            },
        }
    }

    fn deadline(&self) -> Option<Nanos> {
        earlier(self.open.deadline(), self.egress.deadline())
    }

    fn expire(&mut self, now: Nanos, sink: &mut Sink<'_>) {
        self.now = self.now.max(now);
        self.egress.send_due(self.now, sink);
        while let Some(batch) = self.open.take_due(self.now) {
            self.time_out(batch, sink);
        }
    }

    fn overflow(&self) -> Option<String> {
        self.overflow.describe()
    }
}

/// The first of two deadlines.
#[inline]
pub(crate) fn earlier(a: Option<Nanos>, b: Option<Nanos>) -> Option<Nanos> {
    a.zip(b).map(|(a, b)| a.min(b)).or(a).or(b)
}
