//! The ports of the device: what is cabled to each, and which addresses the tester has there.

use crate::yaml::{self, Document, Path, schema};
use crate::{Mac, text};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::RangeInclusive;
use std::str::FromStr;

const VLANS: RangeInclusive<u16> = 1..=4094;
pub(super) const MTUS: RangeInclusive<u32> = 68..=65_535;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LabPort {
    /// This machine's interface that is cabled to it, or its name in a pcapng.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interface: Option<String>,
    /// The capture that was taken there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ipv4: Option<Network>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ipv6: Option<Network>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vlan: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mtu: Option<u32>,
    /// The file of the profile that it speaks, from the setup's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    /// Its frames are translated even where that changes their meaning.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lossy: bool,
}

/// The tester's hosts on one port, in one version of IP.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Network {
    pub addresses: AddressRange,
    /// Their router, if the other ports lie behind one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gateway: Option<IpAddr>,
    /// For a router that answers no ARP or ND.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gateway_mac: Option<Mac>,
}

/// One address, or `FIRST-LAST`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressRange {
    first: IpAddr,
    last: IpAddr,
}

fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

impl AddressRange {
    /// It starts again behind the last.
    pub fn cycle(&self, index: u64) -> IpAddr {
        let size = (number(self.last) - number(self.first)).saturating_add(1);
        let bits = number(self.first) + u128::from(index) % size;
        match self.first {
            IpAddr::V4(_) => Ipv4Addr::from_bits(bits as u32).into(),
            IpAddr::V6(_) => Ipv6Addr::from_bits(bits).into(),
        }
    }

    pub fn contains(&self, address: IpAddr) -> bool {
        (self.first..=self.last).contains(&address)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.contains(other.first) || other.contains(self.first)
    }
}

impl FromStr for AddressRange {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        let (first, last) = given.split_once('-').unwrap_or((given, given));
        let shown = text::excerpt(given);
        match [first, last].map(|end| end.trim().parse::<IpAddr>()) {
            [Ok(first), Ok(last)] if first.is_ipv4() == last.is_ipv4() && first <= last => {
                Ok(Self { first, last })
            }
            [Ok(_), Ok(_)] => Err(format!("`{shown}` does not rise within one version of IP")),
            _ => Err(format!("`{shown}` is not an address, or a range like 10.0.1.10-10.0.1.99")),
        }
    }
}

impl fmt::Display for AddressRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.first)?;
        if self.last != self.first { write!(f, "-{}", self.last) } else { Ok(()) }
    }
}

impl Serialize for AddressRange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for AddressRange {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

crate::json_schema_of!(
    AddressRange,
    "An address, or a range like `10.0.1.10-10.0.1.99`.",
    schema::text(&format!(r"{0}(?:\s*-\s*{0})?", schema::ADDRESS))
);

impl LabPort {
    /// Its hosts of the version of `like`.
    pub fn network(&self, like: IpAddr) -> Option<&Network> {
        if like.is_ipv4() { self.ipv4.as_ref() } else { self.ipv6.as_ref() }
    }

    /// The key that is wrong, and why.
    fn problem(&self, earlier: &[Self]) -> Option<(&'static str, String)> {
        let is_taken = |name: fn(&Self) -> &Option<String>| {
            name(self).is_some() && earlier.iter().any(|other| name(other) == name(self))
        };
        if is_taken(|port| &port.interface) {
            return Some(("interface", "another port has this interface".into()));
        }
        if self.profile.is_some() && self.interface.is_none() && self.file.is_none() {
            return Some(("profile", "name the `interface` or the `file` that speaks it".into()));
        }
        if self.lossy && self.profile.is_none() {
            return Some(("lossy", "it is for a port with a `profile`".into()));
        }
        if self.vlan.is_some_and(|vlan| !VLANS.contains(&vlan)) {
            return Some(("vlan", "a VLAN ID is from 1 to 4094".into()));
        }
        if self.mtu.is_some_and(|mtu| !MTUS.contains(&mtu)) {
            return Some(("mtu", "an MTU is from 68 to 65535".into()));
        }
        [("ipv4", &self.ipv4, true), ("ipv6", &self.ipv6, false)].into_iter().find_map(
            |(key, network, is_ipv4)| Some((key, network.as_ref()?.problem(is_ipv4, earlier)?)),
        )
    }
}

impl Network {
    fn problem(&self, is_ipv4: bool, earlier: &[LabPort]) -> Option<String> {
        let Self { addresses, gateway, .. } = self;
        let mut given = [addresses.first, addresses.last].into_iter().chain(*gateway);
        let mut others = earlier.iter().filter_map(|port| port.network(addresses.first));
        if let Some(wrong) = given.clone().find(|address| address.is_ipv4() != is_ipv4) {
            Some(format!("{wrong} is of the other version of IP"))
        } else if let Some(wrong) = given.find(|one| one.is_multicast() || one.is_unspecified()) {
            Some(format!("{wrong} is no address of a host"))
        } else if gateway.is_some_and(|gateway| addresses.contains(gateway)) {
            Some("the gateway is among the tester's own addresses".into())
        } else {
            let other = others.find(|other| other.addresses.overlaps(addresses))?;
            Some(format!("another port has {}", other.addresses))
        }
    }
}

pub(super) fn check(
    ports: &[LabPort],
    document: &Document,
    path: &Path,
) -> Result<(), yaml::Error> {
    for (index, port) in ports.iter().enumerate() {
        if let Some((key, problem)) = port.problem(&ports[..index]) {
            return Err(document.error(&path.index(index).key(key), problem));
        }
    }
    Ok(())
}
