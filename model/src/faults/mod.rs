//! The named faults, by the part of a device that has them.
//!
//! None draws lots, and a few hundred packets trigger any of them.

mod arithmetic;
mod batches;
mod carriers;
mod destination;
mod egress;
mod erasure;
mod parser;
mod proxies;
mod registers;
mod trees;

use crate::Fault;
use sinckit_wire::Role;
use std::sync::LazyLock;

// Lists of rules that several faults share.
const FALLS_BACK: &[&str] = &["sinc.fallback", "sinc.executes"];
const WRONG_CHECKSUM: &[&str] = &["sinc.checksum"];
const WRONG_VALUE: &[&str] = &["batch.value"];
const VANISHES: &[&str] = &["sinc.lost", "batch.timeout"];
const COMES_EARLY: &[&str] = &["batch.complete", "batch.value", "batch.once", "sinc.unchanged"];

pub(crate) fn of(role: Role) -> &'static [Fault] {
    static OF_SWITCH: LazyLock<Vec<Fault>> = LazyLock::new(|| {
        [
            parser::FAULTS,
            arithmetic::FAULTS,
            batches::FAULTS,
            registers::FAULTS,
            egress::FAULTS,
            carriers::FAULTS,
            erasure::FAULTS,
            trees::FAULTS,
        ]
        .concat()
    });
    static OF_PROXIES: LazyLock<[Vec<Fault>; 2]> = LazyLock::new(|| {
        [proxies::OF_INGRESS, proxies::OF_EGRESS].map(|own| [own, proxies::OF_BOTH].concat())
    });
    match role {
        Role::Switch => &OF_SWITCH,
        Role::IngressProxy => &OF_PROXIES[0],
        Role::EgressProxy => &OF_PROXIES[1],
        Role::Destination => destination::FAULTS,
        Role::CcmSwitch => crate::fabric::faults::OF_SWITCH,
        Role::CcmHost => crate::fabric::faults::OF_HOST,
        _ => crate::int::faults::of(role),
    }
}
