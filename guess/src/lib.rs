//! A profile inferred from captures.
