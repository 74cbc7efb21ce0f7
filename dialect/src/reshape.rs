//! Changes to the new frame. Those of length wait until every change in place is made.

use crate::notice::{Notice, Notices};
use sinckit_wire::{Carrier, Layer, LayerKind, Packet, SpliceError, Within};
use std::ops::Range;

pub(crate) struct Changes<'a> {
    pub bytes: &'a mut [u8],
    /// `None` for a first fragment, whose packet goes on in other frames.
    pub reshapes: Option<&'a mut Vec<Reshape>>,
}

impl Changes<'_> {
    pub fn is_fragment(&self) -> bool {
        self.reshapes.is_none()
    }

    /// `layer` is the index of the one that the bytes belong to.
    pub fn replace(
        &mut self,
        layer: usize,
        range: Range<usize>,
        with: Vec<u8>,
        notices: &mut Notices,
    ) {
        match &mut self.reshapes {
            _ if range.len() == with.len() => self.bytes[range].copy_from_slice(&with),
            Some(reshapes) => reshapes.push(Reshape { layer, range, with }),
            None => notices.add(Notice::Fragment),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Reshape {
    layer: usize,
    range: Range<usize>,
    with: Vec<u8>,
}

impl Reshape {
    /// The last goes first, so that the places of the others hold.
    pub fn order(&self) -> impl Ord + use<> {
        std::cmp::Reverse((self.range.start, self.range.end))
    }

    pub fn apply(
        &self,
        packet: &mut Packet,
        bytes: &mut Vec<u8>,
        notices: &mut Notices,
    ) -> Result<(), SpliceError> {
        let (layer, range) = (packet.layers()[self.layer], self.range.clone());
        if layer.kind != LayerKind::Sinc {
            return packet.splice(bytes, Within::Header(self.layer), range, &self.with, |_| {});
        }
        let keeps_pad_bytes = self.with.len() % 4 == range.len() % 4;
        if keeps_pad_bytes || layer.is_quoted() || packet.carrier() != Some(Carrier::Rocev2) {
            return packet.splice(bytes, Within::Payload(self.layer), range, &self.with, |_| {});
        }
        let behind = bytes.get(range.end..layer.end()).ok_or(SpliceError::NotCaptured)?;
        let icrc = packet.layers().get(self.layer + 1).map_or(layer.end(), Layer::start);
        let pad = &[0; 3][..(layer.end() - layer.start()).wrapping_neg() % 4];
        notices.add_if(bytes.get(layer.end()..icrc) != Some(pad), Notice::Filling);
        let rest = [&self.with[..], behind].concat();
        packet.splice_message(bytes, range.start - layer.start() + rest.len())?;
        packet.edit(bytes, |bytes| bytes[range.start..][..rest.len()].copy_from_slice(&rest));
        Ok(())
    }
}
