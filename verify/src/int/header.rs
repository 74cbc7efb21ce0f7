//! INT as the judge reads it. The walk says where it lies, and the bytes say the rest.

use crate::fabric::Crossing;
use sinckit_wire::{IntProfile, Layer, LayerKind};

pub(super) const WORD: usize = 4;
pub(super) const DESTINATION: u8 = 2;
pub(super) const MX: u8 = 3;
pub(super) const NODE_ID: u16 = 0x8000;
pub(super) const COMPLEMENT: u16 = 0x0001;

/// In the order of the labels of `p4int.signal`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Signal {
    Port,
    Dscp,
    Probe,
    Tunnel,
    Structure,
}

impl Signal {
    /// Of a shim or of a report's first header.
    pub fn of(layer: &Layer) -> Self {
        let known = [Self::Port, Self::Dscp, Self::Probe, Self::Tunnel];
        known.get(usize::from(layer.detail)).copied().unwrap_or(Self::Structure)
    }

    pub fn name(self) -> &'static str {
        ["port", "DSCP", "probe marker", "tunnel header", "structure"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Md,
    Mx,
    V1,
    V05,
}

impl Form {
    pub fn name(self) -> &'static str {
        ["INT-MD", "INT-MX", "INT 1.0", "INT 0.5"][self as usize]
    }

    pub fn is_old(self) -> bool {
        matches!(self, Self::V1 | Self::V05)
    }

    /// The words that the items of a bitmap take.
    pub fn words(self, bitmap: u16) -> usize {
        let of_two_words = [0x0E00, 0x0E00, 0x0200, 0][self as usize];
        (bitmap.count_ones() + (bitmap & of_two_words).count_ones()) as usize
    }

    pub fn reserved_instructions(self) -> u16 {
        [0x007E, 0x007F, 0x00FE, 0x00FF][self as usize]
    }
}

pub(super) fn half_word(bytes: &[u8], at: usize) -> u16 {
    u16::from_be_bytes([bytes[at], bytes[at + 1]])
}

pub(super) fn word(bytes: &[u8]) -> Option<u32> {
    bytes.first_chunk().copied().map(u32::from_be_bytes)
}

/// The DSCP of an IP header.
pub(super) fn dscp(ip: &Layer, frame: &[u8]) -> u8 {
    let first = half_word(ip.header(frame), 0);
    (if ip.kind == LayerKind::Ipv4 { first >> 2 } else { first >> 6 }) as u8 & 0x3F
}

pub(super) fn signals_int(dscp: u8, profile: &IntProfile) -> bool {
    profile.dscp_mask != 0 && (dscp ^ profile.dscp) & profile.dscp_mask == 0
}

fn is_shim(layer: &Layer) -> bool {
    (LayerKind::IntShim as u8..=LayerKind::IntShimGpeV1 as u8).contains(&(layer.kind as u8))
}

/// A shim, with the headers around it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shim<'c> {
    pub frame: &'c [u8],
    pub layer: &'c Layer,
    pub bytes: &'c [u8],
    pub ip: &'c Layer,
    /// The TCP, UDP, GRE, VXLAN-GPE or Geneve header.
    pub host: &'c Layer,
    /// The TCP or UDP header whose checksum covers it.
    pub transport: Option<&'c Layer>,
    /// The layers behind it.
    pub behind: &'c [Layer],
}

impl<'c> Shim<'c> {
    pub fn all(layers: &'c [Layer], frame: &'c [u8]) -> impl Iterator<Item = Self> {
        let places = (0..layers.len()).filter(move |&at| is_shim(&layers[at]));
        places.filter_map(move |at| {
            let ip = layers[..at].iter().rposition(|layer| layer.kind.is_ip())?;
            let within = &layers[ip..at];
            let is_host = |it: &&Layer| !it.kind.is_ours() && it.kind != LayerKind::GeneveOption;
            Some(Self {
                frame,
                layer: &layers[at],
                bytes: layers[at].header(frame),
                ip: &layers[ip],
                host: within.iter().rfind(is_host)?,
                transport: within.iter().rfind(|layer| is_transport(layer)),
                behind: &layers[at + 1..],
            })
        })
    }

