//! The link header and its VLAN tags.

use super::VlanTag;
use super::work::{Effect, Outcome, Step, Work, type_field};
use sinckit_wire::{Bits, Cause, LayerKind, LinkType, Within};

const VLAN: u16 = 0x8100;
const SERVICE_VLAN: u16 = 0x88A8;
/// For a link that has no addresses.
const DESTINATION: [u8; 6] = [2, 0, 0, 0, 0, 2];
const SOURCE: [u8; 6] = [2, 0, 0, 0, 0, 1];
/// Linux has numbers of its own below this, such as one for 802.2.
const FIRST_ETHER_TYPE: u16 = 0x0600;

pub enum Link {
    ToEthernet,
    AddVlan(VlanTag),
    SetVlan(VlanTag),
    RemoveVlan,
}

impl Step for Link {
    fn apply(&mut self, work: &mut Work) -> Outcome {
        let outermost = work.packet.layers().get(1).copied().filter(|layer| layer.kind.is_vlan());
        match (&*self, outermost) {
            (Self::ToEthernet, _) => to_ethernet(work),
            (Self::AddVlan(tag), _) => {
                work.link_end().ok_or_else(|| no_ether_type(work))?;
                let mut control = [0; 2];
                write_control(tag, &mut control);
                insert_tag(work, 0, protocol(tag).unwrap_or(VLAN), &control)
            }
            (_, None) => Ok(Effect::Missed),
            (Self::RemoveVlan, Some(_)) => remove_tag(work, 1),
            (Self::SetVlan(tag), Some(layer)) => {
                let mut control = [0; 2];
                control.copy_from_slice(&layer.header(&work.frame.bytes)[..2]);
                write_control(tag, &mut control);
                let mut effect = work.write(layer.start(), &control);
                if let Some((field, code)) = type_field(&work.packet.layers()[0]).zip(protocol(tag))
                {
                    effect = effect.max(work.write(field.bytes().start, &code.to_be_bytes()));
                    work.rewalk();
                }
                Ok(effect)
            }
        }
    }

    fn seeks_headers(&self) -> bool {
        false
    }
}

fn parts(tag: &VlanTag) -> [(&'static str, Bits, Option<u16>); 3] {
    [
        ("priority", Bits::new(0, 3), tag.priority.map(u16::from)),
        ("CFI", Bits::new(3, 1), tag.drop_eligible.map(u16::from)),
        ("VLAN ID", Bits::new(4, 12), tag.id),
    ]
}

pub fn checked(tag: VlanTag) -> Result<VlanTag, String> {
    for (name, bits, value) in parts(&tag) {
        if value.is_some_and(|value| value >> bits.width != 0) {
            return Err(format!("a {name} is 0 to {}", (1 << bits.width) - 1));
        }
    }
    Ok(tag)
}

fn write_control(tag: &VlanTag, control: &mut [u8]) {
    for (_, bits, value) in parts(tag) {
        value.into_iter().for_each(|value| bits.set(control, value.into()));
    }
}

fn protocol(tag: &VlanTag) -> Option<u16> {
    tag.is_service.map(|is_service| if is_service { SERVICE_VLAN } else { VLAN })
}

pub fn no_ether_type(work: &Work) -> String {
    match work.packet.stop.filter(|_| work.packet.layers().is_empty()) {
        Some(stop) => stop.to_string(),
        None => format!("link type {} has no EtherType; add --dlt enet", work.frame.link.0),
    }
}

/// Puts `body` behind `layers()[before]`, and behind it the EtherType that that layer had.
pub fn insert_tag(work: &mut Work, before: usize, ether_type: u16, body: &[u8]) -> Outcome {
    let layer = work.packet.layers()[before];
    let Some(field) = type_field(&layer) else { return Ok(Effect::Missed) };
    let tag = [body, &work.frame.bytes[field.bytes()]].concat();
    let place = layer.payload()..layer.payload();
    work.splice(Within::Payload(before), place, &tag, |bytes| field.set(bytes, ether_type.into()))
}

/// The reverse of [`insert_tag`].
pub fn remove_tag(work: &mut Work, index: usize) -> Outcome {
    let (before, tag) = (work.packet.layers()[index - 1], work.packet.layers()[index]);
    let (Some(outer), Some(inner)) = (type_field(&before), type_field(&tag)) else {
        return Err(format!("the {} at byte {} lies between no EtherTypes", tag.kind, tag.start()));
    };
    let ether_type = inner.get(&work.frame.bytes);
    let place = tag.start()..tag.payload();
    work.splice(Within::Payload(index - 1), place, &[], |bytes| outer.set(bytes, ether_type))
}

fn to_ethernet(work: &mut Work) -> Outcome {
    if work.frame.link == LinkType::ETHERNET {
        return Ok(Effect::Same);
    }
    let (bytes, first) = (&work.frame.bytes, work.packet.layers().first());
    let is_unknown = work.packet.stop.filter(|stop| matches!(stop.cause, Cause::UnknownLink(_)));
    let link = first.filter(|layer| !layer.kind.is_ip());
    let ether_type = link.and_then(type_field).map(|field| field.get(bytes) as u16);
    let ether_type = ether_type.unwrap_or(work.packet.ether_type);
    if ether_type < FIRST_ETHER_TYPE {
        let lacking = || "its link header gives no EtherType".into();
        return Err(is_unknown.map_or_else(lacking, |stop| stop.to_string()));
    }
    // A cooked header keeps the sender's address, behind the last byte of that address's length.
    let source = match link.map(|layer| (layer.kind, layer.header(bytes))) {
        Some((LayerKind::LinuxCooked, header)) if header[5] == 6 => &header[6..12],
        Some((LayerKind::LinuxCookedV2, header)) if header[11] == 6 => &header[12..18],
        _ => &SOURCE,
    };
    let header = [&DESTINATION, source, &ether_type.to_be_bytes()].concat();
    let old = 0..link.map_or(0, |layer| layer.payload());
    work.frame.link = LinkType::ETHERNET;
    work.resize(|_, bytes| {
        bytes.splice(old, header);
        Ok::<_, String>(())
    })
}
