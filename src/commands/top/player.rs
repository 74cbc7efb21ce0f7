//! Keeps the state for the screen: paces a recording, seeks in it, and takes snapshots.

use super::search::{Recent, Searcher, Task};
use crate::watch::{Limit, Plan, Progress, Session, Survey};
use sinckit_replay::Interrupt;
use sinckit_tui::{Extent, Phase, Playback, Request, Speed, Target, Update};
use sinckit_wire::Nanos;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

const REFRESH: Duration = Duration::from_millis(100);
/// How long to wait for a request when there is nothing else to do.
const REST: Duration = Duration::from_millis(15);
/// Snapshots get at most one part in so many of the time.
const SNAPSHOT_SHARE: u32 = 20;

pub struct Player {
    plan: Plan,
    survey: Option<Survey>,
    session: Session,
    recent: Recent,
    updates: SyncSender<Update>,
    interrupt: Interrupt,
    chosen_speed: Option<Speed>,
    is_paused: bool,
    /// Where a seek is going.
    goal: Option<Limit>,
    /// A recorded time, and when it was played.
    anchor: (Nanos, Instant),
    /// The recorded time that has been reached.
    position: Nanos,
    ending: Option<anyhow::Result<()>>,
    has_news: bool,
    next_snapshot: Instant,
}

