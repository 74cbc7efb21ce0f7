//! The first frames of one side, reduced to what can show a clock.

use crate::episode::Name;
use crate::placement::Located;
use foldhash::HashMap;
use sinckit_ops::{Mode, Operation};
use sinckit_wire::sinc::Header;
use sinckit_wire::{Frame, Nanos, Packet, Profile};

/// The MAC addresses, which a switch may change.
const ADDRESSES: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Sinc<'a> {
    pub time: Nanos,
    pub header: Header,
    /// The operation and the data, if it is a well-formed part of a batch.
    pub batch: Option<(Operation, &'a [u8])>,
}

#[derive(Default)]
pub(super) struct Sighted<'a> {
    pub began: Option<Nanos>,
    pub sinc: Vec<Sinc<'a>>,
    /// The times of the other frames, by their bytes.
    pub others: HashMap<&'a [u8], Vec<Nanos>>,
}

impl<'a> Sighted<'a> {
    pub fn new(frames: impl Iterator<Item = Frame<'a>>, profile: &Profile) -> Self {
        let mut sighted = Self::default();
        for frame in frames {
            sighted.began.get_or_insert(frame.time);
            let mut packet = Packet::walk(&frame, profile);
            let frame = packet
                .mirrored(&frame)
                .inspect(|inner| packet.rewalk(inner, profile))
                .unwrap_or(frame);
            match Located::find(&packet, frame.bytes) {
                Some(located) => sighted.sinc.push(Sinc::new(frame.time, &located, profile)),
                None => sighted
                    .others
                    .entry(frame.bytes.get(ADDRESSES..).unwrap_or_default())
                    .or_default()
                    .push(frame.time),
            }
        }
        sighted
    }
}

impl<'a> Sinc<'a> {
    fn new(time: Nanos, located: &Located<'_, 'a>, profile: &Profile) -> Self {
        let (header, message) = (located.header, located.message);
        let batch = message.layout(&header, &profile.sinc).ok().and_then(|layout| {
            let operation = layout.operation.filter(|op| op.operator().mode() == Mode::Batch)?;
            Some((operation, message.bytes.get(layout.data_start..).unwrap_or_default()))
        });
        Self { time, header, batch }
    }

    pub fn name(&self) -> Name {
        let Header { group, seq, source, .. } = self.header;
        Name { group, seq, source: self.batch.is_none().then_some(source) }
    }
}
