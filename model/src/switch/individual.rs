//! Requests that are executed at once: `fetch-add`, `cas`, `start` and `end`.

use super::capacity::CAPACITY;
use super::{Reason, Request, Switch};
use crate::Sink;
use crate::design::Design;
use foldhash::HashMap;
use sinckit_ops::{Atomic, ElementType, Operator};
use sinckit_wire::sinc::Operand;
use sinckit_wire::{Register, RequestRepeat};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct RegisterName {
    pub group: u32,
    pub element: ElementType,
    pub key: u32,
}

/// What a request does to its register.
pub(crate) struct Update {
    pub register: RegisterName,
    pub element: ElementType,
    pub atomic: Atomic,
    /// The result.
    pub old: u64,
    pub new: u64,
}

pub(crate) struct Access {
    /// `start` and `end` have none.
    pub update: Option<Update>,
    /// Otherwise the request is forwarded.
    pub answered: bool,
}

impl Access {
    /// Forwards the request without effect.
    pub fn fall_back(&mut self) {
        *self = Self { update: None, answered: false };
    }
}

/// Whose registers go back to 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wipe {
    Nothing,
    Group,
    EveryGroup,
}

#[derive(Default)]
pub(super) struct Registers {
    /// By Group ID, then type and key.
    by_group: HashMap<u32, HashMap<(ElementType, u32), u64>>,
    len: usize,
}

impl Registers {
    pub fn preset(design: &mut Design) -> Self {
        let mut registers = Self::default();
        for (group, register) in design.setup.registers().collect::<Vec<_>>() {
            registers.set(design, group, &[register]);
        }
        registers
    }

    pub fn set(&mut self, design: &mut Design, group: u32, given: &[Register]) {
        for register in given {
            let mut name = RegisterName { group, element: register.element, key: register.key };
            design.hooks.address(&mut name);
            self.write(name, register.value);
        }
    }

    pub fn forget_group(&mut self, group: u32) {
        self.len -= self.by_group.remove(&group).map_or(0, |registers| registers.len());
    }

    #[inline]
    fn has_room_for(&self, update: &Update) -> bool {
        self.len.max(self.by_group.len()) < CAPACITY || update.old != 0 || update.new == 0
    }

    #[inline]
    fn read(&self, name: RegisterName) -> u64 {
        let value =
            self.by_group.get(&name.group).and_then(|group| group.get(&(name.element, name.key)));
        value.copied().unwrap_or(0)
    }

    /// A register that holds 0 takes no memory, so a released lock leaves nothing behind.
    #[inline]
    fn write(&mut self, name: RegisterName, value: u64) {
        let key = (name.element, name.key);
        if value != 0 {
            let group = self.by_group.entry(name.group).or_default();
            self.len += usize::from(group.insert(key, value).is_none());
        } else if let Some(group) = self.by_group.get_mut(&name.group) {
            self.len -= usize::from(group.remove(&key).is_some());
        }
    }
}

impl Switch {
    pub(super) fn execute(&mut self, request: &Request<'_>, sink: &mut Sink<'_>) {
        let digest = request.digest();
        let saves = self.design.profile.sinc.repeats.request != RequestRepeat::Execute
            && request.operation.operator() != Operator::End;
        if let Some(result) = self.last_requests.recall(request, digest) {
            return self.answer_with(request, Reason::Recalled, result, sink);
        }

        let mut access = Access { update: self.update(request), answered: true };
        self.design.hooks.access(request, &mut access);
        if access.update.as_ref().is_some_and(|update| !self.registers.has_room_for(update)) {
            self.overflow.declined += 1;
            access.fall_back();
        }
        if let Some(update) = &access.update {
            self.registers.write(update.register, update.new);
        }
        if !access.answered {
            self.last_requests.forget(request);
            return self.pass(&request.frame, request.packet, Reason::Declined, sink);
        }
        if !request.operation.operator().is_atomic() {
            self.start_or_end(request, sink);
        }
        let result = access.update.map_or(0, |update| update.old);
        if saves {
            self.overflow.forgotten += self.last_requests.save(request, digest, result);
        }
        self.answer_with(request, Reason::Result, result, sink);
    }

    #[inline]
    fn update(&mut self, request: &Request<'_>) -> Option<Update> {
        let element = request.operation.element()?;
        let operands = self.design.profile.sinc.operands_of(request.operation);
        let (key, atomic) = operands.request(request.data())?;
        let mut register = RegisterName { group: request.header.group, element, key };
        self.design.hooks.address(&mut register);
        let old = self.registers.read(register) & element.mask();
        Some(Update { register, element, atomic, old, new: atomic.apply(element, old) })
    }

    /// Releases the held packets of a group, and drops its saved results.
    pub(super) fn forget_requests(&mut self, group: u32, sink: &mut Sink<'_>) {
        self.release_group(group, sink);
        self.saved.forget_group(group);
        self.last_requests.forget_group(group);
    }

    fn start_or_end(&mut self, request: &Request<'_>, sink: &mut Sink<'_>) {
        let group = request.header.group;
        let mut wipe = Wipe::Nothing;
        if request.operation.operator() == Operator::End {
            self.forget_requests(group, sink);
            wipe = Wipe::Group;
        }
        self.design.hooks.wipe(request, &mut wipe);
        match wipe {
            Wipe::Nothing => {}
            Wipe::Group => self.registers.forget_group(group),
            Wipe::EveryGroup => self.registers = Registers::default(),
        }
    }

    #[inline]
    fn answer_with(
        &mut self,
        request: &Request<'_>,
        reason: Reason,
        result: u64,
        sink: &mut Sink<'_>,
    ) {
        let operands = self.design.profile.sinc.operands_of(request.operation);
        let fill = |data: &mut [u8]| operands.write(Operand::Result, data, result);
        self.answer(request, reason, fill, sink);
    }
}
