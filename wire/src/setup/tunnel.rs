//! The tunnel between a lab's proxies, and the code points of answers that go back.

use crate::profile::optional_bits;
use crate::text;
use crate::yaml::{self, Document, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::net::{IpAddr, Ipv4Addr};
use std::str::FromStr;

const MOST_VNI: u32 = 0xFF_FFFF;
/// The labels below have meanings of their own (RFC 3032).
const LABELS: std::ops::RangeInclusive<u32> = 16..=0xF_FFFF;
const MOST_LABELS: usize = 8;

/// A way to carry a host's packet between proxies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TunnelKind {
    /// NSH in VXLAN-GPE.
    #[default]
    Nsh,
    /// NSH straight behind the Ethernet header.
    NshEthernet,
    Mpls,
    Geneve,
    /// Geneve around the host's whole frame.
    GeneveEthernet,
    Lisp,
}

impl TunnelKind {
    pub const ALL: &[Self] =
        &[Self::Nsh, Self::NshEthernet, Self::Mpls, Self::Geneve, Self::GeneveEthernet, Self::Lisp];

    pub const fn name(self) -> &'static str {
        ["nsh", "nsh-ethernet", "mpls", "geneve", "geneve-ethernet", "lisp"][self as usize]
    }

    /// Whether it has an IP and a UDP header of its own.
    pub const fn is_over_udp(self) -> bool {
        !matches!(self, Self::NshEthernet | Self::Mpls)
    }
}

impl fmt::Display for TunnelKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for TunnelKind {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        let kinds = || Self::ALL.iter().copied();
        kinds()
            .find(|kind| kind.name().eq_ignore_ascii_case(&given.trim().replace('_', "-")))
            .ok_or_else(|| text::unknown("tunnel", given, kinds().map(Self::name)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TunnelSetup {
    pub kind: TunnelKind,
    /// The outer address of the ingress proxy.
    pub ingress: IpAddr,
    /// The outer address of the egress proxy.
    pub egress: IpAddr,
    /// Of VXLAN-GPE and Geneve, and LISP's instance ID.
    pub vni: u32,
    /// Above SINC's own label, outermost first.
    pub labels: Vec<u32>,
}

impl Default for TunnelSetup {
    fn default() -> Self {
        Self {
            kind: TunnelKind::default(),
            ingress: Ipv4Addr::new(192, 0, 2, 3).into(),
            egress: Ipv4Addr::new(192, 0, 2, 4).into(),
            vni: 1,
            labels: Vec::new(),
        }
    }
}

impl TunnelSetup {
    pub(super) fn check(&self, document: &Document, path: &Path) -> Result<(), yaml::Error> {
        let Self { ingress, egress, vni, labels, .. } = self;
        let no_host = |address: &IpAddr| address.is_multicast() || address.is_unspecified();
        let (path, problem) = if ingress.is_ipv4() != egress.is_ipv4() {
            let problem = format!(
                "`ingress` is {ingress} and `egress` is {egress}; give both, in one version of IP"
            );
            (path.clone(), problem)
        } else if let Some(address) = [ingress, egress].into_iter().find(|one| no_host(one)) {
            let key = if address == ingress { "ingress" } else { "egress" };
            (path.key(key), format!("{address} is no address of a proxy"))
        } else if ingress == egress {
            (path.clone(), format!("`ingress` and `egress` are both {ingress}"))
        } else if *vni > MOST_VNI {
            (path.key("vni"), format!("a VNI is at most {MOST_VNI}"))
        } else if labels.len() > MOST_LABELS {
            (path.key("labels"), format!("give at most {MOST_LABELS} labels"))
        } else if let Some(index) = labels.iter().position(|label| !LABELS.contains(label)) {
            let problem = format!("a label is from {} to {}", LABELS.start(), LABELS.end());
            (path.key("labels").index(index), problem)
        } else {
            return Ok(());
        };
        Err(document.error(&path, problem))
    }
}

/// What an L=1 result carries in place of its request's code points, where those lead one way only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct WayBack {
    #[serde(deserialize_with = "optional_bits::<_, 24>", skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = (1 << 24) - 1))]
    pub queue_pair: Option<u32>,
    #[serde(deserialize_with = "optional_bits::<_, 20>", skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = (1 << 20) - 1))]
    pub mpls_label: Option<u32>,
    #[serde(deserialize_with = "optional_bits::<_, 24>", skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = (1 << 24) - 1))]
    pub nsh_spi: Option<u32>,
}
