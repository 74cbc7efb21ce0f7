//! The conformance cases and their runner.
//!
//! A [`Case`] is a scenario tied to rules. A [`Runner`] crafts it for the profile, puts it through
//! a [`Device`] and has the verifier judge what comes out.

mod artifacts;
mod bench;
mod case;
mod catalogue;
mod device;
mod error;
mod evidence;
mod fit;
mod hosts;
mod live;
mod plan;
mod prepare;
pub mod render;
mod results;
mod runner;
mod seen;
mod surroundings;

pub use artifacts::Artifacts;
pub use bench::{Bench, Measurement, Measurements};
pub use case::Case;
pub use catalogue::Catalogue;
pub use device::{Device, Exchange, Model, Program, Trial};
pub use error::Error;
pub use live::{Live, LiveOptions, Wiring};
pub use plan::Plan;
pub use results::{CaseResult, CaseVerdict, Results};
pub use runner::Runner;
