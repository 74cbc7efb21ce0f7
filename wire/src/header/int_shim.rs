//! How INT is announced and delimited in each carrier.

use super::int::{self, Format};
use super::udp::udp;
use super::{ip, recognise};
use crate::field::row::layouts;
use crate::field::row::{Place, Row, length, number, reserved};
use crate::walk::{Step, Walk};
use crate::{LayerKind, NoteKind};

pub(crate) const MD: u64 = 1;
pub(crate) const DESTINATION: u64 = 2;
pub(crate) const MX: u64 = 3;
pub(crate) const SHIM_LEN: usize = 4;

/// What said that INT or a report is there. It is a layer's `detail`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signal {
    Port,
    Dscp,
    Probe,
    Tunnel,
    Structure,
}

pub(super) const SIGNALS: &[(u64, &str)] =
    &[(0, "port"), (1, "DSCP"), (2, "probe marker"), (3, "tunnel header"), (4, "structure")];

const SIGNAL: Row = number("p4int.signal", "Signalled by").labels(SIGNALS).at(Place::Detail);
const KIND: Row = number("p4int.shim.type", "Type").labels(&[
    (MD, "MD"),
    (DESTINATION, "destination"),
    (MX, "MX"),
]);
const WORDS: Row = length("p4int.shim.length", "Length", "words");
const UNUSED: Row = reserved("p4int.shim.reserved", NoteKind::IntReserved);
const OLD_DSCP: Row = number("p4int.shim.dscp", "Original DSCP");
const ADDED: Row = number("p4int.shim.g", "The source added or converted the tunnel (G)");
const FOLLOWS: Row = number("p4int.shim.next_proto", "Next protocol");

layouts! {
    probe(8) { MARKER = 0 + 64 => hex("p4int.probe_marker", "Probe marker", 16) }
    transport(SHIM_LEN) {
        TYPE = 0 + 4 => KIND,
        NPT = 4 + 2 => number("p4int.shim.npt", "Next protocol type")
            .labels(&[(0, "none"), (1, "UDP port"), (2, "IP protocol")]),
        RESERVED = 6 + 2 => UNUSED,
        LENGTH = 8 + 8 => WORDS,
        BEFORE_DSCP = 16 + 8 => UNUSED.when(NPT, 0),
        DSCP = 24 + 6 => OLD_DSCP.when(NPT, 0),
        BEHIND_DSCP = 30 + 2 => UNUSED.when(NPT, 0),
        PORT = 16 + 16 => number("p4int.shim.port", "Original destination port").when(NPT, 1),
        BEFORE_PROTOCOL = 16 + 8 => UNUSED.when(NPT, 2),
        PROTOCOL = 24 + 8 => number("p4int.shim.proto", "Original IP protocol").when(NPT, 2);
        SIGNAL,
    }
    gre(SHIM_LEN) {
        TYPE = 0 + 4 => KIND,
        G = 4 + 1 => ADDED,
        RESERVED = 5 + 3 => UNUSED,
        LENGTH = 8 + 8 => WORDS,
        NEXT = 16 + 16 => FOLLOWS;
        SIGNAL,
    }
    gpe(SHIM_LEN) {
        TYPE = 0 + 4 => KIND,
        RESERVED = 4 + 4 => UNUSED,
        LENGTH = 8 + 8 => WORDS,
        G = 16 + 1 => ADDED,
        BEHIND_G = 17 + 7 => UNUSED,
        NEXT = 24 + 8 => FOLLOWS;
        SIGNAL,
    }
    geneve(SHIM_LEN) {
        TYPE = 16 + 8 => KIND,
        RESERVED = 24 + 3 => UNUSED,
        LENGTH = 27 + 5 => WORDS;
        SIGNAL,
    }
    transport_v1(SHIM_LEN) {
        TYPE = 0 + 8 => KIND,
        RESERVED = 8 + 8 => UNUSED,
        LENGTH = 16 + 8 => WORDS,
        DSCP = 24 + 6 => OLD_DSCP,
        BEHIND_DSCP = 30 + 2 => UNUSED;
        SIGNAL,
    }
    gpe_v1(SHIM_LEN) {
        TYPE = 0 + 8 => KIND,
        RESERVED = 8 + 8 => UNUSED,
        LENGTH = 16 + 8 => WORDS,
        NEXT = 24 + 8 => FOLLOWS;
        SIGNAL,
    }
}

