//! The congestion check, and what the master is told.

use crate::predict::Series;
use crate::{Cluster, PortId, Threshold};
use serde::Serialize;
use sinckit_wire::Nanos;
use std::fmt;

/// A port is congested once so many of its last five intervals were hot, and until as many in a
/// row were not.
const SUSTAINED: u32 = 3;
const LAST_FIVE: u8 = 0b1_1111;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PortState {
    #[default]
    Calm,
    Predicted,
    Congested,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum NotificationKind {
    Congested,
    Predicted,
    Cleared,
}

/// A port's state has changed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Notification {
    pub time: Nanos,
    pub kind: NotificationKind,
    pub port: PortId,
    /// The one that raises the alarm.
    pub threshold: Threshold,
    /// One for each of the cluster's thresholds.
    pub probabilities: Vec<f32>,
}

impl fmt::Display for Notification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { port, threshold, .. } = self;
        let of_idle =
            if matches!(threshold, Threshold::Idle(_)) { " its idle latency" } else { "" };
        match self.kind {
            NotificationKind::Congested => write!(f, "port {port} is congested"),
            NotificationKind::Predicted => {
                write!(f, "port {port} is likely to exceed {threshold}{of_idle}")
            }
            NotificationKind::Cleared => write!(f, "port {port} is calm again"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Alarm {
    pub state: PortState,
    /// A bit for each interval, the latest lowest.
    hot: u8,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    index: usize,
    threshold: Threshold,
    probability: f32,
    queue: Option<u64>,
}

impl Rule {
    pub fn of(cluster: &Cluster) -> Self {
        let (index, alarm) = (cluster.alarm_index(), cluster.alarm);
        let (threshold, probability) = (cluster.thresholds[index], alarm.probability.0 as f32);
        Self { index, threshold, probability, queue: alarm.queue }
    }

    /// Judges the interval that has just closed, and says whether the state changed.
    pub fn apply(&self, series: &mut Series) -> bool {
        let (interval, outlook) = (series.history.ago(0), series.outlooks.get(self.index));
        let is_hot = interval.is_flagged
            || outlook.is_some_and(|outlook| outlook.above & 1 == 1)
            || self.queue.is_some_and(|limit| interval.queue >= limit as f32);
        let (steady, latest) = outlook.map_or((0.0, 0.0), |one| (one.steady, one.probability));
        let (before, hot) = (series.alarm.state, series.alarm.hot << 1 | u8::from(is_hot));
        let state = match before {
            PortState::Congested if hot.trailing_zeros() < SUSTAINED => PortState::Congested,
            _ if (hot & LAST_FIVE).count_ones() >= SUSTAINED => PortState::Congested,
            _ if steady >= self.probability => PortState::Predicted,
            PortState::Predicted if latest >= self.probability / 2.0 => PortState::Predicted,
            _ => PortState::Calm,
        };
        series.alarm = Alarm { state, hot };
        state != before
    }

    pub fn notify(
        &self,
        time: Nanos,
        port: PortId,
        series: &Series,
        of: PortState,
    ) -> Notification {
        let kind = match of {
            PortState::Calm => NotificationKind::Cleared,
            PortState::Predicted => NotificationKind::Predicted,
            PortState::Congested => NotificationKind::Congested,
        };
        let probabilities = series.probabilities();
        Notification { time, kind, port, threshold: self.threshold, probabilities }
    }
}