    pub fn signal(&self) -> Signal {
        Signal::of(self.layer)
    }

    fn is_old(&self) -> bool {
        matches!(self.layer.kind, LayerKind::IntShimV1 | LayerKind::IntShimGpeV1)
    }

    pub fn int_type(&self) -> u8 {
        match self.layer.kind {
            LayerKind::IntShimGeneve => self.bytes[2],
            _ if self.is_old() => self.bytes[0],
            _ => self.bytes[0] >> 4,
        }
    }

    /// Its Length field.
    pub fn length(&self) -> usize {
        usize::from(match self.layer.kind {
            LayerKind::IntShimGeneve => self.bytes[3] & 0x1F,
            _ if self.is_old() => self.bytes[2],
            _ => self.bytes[1],
        })
    }

    pub fn most_length(&self) -> usize {
        if self.layer.kind == LayerKind::IntShimGeneve { 0x1F } else { 0xFF }
    }

    /// The bytes of the shim and of what it counts.
    pub fn size(&self) -> usize {
        WORD * (self.length() + usize::from(!self.is_old()))
    }

    /// The bytes from its start to the end of what carries it.
    pub fn room(&self) -> usize {
        self.layer.end() - self.layer.start()
    }

    /// What was captured of all that it counts.
    pub fn contents(&self) -> &'c [u8] {
        let all = self.layer.bytes(self.frame);
        all.get(WORD..self.size().min(all.len())).unwrap_or_default()
    }

    pub fn npt(&self) -> Option<u8> {
        (self.layer.kind == LayerKind::IntShim).then_some(self.bytes[0] >> 2 & 3)
    }

    pub fn reserved(&self) -> u32 {
        let mask = match (self.layer.kind, self.npt()) {
            (_, Some(0)) => 0x0300_FF03,
            (_, Some(2)) => 0x0300_FF00,
            (_, Some(_)) => 0x0300_0000,
            (LayerKind::IntShimGre, _) => 0x0700_0000,
            (LayerKind::IntShimGpe, _) => 0x0F00_7F00,
            (LayerKind::IntShimGeneve, _) => 0x0000_00E0,
            (LayerKind::IntShimV1, _) => 0x00FF_0003,
            _ => 0x00FF_0000,
        };
        word(self.bytes).unwrap_or_default() & mask
    }

    /// The next one in the same carrier.
    pub fn has_successor(&self) -> bool {
        self.behind.iter().take_while(|layer| layer.kind.is_int()).any(is_shim)
    }

    /// `None` for a destination header, and for one that is not all there.
    pub fn header(self) -> Option<Header<'c>> {
        let layer = self.behind.first()?;
        let form = match layer.kind {
            LayerKind::IntMd => Form::Md,
            LayerKind::IntMx => Form::Mx,
            LayerKind::IntV1 => Form::V1,
            LayerKind::IntV05 => Form::V05,
            _ => return None,
        };
        Some(Header { shim: self, form, bytes: layer.header(self.frame) })
    }
}

pub(super) fn is_transport(layer: &Layer) -> bool {
    matches!(layer.kind, LayerKind::Udp | LayerKind::Tcp)
}

/// An MD or MX header of any version, with its stack.
#[derive(Clone, Copy, Debug)]
pub(super) struct Header<'c> {
    pub shim: Shim<'c>,
    pub form: Form,
    pub bytes: &'c [u8],
}

impl<'c> Header<'c> {
    /// Those of a packet itself, from the outermost.
    pub fn all(crossing: &'c Crossing) -> impl Iterator<Item = Self> {
        Shim::all(crossing.own_layers(), crossing.bytes()).filter_map(Shim::header)
    }

    pub fn version(&self) -> u8 {
        self.bytes[0] >> 4
    }

    /// D, or C before version 2.
    pub fn is_copy(&self) -> bool {
        self.bytes[0] & if self.form.is_old() { 0x02 } else { 0x08 } != 0
    }

