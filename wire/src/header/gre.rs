//! GRE (RFC 2784 and 2890), and the version of it that PPTP uses.

use super::erspan;
use super::int_shim::Host;
use crate::field::row::layouts;
use crate::walk::{Step, Walk};
use crate::{Bits, LayerKind};

/// The flags, each of which adds a word.
pub(crate) const HAS_CHECKSUM: u16 = 0x8000;
const HAS_ROUTING: u16 = 0x4000;
pub(crate) const HAS_KEY: u16 = 0x2000;
pub(crate) const HAS_SEQ: u16 = 0x1000;
const HAS_ACK: u16 = 0x0080;
const VERSION: u16 = 0x0007;
pub(crate) const CHECKSUM: Bits = Bits::new(8 * gre::LEN as u32, 16);

layouts! {
    gre(4) {
        FLAGS = 0 + 16 => hex("gre.flags_and_version", "Flags and version", 4),
        PROTOCOL = 16 + 16 => hex("gre.proto", "Protocol type", 4);
        checksum("gre.checksum", "Checksum", 4).item(HAS_CHECKSUM | HAS_ROUTING, CHECKSUM.width),
        number("gre.offset", "Offset").item(HAS_CHECKSUM | HAS_ROUTING, 16),
        hex("gre.key", "Key", 8).item(HAS_KEY, 32),
        number("gre.sequence_number", "Sequence number").item(HAS_SEQ, 32),
    }
}

pub(crate) fn is_erspan(header: &[u8]) -> bool {
    matches!(gre::PROTOCOL.u16(header), erspan::FIRST_OR_SECOND | erspan::THIRD)
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    pub(super) fn gre(&mut self) -> Step {
        let header = self.header(LayerKind::Gre, gre::LEN)?;
        let (flags, protocol) = (gre::FLAGS.u16(header), gre::PROTOCOL.u16(header));
        let is_plain = flags & VERSION == 0;
        let options =
            [HAS_CHECKSUM | HAS_ROUTING, HAS_KEY, HAS_SEQ, if is_plain { 0 } else { HAS_ACK }];
        let words = options.iter().filter(|&mask| flags & mask != 0).count();
        // The other version gives the key another meaning.
        let items = if is_plain { flags } else { 0 };
        self.take_with(LayerKind::Gre, gre::LEN + 4 * words, 0, items)?;
        self.packet.has_erspan |= is_erspan(header);
        if !is_plain || flags & HAS_ROUTING != 0 {
            Ok(())
        } else if is_erspan(header) {
            self.erspan(protocol, flags & HAS_SEQ != 0)
        } else {
            self.gre_payload(protocol)
        }
    }

    fn gre_payload(&mut self, mut protocol: u16) -> Step {
        let mut code = self.profile.int.gre_protocol;
        while !matches!(
            protocol,
            super::ethernet::IPV4 | super::ethernet::IPV6 | super::ethernet::BRIDGED
        ) && let Some(signal) = self.tunnel_signal(Host::Gre, protocol == code)
        {
            code = protocol;
            let Some(shim) = self.int(Host::Gre, signal)? else { return Ok(()) };
            protocol = super::int_shim::gre::NEXT.u16(shim.bytes);
        }
        // By default INT's protocol type is SINC's EtherType too.
        if protocol == code { Ok(()) } else { self.ether_type(protocol) }
    }
}
