//! Capture files as the frames of a replay.

use crate::dialects::{Dialects, Interpreted};
use crate::{files, tell};
use sinckit_replay::{Error, Reader, Reel};
use sinckit_wire::{Direction, Frame, Item, Source};
use std::cell::Cell;
use std::path::Path;

pub struct Captures<'a>(Vec<Capture<'a>>, &'a Dialects);

struct Capture<'a> {
    path: &'a Path,
    /// What it marks as leaving the switch is no request, even with D clear.
    skips_outputs: bool,
    has_warned: Cell<bool>,
}

impl<'a> Captures<'a> {
    /// Finds a file that is missing, or is no capture, before anything is sent.
    pub fn open(
        paths: &[&'a Path],
        requests_only: bool,
        dialects: &'a Dialects,
    ) -> Result<Self, Error> {
        let open = |&path: &&'a Path| {
            let mut skips_outputs = false;
            if !files::is_stream(path) {
                let reader = Reader::open(path, 0)?;
                skips_outputs = requests_only && has_switch_directions(reader)?;
            }
            Ok(Capture { path, skips_outputs, has_warned: Cell::new(false) })
        };
        paths.iter().map(open).collect::<Result<_, _>>().map(|captures| Self(captures, dialects))
    }
}

/// The mark is at the end of the file.
fn has_switch_directions(mut reader: Reader) -> Result<bool, Error> {
    while reader.advance()? {
        if matches!(reader.item(), Item::Frame(frame) if frame.direction == Direction::Unknown) {
            return Ok(false);
        }
    }
    Ok(reader.summary().marks.switch_directions)
}

impl Reel for Captures<'_> {
    fn play(&self, take: &mut dyn FnMut(Option<Frame<'_>>) -> bool) -> Result<(), Error> {
        for (capture, file) in self.0.iter().zip(0..) {
            if files::is_stream(capture.path) && !take(None) {
                return Ok(());
            }
            let mut reader = Interpreted::open(capture.path, file, self.1)?;
            while reader.advance()? {
                let goes_on = match reader.item() {
                    Item::Frame(frame)
                        if capture.skips_outputs && frame.direction == Direction::Out =>
                    {
                        true
                    }
                    Item::Frame(frame) => take(Some(frame)),
                    Item::Drops { .. } => true,
                };
                if !goes_on || reader.may_wait() && !take(None) {
                    return Ok(());
                }
            }
            if let Some(cut) = &reader.summary().cut
                && !capture.has_warned.replace(true)
            {
                tell(format_args!("warning: {cut}"));
            }
        }
        Ok(())
    }

    fn name(&self, file: u32) -> String {
        files::name(self.0[file as usize].path)
    }

    fn can_repeat(&self) -> bool {
        !self.0.iter().any(|capture| files::is_stream(capture.path))
    }
}
