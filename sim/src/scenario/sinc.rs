//! The `sinc` of a scenario: what its switches advertise.

use super::traffic::Entry;
use super::{Locate, Names, Place};
use crate::control::{Advertisement, Brief};
use schemars::JsonSchema;
use serde::Deserialize;
use sinckit_ops::Operator;
use sinckit_wire::units::{MICROSECOND, Span};
use sinckit_wire::{Nanos, Outage, Profile, Setup, yaml};
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

const DEFAULT_REACT: Span = Span(50 * MICROSECOND);
const DEFAULT_SLOTS: u32 = 256;
/// Each may rebuild every tree.
const MOST_OUTAGES: usize = 256;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Control {
    react: Option<Span>,
    /// By pattern. Without it, every switch computes.
    nodes: Option<BTreeMap<String, Offer>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Offer {
    operations: Option<Vec<Operator>>,
    slots: Option<u32>,
    elements: Option<NonZeroU32>,
    children: Option<NonZeroU32>,
    down: Vec<Outage>,
}

impl Control {
    /// None for a scenario without SINC traffic. `root` is the place of the whole file.
    pub fn resolve(
        &self,
        traffic: &[Entry],
        (profile, setup): (&Profile, &Setup),
        names: &Names,
        root: &Place<'_>,
    ) -> Result<Option<Brief>, yaml::Error> {
        let mut nodes = self.advertisements(setup, names, &root.key("sinc").key("nodes"))?;
        for node in nodes.values_mut() {
            node.slots = node.slots.min(profile.limits.batches.map_or(u32::MAX, NonZeroU32::get));
        }
        let tasks = super::tasks::resolve(traffic, (profile, setup), names, &root.key("traffic"))?;
        if !(tasks.is_empty() || setup.groups.is_empty()) {
            let problem = "the control plane makes the groups of SINC traffic; give none";
            return Err(root.key("setup").key("groups").error(problem));
        }
        let react = self.react.unwrap_or(DEFAULT_REACT).0;
        Ok(Some(Brief { react, nodes, tasks }).filter(|brief| !brief.tasks.is_empty()))
    }

    fn advertisements(
        &self,
        setup: &Setup,
        names: &Names,
        place: &Place<'_>,
    ) -> Result<BTreeMap<usize, Advertisement>, yaml::Error> {
        let graph = names.graph();
        let all = Advertisement {
            operators: None,
            slots: DEFAULT_SLOTS,
            elements: usize::MAX,
            children: usize::MAX,
            outages: Vec::new(),
        };
        let Some(offers) = &self.nodes else {
            let switches = (0..graph.len()).filter(|&node| !graph.is_host(node));
            return Ok(switches.map(|node| (node, all.clone())).collect());
        };
        if offers.values().map(|offer| offer.down.len()).sum::<usize>() > MOST_OUTAGES {
            return Err(place.error(format!("list at most {MOST_OUTAGES} outages in all")));
        }
        let mut chosen = Vec::new();
        for (pattern, offer) in offers {
            let place = place.key(pattern);
            let nodes = names.nodes(std::slice::from_ref(pattern)).at(&place)?.into_iter();
            let switches: BTreeSet<usize> = nodes.filter(|&node| !graph.is_host(node)).collect();
            if switches.is_empty() {
                return Err(place.error("a SINC node is a switch, not a host"));
            }
            let is_empty = |out: &Outage| out.until.is_some_and(|until| until <= out.from);
            if let Some(index) = offer.down.iter().position(is_empty) {
                let until = place.key("down").index(index).key("until");
                return Err(until.error("it is later than `from`"));
            }
            chosen.push((switches, offer));
        }
        // The pattern that matches fewer switches has the last word.
        chosen.sort_by_key(|(switches, _)| std::cmp::Reverse(switches.len()));
        let mut nodes = BTreeMap::new();
        for (switches, offer) in chosen {
            for switch in switches {
                offer.amend(
                    nodes.entry(switch).or_insert_with(|| all.clone()),
                    setup.topology.epoch,
                );
            }
        }
        Ok(nodes)
    }
}

impl Offer {
    fn amend(&self, node: &mut Advertisement, epoch: Nanos) {
        let size = |most: NonZeroU32| most.get() as usize;
        node.operators = self.operations.clone().or(node.operators.take());
        node.slots = self.slots.unwrap_or(node.slots);
        node.elements = self.elements.map_or(node.elements, size);
        node.children = self.children.map_or(node.children, size);
        let at = |span: Span| epoch.saturating_add(span.0);
        node.outages
            .extend(self.down.iter().map(|it| at(it.from)..it.until.map_or(Nanos::MAX, at)));
    }
}
