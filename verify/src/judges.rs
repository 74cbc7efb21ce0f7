//! The judges of one capture: that of a SINC node, that of a fabric, or both.

use crate::{Counts, Evidence, Fabric, Finding, OneCapture, Options, Report};
use sinckit_wire::{Frame, Nanos, Profile, Role, Setup};

/// The setup and the role decide which of them there are. Describe each port to both.
#[non_exhaustive]
pub struct Judges<'a> {
    pub sinc: Option<OneCapture<'a>>,
    /// Beside `sinc`, it only looks on until it sees congestion management or INT.
    pub fabric: Option<Fabric<'a>>,
}

impl<'a> Judges<'a> {
    /// `copy` is a copy of `options`, which [`OneCapture`] changes.
    pub fn new(
        profile: &'a Profile,
        setup: &'a Setup,
        options: &'a mut Options,
        copy: &'a Options,
    ) -> Self {
        let is_fabric = Fabric::is_called_for(setup, copy.role, false);
        let sinc = (!is_fabric).then(|| OneCapture::new(profile, setup, options));
        let has_fabric = is_fabric || copy.role == Role::Switch && copy.shard.index() == 0;
        Self { sinc, fabric: has_fabric.then(|| Fabric::new(profile, setup, copy)) }
    }

    #[inline]
    pub fn frame(&mut self, frame: &Frame<'_>) {
        if let Some(sinc) = &mut self.sinc {
            let before = sinc.sinc_frames();
            sinc.frame(frame);
            if sinc.sinc_frames() > before {
                return;
            }
        }
        self.fabric.iter_mut().for_each(|fabric| fabric.frame(frame));
    }

    /// As [`OneCapture::narrow`].
    pub fn narrow(&mut self, from: Nanos, to: Nanos) {
        self.sinc.iter_mut().for_each(|sinc| sinc.narrow(from, to));
        self.fabric.iter_mut().for_each(|fabric| fabric.narrow(from, to));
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
