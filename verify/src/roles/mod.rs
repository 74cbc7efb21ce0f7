//! The roles that need no trial. A destination is tried like a switch, in `trial/destination.rs`.

mod host;
mod proxy;
mod tunnel;

pub(crate) use host::Hosts;
pub(crate) use proxy::{judge_proxy, name_of_output};
