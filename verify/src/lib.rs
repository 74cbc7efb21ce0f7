//! Frames to verdicts: is there a legal switch that turns this input into this output?
//!
//! The packets that share a name gather in an episode until nothing more can be waited for. A
//! trial then judges the episode as a whole, so the order of outputs never matters. What one
//! episode cannot settle goes on to the registers, the loose ends and the memory of names.

mod absence;
mod ccm;
mod clock;
mod conclusion;
mod edges;
mod episode;
mod fabric;
mod finding;
mod int;
mod intake;
mod judges;
mod lanes;
mod ledger;
mod loose_ends;
mod memory;
mod mirror;
mod options;
mod placement;
mod ports;
mod rebuild;
mod recent;
mod register;
mod report;
mod roles;
mod rule;
mod shard;
mod sides;
mod slots;
mod survey;
mod tally;
mod transit;
mod trial;
mod value;
mod verifier;

pub use fabric::Fabric;
pub use finding::{Finding, FrameRef, Side};
pub use judges::Judges;
pub use options::{Evidence, Options, Waiver, Waivers};
pub use rebuild::CodeProof;
pub use report::{OperationCounts, Report, RuleResult, RuleVerdict, Traffic, Verdict, WaiverUse};
pub use rule::{Level, Rule};
pub use shard::{Shard, ShardReport};
pub use sides::{CapturePort, Counts, Limit, OneCapture};
pub use value::ResultCheck;
pub use verifier::{Verifier, judge};
