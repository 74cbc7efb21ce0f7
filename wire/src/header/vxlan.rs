//! VXLAN and VXLAN-GPE.

use super::ethernet;
use super::int_shim::{self, Host};
use crate::field::row::layouts;
use crate::walk::{Step, Walk};
use crate::{LayerKind, Note, NoteKind};

pub(crate) const PORT: u16 = 4789;
pub(crate) const GPE_PORT: u16 = 4790;
pub(crate) const HAS_VNI: u64 = 0x08;
pub(crate) const HAS_VNI_AND_PROTOCOL: u64 = 0x0C;
/// The flags for broadcast and for OAM.
const FREE_FLAGS: u64 = 0x03;

/// The next protocols of VXLAN-GPE and NSH, from 1, by their EtherTypes.
pub(crate) const PROTOCOLS: [u16; 5] =
    [ethernet::IPV4, ethernet::IPV6, ethernet::BRIDGED, ethernet::NSH, ethernet::MPLS];
pub(super) const PROTOCOL_LABELS: &[(u64, &str)] =
    &[(1, "IPv4"), (2, "IPv6"), (3, "Ethernet"), (4, "NSH"), (5, "MPLS")];

layouts! {
    plain(8) {
        FLAGS = 0 + 16 => hex("vxlan.flags", "Flags", 4),
        VNI = 32 + 24 => number("vxlan.vni", "VNI"),
    }
    gpe(8) {
        FLAGS = 0 + 8 => hex("vxlan.gpe_flags", "Flags", 2),
        NEXT = 24 + 8 => number("vxlan.next_proto", "Next protocol").labels(PROTOCOL_LABELS),
        VNI = 32 + 24 => number("vxlan.vni", "VNI"),
    }
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    pub(super) fn vxlan(&mut self) -> Step {
        self.take(LayerKind::Vxlan, plain::LEN)?;
        self.ethernet()
    }

    pub(super) fn vxlan_gpe(&mut self) -> Step {
        let header = self.take(LayerKind::VxlanGpe, gpe::LEN)?;
        let (flags, mut next) = (gpe::FLAGS.get(header), gpe::NEXT.u8(header));
        let (mut code, first_shim) = (self.profile.int.gpe_protocol, self.packet.layers.len());
        // INT 0.5 took the number that MPLS has now.
        while (next == code || !(1..=4).contains(&next))
            && let Some(signal) = self.tunnel_signal(Host::Gpe, next == code)
        {
            let is_first = first_shim == self.packet.layers.len();
            let shim = self.int(Host::Gpe, signal);
            if is_first
                && first_shim < self.packet.layers.len()
                && flags & !FREE_FLAGS != HAS_VNI_AND_PROTOCOL
            {
                let (found, expected) = (flags as usize, HAS_VNI_AND_PROTOCOL as usize);
                self.packet.notes.push(Note::new(
                    NoteKind::IntGpeFlags,
                    first_shim,
                    found,
                    expected,
                ));
            }
            let Some(shim) = shim? else { return Ok(()) };
            (code, next) = (next, int_shim::gpe::NEXT.u8(shim.bytes));
        }
        match next {
            0 if flags & HAS_VNI_AND_PROTOCOL == HAS_VNI => self.ethernet(),
            _ if next == code => Ok(()),
            _ => self.next_protocol(next),
        }
    }

    pub(super) fn next_protocol(&mut self, next: u8) -> Step {
        match PROTOCOLS.get(usize::from(next).wrapping_sub(1)) {
            Some(&ether_type) => self.untagged(ether_type),
            None => Ok(()),
        }
    }
}
