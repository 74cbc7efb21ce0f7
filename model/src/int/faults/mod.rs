//! The faults of INT nodes.

mod packets;
mod reports;
mod sink;
mod source;
mod transit;

use super::{Deed, Outgoing};
use crate::Fault;
use crate::design::Design;
use sinckit_wire::Role;
use std::sync::LazyLock;

pub(super) const IPV4: u128 = 0x0800;
/// The deeds that change a packet's length.
const RESIZED: &[Deed] = &[Deed::Added, Deed::Pushed, Deed::Restarted, Deed::Removed];

pub(crate) fn of(role: Role) -> &'static [Fault] {
    static BY_ROLE: LazyLock<[Vec<Fault>; 3]> = LazyLock::new(|| {
        let (all, pushers) = ([packets::OF_ALL, reports::FAULTS].concat(), packets::OF_PUSHERS);
        [
            [source::FAULTS, pushers, &all].concat(),
            [transit::FAULTS, pushers, &all].concat(),
            [sink::FAULTS, &all].concat(),
        ]
    });
    let index = super::ROLES.iter().position(|&known| known == role);
    index.map_or(&[], |index| &BY_ROLE[index])
}

fn after(
    design: &mut Design,
    deeds: &'static [Deed],
    mut change: impl FnMut(&mut Outgoing<'_>) + 'static,
) {
    design.on_int_output(move |output| {
        if deeds.contains(&output.deed) {
            change(output);
        }
    });
}

fn update(design: &mut Design, deeds: &'static [Deed], name: &'static str, to: fn(u128) -> u128) {
    after(design, deeds, move |output| output.after.update(name, to));
}

/// Gives these fields the values that they came with.
fn keep(design: &mut Design, deeds: &'static [Deed], names: &'static [&'static str]) {
    after(design, deeds, move |output| {
        for name in names {
            if let Some(old) = output.before.get(name) {
                output.after.set(name, old);
            }
        }
    });
}
