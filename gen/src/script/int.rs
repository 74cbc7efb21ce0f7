//! The words of the `int` workload.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "PacketIntMode", transform = with_xd)]
pub(crate) enum IntMode {
    #[default]
    Md,
    Mx,
    /// What a source is sent, and every node in INT-XD.
    #[serde(alias = "xd")]
    None,
}

/// Schemars leaves aliases out.
fn with_xd(schema: &mut schemars::Schema) {
    if let Some(choices) = schema.get_mut("oneOf").and_then(|choices| choices.as_array_mut()) {
        choices.push(schemars::json_schema!({"const": "xd"}).into());
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum IntSignal {
    Port,
    Dscp,
    Probe,
}
