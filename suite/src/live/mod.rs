//! A real device, cabled to this machine's interfaces.

mod hooks;
mod lateness;
mod neighbour;
mod play;
mod preflight;
mod probe;
mod reset;
mod routes;
mod stream;
mod tester;
mod wiring;

pub(crate) use play::wire_time;
pub(crate) use stream::Stream;
pub use wiring::Wiring;

use crate::device::Exchange;
use crate::{Device, Error, Trial, hosts};
use hooks::{Briefing, DISTURBED};
use probe::{Probe, SHORT};
use reset::Past;
use sinckit_replay::Interrupt;
use sinckit_wire::units::Rate;
use sinckit_wire::{FrameBuf, Role, text};
use std::time::Duration;
use tester::Tester;
use wiring::Station;

/// They outlast a router that has to repeat its ARP request twice, a second apart.
const TRIES_OF_A_PATH: u32 = 25;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LiveOptions {
    /// Shell commands for each case, which may name `{groups}`, `{setup}` and `{case}`.
    pub before: Option<String>,
    pub after: Option<String>,
    pub hook_time_limit: Duration,
    /// The most that the tester sends.
    pub rate: Rate,
    /// How often a case is run while the tester itself spoils it.
    pub attempts: u32,
    /// Whether plain UDP must cross the lab first.
    pub preflight: bool,
    pub interrupt: Interrupt,
}

impl Default for LiveOptions {
    fn default() -> Self {
        Self {
            before: None,
            after: None,
            hook_time_limit: Duration::from_secs(30),
            rate: Rate::BitsPerSecond(1e9),
            attempts: 5,
            preflight: true,
            interrupt: Interrupt::default(),
        }
    }
}

impl LiveOptions {
    pub(crate) fn refuses_setup(&self) -> Option<&'static str> {
        self.before.is_none().then_some("there is no --before hook to program the device")
    }
}

#[derive(Debug)]
pub struct Live {
    tester: Tester,
    options: LiveOptions,
    past: Past,
    preflight: Option<String>,
    halt: Option<String>,
}

impl Live {
    /// Opens the ports, finds the gateways, and checks the lab.
    pub fn open(wiring: Wiring, options: LiveOptions) -> Result<Self, Error> {
        // The node of a fabric goes by each case's setup, and would add INT to a probe.
        let has_preflight = options.preflight && !wiring.role.is_of_fabric();
        let past = Past::new();
        let mut tester = Tester::open(wiring, options.interrupt.clone())?;
        let preflight = has_preflight.then(|| tester.preflight()).transpose()?;
        Ok(Self { tester, options, past, preflight, halt: None })
    }

    /// What the preflight found to work.
    pub fn preflight(&self) -> Option<&str> {
        self.preflight.as_deref()
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.options.interrupt.is_raised()
    }

