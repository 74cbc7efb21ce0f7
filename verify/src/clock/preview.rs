//! Reads ahead in a source, so that the clocks can be compared before anything is judged.

use sinckit_wire::{Frame, FrameBuf, Item, Port, Source};
use std::collections::VecDeque;

const PREVIEW_FRAMES: usize = 8192;
const PREVIEW_BYTES: usize = 8 << 20;

#[derive(Debug)]
enum Held {
    Frame(FrameBuf),
    Drops(Port, u64),
}

/// A source whose first items have been read ahead, and are then given as if they had not.
#[derive(Debug)]
pub(crate) struct Preview<S> {
    held: VecDeque<Held>,
    current: Option<Held>,
    source: Option<S>,
}

impl<S: Source> Preview<S> {
    pub fn read(mut source: S, is_wanted: bool) -> Result<Self, S::Error> {
        let (mut held, mut bytes) = (VecDeque::new(), 0);
        while is_wanted && held.len() < PREVIEW_FRAMES && bytes < PREVIEW_BYTES {
            if !source.advance()? {
                return Ok(Self { held, current: None, source: None });
            }
            held.push_back(match source.item() {
                Item::Frame(frame) => {
                    bytes += frame.bytes.len();
                    Held::Frame((&frame).into())
                }
                Item::Drops { port, count } => Held::Drops(port, count),
            });
        }
        Ok(Self { held, current: None, source: Some(source) })
    }
}

impl<S> Preview<S> {
    pub fn frames(&self) -> impl Iterator<Item = Frame<'_>> {
        self.held.iter().filter_map(|held| match held {
            Held::Frame(frame) => Some(frame.frame()),
            Held::Drops(..) => None,
        })
    }
}

impl<S: Source> Source for Preview<S> {
    type Error = S::Error;

    #[inline]
    fn advance(&mut self) -> Result<bool, S::Error> {
        if self.current.is_some() || !self.held.is_empty() {
            self.current = self.held.pop_front();
        }
        match (&self.current, &mut self.source) {
            (None, Some(source)) => source.advance(),
            (current, _) => Ok(current.is_some()),
        }
    }

    #[inline(always)]
    fn item(&self) -> Item<'_> {
        match (&self.current, &self.source) {
            (None, Some(source)) => source.item(),
            (Some(Held::Frame(frame)), _) => Item::Frame(frame.frame()),
            (Some(Held::Drops(port, count)), _) => Item::Drops { port: *port, count: *count },
            (None, None) => Item::Drops { port: 0, count: 0 },
        }
    }
}
