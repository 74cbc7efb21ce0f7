//! Picks frames by group, SeqNum and time, and never splits a batch or a fragmented packet.

mod bounds;

pub(super) use bounds::range;
pub use bounds::{Moment, Numbers};

use super::Remark;
use sinckit_ops::Mode;
use sinckit_wire::sinc::{HEADER_LEN, Header};
use sinckit_wire::{Cause, Frame, Nanos, Packet, Profile};
use std::collections::HashMap;
use std::net::IpAddr;

const MOST_NAMES: usize = 1 << 22;
const MOST_FRAGMENTED: usize = 1 << 16;

/// A frame is kept if it passes every part that is given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cut {
    pub groups: Option<Numbers>,
    pub seqs: Option<Numbers>,
    pub from: Option<Moment>,
    /// The first moment that is not kept.
    pub until: Option<Moment>,
    /// The requests come through [`Cutter::observe`], and the first of them starts the clock.
    pub has_separate_requests: bool,
}

/// A batch, or with a source one request.
type Name = (u32, u32, Option<u16>);

pub struct Cutter {
    cut: Cut,
    profile: Profile,
    /// For so long after its first packet, a name means the same batch or request.
    horizon: Nanos,
    start: Option<Nanos>,
    /// Only those near an edge: when each began, and whether it is kept.
    names: HashMap<Name, (Nanos, bool)>,
    /// By addresses and identification. The older table goes when the newer is full.
    fragmented: [HashMap<(IpAddr, IpAddr, u32), bool>; 2],
    packet: Packet,
    remarks: Vec<Remark>,
    straddling: u64,
}

impl Cutter {
    pub fn new(cut: Cut, profile: &Profile) -> Self {
        let sinc = &profile.sinc;
        Self {
            cut,
            profile: profile.clone(),
            horizon: sinc.timeout.0 + sinc.slack.0 + sinc.retain.0,
            start: None,
            names: HashMap::new(),
            fragmented: Default::default(),
            packet: Packet::default(),
            remarks: Vec::new(),
            straddling: 0,
        }
    }

    /// Shows it a frame of the capture that holds the requests, in order of time with the others.
    pub fn observe(&mut self, frame: &Frame<'_>) {
        self.start.get_or_insert(frame.time);
        if let Some(header) = self.header(frame) {
            self.is_name_in_time(&header, frame);
        }
    }

    pub fn keeps(&mut self, frame: &Frame<'_>) -> bool {
        if !self.cut.has_separate_requests {
            self.start.get_or_insert(frame.time);
        }
        let header = self.header(frame);
        let id = self.packet.fragment_id(frame.bytes).zip(self.packet.endpoints(frame.bytes));
        let id = id.map(|(id, ends)| (ends.src, ends.dst, id));
        let is_later_piece = id.is_some() && !self.packet.is_first_fragment(frame.bytes);
        let earlier = id.and_then(|id| self.fragmented.iter().find_map(|table| table.get(&id)));
        if let Some(&is_kept) = earlier.filter(|_| is_later_piece) {
            return is_kept;
        }
        let picks_sinc = self.cut.groups.is_some() || self.cut.seqs.is_some();
        let is_kept = match header {
            Some(header) => self.keeps_sinc(&header, frame),
            None if picks_sinc => {
                self.doubt(frame, is_later_piece);
                false
            }
            None => self.is_in_time(frame.time),
        };
        if let Some(id) = id {
            if self.fragmented[0].len() == MOST_FRAGMENTED {
                self.fragmented.swap(0, 1);
                self.fragmented[0].clear();
            }
            self.fragmented[0].insert(id, is_kept);
        }
        is_kept
    }

    /// How many frames went with their batch or request, against their own time.
    pub fn straddling(&self) -> u64 {
        self.straddling
    }

    pub fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    fn keeps_sinc(&mut self, header: &Header, frame: &Frame<'_>) -> bool {
        let has =
            |numbers: &Option<Numbers>, number| numbers.as_ref().is_none_or(|n| n.has(number));
        if !has(&self.cut.groups, header.group) || !has(&self.cut.seqs, header.seq) {
            return false;
        }
        let is_kept = self.is_name_in_time(header, frame);
        self.straddling += u64::from(is_kept != self.is_in_time(frame.time));
        is_kept
    }

    /// Notes a frame that is left out although it could be SINC.
    fn doubt(&mut self, frame: &Frame<'_>, is_later_piece: bool) {
        let text = match self.packet.stop.map(|stop| stop.cause) {
            _ if is_later_piece => "left out, since no first fragment came before",
            Some(Cause::Cut { .. }) => "left out, since a snap length hides any SINC header",
            _ => return,
        };
        Remark::count(&mut self.remarks, text, frame.origin.number);
    }

    /// Walks the frame.
    fn header(&mut self, frame: &Frame<'_>) -> Option<Header> {
        self.packet.rewalk(frame, &self.profile);
        let piece = self.packet.walk_first_fragment(frame, &self.profile);
        let packet = piece.as_ref().unwrap_or(&self.packet);
        let layer = packet.sinc_copy().or(packet.sinc())?;
        packet.leading_header(frame.bytes).filter(|_| layer.header(frame.bytes).len() == HEADER_LEN)
    }

    fn edges(&self) -> [Option<Nanos>; 2] {
        [self.cut.from, self.cut.until].map(|edge| Some(edge?.resolve(self.start)))
    }

    fn is_in_time(&self, time: Nanos) -> bool {
        let [from, until] = self.edges();
        from.is_none_or(|from| from <= time) && until.is_none_or(|until| time < until)
    }

    /// The first packet of a name decides for all.
    fn is_name_in_time(&mut self, header: &Header, frame: &Frame<'_>) -> bool {
        let operation = self.profile.sinc.operations.get(header.op);
        let is_batch = operation.is_none_or(|operation| operation.operator().mode() == Mode::Batch);
        let (name, time) =
            ((header.group, header.seq, (!is_batch).then_some(header.source)), frame.time);
        // A repeat at the very end of the horizon is answered after it.
        let reach = if header.done { 2 * self.horizon } else { self.horizon };
        match self.names.get(&name) {
            Some(&(began, is_kept)) if time - began <= reach => return is_kept,
            Some(_) => drop(self.names.remove(&name)),
            None => {}
        }
        let is_kept = self.is_in_time(time);
        let is_near = |edge: Nanos| (1..=2 * self.horizon).contains(&(edge - time));
        if self.edges().into_iter().flatten().any(is_near) {
            if self.names.len() < MOST_NAMES {
                self.names.insert(name, (time, is_kept));
            } else {
                let text = "cut by its own time, since too many batches lie near the edge";
                Remark::count(&mut self.remarks, text, frame.origin.number);
            }
        }
        is_kept
    }
}
