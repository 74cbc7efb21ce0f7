//! What outlasts one trial.

use crate::absence::Absences;
use crate::edges::Edges;
use crate::episode::{Episode, Follows, Name, Seen};
use crate::ledger::Ledger;
use crate::loose_ends::LooseEnds;
use crate::memory::Memory;
use crate::ports::Ports;
use crate::rebuild::Proofs;
use crate::register::Registers;
use crate::tally::Tally;
use crate::value::{Checker, Recent};
use crate::{Options, Rule, Shard};
use foldhash::HashMap;
use sinckit_wire::sinc::Header;
use sinckit_wire::{Limits, Nanos, Profile, Remit, RequestRepeat, Role, Setup};
use std::collections::{BTreeSet, VecDeque};

/// So many whole batches in a row are no repeats.
const NEW_WORK: u32 = 4;

#[derive(Debug)]
pub(crate) struct Court<'a> {
    pub profile: &'a Profile,
    pub setup: &'a Setup,
    pub role: Role,
    pub shard: Shard,
    /// The SINC packets of its groups.
    pub packets: u64,
    /// The switch's name in the setup's trees.
    pub node: Option<&'a str>,
    has_trees: bool,
    /// Those of the profile, if they bind this role.
    pub limits: Limits,
    /// A batch whose contributions all come within this is executable.
    pub patience: Nanos,
    pub edges: Edges,
    pub ledger: Ledger<'a>,
    pub tally: Tally,
    pub registers: Registers,
    pub loose_ends: LooseEnds,
    pub proofs: Proofs,
    pub absences: Absences,
    pub ports: Option<Ports<'a>>,

    pub(super) checker: Checker,
    pub(super) recent: Recent,
    /// The partials with L=1 of a node below the root, and the answers to them.
    pub(super) relayed: Memory,
    /// When an `end` went in, and for which group, while a batch could still be affected.
    pub(super) ends: VecDeque<(Nanos, u32)>,
    /// The SeqNum of each group's first whole batch, near the start of the captures.
    pub(super) first_whole: HashMap<u32, u32>,
    /// By group, near the start: the SeqNum that would go on a run of whole batches, and its length.
    runs: HashMap<u32, (u32, u32)>,
    /// By group and source, the first individual SeqNum, near the start of the captures.
    first_seq: HashMap<u64, u32>,
    /// By group and source, the last individual request and when it first came, where the profile
    /// pins repeats.
    last_request: HashMap<u32, HashMap<u16, (u64, Nanos)>>,
}

impl<'a> Court<'a> {
    /// `blur` is how far the two sides' clocks may be apart.
    pub fn new(profile: &'a Profile, setup: &'a Setup, options: &'a Options, blur: Nanos) -> Self {
        let (role, retain) = (options.role, profile.sinc.retain.0);
        let horizon = Self::wait(profile, role) + blur;
        let (limits, patience) = match (role, profile.sinc.timeout.0) {
            (Role::Destination, timeout) => {
                (Limits::default(), timeout.max(retain - timeout - profile.sinc.slack.0))
            }
            (_, timeout) => (profile.limits.clone(), timeout),
        };
        Self {
            profile,
            setup,
            role,
            shard: Shard::WHOLE,
            packets: 0,
            node: setup.sole_switch(),
            has_trees: setup.has_trees()
                && role != Role::Destination
                && !Rule::ProxyEncap.applies_to(role),
            relayed: Memory::new(retain + horizon),
            limits,
            patience,
            edges: Edges::new(horizon, retain),
            ledger: Ledger::new(options),
            tally: Tally::default(),
            registers: Registers::new(setup, options.capacity),
            loose_ends: LooseEnds::new(horizon, retain, role),
            ports: Ports::new(setup, options),
            proofs: Proofs::default(),
            absences: Absences::default(),
            checker: Checker::new(profile.sinc.arithmetic()),
            recent: Recent::default(),
            ends: VecDeque::new(),
            first_whole: HashMap::default(),
            runs: HashMap::default(),
            last_request: HashMap::default(),
            first_seq: HashMap::default(),
        }
    }

    /// The longest that an output is waited for. A destination waits out the switch's timeout.
    pub fn wait(profile: &Profile, role: Role) -> Nanos {
        let held = if role == Role::Destination { profile.sinc.retain.0 } else { 0 };
        held + profile.sinc.timeout.0 + profile.sinc.slack.0
    }

