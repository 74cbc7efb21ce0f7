//! Where frames come from: files, the simulator, interfaces, or a collector of reports.

use super::batch::Inlet;
use super::feed::{Ending, Feed, Outlet};
use super::recording::{gaps, is_piped, marks_of, open_all, read};
use crate::commands::find_interfaces;
use crate::dialects::{Dialects, Inbound};
use crate::reel::{Gap, Set};
use anyhow::anyhow;
use sinckit_replay::{Collector, Interrupt, Listener, Listening, Marks, now};
use sinckit_sim::{Options, Scenario, Simulation};
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{Frame, Item, Nanos, Port, Setup, Source};
use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::sync::Arc;

/// How often a live capture hands on what it has.
const ROUND: Nanos = 20 * MILLISECOND;
/// The kernel stamps a frame a moment before we can read it.
const DELIVERY: Nanos = 20 * MILLISECOND;

#[derive(Clone)]
pub enum Supply {
    Files(Vec<Set>, Dialects),
    Simulation(Arc<Scenario>),
    Interfaces(Vec<String>, Dialects),
    /// With the port that its frames are addressed to.
    Collector(SocketAddr, u16),
}

/// What a first pass over a recording tells.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub frames: u64,
    /// The first frame's time, and the latest.
    pub times: Option<(Nanos, Nanos)>,
    /// A pcapng may admit to them only at its end.
    pub drops: u64,
    pub marks: Marks,
    /// The time that all cover, if there are several captures.
    pub overlap: Option<[Nanos; 2]>,
    /// A simulation's own.
    pub setup: Option<Setup>,
}

impl Survey {
    fn count(&mut self, frame: &Frame<'_>) {
        let (first, latest) = self.times.unwrap_or((frame.time, frame.time));
        (self.frames, self.times) = (self.frames + 1, Some((first, latest.max(frame.time))));
    }
}

impl Supply {
    pub fn is_live(&self) -> bool {
        matches!(self, Self::Interfaces(..) | Self::Collector(..))
    }

    /// Whether it can be read again.
    pub fn is_recorded(&self) -> bool {
        match self {
            Self::Files(sets, _) => !is_piped(sets),
            _ => !self.is_live(),
        }
    }

    /// Where rotated files are missing.
    pub fn gaps(&self) -> Vec<Gap> {
        if let Self::Files(sets, _) = self { gaps(sets) } else { Vec::new() }
    }

    pub fn open(&self) -> anyhow::Result<Feed> {
        let supply = self.clone();
        Feed::start(self.is_live(), move |outlet| match supply {
            Self::Files(sets, dialects) => read(&sets, &dialects, outlet),
            Self::Simulation(scenario) => simulate(&scenario, outlet).map(|()| Ending::default()),
            Self::Interfaces(names, dialects) => {
                listen(&names, &dialects, outlet).map(|()| Ending::default())
            }
            Self::Collector(address, port) => {
                collect(address, port, outlet).map(|()| Ending::default())
            }
        })
    }

    /// `None` for what can be read only once.
    pub fn survey(&self, interrupt: &Interrupt) -> anyhow::Result<Option<Survey>> {
        let mut survey = Survey::default();
        match self {
            Self::Files(sets, dialects) if self.is_recorded() => {
                let mut merged = open_all(sets, dialects)?;
                let mut spans: Vec<Option<[Nanos; 2]>> = vec![None; sets.len()];
                // The frames before a damaged place are still shown, and then the error.
                while !interrupt.is_raised() && merged.advance().unwrap_or(false) {
                    match merged.item() {
                        Item::Frame(frame) => {
                            survey.count(&frame);
                            spans[merged.lane()].get_or_insert([frame.time; 2])[1] = frame.time;
                        }
                        Item::Drops { count, .. } => {
                            survey.drops = survey.drops.saturating_add(count)
                        }
                    }
                }
                survey.marks = marks_of(&merged);
                let both = |a: [Nanos; 2], b: [Nanos; 2]| [a[0].max(b[0]), a[1].min(b[1])];
                survey.overlap =
                    spans.into_iter().flatten().reduce(both).filter(|_| sets.len() > 1);
            }
            Self::Simulation(scenario) => {
                let outcome = simulation(scenario)?.run(&mut |frame| {
                    survey.count(frame);
                    if interrupt.is_raised() {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    }
                });
                survey.marks.complete = outcome.summary.is_complete();
                survey.setup = Some(outcome.setup);
            }
            _ => return Ok(None),
        }
        Ok(Some(survey))
    }
}

fn simulation(scenario: &Scenario) -> anyhow::Result<Simulation> {
    Simulation::new(scenario, &Options::default()).map_err(|why| anyhow!(why))
}

fn simulate(scenario: &Scenario, outlet: &mut Outlet) -> anyhow::Result<()> {
    let simulation = simulation(scenario)?;
    outlet.opened();
    simulation
        .interfaces()
        .iter()
        .zip(0..)
        .for_each(|(name, port)| outlet.describe(Inlet::named(port, name)));
    simulation.run(&mut |frame| outlet.new_frame(frame));
    Ok(())
}

fn listen(names: &[String], dialects: &Dialects, outlet: &mut Outlet) -> anyhow::Result<()> {
    let interfaces = find_interfaces(&names.iter().collect::<Vec<_>>())?;
    let mut listener = Listener::open(&interfaces, &Listening::default())?;
    outlet.opened();
    names.iter().zip(0..).for_each(|(name, port)| outlet.describe(Inlet::named(port, name)));
    let (mut inbound, mut dropped) = (Inbound::new(dialects, "".as_ref()), 0);
    in_rounds(outlet, |until, outlet| {
        let mut reached = until;
        while let Some(frame) = listener.next(until)? {
            reached = frame.time;
            if outlet.new_frame(&inbound.read(&frame, names)?).is_break() || reached >= until {
                break;
            }
        }
        let all = (0..names.len()).map(|port| listener.drops(port as Port)).sum();
        let reached = if reached < until { now().min(until) } else { until };
        Ok((reached, all - std::mem::replace(&mut dropped, all)))
    })
}

fn collect(address: SocketAddr, port: u16, outlet: &mut Outlet) -> anyhow::Result<()> {
    let mut collector = Collector::bind(address, port)?;
    outlet.opened();
    outlet.describe(Inlet::named(0, &format!("udp {}", collector.address())));
    in_rounds(outlet, |until, outlet| {
        while let Some(frame) = collector.next(until)?
            && outlet.new_frame(&frame).is_continue()
        {}
        Ok((now(), collector.take_drops()))
    })
}

/// `round` reads until a time, and gives the time that it reached and the new drops.
fn in_rounds(
    outlet: &mut Outlet,
    mut round: impl FnMut(Nanos, &mut Outlet) -> anyhow::Result<(Nanos, u64)>,
) -> anyhow::Result<()> {
    let mut reached = now() + DELIVERY;
    while outlet.flush(Some(reached - DELIVERY)).is_continue() {
        let drops;
        (reached, drops) = round(now() + ROUND, outlet)?;
        let _ = outlet.drops(drops);
    }
    Ok(())
}
