//! The screens, drawn from a simulated fabric.
//!
//! After a change that is meant, `INSTA_UPDATE=always` rewrites the snapshots.

mod keys;
mod looks;
mod screen;
