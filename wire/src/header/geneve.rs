//! Geneve (RFC 8926) and its options.

use super::int_shim::Host;
use crate::field::row::layouts;
use crate::walk::{Step, Walk};
use crate::{Cause, LayerKind, NoteKind, sinc};

pub(crate) const PORT: u16 = 6081;
/// The bit of an option's type that makes it critical, and the flag that says one is there.
pub(crate) const CRITICAL_TYPE: u8 = 0x80;
pub(crate) const HAS_CRITICAL: u64 = 0x40;

layouts! {
    base(8) {
        VERSION = 0 + 2 => number("geneve.version", "Version"),
        OPTION_WORDS = 2 + 6 => length("geneve.options_words", "Length of the options", "words"),
        FLAGS = 8 + 8 => hex("geneve.flags", "Flags", 2),
        PROTOCOL = 16 + 16 => hex("geneve.proto_type", "Protocol type", 4),
        VNI = 32 + 24 => hex("geneve.vni", "VNI", 6),
    }
    option(4) {
        CLASS = 0 + 16 => hex("geneve.option.class", "Class", 4),
        TYPE = 16 + 8 => hex("geneve.option.type", "Type", 2),
        WORDS = 27 + 5 => length("geneve.option.words", "Length of the data", "words");
        bytes("geneve.option.data", "Data"),
    }
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    pub(super) fn geneve(&mut self) -> Step {
        let header = self.header(LayerKind::Geneve, base::LEN)?;
        if base::VERSION.is_set(header) {
            return Err(self.stop(LayerKind::Geneve, Cause::Version(base::VERSION.u8(header))));
        }
        self.take(LayerKind::Geneve, base::LEN)?;
        let (needed, present) = (4 * base::OPTION_WORDS.size(header), self.left());
        if needed > present {
            return Err(self.stop(LayerKind::GeneveOption, Cause::Short { needed, present }));
        }
        if self.within(needed, Self::geneve_options)? {
            self.ether_type(base::PROTOCOL.u16(header))?;
        }
        Ok(())
    }

    /// Says whether they end where the header says.
    fn geneve_options(&mut self) -> Step<bool> {
        let (kind, ours) = (LayerKind::GeneveOption, &self.profile.sinc);
        let mut int_class = self.profile.int.geneve_class;
        while self.left() > 0 {
            let header = self.header(kind, option::LEN)?;
            let (class, len) = (option::CLASS.u16(header), 4 * option::WORDS.size(header));
            let is_copy = (class, option::TYPE.u8(header)) == (ours.geneve_class, ours.geneve_type);
            if is_copy && len == sinc::HEADER_LEN {
                self.take(kind, option::LEN)?;
                self.sinc_copy()?;
            } else if is_copy {
                self.take(kind, option::LEN + len)?;
                self.note(NoteKind::SincCopyLength, len, sinc::HEADER_LEN);
            } else if let Some(signal) = self.tunnel_signal(Host::Geneve, class == int_class) {
                // The option's header is INT's shim as well.
                self.take(kind, option::LEN)?;
                (self.at, int_class) = (self.at - option::LEN, class);
                if self.int(Host::Geneve, signal)?.is_none() {
                    return Ok(false);
                }
            } else {
                self.take(kind, option::LEN + len)?;
            }
        }
        Ok(true)
    }
}
