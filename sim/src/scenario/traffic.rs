//! The `traffic` of a scenario.

use super::{Globs, Locate, Names, Place, tasks};
use crate::traffic::{Pattern, Work};
use schemars::JsonSchema;
use serde::Deserialize;
use sinckit_wire::units::{Bytes, Span};
use sinckit_wire::{BitRate, Graph, Routes, yaml};

const MOST_ENTRIES: usize = 4096;
/// A flow's id is its 24-bit queue pair.
const MOST_FLOWS: u64 = 16_000_000;
const DEFAULT_PARALLEL: u32 = 8;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry {
    Flow(Flow),
    Incast(Incast),
    LargeFlows(LargeFlows),
    Permutation(Group),
    AllToAll(AllToAll),
    AllReduce(Group),
    Reduce(tasks::Reduce),
    Erasure(tasks::Erasure),
    Sequencer(tasks::Sequencer),
    Lock(tasks::Lock),
}

/// The keys of one kind, with those that all kinds have.
macro_rules! keys {
    ($kind:ident { $($(#[$how:meta])* $key:ident: $type:ty),* }) => {
        #[derive(Clone, Debug, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $kind {
            $($(#[$how])* $key: $type,)*
            bytes: Bytes,
            name: Option<String>,
            #[serde(default)]
            start: Span,
            #[serde(default)]
            spread: Span,
            rounds: Option<u32>,
            #[serde(default)]
            gap: Span,
            rate: Option<BitRate>,
        }

        impl $kind {
            fn work(&self, kind: &'static str, index: usize, pattern: Pattern) -> Work {
                Work {
                    name: self.name.clone().unwrap_or_else(|| format!("{kind} {}", index + 1)),
                    kind,
                    index,
                    pattern,
                    bytes: self.bytes.0,
                    start: self.start.0,
                    spread: self.spread.0,
                    rounds: self.rounds.unwrap_or(1),
                    gap: self.gap.0,
                    rate: self.rate,
                    source_port: None,
                }
            }
        }
    };
}

keys!(Flow { from: String, to: String, source_port: Option<u16> });
keys!(Incast {
    #[serde(default)]
    from: Globs,
    to: String
});
keys!(LargeFlows {
    #[serde(default)]
    from: Globs,
    #[serde(default)]
    to: Globs,
    count: u32
});
keys!(Group {
    #[serde(default)]
    hosts: Globs
});
keys!(AllToAll { #[serde(default)] hosts: Globs, parallel: Option<u32> });

impl Entry {
    /// None for a kind that another driver runs.
    fn resolve(
        &self,
        index: usize,
        names: &Names,
        entry: &Place<'_>,
    ) -> Result<Option<Work>, yaml::Error> {
        let at = |kind, key| entry.key(kind).key(key);
        let group = |kind, hosts: &Globs| match names.hosts(&hosts.0).at(&at(kind, "hosts"))? {
            hosts if hosts.len() < 2 => Err(at(kind, "hosts").error("it takes two hosts or more")),
            hosts => Ok(hosts),
        };
        Ok(Some(match self {
            Self::Reduce(_) | Self::Erasure(_) | Self::Sequencer(_) | Self::Lock(_) => {
                return Ok(None);
            }
            Self::Flow(keys) => {
                let from = names.host(&keys.from).at(&at("flow", "from"))?;
                let to = names.host(&keys.to).at(&at("flow", "to"))?;
                let pattern = Pattern::incast(vec![from], to).at(&at("flow", "to"))?;
                Work { source_port: keys.source_port, ..keys.work("flow", index, pattern) }
            }
            Self::Incast(keys) => {
                let from = names.hosts(&keys.from.0).at(&at("incast", "from"))?;
                let to = names.host(&keys.to).at(&at("incast", "to"))?;
                keys.work("incast", index, Pattern::incast(from, to).at(&at("incast", "from"))?)
            }
            Self::LargeFlows(keys) => {
                let kind = "large_flows";
                let from = names.hosts(&keys.from.0).at(&at(kind, "from"))?;
                let to = names.hosts(&keys.to.0).at(&at(kind, "to"))?;
                let pattern = Pattern::drawn(from, to, keys.count as usize);
                keys.work(kind, index, pattern.at(&at(kind, "count"))?)
            }
            Self::Permutation(keys) => {
                let hosts = group("permutation", &keys.hosts)?;
                let count = hosts.len();
                keys.work(
                    "permutation",
                    index,
                    Pattern::Drawn { from: hosts.clone(), to: hosts, count },
                )
            }
            Self::AllToAll(keys) => {
                let hosts = group("all_to_all", &keys.hosts)?;
                let parallel = keys.parallel.unwrap_or(DEFAULT_PARALLEL) as usize;
                if parallel == 0 {
                    return Err(at("all_to_all", "parallel").error("it is above zero"));
                }
                keys.work("all_to_all", index, Pattern::AllToAll { hosts, parallel })
            }
            Self::AllReduce(keys) => {
                let hosts = group("all_reduce", &keys.hosts)?;
                // A ring keeps its connections, so every step hashes to the same paths.
                let source_port = Some(u16::MAX - index as u16);
                Work { source_port, ..keys.work("all_reduce", index, Pattern::Ring { hosts }) }
            }
        }))
    }
}

pub(super) fn resolve(
    entries: &[Entry],
    names: &Names,
    place: &Place<'_>,
) -> Result<Vec<Work>, yaml::Error> {
    if !(1..=MOST_ENTRIES).contains(&entries.len()) {
        return Err(place.error(format!(
            "list from 1 to {MOST_ENTRIES} entries, like `- all_reduce: {{bytes: 1MB}}`"
        )));
    }
    let routes = Routes::new(names.graph(), |_| true);
    let (mut works, mut flows) = (Vec::new(), 0u64);
    for (index, entry) in entries.iter().enumerate() {
        let Some(work) = entry.resolve(index, names, &place.index(index))? else { continue };
        let place = place.index(index).key(work.kind);
        for (key, value) in [("bytes", work.bytes), ("rounds", work.rounds.into())] {
            if value == 0 {
                return Err(place.key(key).error("it is above zero"));
            }
        }
        flows = flows.saturating_add(work.flows());
        if flows > MOST_FLOWS {
            return Err(place.error(format!("that makes {flows} flows; the most is {MOST_FLOWS}")));
        }
        check_paths(names.graph(), &routes, work.pattern.sides()).at(&place)?;
        works.push(work);
    }
    Ok(works)
}

/// Tries each host against one of the other side, as all pairs would be too many.
pub(super) fn check_paths(
    graph: &Graph,
    routes: &Routes,
    (from, to): (&[usize], &[usize]),
) -> Result<(), String> {
    let pairs = from.iter().map(|&one| (one, to[0])).chain(to.iter().map(|&one| (from[0], one)));
    for (from, to) in pairs {
        let lack = match routes.hops(from, to) {
            None => "no path",
            Some(_) if crate::traffic::address(graph, from, to).is_none() => "no common IP version",
            Some(_) => continue,
        };
        return Err(format!("there is {lack} from {} to {}", graph.name(from), graph.name(to)));
    }
    Ok(())
}