    pub fn name_of_wait(role: Role) -> &'static str {
        if role == Role::Destination { "retain + timeout + slack" } else { "timeout + slack" }
    }

    /// Whether the group has a tree, but nothing says which of its switches this is.
    #[inline]
    pub fn is_unplaced(&self, group: u32) -> bool {
        self.has_trees && self.node.is_none() && self.remit_in(group) == Remit::None
    }

    /// Whether this is a destination that the group's partials may reach.
    #[inline]
    pub fn is_behind_tree(&self, group: u32) -> bool {
        self.role == Role::Destination && self.remit_in(group) != Remit::Whole
    }

    fn remit_in(&self, group: u32) -> Remit<'a> {
        self.setup.remit(self.node, group, None)
    }

    /// The setup's lists are the switch's.
    #[inline]
    pub fn serves(&self, header: &Header) -> bool {
        self.setup.admits_on(self.remit(header), header.group, header.source)
            || self.role == Role::Destination
    }

    #[inline]
    pub fn remit(&self, header: &Header) -> Remit<'a> {
        if !self.has_trees {
            return Remit::Whole;
        }
        self.setup.remit(self.node, header.group, self.profile.sinc.operations.get(header.op))
    }

    /// How many sources complete a batch here.
    #[inline]
    pub fn quorum(&self, header: &Header) -> usize {
        match self.remit(header) {
            Remit::Node(node) => node.children.len(),
            _ => header.sources.into(),
        }
    }

    /// The ID and the children of a node that is below the root of a group's tree.
    #[inline]
    pub fn below_root(&self, group: u32) -> Option<(u16, &'a BTreeSet<u16>)> {
        match self.has_trees.then(|| self.remit_in(group))? {
            Remit::Node(node) => Some((node.id?, &node.children)),
            _ => None,
        }
    }

    /// Notes an `end` as it goes in. Every packet before `oldest` has been judged.
    pub fn note_end(&mut self, time: Nanos, group: u32, oldest: Nanos) {
        let over = self
            .ends
            .partition_point(|&(time, _)| time < oldest - self.edges.retain - self.edges.horizon);
        self.ends.drain(..over);
        self.ends.push_back((time, group));
        self.last_request.remove(&group);
    }

    /// Another shard's result may be what a stale slot still holds.
    pub fn note_outline(&mut self, episode: &Episode) {
        if let Some(result) = episode.first_result() {
            let start = self.profile.sinc.offset.data_start(result.header.offset);
            let data = result.message(&episode.bytes).bytes.get(start..);
            self.recent.push(episode.name, data.unwrap_or_default());
        }
    }

    /// Notes an individual request as it goes in.
    #[inline]
    pub fn note_request(&mut self, name: Name, seen: &Seen) -> Follows {
        let is_pinned = self.profile.sinc.repeats.request == RequestRepeat::Answer;
        let mut follows = Follows::Other;
        if self.edges.may_repeat_unseen(seen.time) {
            let seq = seen.header.seq;
            let first = self.first_seq.entry(name.stream()).or_insert(seq);
            if seq.wrapping_sub(*first) as i32 <= 0 {
                follows = Follows::Nothing;
            }
        }
        if !is_pinned {
            return follows;
        }
        let sources = self.last_request.entry(seen.header.group).or_default();
        match sources.insert(seen.header.source, (seen.print, seen.time)) {
            Some(last @ (print, time))
                if print == seen.print && seen.time - time < self.edges.retain =>
            {
                sources.insert(seen.header.source, last);
                Follows::Itself
            }
            _ => follows,
        }
    }

    #[inline]
    pub(super) fn note_whole(
        &mut self,
        batch: Name,
        time: Nanos,
        sources: impl ExactSizeIterator<Item = u16>,
    ) {
        // Every repeat from a lone source is a whole batch.
        let is_new = sources.len() > 1;
        self.absences.note_whole(batch.group, sources);
        self.note_progress(batch, time, is_new);
    }

    /// Notes a whole batch. Unless it is surely new work, it takes a run of SeqNums to show that.
    #[inline]
    pub(super) fn note_progress(&mut self, batch: Name, time: Nanos, is_new: bool) {
        if self.edges.may_repeat_unseen(time) {
            let (next, run) = self.runs.entry(batch.group).or_default();
            *run = if *next == batch.seq { *run + 1 } else { 1 };
            *next = batch.seq.wrapping_add(1);
            if is_new || *run >= NEW_WORK {
                self.first_whole.entry(batch.group).or_insert(batch.seq);
            }
        }
    }

    pub(super) fn was_ended(&self, group: u32, from: Nanos, to: Nanos) -> bool {
        let first = self.ends.partition_point(|&(time, _)| time < from);
        let mut within = self.ends.range(first..).take_while(|&&(time, _)| time <= to);
        within.any(|&(_, ended)| ended == group)
    }
}