/// The header that a shim follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Host {
    Transport,
    Gre,
    Gpe,
    Geneve,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Shim<'a> {
    pub bytes: &'a [u8],
    pub kind: LayerKind,
    pub int_type: u64,
    /// The bytes of all that the length counts, and of the shim.
    pub len: usize,
    /// `None` for a destination header, and where the version was not captured.
    pub format: Option<Format>,
}

impl<'a> Shim<'a> {
    /// `None` unless the type, and the version if it was captured, are those of some INT.
    pub fn read(bytes: &'a [u8], host: Host) -> Option<Self> {
        let (shim, header) = bytes.split_at_checked(SHIM_LEN)?;
        let is_old = host != Host::Geneve && !transport::TYPE.is_set(shim);
        let (kind, shim_len) = match (host, is_old) {
            (Host::Transport, false) => (LayerKind::IntShim, transport::LEN),
            (Host::Transport, true) => (LayerKind::IntShimV1, transport_v1::LEN),
            (Host::Gre, false) => (LayerKind::IntShimGre, gre::LEN),
            (Host::Gre, true) => return None,
            (Host::Gpe, false) => (LayerKind::IntShimGpe, gpe::LEN),
            (Host::Gpe, true) => (LayerKind::IntShimGpeV1, gpe_v1::LEN),
            (Host::Geneve, _) => (LayerKind::IntShimGeneve, geneve::LEN),
        };
        let (int_type, len) = match (host, is_old) {
            (Host::Geneve, _) => (geneve::TYPE.get(shim), shim_len + 4 * geneve::LENGTH.size(shim)),
            (_, false) => (transport::TYPE.get(shim), shim_len + 4 * transport::LENGTH.size(shim)),
            (_, true) => (transport_v1::TYPE.get(shim), 4 * transport_v1::LENGTH.size(shim)),
        };
        let format = match (int_type, header.get(..4)) {
            (DESTINATION, _) | (MD | MX, None) => None,
            (MD | MX, Some(word)) => Some(Format::of(word, int_type)?),
            _ => return None,
        };
        let agrees = host == Host::Geneve || format.is_none_or(|format| format.is_old() == is_old);
        agrees.then_some(Self { bytes: shim, kind, int_type, len, format })
    }

    /// Whether INT 0.5 ends with a tail here.
    pub fn has_tail(&self) -> bool {
        self.kind == LayerKind::IntShimV1 && self.format == Some(Format::V05)
    }
}

/// What follows INT over UDP.
pub(super) enum Behind {
    /// That of the UDP header's ports.
    Payload,
    /// That of the original destination port.
    Port(u16),
    Protocol(u8),
    Unknown,
}

