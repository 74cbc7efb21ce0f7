//! A second pass over the captures, for the frames that findings name.

use super::captures::Captures;
use crate::dialects::Interpreted;
use sinckit_wire::{FrameBuf, Item, Origin, Source};
use std::collections::{BTreeMap, BTreeSet};

pub struct Fetched {
    pub frame: FrameBuf,
    pub comment: Option<String>,
}

/// Reads each file as far as its last frame that is wanted.
pub fn fetch(
    wanted: &BTreeSet<Origin>,
    captures: &Captures,
) -> anyhow::Result<BTreeMap<Origin, Fetched>> {
    let mut frames = BTreeMap::new();
    for (path, file) in captures.paths.iter().zip(0..) {
        let mut wanted = wanted.iter().filter(|origin| origin.file == file).peekable();
        if wanted.peek().is_none() {
            continue;
        }
        let mut reader = Interpreted::open(path, file, &captures.dialects)?;
        while wanted.peek().is_some() && reader.advance()? {
            if let Item::Frame(frame) = reader.item()
                && wanted.next_if_eq(&&frame.origin).is_some()
            {
                let fetched = Fetched { frame: FrameBuf::from(&frame), comment: reader.comment() };
                frames.insert(frame.origin, fetched);
            }
        }
        anyhow::ensure!(
            wanted.peek().is_none(),
            "{} changed while it was being judged",
            path.display()
        );
    }
    Ok(frames)
}
