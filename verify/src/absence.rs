//! Names the sources that an incomplete batch was waiting for.

use crate::episode::Name;
use crate::finding::name_sources;
use foldhash::HashMap;
use sinckit_wire::Setup;
use sinckit_wire::text::count;
use std::collections::{BTreeMap, BTreeSet};

const MOST_GROUPS: usize = 4096;
/// So many groups get a warning of their own.
const MOST_TOLD: usize = 5;

#[derive(Debug, Default)]
pub(crate) struct Absences {
    /// The sources of each group's latest whole batch, in rising order.
    members: HashMap<u32, Vec<u16>>,
    /// The first incomplete batch of each group, and how many there were: among those that
    /// the captures cannot have cut, and among all.
    by_group: [BTreeMap<u32, (Absence, u64)>; 2],
}

#[derive(Clone, Debug)]
pub(crate) struct Absence {
    pub name: Name,
    /// In rising order.
    pub present: Vec<u16>,
    pub sources: usize,
    /// Empty outside a tree.
    pub children: BTreeSet<u16>,
}

impl Absences {
    #[inline]
    pub fn note_whole(&mut self, group: u32, sources: impl Iterator<Item = u16>) {
        if self.members.len() < MOST_GROUPS || self.members.contains_key(&group) {
            let members = self.members.entry(group).or_default();
            members.clear();
            members.extend(sources);
        }
    }

    pub fn add(&mut self, absence: Absence, is_at_edge: bool) {
        let group = absence.name.group;
        for by_group in &mut self.by_group[usize::from(is_at_edge)..] {
            if by_group.len() < MOST_GROUPS || by_group.contains_key(&group) {
                by_group.entry(group).or_insert_with(|| (absence.clone(), 0)).1 += 1;
            }
        }
    }

    /// By the setup's list, or else by who was in a whole batch of the group.
    pub fn describe(&self, absence: &Absence, setup: &Setup) -> String {
        let Absence { name, present, sources, children } = absence;
        let listed = setup.groups.get(&name.group).map(|group| &group.sources);
        let listed = Some(children).filter(|children| !children.is_empty()).or(listed);
        let known: BTreeSet<u16> = match listed.filter(|listed| !listed.is_empty()) {
            Some(listed) => listed.clone(),
            None => self.members.get(&name.group).into_iter().flatten().copied().collect(),
        };
        let absent: Vec<u16> =
            known.into_iter().filter(|it| present.binary_search(it).is_err()).collect();
        match !absent.is_empty() && absent.len() + present.len() <= *sources {
            true => format!("{} never sent", name_sources(absent)),
            false => format!(
                "{} of {sources} sources sent: only {}",
                present.len(),
                name_sources(present.iter().copied())
            ),
        }
    }

    /// A warning for each group.
    pub fn by_group(&self, setup: &Setup, counts_edges: bool) -> BTreeMap<u32, String> {
        let by_group = &self.by_group[usize::from(counts_edges)];
        let tell = |(first, number): &(Absence, u64)| {
            let more = match number - 1 {
                0 => String::new(),
                more => format!(", and that group had {more} more like it"),
            };
            format!(
                "{}: {}, so the batch was not whole in time{more}",
                first.name,
                self.describe(first, setup)
            )
        };
        by_group.iter().map(|(&group, absences)| (group, tell(absences))).collect()
    }
}

/// The warnings of the first few groups, and one for the rest.
pub(crate) fn shorten(by_group: BTreeMap<u32, String>) -> impl Iterator<Item = String> {
    let others = by_group.len().saturating_sub(MOST_TOLD) as u64;
    let at_least = if by_group.len() >= MOST_GROUPS { "at least " } else { "" };
    let others = (others > 0).then(|| {
        format!("batches were not whole in {at_least}{} as well", count(others, "other group"))
    });
    by_group.into_values().take(MOST_TOLD).chain(others)
}
