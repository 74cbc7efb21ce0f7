//! The host that finishes what the switch left undone (draft §6).
//!
//! It computes as a switch does, but with no limits and more patience, and nothing lies behind it
//! to fall back on. What it sends on is what its application gets.

use crate::design::Design;
use crate::switch::{Output, Reason};
use foldhash::HashMap;
use sinckit_ops::{Mode, Operator};
use sinckit_wire::sinc::Header;
use sinckit_wire::{Limits, Nanos, Repeats, SincProfile};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::rc::Rc;

/// Where `rs-encode` has the index in its data.
const INDEX_AT: usize = 1;

/// Turns the design of a switch into that of a destination.
pub(crate) fn install(design: &mut Design) {
    design.profile.limits = Limits::default();
    design.counts_partials = design.setup.has_trees();
    let sinc = &mut design.profile.sinc;
    sinc.timeout = sinc.retain;
    sinc.repeats = Repeats::default();
    let sinc = sinc.clone();
    let delivered = Rc::new(RefCell::new(Delivered::new(sinc.retain.0)));

    design.on_read(|arrival, reading| {
        reading.in_setup = true;
        let is_end = arrival.operation.is_some_and(|known| known.operator() == Operator::End);
        // An `end` that the switch executed ends the group here too. A damaged result is no result.
        reading.header.done &= !(reading.damaged || is_end && !reading.header.loopback);
    });

    let known = delivered.clone();
    design.on_access(move |request, access| {
        let (header, mut known) = (&request.header, known.borrow_mut());
        known.retire(request.frame.time);
        if request.operation.operator() == Operator::End {
            known.forget_group(header.group);
        } else if !header.loopback && known.has(header.group, &Name::of_request(header)) {
            access.fall_back();
        }
    });

    design.on_output(move |output| {
        let header = output.header();
        let is_due = match output.reason {
            Reason::Transit => true,
            // It goes to a source, which asks again if it has lost one.
            _ if output.is_result() && header.loopback => true,
            Reason::Done | Reason::Result | Reason::Recalled => Name::of_result(output, &sinc)
                .is_none_or(|name| {
                    delivered.borrow_mut().add(header.group, name, output.frame.time)
                }),
            _ => false,
        };
        if !is_due {
            output.discard();
        }
    });
}

/// Tells the results of one group apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Name {
    seq: u32,
    op: u16,
    /// A batch's one result may be built from the packet of any source.
    source: Option<u16>,
    parity: Option<u8>,
}

impl Name {
    fn of_request(header: &Header) -> Self {
        Self { seq: header.seq, op: header.op, source: Some(header.source), parity: None }
    }

    /// An `end` has none, since each one is executed.
    fn of_result(output: &Output<'_>, profile: &SincProfile) -> Option<Self> {
        let header = output.header();
        let mut name = Self::of_request(&header);
        let operator = profile.operations.get(header.op).map(|operation| operation.operator());
        if operator.is_some_and(|operator| operator.mode() == Mode::Batch) && !header.loopback {
            name.source = None;
        }
        if operator == Some(Operator::RsEncode) {
            let at = profile.offset.data_start(header.offset) + INDEX_AT;
            name.parity = output.packet.message(&output.frame.bytes)?.bytes.get(at).copied();
        }
        (operator != Some(Operator::End)).then_some(name)
    }
}

/// What the application got within `retain`.
struct Delivered {
    retain: Nanos,
    by_group: HashMap<u32, HashMap<Name, Nanos>>,
    /// Oldest first.
    queue: VecDeque<(Nanos, u32, Name)>,
}

impl Delivered {
    fn new(retain: Nanos) -> Self {
        Self { retain, by_group: HashMap::default(), queue: VecDeque::new() }
    }

    fn has(&self, group: u32, name: &Name) -> bool {
        self.by_group.get(&group).is_some_and(|names| names.contains_key(name))
    }

    /// Says whether it is new.
    fn add(&mut self, group: u32, name: Name, now: Nanos) -> bool {
        self.retire(now);
        let is_new = !self.has(group, &name);
        if is_new {
            self.by_group.entry(group).or_default().insert(name, now);
            self.queue.push_back((now, group, name));
        }
        is_new
    }

    fn forget_group(&mut self, group: u32) {
        self.by_group.remove(&group);
    }

    fn retire(&mut self, now: Nanos) {
        while let Some(&(time, group, name)) = self.queue.front()
            && now.saturating_sub(time) >= self.retain
        {
            self.queue.pop_front();
            if let Entry::Occupied(mut names) = self.by_group.entry(group)
                && names.get().get(&name) == Some(&time)
            {
                names.get_mut().remove(&name);
                if names.get().is_empty() {
                    names.remove();
                }
            }
        }
    }
}
