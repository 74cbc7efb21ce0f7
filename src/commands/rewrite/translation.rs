//! `--to-profile`, which comes after the ports' own profiles and after every edit.

use super::Args;
use crate::dialects::Target;
use crate::{Lab, tell};
use sinckit_dialect::Translator;
use sinckit_wire::text::count;
use sinckit_wire::{Frame, LayerKind, Packet, Profile};

const HIDDEN: &str = "the edits move it off the code points of --profile, where the translation \
                      does not find it; put new code points into the profile of --to-profile";

pub struct Translation<'a> {
    translator: Translator,
    profiles: [&'a Profile; 2],
    is_lossy: bool,
    /// No edit takes INT or a report off.
    keeps_telemetry: bool,
    /// The frames that their port's profile changed, and those that an edit hid.
    interpreted: u64,
    hidden: u64,
}

impl<'a> Translation<'a> {
    pub fn new(lab: &'a Lab, to: &'a Profile, args: &Args) -> Self {
        Self {
            translator: Translator::new(&lab.profile, to, args.target.lossy),
            profiles: [&lab.profile, to],
            is_lossy: args.target.lossy,
            keeps_telemetry: !args.edits.decapsulates(),
            interpreted: 0,
            hidden: 0,
        }
    }

    /// Takes a frame as it was captured, as it was read, and as it was edited.
    pub fn translate(&mut self, frames: [&Frame<'_>; 3]) -> Result<Frame<'_>, String> {
        let [captured, read, edited] = frames;
        self.interpreted += u64::from(captured.bytes != read.bytes);
        let is_edited = read.bytes != edited.bytes && !edited.is_cut();
        if is_edited && self.subjects(edited) < self.subjects(read) {
            if !self.is_lossy {
                return Err(format!("frame {}: {HIDDEN}", read.origin.number));
            }
            self.hidden += 1;
        }
        self.translator.translate(edited).map_err(|refusal| refusal.to_string())
    }

    /// Of the kinds of header that a port announces, how many the frame has.
    fn subjects(&self, frame: &Frame<'_>) -> usize {
        let packet = Packet::walk(frame, self.profiles[0]);
        let has = |is: fn(LayerKind) -> bool| packet.layers().iter().any(|it| is(it.kind));
        let has_telemetry = self.keeps_telemetry && has(|kind| kind.is_int() || kind.is_report());
        usize::from(has(|kind| matches!(kind, LayerKind::Sinc | LayerKind::CcmNotification)))
            + usize::from(has_telemetry)
    }

    pub fn tell(&self) {
        if self.interpreted > 0 {
            let frames = count(self.interpreted, "frame");
            tell(format_args!("the ports' own profiles: {frames} changed to that of --profile"));
        }
        let fate = if self.is_lossy { "changed in meaning" } else { "left out" };
        Target::tell(self.translator.account(), self.profiles, fate);
        if self.hidden > 0 {
            let frames = count(self.hidden, "frame");
            tell(format_args!("warning: {frames} not translated, since for each {HIDDEN}"));
        }
    }
}
