//! What the screen remembers between snapshots.

mod draw;
mod keys;
mod prompt;

use crate::pane::{Pane, States};
use crate::views::{Heat, Packets, Scene, View};
use crate::{Phase, Playback, Request, Update};
use prompt::Prompt;
use sinckit_monitor::{Selector, Snapshot};
use sinckit_wire::Profile;

pub struct App {
    profile: Profile,
    has_colour: bool,
    snapshot: Box<Snapshot>,
    /// The latest of a live capture whose screen is frozen.
    withheld: Option<Box<Snapshot>>,
    playback: Playback,
    packets: Packets,
    listing: Listing,
    view: View,
    /// Until the user presses a key, the first screen with anything on it is shown.
    is_touched: bool,
    /// Where Esc leads from the packets.
    came_from: Option<View>,
    /// The pane of each view that the keys act on.
    focus: [&'static str; View::ALL.len()],
    states: States,
    heat: Heat,
    is_zoomed: bool,
    shows_help: bool,
    prompt: Option<Prompt>,
    outcome: Option<Result<String, String>>,
    requests: Vec<Request>,
    has_quit: bool,
}

/// Keeps the list of packets fresh, with one request under way at a time.
#[derive(Default)]
struct Listing {
    is_asked: bool,
    /// How many frames had been read when it was last asked for.
    at: Option<u64>,
}

impl App {
    pub fn new(profile: &Profile, has_colour: bool) -> Self {
        Self {
            profile: profile.clone(),
            has_colour,
            snapshot: Box::default(),
            withheld: None,
            playback: Playback::default(),
            packets: Packets::new(profile),
            listing: Listing::default(),
            view: View::default(),
            is_touched: false,
            came_from: None,
            focus: Default::default(),
            states: States::default(),
            heat: Heat::default(),
            is_zoomed: false,
            shows_help: false,
            prompt: None,
            outcome: None,
            requests: Vec::new(),
            has_quit: false,
        }
    }

    pub fn update(&mut self, update: Update) {
        match update {
            Update::State(snapshot, playback) => {
                if let Phase::Failed(error) = &playback.phase
                    && playback.phase != self.playback.phase
                {
                    self.outcome = Some(Err(error.clone()));
                }
                self.playback = playback;
                *self.withheld.as_mut().unwrap_or(&mut self.snapshot) = snapshot;
                if !self.is_touched && self.snapshot.totals.frames > 0 {
                    let mut views = [View::Groups, View::Fabric, View::Congestion].into_iter();
                    self.view = views.find(|it| it.content(&self.snapshot).0).unwrap_or_default();
                }
            }
            Update::Packets(selector, frames, scope) => {
                self.listing.is_asked = false;
                if selector == self.packets.selector {
                    self.packets.fill(frames, scope);
                }
            }
            Update::Outcome(outcome) => self.outcome = Some(outcome),
        }
    }

    /// What the keys since the last call ask of the engine, and what the screen needs.
    pub fn requests(&mut self) -> Vec<Request> {
        let read = self.snapshot.totals.frames;
        // A list that the user is reading stays still, unless the recording went back.
        let is_stale = self
            .listing
            .at
            .is_none_or(|at| read < at || read > at && !self.states.of(Packets::LIST).is_held());
        if self.view == View::Packets && is_stale && !self.listing.is_asked {
            self.listing = Listing { is_asked: true, at: Some(read) };
            self.requests.push(Request::Packets(self.packets.selector.clone(), Packets::MOST));
        }
        std::mem::take(&mut self.requests)
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    fn scene(&self) -> Scene<'_> {
        let Self { snapshot, playback, packets, heat, .. } = self;
        Scene { snapshot, playback, packets, heat: *heat }
    }

    /// Also gives the place of the one with the focus.
    fn panes(&mut self) -> (Vec<Pane>, usize) {
        let mut states = std::mem::take(&mut self.states);
        let panes = self.view.panes(self.scene(), &mut states);
        self.states = states;
        let focus = panes.iter().position(|pane| pane.id == self.focus[self.view as usize]);
        (panes, focus.unwrap_or(0))
    }

    fn show_packets(&mut self, name: String, selector: Selector) {
        if self.view != View::Packets {
            self.came_from = Some(self.view);
        }
        self.packets.select(name, selector);
        *self.states.of(Packets::LIST) = Default::default();
        (self.view, self.listing.at, self.is_zoomed) = (View::Packets, None, false);
        self.focus[View::Packets as usize] = Packets::LIST;
    }
}
