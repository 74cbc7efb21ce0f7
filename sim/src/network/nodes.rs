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
        Self { machine, due: Nanos::MAX }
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
