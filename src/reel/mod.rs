//! One capture as one source in the common dialect, however many files or sections it lies in.

mod rotation;

pub use rotation::{Gap, Set, sets};

use crate::dialects::{Dialects, Inbound};
use sinckit_replay::{Error, Marks, Reader, Summary};
use sinckit_wire::{Frame, Item, Port, Source};

pub struct Reel {
    pub set: Set,
    reader: Reader,
    inbound: Inbound,
    /// Those of the files before the reader's.
    earlier: Vec<Summary>,
    /// That of the current frame.
    port: Port,
}

impl Reel {
    pub fn open(set: Set, dialects: &Dialects) -> Result<Self, Error> {
        let (path, index) = &set.files[0];
        let (reader, inbound) = (Reader::open(path, *index)?, Inbound::new(dialects, path));
        Ok(Self { set, reader, inbound, earlier: Vec::new(), port: 0 })
    }

    /// That of the current file, which has each frame as it was captured.
    #[inline]
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    pub fn summaries(&self) -> impl Iterator<Item = &Summary> {
        self.earlier.iter().chain([self.reader.summary()])
    }

    /// Known at the end. Rotated files have none: runs that are each whole may have had others
    /// between them.
    pub fn marks(&self) -> Marks {
        if self.set.files.len() == 1 { self.reader.summary().marks } else { Marks::default() }
    }

    #[cold]
    fn open_next(&mut self) -> Result<bool, Error> {
        let Some((path, file)) = self.set.files.get(self.earlier.len() + 1) else {
            return Ok(false);
        };
        self.earlier.push(self.reader.summary().clone());
        self.reader = Reader::open(path, *file)?;
        Ok(true)
    }

    /// An interface of a later section is that of the first with its number and its name.
    #[cold]
    fn port_in_first_section(&self, port: Port, id: Port) -> Port {
        let name = |port: Port| self.reader.summary().interfaces.get(port as usize);
        if name(port) == name(id) { id } else { port }
    }
}

impl Source for Reel {
    type Error = Error;

    #[inline(always)]
    fn advance(&mut self) -> Result<bool, Error> {
        while !self.reader.advance()? {
            if !self.open_next()? {
                return Ok(false);
            }
        }
        self.inbound.follow(&self.reader)?;
        if let Item::Frame(Frame { port, .. }) = self.reader.item() {
            self.port = match self.reader.details().interface {
                Some(id) if id != port => self.port_in_first_section(port, id),
                _ => port,
            };
        }
        Ok(true)
    }

    #[inline(always)]
    fn item(&self) -> Item<'_> {
        match self.inbound.item(&self.reader) {
            Item::Frame(frame) => Item::Frame(Frame { port: self.port, ..frame }),
            drops => drops,
        }
    }
}