impl Player {
    pub fn open(
        plan: Plan,
        (chosen_speed, is_paused): (Option<Speed>, bool),
        updates: SyncSender<Update>,
        interrupt: Interrupt,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            session: Session::start(&plan, None)?,
            plan,
            survey: None,
            recent: Recent::default(),
            updates,
            interrupt,
            chosen_speed,
            is_paused,
            goal: None,
            anchor: (0, Instant::now()),
            position: 0,
            ending: None,
            has_news: true,
            next_snapshot: Instant::now(),
        })
    }

    /// Returns once nobody asks any more, with the error that ended the reading.
    pub fn run(mut self, requests: Receiver<Request>) -> anyhow::Result<()> {
        let searcher = Searcher::start(&self.plan, self.updates.clone(), self.interrupt.clone())?;
        self.publish(Phase::Opening);
        self.survey = self.plan.supply.survey(&self.interrupt)?;
        if self.survey.is_some() {
            self.rewind();
        }
        self.has_news = true;
        let mut patience = Duration::ZERO;
        loop {
            match requests.recv_timeout(patience) {
                Ok(request) => self.take(request, &searcher),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            patience = if self.advance() { Duration::ZERO } else { REST };
            self.has_news |= self.session.take_findings();
            if self.has_news && Instant::now() >= self.next_snapshot {
                self.publish(self.phase());
            }
        }
        searcher.finish();
        self.ending.unwrap_or(Ok(()))
    }

    fn take(&mut self, request: Request, searcher: &Searcher) {
        let search = |selector, task| searcher.search(selector, task, &self.recent, &self.session);
        match request {
            Request::Packets(selector, most) => return search(selector, Task::List(most)),
            Request::Save(selector, path) => return search(selector, Task::Save(path)),
            Request::Pause(is_paused) => self.is_paused = is_paused,
            Request::Speed(speed) => self.chosen_speed = Some(speed),
            Request::Seek(target) => self.seek(target),
            _ => {}
        }
        self.anchor = (self.position, Instant::now());
        // A short seek shows only where it ends.
        let delay = if self.goal.is_some() { 3 * REFRESH } else { Duration::ZERO };
        (self.has_news, self.next_snapshot) = (true, Instant::now() + delay);
    }

    /// A step or a skip counts from where an earlier seek is going.
    fn seek(&mut self, target: Target) {
        let (first, last) = self.times();
        let (frames, time) = match self.goal {
            Some(Limit::Frames(frames)) => (frames, self.position),
            Some(Limit::Time(time)) => (self.session.frames(), time),
            _ => (self.session.frames(), self.position),
        };
        let goal = match target {
            Target::Frame(frame) => Limit::Frames(frame),
            Target::Step(step) => Limit::Frames(frames.saturating_add_signed(step)),
            Target::Time(after) => Limit::Time((first + after).min(last)),
            Target::Skip(skip) => Limit::Time((time + skip).clamp(first, last)),
            _ => Limit::None,
        };
        let is_behind = match goal {
            Limit::Frames(frames) => frames < self.session.frames(),
            Limit::Time(time) => time < self.position,
            Limit::None => false,
        };
        if is_behind {
            self.rewind();
        }
        self.goal = Some(goal).filter(|_| self.ending.is_none());
    }

    /// The state cannot run backwards, so it is made again from the start.
    fn rewind(&mut self) {
        match Session::start(&self.plan, self.survey.as_ref()) {
            Ok(session) => {
                (self.session, self.recent, self.ending) = (session, Recent::default(), None)
            }
            Err(error) => self.ending = Some(Err(error)),
        }
        self.position = self.times().0;
        self.anchor = (self.position, Instant::now());
    }

    /// Says whether there is more to do at once.
    fn advance(&mut self) -> bool {
        let Some(limit) = self.limit() else { return false };
        let before = self.session.frames();
        let progress = self.session.step(limit);
        let (batch, taken) = (self.session.batch(), self.session.frames());
        self.recent.keep(batch);
        let new = batch.frames(
            (before.max(batch.first) - batch.first) as usize..(taken - batch.first) as usize,
        );
        self.position = new.map(|frame| frame.time).fold(self.position, Nanos::max);
        self.has_news = true;
        match (progress, limit) {
            (Ok(Progress::Going), _) => return true,
            (Ok(Progress::AtLimit), Limit::Time(time)) => self.position = self.position.max(time),
            (Ok(Progress::AtLimit), _) => {}
            (ending, _) => {
                self.session.finish();
                let warning =
                    self.session.warnings.first().map(|text| Err(format!("warning: {text}")));
                warning.into_iter().for_each(|it| drop(self.updates.try_send(Update::Outcome(it))));
                self.ending = Some(ending.map(drop));
            }
        }
        if self.goal.take().is_some() {
            (self.anchor, self.next_snapshot) = ((self.position, Instant::now()), Instant::now());
        }
        false
    }

    fn limit(&self) -> Option<Limit> {
        match self.goal {
            _ if self.ending.is_some() => None,
            Some(goal) => Some(goal),
            None if self.is_paused => None,
            None if self.survey.is_none() || self.speed() == Speed::MAX => Some(Limit::None),
            None => {
                let played = self.anchor.1.elapsed().as_nanos() as f64 * self.speed().factor();
                Some(Limit::Time(self.anchor.0.saturating_add(played as Nanos)))
            }
        }
    }

    fn times(&self) -> (Nanos, Nanos) {
        self.survey.as_ref().and_then(|survey| survey.times).unwrap_or_default()
    }

    fn speed(&self) -> Speed {
        self.chosen_speed.unwrap_or_else(|| Speed::to_watch(self.times().1 - self.times().0))
    }

    fn phase(&self) -> Phase {
        match &self.ending {
            Some(Ok(())) => Phase::Ended,
            Some(Err(error)) => Phase::Failed(format!("{error:#}")),
            None if self.goal.is_some() => Phase::Seeking,
            None if self.is_paused => Phase::Paused,
            None => Phase::Running,
        }
    }

    /// A screen that has not taken the earlier snapshots gets this one later.
    fn publish(&mut self, phase: Phase) {
        let began = Instant::now();
        let mut playback = Playback::default();
        (playback.title, playback.ports) = (self.plan.title.clone(), self.session.ports.clone());
        (playback.phase, playback.speed) = (phase, self.speed());
        playback.unjudged = self.session.unjudged();
        playback.extent = self.survey.as_ref().map(|survey| {
            let mut extent = Extent::default();
            (extent.frames, extent.length) = (survey.frames, self.times().1 - self.times().0);
            extent
        });
        let state = Update::State(self.session.monitor.snapshot().into(), playback);
        self.has_news = self.updates.try_send(state).is_err();
        self.next_snapshot = began + REFRESH.max(began.elapsed() * SNAPSHOT_SHARE);
    }
}
