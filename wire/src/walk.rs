//! One pass through a frame, which finds where each layer lies. The steps are in `header`.

use crate::{Cause, Frame, Layer, LayerKind, Note, NoteKind, Packet, Profile, Stop};

const MOST_OUTER_LAYERS: usize = 16;
/// A full INT stack is 252 hops, and a datagram can hold dozens of reports.
const MOST_LAYERS: usize = 512;

impl Packet {
    /// Finds every layer, through every tunnel. Only a frame of more than 16 layers or with more
    /// than four deviations allocates, and [`Self::rewalk`] avoids that too.
    #[inline]
    pub fn walk(frame: &Frame<'_>, profile: &Profile) -> Self {
        let mut packet = Self::default();
        packet.fill::<true>(frame, profile);
        packet
    }

    /// Becomes the walk of another frame, in the memory that it already has.
    #[inline]
    pub fn rewalk(&mut self, frame: &Frame<'_>, profile: &Profile) {
        self.clear();
        self.fill::<true>(frame, profile);
    }

    /// Walks as a switch that knows only SINC over UDP: the link, VLAN tags, one IP header with
    /// its extensions, UDP, and SINC directly in that. All else is payload.
    #[inline]
    pub fn walk_outer(frame: &Frame<'_>, profile: &Profile) -> Self {
        let mut packet = Self::default();
        packet.fill::<false>(frame, profile);
        packet
    }

    /// As [`Self::walk_outer`], without the copy that returning a packet costs.
    #[inline]
    pub fn rewalk_outer(&mut self, frame: &Frame<'_>, profile: &Profile) {
        self.clear();
        self.fill::<false>(frame, profile);
    }

    #[inline]
    fn clear(&mut self) {
        self.layers.clear();
        self.notes.clear();
        (self.ip, self.udp, self.sinc, self.transport, self.stop) = (None, None, None, None, None);
        (self.ether_type, self.fragment, self.rerouted, self.has_erspan) = (0, false, false, false);
    }

    fn fill<const DEEP: bool>(&mut self, frame: &Frame<'_>, profile: &Profile) {
        let mut walk = Walk::<DEEP>::new(self, frame, profile);
        let outcome = match walk.usual_headers(frame.link) {
            Some(headers) => walk.usual(headers),
            None => walk.link(frame.link),
        };
        if let Err(stop) = outcome {
            self.stop.get_or_insert(stop);
        }
    }
}

pub(crate) type Step<T = ()> = Result<T, Stop>;

/// Without `DEEP` it is [`Packet::walk_outer`].
pub(crate) struct Walk<'p, 'a, const DEEP: bool> {
    pub packet: &'p mut Packet,
    pub profile: &'p Profile,
    /// What was captured; inside a report, only as far as that goes.
    pub bytes: &'a [u8],
    pub at: usize,
    /// Where the enclosing layer ended on the wire.
    pub end: usize,
    pub quote_end: u32,
    /// Of the last IP header.
    pub dscp: u8,
}

impl<'p, 'a, const DEEP: bool> Walk<'p, 'a, DEEP> {
    #[inline]
    pub fn new(packet: &'p mut Packet, frame: &Frame<'a>, profile: &'p Profile) -> Self {
        let end = frame.bytes.len().max(frame.wire_len as usize);
        Self { packet, profile, bytes: frame.bytes, at: 0, end, quote_end: u32::MAX, dscp: 0 }
    }

    /// The next `needed` bytes.
    #[inline]
    pub fn header(&self, kind: LayerKind, needed: usize) -> Step<&'a [u8]> {
        let present = self.left();
        if needed > present {
            return Err(self.stop(kind, Cause::Short { needed, present }));
        }
        self.bytes.get(self.at..self.at + needed).ok_or_else(|| {
            self.stop(
                kind,
                Cause::Cut { needed, captured: self.bytes.len().saturating_sub(self.at) },
            )
        })
    }

    /// Makes the next `len` bytes a layer.
    #[inline]
    pub fn take(&mut self, kind: LayerKind, len: usize) -> Step<&'a [u8]> {
        self.take_with(kind, len, 0, 0)
    }

    #[inline]
    pub fn take_with(
        &mut self,
        kind: LayerKind,
        len: usize,
        detail: u8,
        items: u16,
    ) -> Step<&'a [u8]> {
        let header = self.header(kind, len)?;
        self.push(kind, len, detail, items)?;
        Ok(header)
    }

    /// Makes a layer of what is left, if anything is.
    pub fn take_rest(&mut self, kind: LayerKind) -> Step {
        if self.left() > 0 {
            self.take(kind, self.left())?;
        }
        Ok(())
    }

    /// The bytes of the enclosing layer that are still to come on the wire.
    #[inline]
    pub fn left(&self) -> usize {
        self.end - self.at
    }

    /// What was captured of them.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..self.end.min(self.bytes.len())).unwrap_or_default()
    }

    /// Walks the next `len` bytes, which must be there on the wire, and goes on behind them.
    pub fn within<T>(&mut self, len: usize, walk: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let (end, behind) = (self.end, self.at + len);
        self.end = behind;
        let outcome = walk(self);
        (self.at, self.end) = (behind, end);
        outcome
    }

    /// Narrows the end to what a length field declares.
    #[inline]
    pub fn limit(&mut self, kind: LayerKind, declared: usize, least: usize) {
        let present = self.left();
        if (least..=present).contains(&declared) {
            self.end = self.at + declared;
        } else {
            let stop = self.stop(kind, Cause::Length { declared, present });
            self.packet.stop.get_or_insert(stop);
        }
    }

    /// Gives the new layer's index.
    #[inline(always)]
    pub fn push(
        &mut self,
        kind: LayerKind,
        header_len: usize,
        detail: u8,
        items: u16,
    ) -> Step<u16> {
        let index = self.packet.layers.len();
        if index == if DEEP { MOST_LAYERS } else { MOST_OUTER_LAYERS } {
            return Err(self.stop(kind, Cause::TooDeep));
        }
        let (start, end, quote_end) = (self.at as u32, self.end as u32, self.quote_end);
        self.at += header_len;
        let payload = self.at as u32;
        self.packet.layers.push(Layer { kind, detail, items, start, payload, end, quote_end });
        Ok(index as u16)
    }

    /// Notes something of the last layer.
    pub fn note(&mut self, kind: NoteKind, found: usize, expected: usize) {
        let layer = self.packet.layers.len() - 1;
        self.packet.notes.push(Note::new(kind, layer, found, expected));
    }

    pub fn stop(&self, layer: LayerKind, cause: Cause) -> Stop {
        Stop { layer, offset: self.at, cause }
    }
}
