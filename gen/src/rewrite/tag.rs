//! The C-tag, in each of its carriers.

use super::link::{insert_tag, no_ether_type, remove_tag};
use super::work::{Effect, Outcome, Step, Work};
use super::{Indicator, TagCarrier};
use sinckit_wire::{ArIndicator, CTag, Layer, LayerKind, TagLayout, Within};
use std::net::IpAddr;

/// Before an option's data, and before the options of an IPv6 extension.
const PREFIX_LEN: usize = 2;
const IPV4_LEN: usize = 20;
const IPV4_NO_OPERATION: u8 = 1;
const IPV6_PAYLOAD_LEN: std::ops::Range<usize> = 4..6;
const IPV6_NEXT_HEADER: usize = 6;
const HOP_BY_HOP: u8 = 0;
const EXTENSION_UNIT: usize = 8;

pub struct Add {
    carrier: TagCarrier,
    body: Vec<u8>,
}

impl Add {
    pub fn new(
        carrier: TagCarrier,
        indicator: Indicator,
        layout: &TagLayout,
    ) -> Result<Self, String> {
        let indicator = match indicator {
            Indicator::Switch(id) => ArIndicator::Id(id),
            Indicator::Address(IpAddr::V6(_)) if carrier == TagCarrier::Ipv4Option => {
                return Err("an IPv4 option has no room for an IPv6 address".into());
            }
            Indicator::Address(address) => ArIndicator::Address(address),
        };
        let mut body = Vec::new();
        layout.write(CTag { cc: false, indicator }, &mut body)?;
        Ok(Self { carrier, body })
    }

    fn option(&self, code: u8, len: usize) -> Vec<u8> {
        [&[code, len as u8], &self.body[..]].concat()
    }

    fn add_to_ipv6(&self, work: &mut Work, index: usize) -> Outcome {
        let (ip, bytes) = (work.packet.layers()[index], &work.frame.bytes);
        let mut option = self.option(work.profile.ccm.ipv6_option, self.body.len());
        let next_header = ip.header(bytes)[IPV6_NEXT_HEADER];
        if ip.header(bytes)[IPV6_PAYLOAD_LEN] == [0, 0] && ip.end() > ip.payload() {
            return Err(
                "its IPv6 length is 0, as that of a jumbogram or an offloaded segment".into()
            );
        }
        if next_header != HOP_BY_HOP {
            option.splice(..0, [next_header, 0]);
            option.extend(ipv6_padding(option.len().wrapping_neg() % EXTENSION_UNIT));
            option[1] = (option.len() / EXTENSION_UNIT - 1) as u8;
            return work.splice(
                Within::Header(index),
                ip.payload()..ip.payload(),
                &option,
                |bytes| {
                    bytes[ip.start() + IPV6_NEXT_HEADER] = HOP_BY_HOP;
                },
            );
        }
        // Only one hop-by-hop header is allowed.
        let Some(end) = work.packet.layers().get(index + 1).map(Layer::payload) else {
            return Err("its hop-by-hop header is not whole".into());
        };
        option.extend(ipv6_padding(option.len().wrapping_neg() % EXTENSION_UNIT));
        work.splice(Within::Header(index + 1), end..end, &option, |_| {})
    }
}

impl Step for Add {
    fn apply(&mut self, work: &mut Work) -> Outcome {
        if first_tag(work).is_some() {
            work.remark("had a C-tag already, and got no second; --remove-tag would replace it");
            return Ok(Effect::Same);
        }
        let layers = work.packet.layers();
        let ip = layers.iter().position(|layer| layer.kind.is_ip());
        match (self.carrier, ip.map(|index| (index, layers[index]))) {
            (TagCarrier::Ethernet, _) if ip.is_some() || work.packet.sinc().is_some() => {
                let before = work.link_end().ok_or_else(|| no_ether_type(work))?;
                insert_tag(work, before, work.profile.ccm.ether_type, &self.body)
            }
            (TagCarrier::Ipv4Option, Some((index, ip))) if ip.kind == LayerKind::Ipv4 => {
                // It goes first, since an end-of-list option hides what follows.
                let at = ip.start() + IPV4_LEN;
                let mut option =
                    self.option(work.profile.ccm.ipv4_option, PREFIX_LEN + self.body.len());
                option.resize(option.len().next_multiple_of(4), IPV4_NO_OPERATION);
                work.splice(Within::Header(index), at..at, &option, |_| {})
            }
            (TagCarrier::Ipv6Option, Some((index, ip))) if ip.kind == LayerKind::Ipv6 => {
                self.add_to_ipv6(work, index)
            }
            _ => Ok(Effect::Missed),
        }
    }
}

pub struct Remove;

impl Step for Remove {
    fn apply(&mut self, work: &mut Work) -> Outcome {
        let mut effect = Effect::Missed;
        while let Some(index) = first_tag(work) {
            effect = match work.packet.layers()[index].kind {
                LayerKind::CcmTag => remove_tag(work, index)?,
                _ => remove_option(work, index)?,
            };
        }
        Ok(effect)
    }
}

/// One that a report quotes tells of another packet.
fn first_tag(work: &Work) -> Option<usize> {
    let is_tag = |layer: &Layer| matches!(layer.kind, LayerKind::CcmOption | LayerKind::CcmTag);
    work.packet.layers().iter().position(|layer| is_tag(layer) && !layer.is_quoted())
}

/// The first option of a frame follows the layer of its header.
fn remove_option(work: &mut Work, index: usize) -> Outcome {
    let layers = work.packet.layers();
    let (header, start, end) = (layers[index - 1], layers[index].start(), layers[index].end());
    let within = Within::Header(index - 1);
    if header.kind == LayerKind::Ipv4 {
        let behind = work.frame.bytes[end..header.payload()].iter();
        let padding = behind.take_while(|&&byte| byte == IPV4_NO_OPERATION).count();
        let end = end + padding.min((end - start).wrapping_neg() % 4);
        let filler = vec![IPV4_NO_OPERATION; (end - start) % 4];
        return work.splice(within, start..end, &filler, |_| {});
    }
    let end = end + padding_len(&work.frame.bytes[end..header.payload()]);
    let ip = layers[index - 2];
    let is_alone = start == header.start() + PREFIX_LEN && end == header.payload();
    if is_alone && ip.kind == LayerKind::Ipv6 {
        let next_header = work.frame.bytes[header.start()];
        return work.splice(Within::Payload(index - 2), header.start()..end, &[], |bytes| {
            bytes[ip.start() + IPV6_NEXT_HEADER] = next_header;
        });
    }
    work.splice(within, start..end, &ipv6_padding((end - start) % EXTENSION_UNIT), |_| {})
}

fn ipv6_padding(len: usize) -> Vec<u8> {
    let mut padding = vec![0; len];
    if let [code, data_len, ..] = &mut padding[..] {
        (*code, *data_len) = (1, (len - PREFIX_LEN) as u8);
    }
    padding
}

/// Of the padding that IPv6 options start with.
fn padding_len(options: &[u8]) -> usize {
    let mut len = 0;
    loop {
        len += match options[len..] {
            [0, ..] => 1,
            [1, data_len, ref rest @ ..] if usize::from(data_len) <= rest.len() => {
                PREFIX_LEN + usize::from(data_len)
            }
            _ => return len,
        };
    }
}
