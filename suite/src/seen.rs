//! The SINC message of a frame, in any carrier or tunnel.

use sinckit_ops::{Mode, Operation};
use sinckit_wire::sinc::{HEADER_LEN, Header};
use sinckit_wire::{Frame, LayerKind, Packet, Profile};
use std::ops::Range;

#[derive(Clone, Debug)]
pub(crate) struct Seen {
    pub packet: Packet,
    /// A tunnel's copy, where there is one.
    pub header: Header,
    /// Of a well-formed message with a known code: what it asks, and where its data lies.
    pub work: Option<(Operation, Range<usize>)>,
}

impl Seen {
    /// `None` unless a whole header is there.
    pub fn find(frame: &Frame<'_>, profile: &Profile) -> Option<Self> {
        let packet = Packet::walk_served(frame, profile);
        let (layer, message) = (packet.sinc()?, packet.message(frame.bytes)?);
        message.bytes.first_chunk::<HEADER_LEN>()?;
        let header = packet.leading_header(frame.bytes)?;
        let layout = message.layout(&header, &profile.sinc).ok().filter(|_| !message.is_cut());
        let work = layout.and_then(|layout| {
            Some((layout.operation?, layer.start() + layout.data_start..layer.end()))
        });
        Some(Self { packet, header, work })
    }

    pub fn is_batch(&self) -> bool {
        self.work.as_ref().is_some_and(|(operation, _)| operation.operator().mode() == Mode::Batch)
    }

    /// Changes the header and its copy. Each checksum stays right, wrong, absent or left to a NIC.
    pub fn rename(&self, bytes: &mut [u8], change: impl Fn(&mut Header)) {
        self.packet.edit(bytes, |bytes| {
            for start in header_starts(&self.packet) {
                let Some(place) = bytes[start..].first_chunk_mut() else { continue };
                let mut header = Header::parse(place);
                change(&mut header);
                header.emit(place);
            }
        });
    }
}

fn header_starts(packet: &Packet) -> impl Iterator<Item = usize> + '_ {
    let layers = packet.layers().iter();
    layers
        .filter(|layer| matches!(layer.kind, LayerKind::SincCopy | LayerKind::Sinc))
        .map(|layer| layer.start())
}
