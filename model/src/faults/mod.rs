//! The named faults, by the part of a device that has them.
//!
//! None draws lots, and a few hundred packets trigger any of them.

mod arithmetic;
mod batches;
mod egress;
mod parser;
mod registers;

use crate::Fault;
use std::sync::LazyLock;

// Lists of rules that several faults share.
const FALLS_BACK: &[&str] = &["sinc.fallback", "sinc.executes"];
const VANISHES: &[&str] = &["sinc.lost", "batch.timeout"];
const COMES_EARLY: &[&str] = &["batch.complete", "batch.value", "batch.once", "sinc.unchanged"];

pub(crate) fn all() -> &'static [Fault] {
    static ALL: LazyLock<Vec<Fault>> = LazyLock::new(|| {
        [parser::FAULTS, arithmetic::FAULTS, batches::FAULTS, registers::FAULTS, egress::FAULTS]
            .concat()
    });
    &ALL
}
