//! An entry of `traffic`, and the keys of each workload.

use super::{
    Amount, Bytes, Impairments, IntCarrier, IntMode, IntSignal, Numbers, Pattern, Scalar, Sources,
    Time, Tunnel, schema,
};
use schemars::JsonSchema;
use serde::Deserialize;
use sinckit_ops::{ElementType, Operator};
use sinckit_wire::craft::Header;
use sinckit_wire::units::{self, Rate, Share};
use sinckit_wire::{Carrier, IntVersion, Mac};
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::num::{NonZeroU8, NonZeroU16, NonZeroU32, NonZeroU64};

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
