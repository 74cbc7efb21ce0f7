//! The five screens.

mod congestion;
mod fabric;
mod findings;
mod group_card;
mod groups;
mod layout;
mod packets;
mod timeline;
mod topology;

pub use packets::Packets;
pub use topology::Heat;

use crate::pane::{Cell, Pane, States};
use crate::{Phase, Playback, figures};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sinckit_monitor::Snapshot;
use sinckit_wire::Nanos;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Groups,
    Congestion,
    Fabric,
    Findings,
    Packets,
}

/// All that a screen is made from.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub snapshot: &'a Snapshot,
    pub playback: &'a Playback,
    pub packets: &'a Packets,
    pub heat: Heat,
}

impl View {
    pub const ALL: [Self; 5] =
        [Self::Groups, Self::Congestion, Self::Fabric, Self::Findings, Self::Packets];

    pub fn name(self) -> &'static str {
        ["Groups", "Congestion", "Fabric", "Findings", "Packets"][self as usize]
    }

    /// In the order of the focus. There is always one.
    pub fn panes(self, scene: Scene<'_>, states: &mut States) -> Vec<Pane> {
        match self {
            Self::Groups => groups::panes(scene, states),
            Self::Congestion => congestion::panes(scene, states),
            Self::Fabric => fabric::panes(scene, states),
            Self::Findings => vec![states.arrange(findings::pane(scene))],
            Self::Packets => packets::panes(scene, states),
        }
    }

    /// Draws what is not a pane, and gives the place of each pane.
    pub fn lay_out(
        self,
        scene: Scene<'_>,
        panes: &[Pane],
        area: Rect,
        buffer: &mut Buffer,
    ) -> Vec<Rect> {
        match self {
            Self::Findings => findings::lay_out(scene, &panes[0], area, buffer),
            _ if panes.len() == 1 => vec![area],
            Self::Groups => groups::lay_out(scene, panes, area, buffer),
            Self::Congestion => congestion::lay_out(scene, panes, area, buffer),
            Self::Fabric => fabric::lay_out(scene, panes, area, buffer),
            Self::Packets => packets::lay_out(area),
        }
    }

    /// Whether it has anything to show, and how many things are wrong there.
    pub fn content(self, snapshot: &Snapshot) -> (bool, u64) {
        fn count<T>(rows: &[T], is_wrong: impl Fn(&T) -> bool) -> u64 {
            rows.iter().filter(|row| is_wrong(row)).count() as u64
        }
        let Snapshot { groups, congestion, fabric, findings, why_empty, .. } = snapshot;
        match self {
            Self::Groups => (groups.total > 0, count(&groups.rows, |group| group.stalled)),
            Self::Congestion => (
                why_empty.congestion.is_none(),
                count(&congestion.hot_spots.rows, |spot| spot.active),
            ),
            Self::Fabric => (fabric.nodes.total > 0, count(&fabric.ports.rows, |it| it.congested)),
            Self::Findings => (findings.table.total > 0, findings.table.total),
            Self::Packets => (snapshot.totals.frames > 0, 0),
        }
    }
}

impl Scene<'_> {
    pub fn elapsed(&self, time: Nanos) -> Nanos {
        time - self.snapshot.start.unwrap_or(time)
    }

    pub fn clock(&self, time: Nanos) -> String {
        let length = self.playback.extent.map_or(self.elapsed(self.snapshot.now), |it| it.length);
        figures::clock(self.elapsed(time), length)
    }

    fn moment(&self, time: Nanos) -> Cell {
        Cell::figure(self.clock(time), self.elapsed(time) as f64)
    }

    /// Before the first frame, the reason lies with the source and not with the traffic.
    fn why_empty(&self, reason: Option<&str>) -> String {
        let Playback { title, phase, extent, .. } = self.playback;
        match phase {
            _ if self.snapshot.totals.frames > 0 => reason.unwrap_or_default().into(),
            Phase::Opening => format!("Opening {title}…"),
            Phase::Failed(error) => error.clone(),
            Phase::Ended => format!("There are no frames in {title}."),
            _ if extent.is_some() => "Nothing has been played yet. Space plays.".into(),
            _ => format!("No frame has come from {title} yet."),
        }
    }
}
