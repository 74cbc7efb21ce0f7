//! Two profiles compared, and frames translated between them.

mod code_points;
mod codes;
mod congestion;
mod difference;
mod flow;
mod keys;
mod message;
mod notice;
mod offsets;
mod places;
mod reading;
mod reshape;
mod translator;

pub use difference::{Affects, Comparison, Difference, Kind, unclassified_keys};
pub use notice::{Account, Refusal, Remark};
pub use translator::Translator;
