//! Frames that are translated as they are sent.

use super::session::Plan;
use crate::dialects::{LOSSY_FLAG, LOSSY_KEY, Target, tell_remarks, way_out};
use crate::{Lab, Status};
use anyhow::ensure;
use sinckit_dialect::Translator;
use sinckit_replay::{Error, Reel};
use sinckit_wire::{Frame, Profile};
use std::cell::RefCell;

struct Translated<'a> {
    reel: &'a dyn Reel,
    translator: RefCell<Translator>,
    /// What lets a change of meaning through.
    lossy: &'static str,
}

impl<'a> Translated<'a> {
    fn new(reel: &'a dyn Reel, [from, to]: [&Profile; 2], lossy: (&'static str, bool)) -> Self {
        Self { reel, translator: Translator::new(from, to, lossy.1).into(), lossy: lossy.0 }
    }

    /// Finds a frame that would be refused before any is sent. The reel must have an end.
    fn rehearse(&self) -> Result<(), Error> {
        if !self.can_repeat() {
            return Ok(());
        }
        let fresh = self.translator.borrow().clone();
        self.play(&mut |_| true).map(|()| _ = self.translator.replace(fresh))
    }
}

impl Reel for Translated<'_> {
    fn play(&self, take: &mut dyn FnMut(Option<Frame<'_>>) -> bool) -> Result<(), Error> {
        let (mut translator, mut refused) = (self.translator.borrow_mut(), Ok(()));
        self.reel.play(&mut |frame| {
            let Some(frame) = frame else { return take(None) };
            match translator.translate(&frame) {
                Ok(made) => take(Some(made)),
                Err(refusal) => {
                    let (name, way_out) = (self.name(frame.origin.file), way_out(self.lossy));
                    refused = Err(Error::plain(format!("{name}, {refusal} ({way_out})")));
                    false
                }
            }
        })?;
        refused
    }

    fn name(&self, file: u32) -> String {
        self.reel.name(file)
    }

    fn can_repeat(&self) -> bool {
        self.reel.can_repeat()
    }
}

impl Plan {
    /// Sends captures. With `--to-profile` the device speaks that, and so is judged by it.
    pub fn replay(&self, reel: &dyn Reel, target: &Target, lab: &Lab) -> anyhow::Result<Status> {
        let Some(profile) = target.profile(lab)? else { return self.speak(reel, lab, true) };
        let mut device = Lab { profile, profile_file: target.to_profile.clone(), ..lab.clone() };
        device.dialects.common = device.profile.clone().into();
        let profiles = [&lab.profile, &device.profile];
        let translated = Translated::new(reel, profiles, (LOSSY_FLAG, target.lossy));
        if !target.lossy {
            translated.rehearse()?;
        }
        let status = self.speak(&translated, &device, true)?;
        let translator = translated.translator.borrow();
        if !self.is_quiet || !translator.account().remarks.is_empty() {
            Target::tell(translator.account(), profiles, "changed in meaning");
        }
        Ok(status)
    }

    /// Sends frames that may have no end.
    pub fn run(&self, reel: &dyn Reel, lab: &Lab) -> anyhow::Result<Status> {
        self.speak(reel, lab, false)
    }

    /// Sends in the dialect that the setup gives the sending interfaces.
    fn speak(&self, reel: &dyn Reel, lab: &Lab, has_end: bool) -> anyhow::Result<Status> {
        let senders = &self.interfaces[..self.sending];
        let dialects: Vec<_> =
            senders.iter().map(|it| lab.dialects.of_interface(&it.name)).collect();
        let Some(dialect) = dialects.iter().copied().flatten().next() else {
            return self.send(reel, &lab.profile, lab);
        };
        ensure!(
            dialects.iter().all(|it| it.is_some_and(|it| it.profile == dialect.profile)),
            "the setup gives the sending interfaces different profiles, and one run sends in one; \
             start a run for each"
        );
        let is_lossy = dialects.iter().flatten().all(|dialect| dialect.is_lossy);
        let translated =
            Translated::new(reel, [&lab.profile, &dialect.profile], (LOSSY_KEY, is_lossy));
        if has_end && !is_lossy {
            translated.rehearse()?;
        }
        let status = self.send(&translated, &dialect.profile, lab)?;
        tell_remarks(
            &dialect.label,
            translated.translator.borrow().account(),
            "changed in meaning",
        );
        Ok(status)
    }
}
