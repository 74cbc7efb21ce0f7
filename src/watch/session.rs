//! One pass of a monitor over a supply of frames.

use super::batch::Inlet;
use super::feed::Fed;
use super::judging::Judging;
use super::supply::Supply;
use super::{Batch, Feed, Survey};
use sinckit_monitor::{Config, Monitor, Terms};
use sinckit_verify::Report;
use sinckit_wire::{Nanos, Profile, Setup};
use std::sync::Arc;
use std::time::Duration;

/// The longest that one step waits for frames.
const PATIENCE: Duration = Duration::from_millis(20);

/// All that a session is started from.
#[derive(Clone)]
pub struct Plan {
    pub title: String,
    pub supply: Supply,
    pub profile: Profile,
    pub setup: Setup,
    pub config: Config,
    pub verifies: bool,
}

impl Plan {
    /// The verifier must know the drops and the marks in advance, and a simulation has a setup.
    pub fn needs_survey(&self) -> bool {
        self.verifies || matches!(self.supply, Supply::Simulation(_))
    }
}

/// How far a step may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    None,
    Time(Nanos),
    Frames(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Going,
    AtLimit,
    Ended,
}

pub struct Session {
    pub monitor: Monitor,
    /// By port.
    pub ports: Vec<String>,
    /// Of the reading, once it has ended.
    pub warnings: Vec<String>,
    feed: Feed,
    judging: Option<Judging>,
    /// The verifier was told of every drop in advance.
    knows_drops: bool,
    is_complete: bool,
    unjudged: Option<u64>,
    batch: Arc<Batch>,
    taken: usize,
}

impl Session {
    pub fn start(plan: &Plan, survey: Option<&Survey>) -> anyhow::Result<Self> {
        let feed = plan.supply.open()?;
        let setup = survey.and_then(|survey| survey.setup.as_ref()).unwrap_or(&plan.setup);
        let marks = survey.map(|survey| survey.marks).unwrap_or_default();
        let monitor = Monitor::new(&plan.profile, setup, plan.config.clone());
        let mut terms = Terms::new(&plan.profile, setup, plan.config.files.clone());
        (terms.complete, terms.switch_directions) = (marks.complete, marks.switch_directions);
        terms.gaps = plan.supply.gaps().into_iter().map(|gap| gap.text).collect();
        terms.overlap = survey.and_then(|survey| survey.overlap);
        let is_live = plan.supply.is_live();
        let mut judging = plan.verifies.then(|| Judging::start(terms, is_live)).transpose()?;
        if let Some((judging, survey)) = judging.as_mut().zip(survey) {
            judging.drops(survey.drops);
        }
        Ok(Self {
            monitor,
            ports: Vec::new(),
            warnings: Vec::new(),
            feed,
            unjudged: plan.verifies.then_some(0),
            judging,
            knows_drops: survey.is_some(),
            is_complete: marks.complete,
            batch: Arc::default(),
            taken: 0,
        })
    }

    /// Takes at most one batch. After `Ended` or an error only [`Self::finish`] is left to do.
    pub fn step(&mut self, limit: Limit) -> anyhow::Result<Progress> {
        if self.taken == self.batch.len() {
            match self.feed.next(PATIENCE)? {
                Fed::Batch(batch) => self.begin(batch),
                Fed::Nothing => return Ok(Progress::Going),
                Fed::Ended(ending) => {
                    self.warnings = ending.warnings;
                    if self.is_complete || ending.is_complete {
                        self.monitor.mark_complete();
                    }
                    return Ok(Progress::Ended);
                }
            }
        }
        let (start, left) = (self.taken, self.batch.len() - self.taken);
        let count = match limit {
            Limit::None => left,
            Limit::Frames(most) => most.saturating_sub(self.frames()).min(left as u64) as usize,
            Limit::Time(time) => {
                self.batch.frames(start..start + left).take_while(|it| it.time <= time).count()
            }
        };
        self.taken += count;
        if let Some(judging) = &mut self.judging
            && (count > 0 || self.batch.until.is_some())
        {
            judging.frames(&self.batch, start..self.taken);
            self.unjudged = Some(judging.unjudged);
        }
        self.batch.frames(start..self.taken).for_each(|frame| self.monitor.frame(&frame));
        self.batch.until.into_iter().for_each(|time| self.monitor.tick(time));
        if count == left {
            return Ok(Progress::Going);
        }
        if let Limit::Time(time) = limit {
            self.monitor.tick(time);
        }
        Ok(Progress::AtLimit)
    }

    /// Says whether there were any.
    pub fn take_findings(&mut self) -> bool {
        self.judging.as_ref().is_some_and(|judging| judging.pass_findings(&mut self.monitor))
    }

    /// Settles what is still open, and waits for the verdict.
    pub fn finish(&mut self) -> Option<Report> {
        self.monitor.finish();
        self.judging.take().map(|judging| judging.finish(&mut self.monitor))
    }

    /// Leaves a recording before its end. There is no verdict, which would miss what was not read.
    pub fn abandon(&mut self) {
        self.take_findings();
        self.judging = None;
        self.monitor.finish();
    }

    /// How many frames have been taken.
    pub fn frames(&self) -> u64 {
        self.batch.first + self.taken as u64
    }

    /// The one that frames were last taken from.
    pub fn batch(&self) -> &Arc<Batch> {
        &self.batch
    }

    /// The frames that the verifier had no time for; `None` if it is off.
    pub fn unjudged(&self) -> Option<u64> {
        self.unjudged
    }

    fn begin(&mut self, batch: Batch) {
        let inlets = batch.ports.iter().filter(|inlet| inlet.port <= u16::MAX.into());
        for Inlet { port, name, interface } in inlets {
            self.monitor.describe_in_file(*port, name, *interface);
            self.ports.resize(self.ports.len().max(*port as usize + 1), String::new());
            self.ports[*port as usize].clone_from(name);
        }
        self.monitor.drops(batch.drops);
        batch.gap.into_iter().for_each(|until| self.monitor.gap(until));
        if let Some(judging) = &mut self.judging {
            judging.describe(&batch.ports);
            judging.drops(if self.knows_drops { 0 } else { batch.drops });
        }
        (self.batch, self.taken) = (Arc::new(batch), 0);
    }
}
