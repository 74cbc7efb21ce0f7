//! Predicts each port's latency from INT, and steers HPC jobs around it.
//!
//! A [`TrailReader`] turns packets into [`Trail`]s. The [`Controller`] of a [`Cluster`] takes those
//! and gives [`Forecast`]s, [`Notification`]s and a [`CostTable`], with which a [`Master`] places
//! and moves jobs. A [`Study`] trains a [`Model`] offline and scores it. The caller gives the time.

mod alarm;
mod cluster;
mod controller;
mod costs;
mod master;
mod port;
mod predict;
mod study;
mod threshold;
mod trail;

pub use alarm::{Notification, NotificationKind, PortState};
pub use cluster::Cluster;
pub use controller::{Controller, Forecast};
pub use costs::{CostRow, CostTable};
pub use master::{Job, Master, Move};
pub use port::PortId;
pub use predict::Model;
pub use study::{Score, Study};
pub use threshold::Threshold;
pub use trail::{Hop, Trail, TrailReader};
