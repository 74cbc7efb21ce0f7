//! The legal variations.

pub(crate) static ALL: &[crate::Variation] = &[];
