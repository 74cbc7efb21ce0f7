//! Choosing nodes and links by name, by pattern (`leaf*`) or by range (`h1..h8`).

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use sinckit_wire::{Graph, Topology, text};
use std::collections::{BTreeSet, HashMap};
use std::fmt;
use wildmatch::WildMatch;

/// One pattern, or a list of them.
#[derive(Clone, Debug)]
pub(crate) struct Globs(pub Vec<String>);

impl Default for Globs {
    fn default() -> Self {
        Self(vec!["*".into()])
    }
}

impl<'de> Deserialize<'de> for Globs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMany;
        impl<'de> Visitor<'de> for OneOrMany {
            type Value = Globs;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a name, a pattern like `h*`, a range like `h1..h8`, or a list of them")
            }

            fn visit_str<E: de::Error>(self, one: &str) -> Result<Globs, E> {
                Ok(Globs(vec![one.into()]))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Globs, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Globs)
            }
        }
        deserializer.deserialize_any(OneOrMany)
    }
}

sinckit_wire::json_schema_of!(
    Globs,
    "A name, a pattern like `h*`, a range like `h1..h8`, or a list of them.",
    schemars::json_schema!({"type": ["string", "array"], "items": {"type": "string"}})
);

/// Things of one kind, each with its number in the [`Graph`].
struct Catalogue {
    kind: &'static str,
    /// `h2` comes before `h10`.
    in_order: Vec<(String, usize)>,
    by_name: HashMap<String, usize>,
}

impl Catalogue {
    fn new(kind: &'static str, all: impl Iterator<Item = (String, usize)>) -> Self {
        let mut in_order: Vec<_> = all.collect();
        in_order.sort_by(|(one, _), (other, _)| split_number(one).cmp(&split_number(other)));
        Self { kind, by_name: in_order.iter().cloned().collect(), in_order }
    }

    fn named(&self, name: &str) -> Result<usize, String> {
        let known = self.in_order.iter().map(|(name, _)| name.as_str());
        self.by_name.get(name).copied().ok_or_else(|| text::unknown(self.kind, name, known))
    }

    fn matching(&self, pattern: &str) -> Result<Vec<usize>, String> {
        let those = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            self.in_order.iter().filter(|(name, _)| fits(name)).map(|&(_, index)| index).collect()
        };
        let found = match pattern.split_once("..") {
            _ if self.by_name.contains_key(pattern) => vec![self.named(pattern)?],
            Some((first, last)) => {
                self.named(first).and(self.named(last))?;
                those(&|name| {
                    (split_number(first)..=split_number(last)).contains(&split_number(name))
                })
            }
            None if pattern.contains(['*', '?']) => {
                let glob = WildMatch::new(pattern);
                those(&|name| glob.matches(name))
            }
            None => vec![self.named(pattern)?],
        };
        if found.is_empty() {
            let like = self.in_order.first().map(|(name, _)| format!("; one is called `{name}`"));
            let (kind, pattern) = (self.kind, text::excerpt(pattern));
            return Err(format!("no {kind} matches `{pattern}`{}", like.unwrap_or_default()));
        }
        Ok(found)
    }

    /// In the order given, each once.
    fn choose(&self, patterns: &[String]) -> Result<Vec<usize>, String> {
        let (mut chosen, mut seen) = (Vec::new(), BTreeSet::new());
        for pattern in patterns {
            chosen.extend(self.matching(pattern)?.into_iter().filter(|&one| seen.insert(one)));
        }
        Ok(chosen)
    }
}

fn split_number(name: &str) -> (&str, Option<u64>) {
    let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
    (stem, name[stem.len()..].parse().ok())
}

/// The errors say what is unknown, and what is nearest.
pub(crate) struct Names {
    graph: Graph,
    nodes: Catalogue,
    hosts: Catalogue,
    links: Catalogue,
}

impl Names {
    pub fn new(topology: &Topology) -> Self {
        let graph = Graph::new(topology);
        let nodes = || topology.nodes.keys().cloned().zip(0..);
        Self {
            nodes: Catalogue::new("node", nodes()),
            hosts: Catalogue::new("host", nodes().filter(|&(_, node)| graph.is_host(node))),
            links: Catalogue::new("link", topology.links.iter().map(|link| link.name()).zip(0..)),
            graph,
        }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn host(&self, name: &str) -> Result<usize, String> {
        self.hosts.named(name)
    }

    pub fn hosts(&self, patterns: &[String]) -> Result<Vec<usize>, String> {
        self.hosts.choose(patterns)
    }

    pub fn nodes(&self, patterns: &[String]) -> Result<Vec<usize>, String> {
        self.nodes.choose(patterns)
    }

    /// In the order of the topology.
    pub fn links(&self, patterns: &[String]) -> Result<Vec<usize>, String> {
        let mut links = self.links.choose(patterns)?;
        links.sort_unstable();
        Ok(links)
    }
}

/// Nodes by the names' order for people.
pub(super) fn in_counting_order(topology: &Topology) -> Vec<String> {
    let mut names: Vec<String> = topology.nodes.keys().cloned().collect();
    names.sort_by(|one, other| split_number(one).cmp(&split_number(other)));
    names
}
