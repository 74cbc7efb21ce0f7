//! What faults and variations are shown at an INT node, and may overrule.

use sinckit_wire::craft::telemetry::{Carried, Metadata};
use sinckit_wire::{Duty, FieldTable, Frame, Packet, Profile, Slot};

/// What a node has read of a packet, and how it means to treat it.
pub(crate) struct Passage {
    pub duty: Duty,
    pub carried: Option<Carried>,
    pub metadata: Metadata,
    pub mtu: usize,
    /// Whether a checksum complement that is asked for is used.
    pub by_complement: bool,
    /// Whether a sink's own hop goes on the stack that it quotes, and not beside it.
    pub stacks_at_sink: bool,
    /// Whether a source clears a DSCP that would pass for INT's.
    pub guards_dscp: bool,
    /// Whether a sink discards a packet whose shim does not say what follows.
    pub checks_payload: bool,
}

/// What a node did to a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deed {
    /// Nothing that concerns INT.
    Passed,
    /// It added INT, with its own hop where there is one and it fits.
    Added,
    /// It left the INT as it was: MX, or a stack that it cannot push on.
    Kept,
    Pushed,
    /// It found no hops left.
    Exceeded,
    /// Its hop did not fit the MTU.
    Skipped,
    /// It reported the stack, and began a new one.
    Restarted,
    Removed,
    /// It was a copy, or no receiver could read it.
    Discarded,
}

pub(crate) struct Outgoing<'a> {
    pub deed: Deed,
    /// As it came to the stage.
    pub before: Editor<'a>,
    pub after: Editor<'a>,
    /// Of the link, whatever the node took it for.
    pub mtu: usize,
    /// Further frames for the same port.
    pub following: &'a mut Vec<Vec<u8>>,
}

/// A frame by the names of its fields. Each is the first of its name, and may be absent.
pub(crate) struct Editor<'a> {
    pub bytes: &'a mut Vec<u8>,
    pub profile: &'a Profile,
    pub table: &'a FieldTable,
}

impl Editor<'_> {
    pub fn walk(&self) -> Packet {
        Packet::walk(&Frame::ethernet(0, self.bytes), self.profile)
    }

    pub fn locate(&self, name: &str) -> Option<Slot> {
        let field = self.table.get(name).expect("hooks name fields that exist");
        self.table.locate(field, 0, &self.walk(), self.bytes)
    }

    pub fn get(&self, name: &str) -> Option<u128> {
        self.locate(name).map(|slot| slot.get(self.bytes))
    }

    /// The other checksums follow.
    pub fn update(&mut self, name: &str, change: impl FnOnce(u128) -> u128) {
        if let Some(slot) = self.locate(name) {
            self.edit(|bytes| slot.set(bytes, change(slot.get(bytes))));
        }
    }

    pub fn set(&mut self, name: &str, value: u128) {
        self.update(name, |_| value);
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut [u8])) {
        self.walk().edit(self.bytes, change);
    }

    pub fn carried(&self) -> Option<Carried> {
        Carried::find(&self.walk(), self.bytes)
    }
}
