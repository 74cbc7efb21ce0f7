//! Frames of the switch's own.

use super::envelope::{LEAST_FRAME, OWN_IPV4, OWN_MAC};
use crate::design::Design;
use sinckit_wire::{Direction, Frame, FrameBuf, LinkType};

/// In frames that reach the egress.
const PERIOD: u64 = 100;

pub(super) fn install(design: &mut Design) {
    let frames = [gratuitous_arp(), lldp()];
    let mut seen = 0u64;
    design.on_output(move |output| {
        if seen.is_multiple_of(PERIOD) && output.frame.link == LinkType::ETHERNET {
            let own = frames.iter().map(|bytes| Frame::ethernet(output.frame.time, bytes));
            let own = own.map(|frame| Frame { direction: Direction::Out, ..frame });
            output.extras.extend(own.map(|frame| FrameBuf::from(&frame)));
        }
        seen += 1;
    });
}

fn gratuitous_arp() -> Vec<u8> {
    const ETHERNET_IPV4_REQUEST: [u8; 8] = [0, 1, 0x08, 0x00, 6, 4, 0, 1];
    let address = OWN_IPV4.octets();
    frame([0xFF; 6], 0x0806, &[&ETHERNET_IPV4_REQUEST, &OWN_MAC, &address, &[0; 6], &address])
}

fn lldp() -> Vec<u8> {
    const NEAREST_BRIDGE: [u8; 6] = [0x01, 0x80, 0xC2, 0, 0, 0x0E];
    const CHASSIS_BY_MAC: [u8; 3] = [0x02, 7, 4];
    const PORT_NAMED_0: [u8; 4] = [0x04, 2, 7, b'0'];
    const LIVES_120_SECONDS: [u8; 4] = [0x06, 2, 0, 120];
    // The padding is the closing TLV.
    frame(NEAREST_BRIDGE, 0x88CC, &[&CHASSIS_BY_MAC, &OWN_MAC, &PORT_NAMED_0, &LIVES_120_SECONDS])
}

fn frame(destination: [u8; 6], ether_type: u16, payload: &[&[u8]]) -> Vec<u8> {
    let mut bytes =
        [&destination[..], &OWN_MAC, &ether_type.to_be_bytes(), &payload.concat()].concat();
    bytes.resize(LEAST_FRAME, 0);
    bytes
}
