//! The named faults.

pub(crate) fn all() -> &'static [crate::Fault] {
    &[]
}