    /// Does `work` between the hooks. The second runs whatever happened before it, and gives its
    /// words if it ends with the status `excuse`.
    pub(crate) fn hooked<T>(
        &mut self,
        trial: &Trial<'_>,
        excuse: Option<i32>,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<(T, Option<String>), String> {
        let LiveOptions { before, after, hook_time_limit, .. } = self.options.clone();
        let briefing = (before.is_some() || after.is_some())
            .then(|| Briefing::write(trial, &self.tester.wiring));
        let briefing = briefing.transpose().map_err(|error| error.to_string())?;
        let run = |flag, command: Option<String>, excuse| match briefing.as_ref().zip(command) {
            Some((briefing, command)) => briefing.run(flag, &command, hook_time_limit, excuse),
            None => Ok(None),
        };
        let outcome = run("--before", before, None)
            .and_then(|_| work(self).map_err(|error| self.halt.insert(error.to_string()).clone()));
        let cleared = run("--after", after, excuse);
        outcome.and_then(|outcome| cleared.map(|words| (outcome, words)))
    }

    /// Sends plain UDP along each path of the trial and back, which also has the lab learn the
    /// hosts' addresses. Gives why the trial would say nothing of the device.
    pub(crate) fn clear_paths(&mut self, trial: &Trial<'_>) -> Result<Option<String>, Error> {
        if trial.role == Role::CcmSwitch && self.options.preflight {
            return self.tester.check_routes(trial);
        }
        if trial.is_placed() {
            return Ok(None);
        }
        let wiring = &self.tester.wiring;
        let mut paths: Vec<[Station; 2]> = Vec::new();
        for path in trial.frames.iter().filter_map(|frame| wiring.path(frame, trial.profile)) {
            let is_alike = |[from, to]: &[Station; 2]| {
                let is_same_link = (from.port, &from.vlans) == (path[0].port, &path[0].vlans);
                is_same_link && *to == path[1] && (from.ip == path[0].ip || !wiring.is_routed())
            };
            if path.iter().all(Station::is_unicast) && !paths.iter().any(is_alike) {
                paths.push(path);
            }
        }
        let ways = paths.iter().flat_map(|[near, far]| [(far, near), (near, far)]);
        let probes: Vec<Probe<'_>> =
            ways.map(|(from, to)| Probe { from, to, ip_len: SHORT }).collect();
        let tries = if self.options.preflight { TRIES_OF_A_PATH } else { 1 };
        let fates = self.tester.probe(&probes, tries, 0)?;
        let lost =
            fates.iter().position(|fate| !fate.has_arrived).filter(|_| self.options.preflight);
        Ok(lost.map(|index| {
            let path = self.tester.describe(probes[index].from, probes[index].to);
            format!("plain {path} does not arrive, so the lab would not carry the case either")
        }))
    }

    /// Tells too whether another attempt could go better.
    fn attempt(&mut self, trial: &Trial<'_>) -> Result<(Exchange, bool), Error> {
        let mut exchange =
            Exchange { ports: self.tester.wiring.names.clone(), ..Exchange::default() };
        self.tester.hear_itself(true)?;
        if let Some(blocked) = self.clear_paths(trial)? {
            return Ok((Exchange { spoilt: Some(blocked), ..exchange }, false));
        }
        let clearing = self.past.clear(&mut self.tester, trial)?;
        exchange.used_registers = clearing.used_registers;
        let (mut hosts, drops) = (hosts::of(trial), self.tester.drops());
        let recording = self.tester.play(hosts.as_mut(), trial, self.options.rate)?;
        self.past.note_use(trial);
        let count = |number| text::count(number, "frame");
        exchange.spoilt = match (self.tester.drops() - drops, recording.unseen() as u64) {
            _ if recording.is_full() => Some("over 1 GiB arrived, which is a storm".into()),
            (0, 0) => lateness::of_trial(&recording.departures, trial),
            (0, unseen) => Some(format!("{} never left the tester", count(unseen))),
            (drops, _) => Some(format!("the tester's own capture dropped {}", count(drops))),
        };
        let may_improve = exchange.spoilt.is_some() && !recording.is_full();
        (exchange.inputs, exchange.outputs) = (Some(recording.inputs), recording.outputs);
        clearing.sift(&mut exchange.outputs, trial);
        Ok((Exchange { surrender: hosts.surrender(), ..exchange }, may_improve))
    }
}

impl Device for Live {
    fn name(&self) -> String {
        format!("the device on {}", self.tester.wiring.names.join(", "))
    }

    fn refuses_setup(&self) -> Option<&str> {
        self.options.refuses_setup()
    }

    fn run(&mut self, trial: Trial<'_>) -> Result<Vec<FrameBuf>, String> {
        let exchange = self.exchange(trial)?;
        exchange.spoilt.map_or(Ok(exchange.outputs), Err)
    }

    /// Only the faults of the tester and the lab bring another attempt, before anything is judged.
    fn exchange(&mut self, trial: Trial<'_>) -> Result<Exchange, String> {
        let mut attempts = 0;
        loop {
            let attempt = |live: &mut Self| match live.attempt(&trial) {
                Err(error @ Error::Interrupted) => {
                    Ok((Exchange { spoilt: Some(error.to_string()), ..Exchange::default() }, false))
                }
                outcome => outcome,
            };
            let ((mut exchange, mut may_improve), disturbance) =
                self.hooked(&trial, Some(DISTURBED), attempt)?;
            if let Some(words) = disturbance.filter(|_| !self.is_interrupted()) {
                let words =
                    words.lines().last().map(|last| format!(" ({last})")).unwrap_or_default();
                exchange.spoilt =
                    Some(format!("the --after hook says that the lab was disturbed{words}"));
                may_improve = true;
            }
            attempts += 1;
            if may_improve && attempts < self.options.attempts {
                continue;
            }
            if let Some(reason) = exchange.spoilt.as_mut().filter(|_| may_improve) {
                let tried = text::count(attempts.into(), "attempt");
                *reason +=
                    &format!("; {tried} went no better. Try an idle machine, or another --rate");
            }
            return Ok(exchange);
        }
    }

    fn wiring(&self) -> Option<&Wiring> {
        Some(&self.tester.wiring)
    }

    fn halt(&self) -> Option<String> {
        self.is_interrupted().then(|| Error::Interrupted.to_string()).or(self.halt.clone())
    }
}
