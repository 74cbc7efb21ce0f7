//! The frame that is being edited.

use sinckit_wire::{
    Bits, Field, FieldTable, Frame, FrameBuf, Layer, LayerKind, Packet, Profile, Slot, Within,
};
use std::ops::Range;

pub const FCS_LEN: usize = 4;
pub const IPV4: u16 = 0x0800;
pub const IPV6: u16 = 0x86DD;

/// What an edit did to a frame. Each implies those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Missed,
    Same,
    Changed,
    /// Something of the run is gone.
    Lossy,
    Removed,
}

impl Effect {
    pub fn changed_if(has_changed: bool) -> Self {
        if has_changed { Self::Changed } else { Self::Same }
    }
}

/// The error is a sentence about the frame.
pub type Outcome = Result<Effect, String>;

pub trait Step {
    fn apply(&mut self, work: &mut Work) -> Outcome;

    /// Whether it could have work in a header that was not captured.
    fn seeks_headers(&self) -> bool {
        true
    }

    fn idle_parts(&self) -> Vec<String> {
        Vec::new()
    }
}

pub struct Work {
    pub profile: Profile,
    pub table: FieldTable,
    /// Without a frame check sequence that is right.
    pub frame: FrameBuf,
    pub packet: Packet,
    /// The walk into a first fragment.
    pub piece: Option<Packet>,
    /// The frame is to end with a right frame check sequence.
    pub has_fcs: bool,
    /// Which of a report's packets to take out, and whether another follows.
    pub quote: usize,
    pub has_more_quotes: bool,
    pub remarks: Vec<&'static str>,
}

impl Work {
    pub fn new(profile: &Profile) -> Self {
        Self {
            profile: profile.clone(),
            table: FieldTable::compile(profile),
            frame: FrameBuf::default(),
            packet: Packet::default(),
            piece: None,
            has_fcs: false,
            quote: 0,
            has_more_quotes: false,
            remarks: Vec::new(),
        }
    }

    pub fn start(&mut self, frame: &Frame<'_>, quote: usize) {
        self.frame.set(frame);
        self.frame.wire_len = frame.wire_len.max(frame.bytes.len() as u32);
        (self.quote, self.has_more_quotes) = (quote, false);
        self.take_new_frame();
    }

    /// Walks the frame, and sets its frame check sequence aside.
    pub fn take_new_frame(&mut self) {
        self.rewalk();
        self.has_fcs = self.packet.undeclared_fcs(&self.frame.frame()).is_some();
        if self.has_fcs {
            self.shorten_on_the_wire(FCS_LEN);
        }
    }

    pub fn shorten_on_the_wire(&mut self, by: usize) {
        self.frame.wire_len -= by as u32;
        self.frame.bytes.truncate(self.frame.wire_len as usize);
        self.rewalk();
    }

    pub fn restore_fcs(&mut self) {
        if std::mem::take(&mut self.has_fcs) {
            let fcs = crc32fast::hash(&self.frame.bytes);
            self.frame.bytes.extend(fcs.to_le_bytes());
            self.frame.wire_len += FCS_LEN as u32;
        }
    }

    pub fn finish(&mut self, into: &mut FrameBuf) {
        self.restore_fcs();
        std::mem::swap(&mut self.frame, into);
    }

    pub fn rewalk(&mut self) {
        let frame = self.frame.frame();
        self.packet.rewalk(&frame, &self.profile);
        self.piece = self.packet.walk_first_fragment(&frame, &self.profile);
    }

    pub fn remark(&mut self, text: &'static str) {
        if !self.remarks.contains(&text) {
            self.remarks.push(text);
        }
    }

    /// The walk that goes furthest, and its bytes.
    pub fn deepest(&self) -> (&Packet, &[u8]) {
        let bytes = &self.frame.bytes;
        match (&self.piece, self.packet.ip()) {
            (Some(piece), Some(ip)) => (piece, &bytes[..ip.end().min(bytes.len())]),
            _ => (&self.packet, bytes),
        }
    }

    /// In wire order.
    pub fn slots(&self, field: &Field) -> impl Iterator<Item = Slot> {
        let (packet, bytes) = self.deepest();
        (0..).map_while(move |nth| self.table.locate(field, nth, packet, bytes))
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut [u8])) {
        let len = self.deepest().1.len();
        self.piece.as_ref().unwrap_or(&self.packet).edit(&mut self.frame.bytes[..len], change);
    }

    pub fn write(&mut self, at: usize, run: &[u8]) -> Effect {
        let has_changed = self.frame.bytes[at..at + run.len()] != *run;
        if has_changed {
            self.edit(|bytes| bytes[at..at + run.len()].copy_from_slice(run));
        }
        Effect::changed_if(has_changed)
    }

    pub fn splice(
        &mut self,
        within: Within,
        range: Range<usize>,
        with: &[u8],
        finish: impl FnOnce(&mut [u8]),
    ) -> Outcome {
        self.resize(|packet, bytes| packet.splice(bytes, within, range, with, finish))
    }

    /// For a change that leaves the walk stale.
    pub fn resize<E: ToString>(
        &mut self,
        change: impl FnOnce(&mut Packet, &mut Vec<u8>) -> Result<(), E>,
    ) -> Outcome {
        self.resize_in_place(change).inspect(|_| self.rewalk())
    }

    pub fn resize_in_place<E: ToString>(
        &mut self,
        change: impl FnOnce(&mut Packet, &mut Vec<u8>) -> Result<(), E>,
    ) -> Outcome {
        let missing = self.frame.wire_len - self.frame.bytes.len() as u32;
        change(&mut self.packet, &mut self.frame.bytes).map_err(|error| error.to_string())?;
        self.frame.wire_len = missing.saturating_add(self.frame.bytes.len() as u32);
        Ok(Effect::Changed)
    }

    /// The index of the last of the link header and its VLAN tags.
    pub fn link_end(&self) -> Option<usize> {
        let (first, rest) = self.packet.layers().split_first()?;
        type_field(first)?;
        Some(rest.iter().take_while(|layer| layer.kind.is_vlan()).count())
    }
}

/// The EtherType with which a link header or a tag announces what follows, from the frame's start.
pub fn type_field(layer: &Layer) -> Option<Bits> {
    let at = match layer.kind {
        LayerKind::LinuxCookedV2 => layer.start(),
        LayerKind::Ethernet | LayerKind::LinuxCooked => layer.payload() - 2,
        LayerKind::Vlan | LayerKind::ServiceVlan => layer.payload() - 2,
        LayerKind::CcmTag if layer.items != 0 => layer.payload() - 2,
        _ => return None,
    };
    Some(Bits::new(8 * at as u32, 16))
}

pub fn ether_type_of(ip: &Layer) -> u16 {
    if ip.kind == LayerKind::Ipv4 { IPV4 } else { IPV6 }
}

/// A field that every profile has.
pub fn field(table: &FieldTable, name: &str) -> Field {
    table.get(name).expect("a built-in field").clone()
}
