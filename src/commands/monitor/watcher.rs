//! Runs the session, and passes its events and its state on.

use super::Args;
use super::advice::Alarms;
use super::courier::Courier;
use super::overview::{Overview, Phase};
use super::server::Server;
use crate::tell;
use crate::watch::{Limit, Plan, Progress, Session};
use sinckit_monitor::EventKind;
use sinckit_replay::{Interrupt, now};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

/// How often the server is given the state.
const REFRESH: Duration = Duration::from_millis(200);
/// That gets at most one part in so many of the time.
const REFRESH_SHARE: u32 = 20;
/// The longest to go on for the frames that a live capture holds when it is told to stop.
const LAST_FRAMES: Duration = Duration::from_secs(2);
const NAP: Duration = Duration::from_millis(20);

pub struct Watcher {
    pub couriers: Vec<Courier>,
    plan: Plan,
    session: Session,
    server: Option<Server>,
    interrupt: Interrupt,
    deadline: Option<Instant>,
    /// Those to pass on; all if it is empty.
    kinds: Vec<String>,
    events: BTreeMap<&'static str, u64>,
    alarms: Alarms,
    phase: Phase,
    next_refresh: Instant,
}

impl Watcher {
    pub fn open(plan: Plan, args: &Args, interrupt: &Interrupt) -> anyhow::Result<Self> {
        let server = args.listen.map(Server::bind).transpose()?;
        let survey = plan.needs_survey().then(|| plan.supply.survey(interrupt)).transpose()?;
        let session = Session::start(&plan, survey.flatten().as_ref())?;
        let duration = args.duration.map(|nanos| Duration::from_nanos(nanos as u64));
        Ok(Self {
            couriers: Vec::new(),
            plan,
            session,
            server,
            interrupt: interrupt.clone(),
            deadline: duration.map(|duration| Instant::now() + duration),
            kinds: args.kinds.clone(),
            events: EventKind::NAMES.into_iter().map(|name| (name, 0)).collect(),
            alarms: Alarms::default(),
            phase: Phase::Running,
            next_refresh: Instant::now(),
        })
    }

    /// What was read before an error is still told.
    pub fn run(mut self) -> (Overview, anyhow::Result<()>) {
        self.refresh();
        if let Some(server) = &self.server {
            tell(format_args!("serving on http://{}/", server.address));
        }
        let reading = self.read();
        self.phase = *reading.as_ref().unwrap_or(&Phase::Failed);
        match self.phase != Phase::Ended && self.plan.supply.is_recorded() {
            true => self.session.abandon(),
            false => drop(self.session.finish()),
        }
        self.pass_events();
        if self.server.is_some() && self.phase == Phase::Ended {
            self.linger();
        }
        let since = Instant::now();
        self.couriers.iter_mut().for_each(|courier| courier.finish(since));
        (self.overview(), reading.map(drop))
    }

    fn read(&mut self) -> anyhow::Result<Phase> {
        let is_live = self.plan.supply.is_live();
        let mut is_announced = !is_live;
        while !self.must_stop() {
            if self.step()? == Progress::Ended {
                return Ok(Phase::Ended);
            }
            if !is_announced && !self.session.ports.is_empty() {
                tell(format_args!("listening on {}", self.session.ports.join(", ")));
                is_announced = true;
            }
        }
        let (stopped, since) = (Some(now()), Instant::now());
        while is_live
            && self.session.batch().until < stopped
            && since.elapsed() < LAST_FRAMES
            && self.step()? != Progress::Ended
        {}
        Ok(Phase::Stopped)
    }

    fn step(&mut self) -> anyhow::Result<Progress> {
        let progress = self.session.step(Limit::None)?;
        self.session.take_findings();
        self.pass_events();
        self.refresh();
        Ok(progress)
    }

    fn linger(&mut self) {
        self.next_refresh = Instant::now();
        self.refresh();
        tell(format_args!("{} has ended; its last state is still served", self.plan.title));
        while !self.must_stop() {
            thread::sleep(NAP);
            self.refresh();
        }
        self.couriers.iter_mut().for_each(Courier::hurry);
    }

    fn must_stop(&self) -> bool {
        self.interrupt.is_raised() || self.deadline.is_some_and(|time| Instant::now() >= time)
    }

    fn pass_events(&mut self) {
        for event in self.session.monitor.events() {
            let name = event.kind.name();
            *self.events.entry(name).or_default() += 1;
            if let EventKind::Latency { notification, .. } = &event.kind {
                self.alarms.take(notification);
            }
            if self.kinds.is_empty() || self.kinds.iter().any(|kind| kind == name) {
                let event = Arc::new(event);
                self.couriers.iter_mut().for_each(|courier| courier.post(event.clone()));
            }
        }
    }

    fn refresh(&mut self) {
        let began = Instant::now();
        if let Some(server) = self.server.as_ref().filter(|_| began >= self.next_refresh) {
            server.publish(self.overview());
            self.next_refresh = began + REFRESH.max(began.elapsed() * REFRESH_SHARE);
        }
    }

    fn overview(&self) -> Overview {
        let monitor = &self.session.monitor;
        Overview {
            snapshot: monitor.snapshot(),
            input: self.plan.title.clone(),
            phase: self.phase,
            unjudged: self.session.unjudged(),
            warnings: self.session.warnings.clone(),
            events: self.events.clone(),
            deliveries: self.couriers.iter().map(Courier::delivery).collect(),
            requests: self.server.as_ref().map(Server::requests),
            is_recorded: self.plan.supply.is_recorded(),
            placement: self.alarms.placement(&self.plan.config.cluster, monitor.controller()),
        }
    }
}
