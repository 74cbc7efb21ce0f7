//! The entries of a scenario's `traffic` that use SINC.

use super::traffic::Entry;
use super::{Globs, Locate, Names, Place};
use crate::control::{Load, Member, Task, packet_len};
use schemars::JsonSchema;
use serde::Deserialize;
use sinckit_ops::erasure::Code;
use sinckit_ops::{ElementType, Operation, Operator};
use sinckit_wire::sinc::MAX_GROUP;
use sinckit_wire::text::excerpt;
use sinckit_wire::units::{Bytes, MICROSECOND, MILLISECOND, Span};
use sinckit_wire::{BitRate, Nanos, Profile, Routes, Setup, yaml};
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::num::{NonZeroU8, NonZeroU32};

const DEFAULT_ELEMENTS: u32 = 64;
const DEFAULT_CHUNK: u64 = 1024;
const DEFAULT_WINDOW: u32 = 8;
const DEFAULT_RETRY: Nanos = MILLISECOND;
/// The default `patience`, in the profile's `timeout`s or in `retry`s, whichever is longer.
const PATIENCE: Nanos = 20;
const MOST_WINDOW: u32 = 1024;
const MOST_REQUESTS: u64 = 16_000_000;
/// Of the data in the windows of all sources, which their queues may have to hold.
const MOST_OPEN_BYTES: u64 = 1 << 28;

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Late {
    #[serde(default)]
    from: u32,
    until: Option<u32>,
    by: Span,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Silent {
    #[serde(default)]
    from: u32,
}

/// What one kind of entry decides.
struct Work {
    operation: Operation,
    load: Load,
    loopback: bool,
    window: u32,
}

/// The keys that all kinds have, and then the kinds with their own.
macro_rules! kinds {
    (@common { $($(#[$how:meta])* $key:ident: $type:ty),* }) => {
        struct Common { $($key: $type),* }
    };
    (@kind $kind:ident { $($(#[$how:meta])* $key:ident: $type:ty),* } { $($own:tt)* }) => {
        #[derive(Clone, Debug, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $kind { $($(#[$how])* $key: $type,)* $($own)* }

        impl $kind {
            fn common(&self) -> Common {
                Common { $($key: Clone::clone(&self.$key)),* }
            }
        }
    };
    ($common:tt $($kind:ident $own:tt)*) => {
        kinds!(@common $common);
        $(kinds!(@kind $kind $common $own);)*
    };
}

kinds! {
    {
        #[serde(default)] from: Globs,
        to: String,
        name: Option<String>,
        group: Option<u32>,
        #[serde(default)] start: Span,
        rate: Option<BitRate>,
        retry: Option<Span>,
        patience: Option<Span>,
        #[serde(default)] late: BTreeMap<String, Late>,
        #[serde(default)] silent: BTreeMap<String, Silent>
    }
    Reduce {
        rounds: NonZeroU32,
        op: Option<Operator>,
        #[serde(rename = "type")] element: Option<ElementType>,
        elements: Option<NonZeroU32>,
        #[serde(default)] loopback: bool,
        window: Option<u32>,
    }
    Erasure {
        rounds: NonZeroU32,
        op: Option<Operator>,
        parities: NonZeroU8,
        chunk: Option<Bytes>,
        #[serde(default)] loopback: bool,
        window: Option<u32>,
    }
    Sequencer { requests: NonZeroU32 }
    Lock { rounds: NonZeroU32, keys: Option<NonZeroU32>, #[serde(default)] hold: Span }
}

impl Reduce {
    fn work(&self, place: &Place<'_>) -> Result<Work, yaml::Error> {
        let operator = self.op.unwrap_or(Operator::Sum);
        if !matches!(operator, Operator::Sum | Operator::Min | Operator::Max | Operator::Xor) {
            return Err(place.key("op").error("it is sum, min, max or xor"));
        }
        let element = self.element.or((operator != Operator::Xor).then_some(ElementType::I32));
        let elements = self.elements.map_or(DEFAULT_ELEMENTS, NonZeroU32::get) as usize;
        Ok(Work {
            operation: Operation::new(operator, element).at(&place.key("type"))?,
            load: Load::Batches { rounds: self.rounds.get(), elements, parities: 1 },
            loopback: self.loopback,
            window: self.window.unwrap_or(DEFAULT_WINDOW),
        })
    }
}

impl Erasure {
    fn work(&self, place: &Place<'_>) -> Result<Work, yaml::Error> {
        let operator = self.op.unwrap_or(Operator::GfSum);
        if !operator.is_erasure_code() {
            return Err(place.key("op").error("it is gf-sum or rs-encode"));
        }
        let chunk = u16::try_from(self.chunk.map_or(DEFAULT_CHUNK, |chunk| chunk.0));
        let Ok(chunk @ 1..) = chunk else {
            return Err(place.key("chunk").error("it is from 1 to 65535 bytes"));
        };
        let (rounds, parities) = (self.rounds.get(), self.parities.get());
        Ok(Work {
            operation: Operation::new(operator, None).at(place)?,
            load: Load::Batches { rounds, elements: chunk.into(), parities },
            loopback: self.loopback,
            window: self.window.unwrap_or(DEFAULT_WINDOW),
        })
    }
}

impl Work {
    /// A switch saves only a source's last result, so a wider window could execute a repeat twice.
    fn atomic(operator: Operator, load: Load, profile: &Profile) -> Result<Self, String> {
        let [narrow, wide] =
            [ElementType::U32, ElementType::U64].map(|it| Operation::new(operator, Some(it)));
        let is_known = |operation: &Operation| profile.sinc.operations.code(*operation).is_some();
        let operation = wide.ok().filter(is_known).map_or(narrow, Ok)?;
        Ok(Self { operation, load, loopback: true, window: 1 })
    }
}

pub(super) fn resolve(
    entries: &[Entry],
    (profile, setup): (&Profile, &Setup),
    names: &Names,
    traffic: &Place<'_>,
) -> Result<Vec<Task>, yaml::Error> {
    let (mut tasks, mut groups, mut routes) = (Vec::new(), BTreeSet::new(), None);
    for (index, entry) in entries.iter().enumerate() {
        let at = |kind| traffic.index(index).key(kind);
        let (kind, common, work) = match entry {
            Entry::Reduce(keys) => ("reduce", keys.common(), keys.work(&at("reduce"))?),
            Entry::Erasure(keys) => ("erasure", keys.common(), keys.work(&at("erasure"))?),
            Entry::Sequencer(keys) => {
                let load = Load::Tickets { requests: keys.requests.get() };
                let work = Work::atomic(Operator::FetchAdd, load, profile);
                ("sequencer", keys.common(), work.at(&at("sequencer"))?)
            }
            Entry::Lock(lock @ Lock { rounds, keys, hold, .. }) => {
                let keys = keys.map_or(1, NonZeroU32::get);
                let load = Load::Locks { rounds: rounds.get(), keys, hold: hold.0 };
                ("lock", lock.common(), Work::atomic(Operator::Cas, load, profile).at(&at("lock"))?)
            }
            _ => continue,
        };
        let routes = routes.get_or_insert_with(|| Routes::new(names.graph(), |_| true));
        let (destination, sources) = common.members(names, routes, &at(kind))?;
        let retry = common.retry.map_or(DEFAULT_RETRY, |retry| retry.0);
        let patience = retry.max(profile.sinc.timeout.0).saturating_mul(PATIENCE);
        let Work { operation, load, loopback, window } = work;
        let task = Task {
            operands: profile.sinc.operands_of(operation),
            name: common.name.unwrap_or_else(|| format!("{kind} {}", index + 1)),
            kind,
            group: common.group.unwrap_or(index as u32 + 1),
            sources,
            destination,
            operation,
            loopback,
            load,
            window,
            start: common.start.0,
            rate: common.rate,
            retry,
            patience: common.patience.map_or(patience, |patience| patience.0),
        };
        if !groups.insert(task.group) {
            let problem = format!("an earlier entry has the Group ID {} too", task.group);
            return Err(at(kind).key("group").error(problem));
        }
        check(&task, profile, setup, &at(kind))?;
        tasks.push(task);
    }
    Ok(tasks)
}

impl Common {
    /// The destination, and the sources.
    fn members(
        &self,
        names: &Names,
        routes: &Routes,
        place: &Place<'_>,
    ) -> Result<(Member, Vec<Member>), yaml::Error> {
        let (graph, to) = (names.graph(), names.host(&self.to).at(&place.key("to"))?);
        let mut hosts = names.hosts(&self.from.0).at(&place.key("from"))?;
        hosts.retain(|&host| host != to);
        if hosts.is_empty() || self.from.0.contains(&self.to) {
            return Err(place.key("from").error("the sources are other hosts than `to`"));
        }
        if let Some(&host) = hosts.iter().find(|&&host| routes.hops(host, to).is_none()) {
            let [from, to] = [host, to].map(|host| excerpt(graph.name(host)));
            return Err(place.error(format!("there is no path from {from} to {to}")));
        }
        let member = |host: usize, like: &IpAddr| {
            let address =
                *graph.addresses(host).iter().find(|it| it.is_ipv4() == like.is_ipv4())?;
            Some(Member { host, address, late: None, silent_from: None })
        };
        let members = graph.addresses(to).iter().find_map(|like| {
            let sources: Option<Vec<_>> = hosts.iter().map(|&host| member(host, like)).collect();
            member(to, like).zip(sources)
        });
        let (destination, mut sources) =
            members.ok_or_else(|| place.error("its hosts have no common IP version"))?;
        let ranks = |key: &str, pattern: &String| {
            let place = place.key(key).key(pattern);
            let named = names.hosts(std::slice::from_ref(pattern)).at(&place)?;
            let ranks = (0..hosts.len()).filter(|&rank| named.contains(&hosts[rank]));
            Some(ranks.collect::<Vec<_>>())
                .filter(|ranks| !ranks.is_empty())
                .ok_or_else(|| place.error("it names none of the sources"))
        };
        for (pattern, &Late { from, until, by }) in &self.late {
            let seqs = from..until.unwrap_or(u32::MAX);
            if seqs.is_empty() {
                return Err(place.key("late").key(pattern).error("`until` is above `from`"));
            }
            for rank in ranks("late", pattern)? {
                sources[rank].late = Some((seqs.clone(), by.0));
            }
        }
        for (pattern, silent) in &self.silent {
            for rank in ranks("silent", pattern)? {
                sources[rank].silent_from = Some(silent.from);
            }
        }
        Ok((destination, sources))
    }
}

fn check(
    task: &Task,
    profile: &Profile,
    setup: &Setup,
    place: &Place<'_>,
) -> Result<(), yaml::Error> {
    let (sources, data) = (task.sources.len(), task.data_len());
    let packet = packet_len(data, task.destination.address, profile);
    let mtus = setup.topology.links.iter().filter_map(|link| link.mtu);
    let mtu = mtus.min().unwrap_or(u16::MAX.into()) as usize;
    let requests = task.requests().saturating_mul(sources as u64);
    let open = (sources as u64 * u64::from(task.window)).saturating_mul(data as u64);
    let (place, problem) = if task.group > MAX_GROUP {
        (place.key("group"), "a Group ID is at most 0xFFFFFF".into())
    } else if !(1..=MOST_WINDOW).contains(&task.window) {
        (place.key("window"), format!("it is from 1 to {MOST_WINDOW}"))
    } else if task.retry < MICROSECOND {
        (place.key("retry"), "it is at least 1us".into())
    } else if task.patience == 0 {
        (place.key("patience"), "it is above zero".into())
    } else if profile.sinc.operations.code(task.operation).is_none() {
        (place.clone(), format!("the profile has no code for {}", task.operation))
    } else if let Load::Locks { keys, .. } = task.load
        && u64::from(keys) > task.operands.keys()
    {
        let room = task.operands.keys();
        (place.key("keys"), format!("the profile's `sinc.operands` has room for {room} keys"))
    } else if packet > mtu {
        (place.clone(), format!("its packets have {packet} bytes, and a link carries only {mtu}"))
    } else if requests > MOST_REQUESTS {
        (place.clone(), format!("that makes {requests} requests; the most is {MOST_REQUESTS}"))
    } else if open > MOST_OPEN_BYTES {
        (
            place.key("window"),
            format!("all windows hold {open} bytes; the most is {MOST_OPEN_BYTES}"),
        )
    } else if let Load::Batches { parities, .. } = task.load
        && task.operation.operator().is_erasure_code()
        && let Err(problem) = Code::new(sources, parities.into())
    {
        (place.key("parities"), problem.to_string())
    } else {
        return Ok(());
    };
    Err(place.error(problem))
}
