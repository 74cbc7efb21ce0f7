//! The judges of one capture: that of a SINC node, that of a fabric, or both.

use super::Terms;
use super::ports::Ports;
use sinckit_verify::{Counts, Evidence, Fabric, Finding, OneCapture, Options, Report};
use sinckit_wire::{Frame, Nanos, Role, View};

pub struct Judging<'a> {
    pub sinc: Option<OneCapture<'a>>,
    /// Beside `sinc`, it only looks on until it sees congestion management or INT.
    fabric: Option<Fabric<'a>>,
    described: usize,
    same_ports: Option<bool>,
}

impl<'a> Judging<'a> {
    /// `options` are a copy of those of `terms`.
    pub fn new(terms: &'a mut Terms<'_>, options: &'a Options) -> Self {
        let (profile, setup, same_ports) = (terms.profile, &terms.setup, terms.same_ports);
        let is_fabric = Fabric::is_called_for(setup, options.role, false);
        let mut sinc = (!is_fabric).then(|| OneCapture::new(profile, setup, &mut terms.options));
        if same_ports == Some(false) {
            sinc.iter_mut().for_each(OneCapture::ignore_ports);
        }
        let has_fabric = is_fabric || options.role == Role::Switch;
        let fabric = has_fabric.then(|| Fabric::new(profile, setup, options));
        Self { sinc, fabric, described: 0, same_ports }
    }

    /// Tells the judges of the interfaces that are new. `views` are by file.
    #[inline]
    pub fn describe(&mut self, ports: &Ports, views: &[Option<View>]) {
        let first = std::mem::replace(&mut self.described, ports.len());
        if first == self.described {
            return;
        }
        self.sinc.iter_mut().for_each(|sinc| ports.describe(first, views, sinc));
        let Some(fabric) = &mut self.fabric else { return };
        let has_places = self.same_ports.unwrap_or(ports.len() > 1);
        for (port, names, listed) in ports.named().skip(first) {
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            fabric.describe_at(port, &names, listed.or(Some(port)).filter(|_| has_places));
        }
    }

    #[inline]
    pub fn frame(&mut self, frame: &Frame<'_>) {
        if let Some(sinc) = &mut self.sinc {
            let before = sinc.counts().sinc;
            sinc.frame(frame);
            if sinc.counts().sinc > before {
                return;
            }
        }
        self.fabric.iter_mut().for_each(|fabric| fabric.frame(frame));
    }

    pub fn drops(&mut self, count: u64) {
        self.sinc.iter_mut().for_each(|sinc| sinc.drops(count));
        self.fabric.iter_mut().for_each(|fabric| fabric.drops(count));
    }

    pub fn tick(&mut self, time: Nanos) {
        self.sinc.iter_mut().for_each(|sinc| sinc.tick(time));
        self.fabric.iter_mut().for_each(|fabric| fabric.tick(time));
    }

    pub fn confirm(&mut self) -> Vec<Finding> {
        let of_sinc = self.sinc.iter_mut().flat_map(OneCapture::confirm);
        of_sinc.chain(self.fabric.iter_mut().flat_map(Fabric::confirm)).collect()
    }

    pub fn counts(&self) -> Counts {
        let of_fabric = self.fabric.as_ref().map(Fabric::counts).unwrap_or_default();
        let Some(mut counts) = self.sinc.as_ref().map(OneCapture::counts) else { return of_fabric };
        counts.violations += of_fabric.violations;
        counts
    }

    pub fn finish(self, evidence: &Evidence) -> Report {
        match (self.sinc.map(|sinc| sinc.finish(evidence)), self.fabric) {
            (Some(sinc), Some(fabric)) => fabric.finish_beside(sinc, evidence),
            (sinc, fabric) => (sinc.or_else(|| Some(fabric?.finish(evidence))))
                .expect("every run calls for one of the judges"),
        }
    }
}