impl<'a, const DEEP: bool> Walk<'_, 'a, DEEP> {
    /// `is_taken` says that the ports announce something else, so that only sound INT counts.
    #[inline]
    pub(super) fn transport_signal(
        &self,
        bytes: &[u8],
        len: usize,
        dst: u16,
        is_taken: bool,
    ) -> Option<Signal> {
        let int = &self.profile.int;
        let is_sound = || recognise::is_int(bytes, len, Host::Transport);
        let is_likely = || Shim::read(bytes, Host::Transport).is_some();
        if int.probe_marker.is_some() && int.probe_marker == probe::MARKER.try_get(bytes) {
            Some(Signal::Probe)
        } else if dst == int.udp_port && !is_taken && is_likely() {
            Some(Signal::Port)
        } else if int.has_dscp(self.dscp) && if is_taken { is_sound() } else { is_likely() } {
            Some(Signal::Dscp)
        } else {
            (int.by_structure && !is_taken && is_sound()).then_some(Signal::Structure)
        }
    }

    pub(super) fn tunnel_signal(&self, host: Host, is_announced: bool) -> Option<Signal> {
        if is_announced {
            Shim::read(self.rest(), host).map(|_| Signal::Tunnel)
        } else {
            let is_sound = || recognise::is_int(self.rest(), self.left(), host);
            (self.profile.int.by_structure && is_sound()).then_some(Signal::Structure)
        }
    }

    /// Producers forget to lengthen UDP, so INT may run to `ip_end`.
    #[inline]
    pub(super) fn int_over_transport(
        &mut self,
        dst: u16,
        ip_end: usize,
        is_taken: bool,
    ) -> Step<Option<Behind>> {
        let bytes = self.bytes.get(self.at..ip_end.min(self.bytes.len())).unwrap_or_default();
        match self.transport_signal(bytes, ip_end - self.at, dst, is_taken) {
            Some(signal) => self.signalled_int(signal, dst, ip_end).map(Some),
            None => Ok(None),
        }
    }

    fn signalled_int(&mut self, signal: Signal, dst: u16, ip_end: usize) -> Step<Behind> {
        let (declared, first) = (udp::LEN + self.left(), self.packet.layers.len());
        let is_udp = self.packet.layers[first - 1].kind == LayerKind::Udp;
        self.end = ip_end;
        let implied = udp::LEN + self.left();
        if signal == Signal::Probe {
            self.take(LayerKind::IntProbe, probe::LEN)?;
            if self.profile.int.has_dscp(self.dscp) {
                self.note(NoteKind::IntTwoSignals, 0, 0);
            }
        }
        let shim = self.int(Host::Transport, signal);
        if declared != implied && first < self.packet.layers.len() {
            self.packet.notes.push(crate::Note::new(
                NoteKind::IntUdpLength,
                first,
                declared,
                implied,
            ));
        }
        let Some(shim) = shim? else { return Ok(Behind::Unknown) };
        if shim.kind == LayerKind::IntShim {
            return Ok(match transport::NPT.get(shim.bytes) {
                0 => Behind::Payload,
                1 => Behind::Port(transport::PORT.u16(shim.bytes)),
                2 => Behind::Protocol(transport::PROTOCOL.u8(shim.bytes)),
                _ => Behind::Unknown,
            });
        }
        let tail = self.packet.layers.last().filter(|layer| layer.kind == LayerKind::IntTail);
        let Some(tail) = tail.map(|layer| layer.header(self.bytes)) else {
            return Ok(Behind::Payload);
        };
        let (protocol, port) = (int::tail::PROTOCOL.u8(tail), int::tail::PORT.u16(tail));
        // Host INT puts a UDP header of its own before the packet's.
        let is_added = is_udp && (protocol != ip::UDP || shim.int_type == MX && port != dst);
        Ok(if is_added { Behind::Protocol(protocol) } else { Behind::Port(port) })
    }

    /// A shim and all that it counts. `None` if there is no telling where that ends.
    pub(super) fn int(&mut self, host: Host, signal: Signal) -> Step<Option<Shim<'a>>> {
        self.header(LayerKind::IntShim, SHIM_LEN)?;
        let Some(shim) = Shim::read(self.rest(), host) else { return Ok(None) };
        let present = self.left();
        self.take_with(shim.kind, SHIM_LEN, signal as u8, 0)?;
        if signal == Signal::Structure {
            self.note(NoteKind::IntByStructure, 0, 0);
        }
        if shim.kind == LayerKind::IntShim {
            let npt = transport::NPT.size(shim.bytes);
            if npt == 3 || signal != Signal::Structure && (npt != 0) != (signal == Signal::Port) {
                self.note(NoteKind::IntNextProtocol, npt, 0);
            }
        }
        let fixed = SHIM_LEN + shim.format.map_or(0, Format::len);
        let len = shim.len.max(fixed).min(present);
        if len != shim.len {
            self.note(NoteKind::IntLength, shim.len, len);
        }
        self.within(len - SHIM_LEN, |walk| walk.int_contents(&shim, len == shim.len))?;
        Ok((len == shim.len).then_some(shim))
    }
}
