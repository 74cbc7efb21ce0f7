//! The groups as a snapshot shows them.

use super::Groups;
use super::group::{Group, Source};
use super::registers::Register;
use super::rounds::Name;
use crate::bounded::table;
use crate::scene::Scene;
use crate::{Evicted, GroupKind, GroupRow, Selector, SourceRow, SourceState, Stall, Table};
use foldhash::HashMap;
use sinckit_wire::Nanos;

/// A source is late if its lag is so many times the median of its group's.
const LAGGING: Nanos = 4;

impl Groups {
    pub fn stalls(&self, scene: &Scene) -> Table<Stall> {
        self.stalls.table(scene)
    }

    pub fn count_evicted(&self, evicted: &mut Evicted) {
        (evicted.groups, evicted.registers) = (self.groups.evicted, self.registers.0.evicted);
        (evicted.sources, evicted.batches) = (self.evicted_sources, self.evicted_batches);
    }

    pub fn table(&self, scene: &Scene) -> Table<GroupRow> {
        let mut registers: HashMap<u32, Vec<(u32, &Register)>> = HashMap::default();
        for (&(group, key, _), register) in self.registers.0.iter() {
            registers.entry(group).or_default().push((key, register));
        }
        let rank = |group: &&Group| (group.stall.is_some(), group.stalls > 0, group.last.time);
        table(self.groups.iter(), scene.config.rows, rank, |&id, group| {
            self.row(id, group, registers.get(&id).map_or(&[], Vec::as_slice), scene)
        })
    }

    fn row(
        &self,
        id: u32,
        group: &Group,
        registers: &[(u32, &Register)],
        scene: &Scene,
    ) -> GroupRow {
        let registers = registers.iter().filter(|(_, register)| register.era[0] == group.life);
        let locks =
            registers.clone().filter_map(|&(key, it)| Some((key, (it.last, it.lock.as_ref()?))));
        let counters =
            registers.filter(|(_, it)| it.lock.is_none() && group.kind != GroupKind::Lock);
        let of_key = |key| Selector::new(format!("sinc.group == {id} && sinc.key == {key}"));
        let operation = scene.profile.sinc.operations.get(group.op);
        let rows = scene.config.rows;
        GroupRow {
            group: id,
            kind: group.kind,
            operation: operation.map_or(format!("code {:#06x}", group.op), |it| it.to_string()),
            other_operations: group.is_mixed,
            expected_sources: group.expected,
            requests: group.requests,
            repeats: group.repeats,
            rate: group.series.rate(&scene.clock),
            history: group.series.history(&scene.clock),
            batches: group.batches,
            latency: group.latency.percentiles(),
            spread: group.spread.percentiles(),
            stalls: group.stalls,
            stalled: group.stall.is_some() || locks.clone().any(|(_, (_, lock))| lock.is_stalled()),
            last_seq: group.last_seq,
            last: group.last,
            sources: self.sources(id, group, scene),
            locks: table(
                locks,
                rows,
                |it| (it.1.is_stalled(), it.0),
                |key, it| it.1.row(key, of_key(key)),
            ),
            sequencers: table(
                counters.copied(),
                rows,
                |it| it.last,
                |key, it| it.counter.row(key, of_key(key)),
            ),
            selector: Selector::new(format!("sinc.group == {id}")),
        }
    }

    fn sources(&self, id: u32, group: &Group, scene: &Scene) -> Table<SourceRow> {
        let hosts = group.sources.iter().filter(|source| !source.is_node);
        let mut lags: Vec<Nanos> = hosts.clone().map(|source| source.lag).collect();
        lags.sort_unstable();
        let median_lag = lags.get(lags.len() / 2).copied().unwrap_or(0);
        let median_lag = if lags.len() == 2 { lags[0] } else { median_lag };
        let patience = scene.profile.sinc.timeout.0 / 10;
        let is_awaited = |source: &Source| {
            let next = source.furthest.map(|seq| Name::new(id, seq.wrapping_add(1), None));
            next.and_then(|name| self.rounds.get(name)).is_some_and(|round| {
                let waited = scene.clock.now - scene.clock.disorder - round.began.time;
                round.result.is_none() && waited > patience.max(2 * group.spread.quantile(0.5))
            })
        };
        let state = |source: &Source| match source.missed_at {
            Some(time) if source.last.time <= time || source.owes.is_some() => SourceState::Silent,
            _ if source.lag > patience.max(LAGGING * median_lag) || is_awaited(source) => {
                SourceState::Late
            }
            _ => SourceState::Ok,
        };
        let seen = hosts.map(|source| (source.id, (state(source), Some(source))));
        let listed = scene.setup.groups.get(&id).into_iter().flat_map(|listed| &listed.sources);
        // One that is only out of the capture's sight is not silent.
        let unseen_state = if group.stall.is_some() && group.batches.done == 0 {
            SourceState::Silent
        } else {
            SourceState::Ok
        };
        let unseen =
            listed.filter(|&&id| group.slot(id).is_none()).map(|&id| (id, (unseen_state, None)));
        let rank = |it: &(SourceState, Option<&Source>)| (it.0 as u8, it.1.is_some());
        table(seen.chain(unseen), scene.config.rows, rank, |source_id, (state, source)| SourceRow {
            source: source_id,
            state,
            address: source.and_then(|source| source.address),
            requests: source.map_or(0, |source| source.requests),
            missed: source.map_or(0, |source| source.missed),
            lag: source.map_or(0, |source| source.lag),
            last_seq: source.map(|source| source.last_seq),
            last: source.map(|source| source.last),
            selector: Selector::new(format!("sinc.group == {id} && sinc.source == {source_id}")),
        })
    }
}
