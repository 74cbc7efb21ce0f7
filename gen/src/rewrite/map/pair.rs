//! One pair of a map, as tcprewrite spells it.

use crate::pattern::mac_bits;
use crate::rewrite::Mapped;
use crate::rewrite::cut::range;
use sinckit_wire::text::excerpt;
use std::net::IpAddr;
use std::ops::RangeInclusive;

pub struct Pair {
    pub text: String,
    pub has_matched: bool,
    /// In bytes.
    len: usize,
    from: RangeInclusive<u128>,
    to: To,
}

#[derive(Clone, Copy)]
enum To {
    /// These bits, and those of the old value that `kept` has.
    Prefix { bits: u128, kept: u128 },
    /// As far behind this as the old value was behind the first.
    Range(u128),
}

impl Pair {
    fn new(text: &str, len: usize, from: RangeInclusive<u128>, to: To) -> Self {
        Self { text: excerpt(text.trim()), has_matched: false, len, from, to }
    }

    pub fn map(&mut self, value: u128, len: usize) -> Option<u128> {
        if len != self.len || !self.from.contains(&value) {
            return None;
        }
        self.has_matched = true;
        Some(match self.to {
            To::Prefix { bits, kept } => bits | value & kept,
            To::Range(first) => first + (value - self.from.start()),
        })
    }
}

fn exactly(bits: u128) -> To {
    To::Prefix { bits, kept: 0 }
}

pub fn parse(what: Mapped, text: &str) -> Result<Vec<Pair>, String> {
    let mac = |text: &str| text.trim().parse().map(mac_bits);
    match (what, text.split_once(',')) {
        (Mapped::SourceMac | Mapped::DestinationMac, Some(_)) => {
            Err("give one address; --where picks the frames of one direction".into())
        }
        (Mapped::SourceMac | Mapped::DestinationMac, None) => {
            Ok(vec![Pair::new(text, 6, 0..=u128::MAX, exactly(mac(text)?))])
        }
        (Mapped::Macs, Some((old, new))) => {
            Ok(vec![Pair::new(text, 6, mac(old)?..=mac(old)?, exactly(mac(new)?))])
        }
        (Mapped::Macs, None) => {
            Err("give the old address and the new, with a comma between".into())
        }
        (Mapped::Ports, _) => numbers(text, 2),
        (Mapped::Groups, _) => numbers(text, 3),
        _ => text.split(',').map(networks).collect(),
    }
}

/// Numbers that have no colon behind them share the next target.
fn numbers(text: &str, len: usize) -> Result<Vec<Pair>, String> {
    let rising = |text: &str| match range(text, u32::MAX >> (32 - 8 * len))? {
        (first, last) if first <= last => Ok(u128::from(first)..=last.into()),
        _ => Err(format!("the range `{}` runs backwards", excerpt(text))),
    };
    let (mut pairs, mut waiting) = (Vec::new(), Vec::new());
    for part in text.split(',') {
        let Some((from, target)) = part.split_once(':') else {
            waiting.push(part);
            continue;
        };
        let to = rising(target)?;
        for text in waiting.drain(..).chain([from]) {
            let (from, text) = (rising(text)?, format!("{text}:{target}"));
            let to = match to.end() - to.start() {
                0 => exactly(*to.start()),
                span if span == from.end() - from.start() => To::Range(*to.start()),
                _ => return Err(format!("the two ranges of `{}` differ in size", excerpt(&text))),
            };
            pairs.push(Pair::new(&text, len, from, to));
        }
    }
    match waiting.last() {
        Some(last) => Err(format!("`{}` has no new value; write OLD:NEW", excerpt(last))),
        None => Ok(pairs),
    }
}

fn networks(text: &str) -> Result<Pair, String> {
    let halves = match text.contains('[') {
        true => text.split_once("]:").or(text.split_once(':')),
        false => text.split_once(':').filter(|(_, new)| !new.contains(':')),
    };
    let (old, new) = halves.ok_or_else(|| {
        let forms = "10.0.0.0/8:192.168.0.0/16 or [2001:db8::/32]:[fd00::/32]";
        format!("`{}` is no pair like {forms}", excerpt(text))
    })?;
    let ((len, old, old_hosts), (new_len, bits, kept)) = (network(old)?, network(new)?);
    if len != new_len {
        return Err(format!("`{}` mixes IPv4 and IPv6", excerpt(text)));
    }
    Ok(Pair::new(text, len, old..=old | old_hosts, To::Prefix { bits, kept }))
}

/// The bytes of an address, the prefix, and ones in the bits behind it.
fn network(text: &str) -> Result<(usize, u128, u128), String> {
    let text = text.trim().trim_matches(['[', ']']);
    let (address, prefix) = text.split_once('/').map_or((text, None), |(a, b)| (a, Some(b)));
    let (width, bits) = match address.trim_end_matches(']').parse() {
        Ok(IpAddr::V4(address)) => (32, address.to_bits().into()),
        Ok(IpAddr::V6(address)) => (128, address.to_bits()),
        Err(_) => return Err(format!("`{}` is no IP address", excerpt(address))),
    };
    let prefix = prefix.map_or(Some(width), |prefix| prefix.parse().ok());
    let prefix: u32 = prefix
        .filter(|&prefix| prefix <= width)
        .ok_or_else(|| format!("the prefix length of `{}` is not 0 to {width}", excerpt(text)))?;
    let hosts = u128::MAX.checked_shr(128 - (width - prefix)).unwrap_or(0);
    Ok((width as usize / 8, bits & !hosts, hosts))
}
