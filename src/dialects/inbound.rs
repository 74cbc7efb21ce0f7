//! Reads the frames of each port in its own dialect, and hands them on in the common one.

use super::{Dialects, LOSSY_KEY, way_out};
use crate::files;
use sinckit_dialect::Translator;
use sinckit_replay::{Error, Reader};
use sinckit_wire::{Frame, Item, Port, Source};
use std::collections::HashMap;
use std::ops::Deref;
use std::path::Path;

/// For one capture, or one set of live interfaces.
pub struct Inbound {
    /// `None` where no port has a profile.
    dialects: Option<Dialects>,
    /// Empty for live interfaces.
    path: String,
    /// By a frame's port: an index into `translators`, if it has a dialect.
    known: HashMap<Port, Option<usize>>,
    /// Each with its port's place in the setup.
    translators: Vec<(usize, Translator)>,
    /// The one that holds the last frame.
    current: Option<usize>,
}

impl Inbound {
    pub fn new(dialects: &Dialects, path: &Path) -> Self {
        Self {
            dialects: (!dialects.is_empty()).then(|| dialects.clone()),
            path: path.to_string_lossy().into(),
            known: HashMap::new(),
            translators: Vec::new(),
            current: None,
        }
    }

    /// `interfaces` are the names of the ports.
    #[inline]
    pub fn read<'a>(
        &'a mut self,
        frame: &Frame<'a>,
        interfaces: &[String],
    ) -> Result<Frame<'a>, Error> {
        if self.dialects.is_some() {
            self.translate(frame, interfaces)?;
        }
        Ok(self.current.map_or(*frame, |index| self.translators[index].1.last()))
    }

    /// For after each `advance` of the reader.
    #[inline]
    pub fn follow(&mut self, reader: &Reader) -> Result<(), Error> {
        if self.dialects.is_some() {
            self.current = None;
            if let Item::Frame(frame) = reader.item() {
                self.translate(&frame, &reader.summary().interfaces)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn item<'a>(&'a self, reader: &'a Reader) -> Item<'a> {
        match self.current {
            None => reader.item(),
            Some(index) => Item::Frame(self.translators[index].1.last()),
        }
    }

    fn translate(&mut self, frame: &Frame<'_>, interfaces: &[String]) -> Result<(), Error> {
        let Self { dialects: Some(dialects), path, known, translators, current } = self else {
            return Ok(());
        };
        *current = *known.entry(frame.port).or_insert_with(|| {
            let interface = interfaces.get(frame.port as usize).map_or("", String::as_str);
            let (place, dialect) = dialects.find(path, interface)?;
            translators.iter().position(|(other, _)| *other == place).or_else(|| {
                let translator =
                    Translator::new(&dialect.profile, &dialects.common, dialect.is_lossy);
                translators.push((place, translator));
                Some(translators.len() - 1)
            })
        });
        let Some((place, translator)) = current.map(|index| &mut translators[index]) else {
            return Ok(());
        };
        translator.translate(frame).map(drop).map_err(|refusal| {
            let port = dialects.get(*place).map_or("", |dialect| &dialect.label);
            let file =
                if path.is_empty() { String::new() } else { files::name(path.as_ref()) + ", " };
            Error::plain(format!("{file}{port}: {refusal} ({})", way_out(LOSSY_KEY)))
        })
    }
}

impl Drop for Inbound {
    fn drop(&mut self) {
        for (place, translator) in &self.translators {
            if let Some(dialect) = self.dialects.as_ref().and_then(|all| all.get(*place)) {
                dialect.record(&self.path, translator.account());
            }
        }
    }
}

/// A capture, all of it in the common dialect.
pub struct Interpreted {
    reader: Reader,
    inbound: Inbound,
}

impl Interpreted {
    pub fn open(path: &Path, file: u32, dialects: &Dialects) -> Result<Self, Error> {
        Ok(Self { reader: Reader::open(path, file)?, inbound: Inbound::new(dialects, path) })
    }
}

impl Source for Interpreted {
    type Error = Error;

    #[inline]
    fn advance(&mut self) -> Result<bool, Error> {
        Ok(self.reader.advance()? && self.inbound.follow(&self.reader).map(|()| true)?)
    }

    #[inline(always)]
    fn item(&self) -> Item<'_> {
        self.inbound.item(&self.reader)
    }
}

impl Deref for Interpreted {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.reader
    }
}
