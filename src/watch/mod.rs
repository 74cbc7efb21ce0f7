//! Feeds a monitor and its verifier, for `top` and `monitor`.
//!
//! One thread reads frames into batches, one keeps the state, and one judges. They share the
//! batches, and where frames are live none of them waits for another: what is missed is counted.

mod batch;
mod feed;
mod inputs;
mod judging;
mod recording;
mod session;
mod supply;

pub use batch::Batch;
pub use feed::Feed;
pub use inputs::Inputs;
pub use session::{Limit, Plan, Progress, Session};
pub use supply::Survey;
