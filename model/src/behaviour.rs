//! How a switch departs from the reference.

use crate::design::Design;
use crate::switch::Switch;
use crate::{Node, faults, variations};
use sinckit_wire::{Profile, Setup, text};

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
    pub fn all() -> &'static [Self] {
        faults::all()
    }

    /// The error names the nearest fault.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        find("fault", name, Self::all(), |fault| fault.name)
    }
}

/// A difference from the reference that breaks no rule under any traffic.
#[derive(Debug)]
pub struct Variation {
    pub name: &'static str,
    pub summary: &'static str,
    /// It forwards some executable requests, which a judge has to be told to allow.
    pub falls_back: bool,
    pub(crate) install: fn(&mut Design),
}

impl Variation {
    pub fn all() -> &'static [Self] {
        variations::ALL
    }

    /// The error names the nearest variation.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        find("variation", name, Self::all(), |variation| variation.name)
    }
}

fn find<'a, T>(
    what: &str,
    name: &str,
    all: &'a [T],
    name_of: fn(&T) -> &'static str,
) -> Result<&'a T, String> {
    all.iter()
        .find(|item| name_of(item).eq_ignore_ascii_case(name))
        .ok_or_else(|| text::unknown(what, name, all.iter().map(name_of)))
}

/// A SINC switch, whose outputs come in time order and take no time unless a behaviour delays them.
///
/// The order of the faults and the variations does not matter, nor does naming one twice.
pub fn switch(profile: &Profile, setup: &Setup, behaviour: &Behaviour) -> Box<dyn Node> {
    let mut design = Design::new(profile, setup, behaviour.seed);
    // Faults come last, so that they have the last word at each decision.
    for variation in Variation::all() {
        if behaviour.variations.iter().any(|chosen| chosen.name == variation.name) {
            (variation.install)(&mut design);
        }
    }
    for fault in Fault::all() {
        if behaviour.faults.iter().any(|chosen| chosen.name == fault.name) {
            (fault.install)(&mut design);
        }
    }
    let wrappers = std::mem::take(&mut design.wrappers);
    wrappers.into_iter().fold(Box::new(Switch::new(design)), |node, wrap| wrap(node))
}
