//! A scenario as it is written.

mod form;
mod int;
mod quantity;
mod schema;
mod tunnel;

pub(crate) use form::{Form, Numbers, Scalar};
pub(crate) use int::{IntCarrier, IntMode, IntSignal};
pub(crate) use quantity::{Amount, Bytes, LONGEST_TIME, Time, UpTo, link_rate};
pub(crate) use tunnel::Tunnel;

use schemars::JsonSchema;
use serde::Deserialize;
use sinckit_ops::{ElementType, Operator};
use sinckit_wire::craft::Header;
use sinckit_wire::units::{self, Rate, Share};
use sinckit_wire::yaml::Version;
use sinckit_wire::{Carrier, IntVersion, Mac, Role, Topology, TunnelSetup};
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::num::{NonZeroU8, NonZeroU16, NonZeroU32, NonZeroU64};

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

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Entry {
    Reduce(Box<Reduce>),
    Lock(Box<Lock>),
    Sequencer(Box<Sequencer>),
    Erasure(Box<Erasure>),
    Packet(Box<Packet>),
    Flow(Box<Flow>),
    Notify(Box<Notify>),
    Read(Box<Read>),
    Int(Box<Int>),
}

/// Gives each workload the keys that all share. Serde's `flatten` would lose the lines of errors.
macro_rules! workloads {
    (@common {$($(#[$note:meta])* $key:ident: $type:ty,)*}) => {
        pub(crate) struct Common<'a> {
            $(pub $key: Option<&'a $type>,)*
        }
    };
    (@one $workload:ident
        {$($(#[$note:meta])* $key:ident: $type:ty,)*}
        {$($own_key:ident: $own_type:ty,)*}
    ) => {
        #[derive(Clone, Debug, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct $workload {
            $(pub $own_key: Option<$own_type>,)*
            $($(#[$note])* $key: Option<$type>,)*
        }

        impl $workload {
            fn common(&self) -> Common<'_> {
                Common { $($key: self.$key.as_ref(),)* }
            }
        }
    };
    ($shared:tt $($workload:ident $own:tt)*) => {
        workloads!(@common $shared);
        $(workloads!(@one $workload $shared $own);)*
    };
}

workloads! {
    {
        name: String,
        group: u32,
        sources: Sources,
        seq: u32,
        #[serde(rename = "type")]
        element: ElementType,
        loopback: bool,
        gap: Bytes,
        control: Vec<Control>,
        port: u8,
        start: Time,
        rate: Rate,
        interval: Time,
        carrier: Carrier,
        tunnel: Tunnel,
        ip: u8,
        src: IpAddr,
        dst: IpAddr,
        src_mac: Mac,
        dst_mac: Mac,
        vlan: Numbers,
        trailer: Bytes,
        #[schemars(with = "Option<schema::Fields>")]
        fields: BTreeMap<String, Pattern>,
        impair: Impairments,
    }
    Reduce {
        op: Operator,
        rounds: NonZeroU64,
        elements: NonZeroU64,
        per_packet: Amount,
        mtu: u32,
        window: Amount,
        values: Pattern,
    }
    Lock {
        requests: NonZeroU64,
        keys: NonZeroU32,
        shared: Share,
    }
    Sequencer {
        requests: NonZeroU64,
        key: Pattern,
        addend: Pattern,
    }
    Erasure {
        task: Task,
        parities: u16,
        stripes: NonZeroU64,
        first_stripe: u32,
        chunk: NonZeroU64,
        per_packet: Amount,
        mtu: u32,
        window: Amount,
        values: Pattern,
        lost: Numbers,
        helpers: Numbers,
        per_hop: NonZeroU8,
    }
    Packet {
        count: NonZeroU64,
        op: Scalar,
        source: Numbers,
        elements: Amount,
        values: Pattern,
        key: Pattern,
        addend: Pattern,
        expected: Pattern,
        new: Pattern,
        data: Bytes,
        truncate: u16,
        payload: Bytes,
        raw: Scalar,
        headers: Vec<Header>,
    }
    Flow {
        from: String,
        to: String,
        flows: NonZeroU16,
        source_port: u16,
        count: NonZeroU64,
        duration: Time,
        load: f64,
        size: u16,
        tagged: bool,
        cc: bool,
        indicator: Scalar,
    }
    Notify {
        from: String,
        to: String,
        flows: NonZeroU16,
        source_port: u16,
        count: NonZeroU64,
        kind: NotificationKind,
        about: [String; 2],
    }
    Read {
        from: String,
        to: String,
        flows: NonZeroU16,
        source_port: u16,
        count: NonZeroU64,
        duration: Time,
        bytes: units::Bytes,
    }
    Int {
        from: String,
        to: String,
        flows: NonZeroU16,
        source_port: u16,
        count: NonZeroU64,
        size: u16,
        ip_length: u16,
        over: IntCarrier,
        mode: IntMode,
        version: IntVersion,
        signal: IntSignal,
        bitmap: u16,
        hops: u8,
        remaining: u8,
        clone: bool,
        domain: u16,
        ds_instruction: u16,
    }
}

impl Entry {
    /// The workload's name, and the keys that every workload has.
    pub fn common(&self) -> (&'static str, Common<'_>) {
        match self {
            Self::Reduce(keys) => ("reduce", keys.common()),
            Self::Lock(keys) => ("lock", keys.common()),
            Self::Sequencer(keys) => ("sequencer", keys.common()),
            Self::Erasure(keys) => ("erasure", keys.common()),
            Self::Packet(keys) => ("packet", keys.common()),
            Self::Flow(keys) => ("flow", keys.common()),
            Self::Notify(keys) => ("notify", keys.common()),
            Self::Read(keys) => ("read", keys.common()),
            Self::Int(keys) => ("int", keys.common()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Control {
    Start,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Task {
    Write,
    Read,
    Repair,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum NotificationKind {
    Cc = 1,
    Release,
    Upstream,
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
