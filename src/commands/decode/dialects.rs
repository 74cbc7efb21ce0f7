//! Decodes the frames of a port by that port's profile, as they are.

use crate::dialects::Dialects;
use sinckit_dissector::decode::{Decoder, Error, Options, Record};
use sinckit_replay::Reader;
use sinckit_wire::Port;
use std::collections::HashMap;
use std::path::Path;

pub struct PortDecoders {
    dialects: Dialects,
    /// One for each of the dialects.
    decoders: Vec<Decoder>,
    path: String,
    /// By the port in that file, an index into `decoders`.
    known: HashMap<Port, Option<usize>>,
}

impl PortDecoders {
    /// `None` where no port has a profile.
    pub fn new(dialects: &Dialects, options: &Options) -> Result<Option<Self>, Error> {
        let decoders = dialects.iter().map(|dialect| Decoder::new(&dialect.profile, options));
        let decoders = decoders.collect::<Result<Vec<_>, _>>()?;
        let (dialects, path, known) = (dialects.clone(), String::new(), HashMap::new());
        Ok((!decoders.is_empty()).then_some(Self { dialects, decoders, path, known }))
    }

    pub fn start_file(&mut self, path: &Path, name: &str) {
        self.path = path.to_string_lossy().into();
        self.known.clear();
        self.decoders.iter_mut().for_each(|decoder| decoder.start_file(name));
    }

    /// Every other decoder skips the frame, so that all keep one clock.
    pub fn choose<'a>(
        &'a mut self,
        common: &'a mut Decoder,
        record: &Record<'_>,
        reader: &Reader,
    ) -> &'a mut Decoder {
        let port = record.frame.port;
        let chosen = *self.known.entry(port).or_insert_with(|| {
            let interface = reader.summary().interfaces.get(port as usize);
            let (_, found) =
                self.dialects.find(&self.path, interface.map_or("", String::as_str))?;
            self.dialects.iter().position(|dialect| std::ptr::eq(dialect, found))
        });
        let mut writer = common;
        for (index, decoder) in self.decoders.iter_mut().enumerate() {
            let idle = if Some(index) == chosen {
                std::mem::replace(&mut writer, decoder)
            } else {
                decoder
            };
            idle.skip(record);
        }
        writer
    }

    pub fn finish(self, common: &mut Decoder) {
        self.decoders.into_iter().for_each(|decoder| common.absorb(decoder));
    }
}
