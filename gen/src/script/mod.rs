//! A scenario as it is written.

mod entry;
mod form;
mod int;
mod quantity;
mod schema;
mod tunnel;

pub(crate) use entry::*;
pub(crate) use form::{Form, Numbers, Scalar};
pub(crate) use int::{IntCarrier, IntMode, IntSignal};
pub(crate) use quantity::{Amount, Bytes, LONGEST_TIME, Time, UpTo, link_rate};
pub(crate) use tunnel::Tunnel;

use schemars::JsonSchema;
use serde::Deserialize;
use sinckit_wire::units::Share;
use sinckit_wire::yaml::Version;
use sinckit_wire::{Carrier, Role, Topology, TunnelSetup};
use std::num::NonZeroU64;

/// A scenario that is read but not yet bound to a profile, for files that hold one among other keys.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Script {
    #[serde(default, rename = "version")]
    _version: Version<1>,
    pub(crate) seed: Option<u64>,
    pub(crate) traffic: Vec<Entry>,
    #[serde(default)]
    pub(crate) impair: Impairments,
    /// For the entries that name none.
    pub(crate) carrier: Option<Carrier>,
    pub(crate) tunnel: Option<Tunnel>,
    /// Whose lab has the nodes that entries name, unless the setup has a topology.
    around: Option<LabRole>,
    #[serde(skip)]
    topology: Option<Topology>,
    /// As it was written, if [`Self::carry_by_default`] has changed it.
    #[serde(skip)]
    pub(crate) original: Option<Box<Script>>,
}

impl Script {
    /// Gives the scenario this `carrier` and this `tunnel`, where it names none itself. If it
    /// then cannot be crafted, the [`Refusal`](crate::Refusal) calls it unsupported.
    pub fn carry_by_default(&mut self, carrier: Carrier, tunnel: Option<TunnelSetup>) {
        if self.original.is_none() {
            self.original = Some(Box::new(self.clone()));
        }
        self.carrier.get_or_insert(carrier);
        self.tunnel.get_or_insert(Tunnel(tunnel));
    }

    /// Makes the nodes that entries name those of this topology, unless it has none.
    pub fn place_in(&mut self, topology: &Topology) {
        self.topology = Some(topology.clone()).filter(|given| !given.nodes.is_empty());
        self.original.iter_mut().for_each(|original| original.place_in(topology));
    }

    pub(crate) fn topology(&self) -> Topology {
        let role = match self.around {
            Some(LabRole::CcmHost) => Role::CcmHost,
            _ => Role::CcmSwitch,
        };
        self.topology.clone().or_else(|| Topology::around(role)).unwrap_or_default()
    }

    /// An entry's keys, with the scenario's in place of those that it leaves out.
    pub(crate) fn keys_of<'a>(&'a self, entry: &'a Entry) -> Common<'a> {
        let own = entry.common().1;
        if matches!(entry, Entry::Flow(_) | Entry::Notify(_) | Entry::Read(_) | Entry::Int(_)) {
            return own;
        }
        if let Entry::Packet(keys) = entry
            && (keys.headers.is_some() || keys.raw.is_some() || keys.payload.is_some())
        {
            return own;
        }
        let carrier = own.carrier.or(self.carrier.as_ref());
        let is_exempt = own.carrier == Some(&Carrier::Ethernet);
        Common {
            carrier,
            tunnel: own.tunnel.or(self.tunnel.as_ref().filter(|_| !is_exempt)),
            ..own
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum LabRole {
    CcmSwitch,
    CcmHost,
}

pub(crate) type Sources = Form<u16, UpTo>;

pub(crate) type Pattern = Form<Scalar, PatternKeys>;

/// Exactly one of them is given.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("minProperties" = 1, "maxProperties" = 1))]
pub(crate) struct PatternKeys {
    pub value: Option<Scalar>,
    pub values: Option<Vec<Scalar>>,
    pub increment: Option<Box<Counter>>,
    pub decrement: Option<Box<Counter>>,
    pub random: Option<Box<Bounds>>,
    pub by_source: Option<Vec<Pattern>>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Counter {
    pub start: Option<Scalar>,
    pub step: Option<Scalar>,
    pub count: Option<NonZeroU64>,
    pub hold: Option<NonZeroU64>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Bounds {
    pub min: Option<Scalar>,
    pub max: Option<Scalar>,
}

/// A share, the settings, or a list of settings.
pub(crate) type Impairment = Form<Settings, Settings>;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Impairments {
    pub loss: Option<Impairment>,
    pub corrupt: Option<Impairment>,
    pub straggler: Option<Impairment>,
    pub reorder: Option<Impairment>,
    pub duplicate: Option<Impairment>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ImpairmentSettings")]
pub(crate) struct Settings {
    pub share: Option<Share>,
    pub source: Option<Numbers>,
    pub round: Option<Numbers>,
    pub packet: Option<Numbers>,
    pub delay: Option<Time>,
    pub field: Option<String>,
    pub mend: Option<bool>,
}
