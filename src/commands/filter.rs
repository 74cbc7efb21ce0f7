//! A display filter that picks the frames of a capture.

use crate::Lab;
use anyhow::anyhow;
use sinckit_dissector::decode::{Decoder, Options, Record};
use sinckit_replay::Reader;
use sinckit_wire::Frame;

/// Without an expression it passes every frame.
pub struct Filter(Option<Decoder>);

impl Filter {
    /// `flag` is what an error calls it.
    pub fn new(flag: &str, expression: Option<&str>, lab: &Lab) -> anyhow::Result<Self> {
        let decoder = expression.map(|expression| {
            let mut options = Options::default();
            options.filter = Some(expression.into());
            Decoder::new(&lab.profile, &options).map_err(|error| anyhow!("{flag}: {error}"))
        });
        Ok(Self(decoder.transpose()?))
    }

    /// It must see each of the reader's frames, to know their relative times.
    pub fn passes(&mut self, frame: Frame<'_>, reader: &Reader) -> bool {
        self.0.as_mut().is_none_or(|decoder| decoder.passes(&record(frame, reader)))
    }
}

/// The reader's current frame, with all that its file says of it.
#[inline]
pub fn record<'a>(frame: Frame<'a>, reader: &'a Reader) -> Record<'a> {
    let (mut record, details) = (Record::from(frame), reader.details());
    (record.bytes, record.wire_len) = (details.bytes, details.wire_len);
    (record.time, record.is_packet) = (details.time, details.is_packet);
    record.interface = details.interface;
    record
}
