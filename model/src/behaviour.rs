//! How a node departs from the reference.

use crate::design::Design;
use crate::proxy::Proxy;
use crate::switch::{Managed, Orders, Switch};
use crate::{Node, destination, faults, int, variations};
use sinckit_wire::{Port, Profile, Role, Setup, text};

/// Those that a node can play.
pub(crate) const ROLES: [Role; 9] = [
    Role::Switch,
    Role::IngressProxy,
    Role::EgressProxy,
    Role::Destination,
    Role::CcmSwitch,
    Role::CcmHost,
    Role::IntSource,
    Role::IntTransit,
    Role::IntSink,
];

/// The default is the reference.
#[derive(Clone, Debug, Default)]
pub struct Behaviour {
    pub faults: Vec<&'static Fault>,
    pub variations: Vec<&'static Variation>,
    /// For the variations that draw lots. No fault does.
    pub seed: u64,
}

/// A defect that breaks a rule under some traffic.
#[derive(Clone, Debug)]
pub struct Fault {
    pub name: &'static str,
    /// What goes wrong, and on which traffic.
    pub summary: &'static str,
    /// The ids of the rules that may name it, best first.
    pub rules: &'static [&'static str],
    pub(crate) install: fn(&mut Design),
}

impl Fault {
    /// Those of the switch.
    pub fn all() -> &'static [Self] {
        Self::of(Role::Switch)
    }

    pub fn of(role: Role) -> &'static [Self] {
        faults::of(role)
    }

    pub fn applies_to(&self, role: Role) -> bool {
        Self::of(role).iter().any(|fault| fault.name == self.name)
    }

    /// One of any role. The error names the nearest fault.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        find("fault", name, ROLES.into_iter().flat_map(Self::of), |fault| fault.name)
    }
}

/// A difference from the reference that breaks no rule under any traffic.
#[derive(Debug)]
pub struct Variation {
    pub name: &'static str,
    pub summary: &'static str,
    /// It forwards some executable requests, which a judge has to be told to allow.
    pub falls_back: bool,
    pub(crate) roles: &'static [Role],
    pub(crate) install: fn(&mut Design),
}

impl Variation {
    /// Each applies to the switch, and some to other roles too.
    pub fn all() -> &'static [Self] {
        variations::ALL
    }

    /// Those of a role, of which the INT roles have their own.
    pub fn of(role: Role) -> impl Iterator<Item = &'static Self> + Clone {
        Self::of_any_role().filter(move |variation| variation.applies_to(role))
    }

    fn of_any_role() -> impl Iterator<Item = &'static Self> + Clone {
        Self::all().iter().chain(int::variations::ALL)
    }

    pub fn applies_to(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    /// The error names the nearest variation.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        find("variation", name, Self::of_any_role(), |variation| variation.name)
    }
}

fn find<'a, T>(
    what: &str,
    name: &str,
    all: impl Iterator<Item = &'a T> + Clone,
    name_of: fn(&T) -> &'static str,
) -> Result<&'a T, String> {
    all.clone()
        .find(|item| name_of(item).eq_ignore_ascii_case(name))
        .ok_or_else(|| text::unknown(what, name, all.map(name_of)))
}

/// The node that plays a role, as [`switch`] is for the switch's.
///
/// It fails for a role that passes no frames on, and for a fault or a variation of another role.
pub fn node(
    role: Role,
    profile: &Profile,
    setup: &Setup,
    behaviour: &Behaviour,
) -> Result<Box<dyn Node>, String> {
    if !ROLES.contains(&role) {
        let roles = ROLES.map(Role::name).join(", ");
        return Err(format!("no node plays the role `{role}`; there is one for each of {roles}"));
    }
    let misfit = |what: &str, name: &str, fits: &dyn Fn(Role) -> bool| {
        let roles: Vec<&str> =
            ROLES.into_iter().filter(|&role| fits(role)).map(Role::name).collect();
        Err(format!(
            "the {what} `{name}` is not for the {role}, but for the {}",
            roles.join(", the ")
        ))
    };
    if let Some(fault) = behaviour.faults.iter().find(|fault| !fault.applies_to(role)) {
        return misfit("fault", fault.name, &|role| fault.applies_to(role));
    }
    if let Some(variation) = behaviour.variations.iter().find(|one| !one.applies_to(role)) {
        return misfit("variation", variation.name, &|role| variation.applies_to(role));
    }
    if matches!(role, Role::CcmSwitch | Role::CcmHost) {
        return crate::fabric::device(role, profile, setup, behaviour);
    }
    if role == Role::Switch && setup.has_trees() && setup.sole_switch().is_none() {
        let hint = "name the one to play as the setup's `topology.device`";
        return Err(format!("the trees have several switches; {hint}"));
    }
    if int::ROLES.contains(&role) {
        return int::device(role, profile, setup, behaviour);
    }
    Ok(build(role, profile, setup, behaviour))
}

/// The number of ports of a [`node()`] that chooses among them itself. They count from 0, and
/// [`crate::DESTINATION_PORT`] means nothing to it.
pub fn keeps_ports(role: Role, setup: &Setup) -> Option<Port> {
    match role {
        Role::CcmSwitch | Role::CcmHost => crate::fabric::device_ports(role, setup),
        _ if int::ROLES.contains(&role) => int::device_ports(role, setup),
        _ => None,
    }
}

/// A SINC switch, whose outputs come in time order and take no time unless a behaviour delays them.
///
/// The order of the faults and the variations does not matter, nor does naming one twice. A fault
/// of another role has no effect.
pub fn switch(profile: &Profile, setup: &Setup, behaviour: &Behaviour) -> Box<dyn Node> {
    build(Role::Switch, profile, setup, behaviour)
}

/// A [`switch`] that is the node `name` of the trees that `orders` give it.
pub fn managed_switch(
    profile: &Profile,
    name: &str,
    behaviour: &Behaviour,
    orders: &Orders,
) -> Box<dyn Node> {
    let mut design = Design::new(profile, &Setup::default(), behaviour.seed);
    design.tree_node = Some(name.into());
    assemble(design, Role::Switch, behaviour, |design| {
        Box::new(Managed { switch: Switch::new(design), orders: orders.clone() })
    })
}

fn build(role: Role, profile: &Profile, setup: &Setup, behaviour: &Behaviour) -> Box<dyn Node> {
    let mut design = Design::new(profile, setup, behaviour.seed);
    design.tree_node.take_if(|_| role != Role::Switch);
    if role == Role::Destination {
        destination::install(&mut design);
    }
    assemble(design, role, behaviour, |design| match role {
        Role::IngressProxy | Role::EgressProxy => Box::new(Proxy::new(design, role)),
        _ => Box::new(Switch::new(design)),
    })
}

fn assemble(
    mut design: Design,
    role: Role,
    behaviour: &Behaviour,
    core: impl FnOnce(Design) -> Box<dyn Node>,
) -> Box<dyn Node> {
    // Faults come last, so that they have the last word at each decision.
    for variation in Variation::all() {
        if behaviour.variations.iter().any(|chosen| chosen.name == variation.name) {
            (variation.install)(&mut design);
        }
    }
    for fault in Fault::of(role) {
        if behaviour.faults.iter().any(|chosen| chosen.name == fault.name) {
            (fault.install)(&mut design);
        }
    }
    let wrappers = std::mem::take(&mut design.wrappers);
    wrappers.into_iter().fold(core(design), |node, wrap| wrap(node))
}