    pub fn asks_for_replicas(&self) -> bool {
        self.form.is_old() && self.bytes[0] & 0x0C != 0
    }

    pub fn e(&self) -> bool {
        self.bytes[0] & [0x04, 0, 0x01, 0x01][self.form as usize] != 0
    }

    pub fn m(&self) -> bool {
        half_word(self.bytes, 0) & [0x0200, 0, 0x0080, 0][self.form as usize] != 0
    }

    pub fn reserved(&self) -> u32 {
        let mask = [0x01FF_E000, 0x07FF_FFFF, 0x007F_E000, 0x00E0_0000][self.form as usize];
        let behind_bitmap = if self.form.is_old() { half_word(self.bytes, 6) } else { 0 };
        word(self.bytes).unwrap_or_default() & mask | u32::from(behind_bitmap)
    }

    /// Hop ML, or the Instruction Count of version 0.5.
    pub fn hop_words(&self) -> usize {
        usize::from(0x1F & [self.bytes[2], 0, self.bytes[2], self.bytes[1]][self.form as usize])
    }

    pub fn hops_left(&self) -> u8 {
        match self.form {
            Form::Mx => 0,
            Form::V05 => self.bytes[2].saturating_sub(self.bytes[3]),
            Form::Md | Form::V1 => self.bytes[3],
        }
    }

    pub fn bitmap(&self) -> u16 {
        half_word(self.bytes, 4)
    }

    pub fn domain(&self) -> u16 {
        if self.form.is_old() { 0 } else { half_word(self.bytes, 6) }
    }

    pub fn ds_instruction(&self) -> u16 {
        if self.form.is_old() { 0 } else { half_word(self.bytes, 8) }
    }

    pub fn has_tail(&self) -> bool {
        self.form == Form::V05 && self.shim.layer.kind == LayerKind::IntShimV1
    }

    pub fn tail(&self) -> Option<&'c [u8]> {
        let mut own = self.shim.behind.iter().take_while(|it| it.kind.is_int());
        Some(own.find(|layer| layer.kind == LayerKind::IntTail)?.header(self.shim.frame))
    }

    /// The bytes of the shim, the header and any tail.
    pub fn fixed_size(&self) -> usize {
        WORD + self.bytes.len() + if self.has_tail() { WORD } else { 0 }
    }

    pub fn stack_words(&self) -> usize {
        self.shim.size().saturating_sub(self.fixed_size()) / WORD
    }

    /// `None` unless all of it was captured.
    pub fn stack(&self) -> Option<&'c [u8]> {
        self.shim.contents().get(self.bytes.len()..)?.get(..WORD * self.stack_words())
    }

    /// The words that only the source adds. `None` in a domain that the profile lacks.
    pub fn source_words(&self, profile: &IntProfile) -> Option<usize> {
        source_only(profile, self.domain(), self.ds_instruction()).map(|(words, _)| words)
    }

    /// The node IDs of the whole hops, from the newest.
    pub fn node_ids(&self, profile: &IntProfile) -> impl Iterator<Item = u32> + Clone + use<'c> {
        let has_ids = self.bitmap() & NODE_ID != 0 && self.hop_words() > 0;
        let known = self.stack().zip(self.source_words(profile)).filter(|_| has_ids);
        let hops = known.map(|(stack, own)| &stack[..stack.len().saturating_sub(WORD * own)]);
        hops.unwrap_or_default().chunks_exact(WORD * self.hop_words().max(1)).filter_map(word)
    }
}

/// The words of the source-only items among these bits of a domain, and whether all are such.
pub(super) fn source_only(profile: &IntProfile, domain: u16, bits: u16) -> Option<(usize, bool)> {
    if bits == 0 {
        return Some((0, true));
    }
    let items = profile.domains.get(&domain)?.source_only.iter();
    let (words, count) = items
        .filter(|&(&bit, _)| bits & 0x8000 >> bit != 0)
        .fold((0, 0), |(words, count), (_, &more)| (words + usize::from(more), count + 1));
    Some((words, count == bits.count_ones()))
}
