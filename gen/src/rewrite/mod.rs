//! Edits and cuts captured frames, one at a time.
//!
//! Lengths, checksums and ICRC follow every edit, and one that was wrong stays wrong.

mod account;
mod cut;
mod decap;
mod edit;
mod extent;
mod link;
mod map;
mod mirror;
mod set;
mod tag;
mod work;

pub use account::{Account, Remark, Touched};
pub use cut::{Cut, Cutter, Moment, Numbers};
pub use edit::{CutFrames, Depth, Edit, Indicator, Mapped, TagCarrier, VlanTag};

use mirror::Sessions;
use sinckit_wire::{Cause, FieldTable, Frame, FrameBuf, Profile};
use work::{Effect, Step, Work};

/// An edit that a frame does not allow.
#[derive(Debug, thiserror::Error)]
#[error("frame {frame}: {edit}: {cause}")]
pub struct Error {
    frame: u64,
    edit: String,
    cause: String,
}

/// Makes its edits in the order in which they were added.
///
/// Edits of values find their fields where the last change of shape left them, so one that hides a
/// header from the walk, such as a new port for SINC, does not hide it from the next.
pub struct Rewriter {
    steps: Vec<Box<dyn Step>>,
    work: Work,
    /// What the last frame became, and spare memory.
    made: Vec<FrameBuf>,
    /// What each step did to the last frame.
    effects: Vec<Effect>,
    sessions: Option<Sessions>,
    account: Account,
}

impl Rewriter {
    pub fn new(profile: &Profile) -> Self {
        Self {
            steps: Vec::new(),
            work: Work::new(profile),
            made: Vec::new(),
            effects: Vec::new(),
            sessions: None,
            account: Account::default(),
        }
    }

    /// Errors and the account call the edit `label`.
    pub fn add(&mut self, label: &str, edit: Edit) -> Result<(), String> {
        let table: &FieldTable = &self.work.table;
        if matches!(edit, Edit::Decapsulate(_)) {
            self.sessions = Some(Sessions::new(table));
        }
        self.steps.push(edit.compile(table).map_err(|cause| format!("{label}: {cause}"))?);
        self.account.edits.push(Touched::new(label));
        Ok(())
    }

    /// How many frames an ERSPAN session lost just before this one, which its decapsulation would
    /// hide. It must see every frame of the capture, whether that is to be rewritten or not.
    pub fn lost_before(&mut self, frame: &Frame<'_>) -> u64 {
        let profile = &self.work.profile;
        let lost = self.sessions.as_mut().map_or(0, |sessions| sessions.gap(frame, profile));
        self.account.mirror_drops += lost;
        lost
    }

    /// What a frame becomes: mostly one frame, but a report can quote several.
    pub fn rewrite(&mut self, frame: &Frame<'_>) -> Result<&[FrameBuf], Error> {
        self.effects.clear();
        self.effects.resize(self.steps.len(), Effect::Missed);
        self.work.remarks.clear();
        let mut count = 0;
        for quote in 0.. {
            self.work.start(frame, quote);
            if self.apply(frame.origin.number)? {
                if count == self.made.len() {
                    self.made.push(FrameBuf::default());
                }
                self.work.finish(&mut self.made[count]);
                count += 1;
            }
            if !self.work.has_more_quotes {
                break;
            }
        }
        for (touched, effect) in self.account.edits.iter_mut().zip(&self.effects) {
            touched.matched += u64::from(*effect != Effect::Missed);
            touched.changed += u64::from(*effect >= Effect::Changed);
        }
        self.account.has_lost_bytes |= self.effects.iter().any(|&effect| effect >= Effect::Lossy);
        self.work.remarks.iter().for_each(|text| self.account.remark(text, frame.origin.number));
        Ok(&self.made[..count])
    }

    /// Says whether the frame is still there.
    fn apply(&mut self, number: u64) -> Result<bool, Error> {
        for (index, step) in self.steps.iter_mut().enumerate() {
            let effect = step.apply(&mut self.work).map_err(|cause| Error {
                frame: number,
                edit: self.account.edits[index].label.clone(),
                cause,
            })?;
            self.effects[index] = self.effects[index].max(effect);
            if effect == Effect::Removed {
                return Ok(false);
            }
            let ends_early = |cause| matches!(cause, Cause::Cut { .. });
            if step.seeks_headers()
                && self.work.packet.stop.is_some_and(|stop| ends_early(stop.cause))
            {
                self.work.remark("cut by a snap length inside a header, which was not edited");
            }
        }
        Ok(true)
    }

    pub fn finish(mut self) -> Account {
        for (touched, step) in self.account.edits.iter_mut().zip(&self.steps) {
            touched.idle_parts = step.idle_parts();
        }
        self.account
    }
}
