//! The switches and hosts.

use sinckit_model::fabric::{Counters, Host, Plan, Switch};
use sinckit_model::{Behaviour, Node, int};
use sinckit_wire::{Nanos, Profile, Setup};
use std::rc::Rc;

pub(super) enum Machine {
    Switch(Box<Switch>),
    Host(Box<Host>),
}

pub(super) struct Station {
    pub machine: Machine,
    /// The node's deadline, as last read.
    pub due: Nanos,
    /// The earliest of its timers in the calendar.
    timer: Nanos,
    /// The others, latest first. Timers are never cancelled, and none is set behind another, so a
    /// deadline that moves with every packet does not fill the calendar.
    later_timers: Vec<Nanos>,
}

impl Station {
    pub fn new(
        plan: &Rc<Plan>,
        profile: &Profile,
        setup: &Setup,
        node: usize,
        behaviour: &Behaviour,
    ) -> Self {
        let machine = match plan.graph().is_host(node) {
            true => Machine::Host(Box::new(Host::new(plan, node, behaviour))),
            false => Machine::Switch(Box::new(build_switch(plan, profile, setup, node, behaviour))),
        };
        Self { machine, due: Nanos::MAX, timer: Nanos::MAX, later_timers: Vec::new() }
    }

    #[inline]
    pub fn node(&mut self) -> &mut dyn Node {
        match &mut self.machine {
            Machine::Switch(switch) => &mut **switch,
            Machine::Host(host) => &mut **host,
        }
    }

    pub fn counters(&self) -> Option<Counters> {
        match &self.machine {
            Machine::Switch(switch) => Some(switch.counters()),
            Machine::Host(_) => None,
        }
    }

    /// Reads the deadline, and gives it if it needs a timer.
    #[inline]
    pub fn new_timer(&mut self, earliest: Nanos) -> Option<Nanos> {
        self.due = self.node().deadline().map_or(Nanos::MAX, |due| due.max(earliest));
        (self.due < self.timer).then(|| {
            self.later_timers.push(std::mem::replace(&mut self.timer, self.due));
            self.due
        })
    }

    #[inline]
    pub fn timer_rang(&mut self) {
        self.timer = self.later_timers.pop().unwrap_or(Nanos::MAX);
    }
}

fn build_switch(
    plan: &Rc<Plan>,
    profile: &Profile,
    setup: &Setup,
    node: usize,
    behaviour: &Behaviour,
) -> Switch {
    let mut switch = Switch::new(plan, node, behaviour);
    if let Some(stage) = int::Stage::in_fabric(profile, setup, plan.graph(), node, behaviour) {
        switch.set_egress(Box::new(stage));
    }
    switch
}
