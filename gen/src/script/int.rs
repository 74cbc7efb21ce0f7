//! The words of the `int` workload.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum IntCarrier {
    #[default]
    Udp,
    Tcp,
    /// A UDP header that the source has put before TCP's.
    AddedUdp,
    Gre,
    VxlanGpe,
    Geneve,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum IntMode {
    #[default]
    Md,
    Mx,
    /// What a source is sent, and every node in INT-XD.
    #[serde(alias = "xd")]
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum IntSignal {
    Port,
    Dscp,
    Probe,
}
