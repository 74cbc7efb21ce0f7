//! The judges of one capture, and what they know of its ports.

use super::Terms;
use super::ports::Ports;
use sinckit_verify::{Evidence, Judges, OneCapture, Options, Report};
use sinckit_wire::View;
use std::ops::{Deref, DerefMut};

pub struct Judging<'a> {
    judges: Judges<'a>,
    described: usize,
    same_ports: Option<bool>,
}

impl<'a> Judging<'a> {
    /// `options` are a copy of those of `terms`.
    pub fn new(terms: &'a mut Terms<'_>, options: &'a Options) -> Self {
        let same_ports = terms.same_ports;
        let mut judges = Judges::new(terms.profile, &terms.setup, &mut terms.options, options);
        if same_ports == Some(false) {
            judges.sinc.iter_mut().for_each(OneCapture::ignore_ports);
        }
        Self { judges, described: 0, same_ports }
    }

    /// Tells the judges of the interfaces that are new. `views` are by file.
    #[inline]
    pub fn describe(&mut self, ports: &Ports, views: &[Option<View>]) {
        let first = std::mem::replace(&mut self.described, ports.len());
        if first == self.described {
            return;
        }
        self.judges.sinc.iter_mut().for_each(|sinc| ports.describe(first, views, sinc));
        let Some(fabric) = &mut self.judges.fabric else { return };
        let has_places = self.same_ports.unwrap_or(ports.len() > 1);
        for (port, names, listed) in ports.named().skip(first) {
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            fabric.describe_at(port, &names, listed.or(Some(port)).filter(|_| has_places));
        }
    }

    pub fn finish(self, evidence: &Evidence) -> Report {
        self.judges.finish(evidence)
    }
}

impl<'a> Deref for Judging<'a> {
    type Target = Judges<'a>;

    fn deref(&self) -> &Judges<'a> {
        &self.judges
    }
}

impl DerefMut for Judging<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.judges
    }
}
