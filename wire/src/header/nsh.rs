//! The Network Service Header (RFC 8300).

use super::vxlan::PROTOCOL_LABELS;
use crate::field::row::layouts;
use crate::profile::is_either;
use crate::walk::{Step, Walk};
use crate::{Cause, LayerKind};

layouts! {
    base(8) {
        VERSION = 0 + 2 => number("nsh.version", "Version"),
        OAM = 2 + 1 => number("nsh.Obit", "OAM"),
        TTL = 4 + 6 => hex("nsh.ttl", "Time to live", 4),
        WORDS = 10 + 6 => length("nsh.length", "Length", "words"),
        MD_TYPE = 16 + 8 => number("nsh.mdtype", "MD type"),
        NEXT = 24 + 8 => number("nsh.nextproto", "Next protocol").labels(PROTOCOL_LABELS),
        SPI = 32 + 24 => number("nsh.spi", "Service path identifier"),
        INDEX = 56 + 8 => number("nsh.si", "Service index"),
    }
    context(16) {
        FIRST = 0 + 32 => bytes("nsh.contextheader", "Context header"),
        SECOND = 32 + 32 => bytes("nsh.contextheader", "Context header"),
        THIRD = 64 + 32 => bytes("nsh.contextheader", "Context header"),
        FOURTH = 96 + 32 => bytes("nsh.contextheader", "Context header"),
    }
    metadata(4) {
        CLASS = 0 + 16 => number("nsh.metadataclass", "Metadata class"),
        TYPE = 16 + 8 => number("nsh.metadatatype", "Metadata type"),
        BYTES = 25 + 7 => hex("nsh.metadatalen", "Metadata length", 2).unit("bytes");
        bytes("nsh.metadata", "Metadata"),
    }
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    pub(super) fn nsh(&mut self) -> Step {
        let header = self.header(LayerKind::Nsh, base::LEN)?;
        let (declared, present) = (4 * base::WORDS.size(header), self.left());
        let wrong_length = self.stop(LayerKind::Nsh, Cause::Length { declared, present });
        self.take(LayerKind::Nsh, base::LEN)?;
        if !(base::LEN..=present).contains(&declared) {
            return Err(wrong_length);
        }
        let ours = &self.profile.sinc;
        let is_sinc = is_either(base::SPI.get(header), ours.nsh_spi, ours.way_back.nsh_spi);
        self.within(declared - base::LEN, |walk| match base::MD_TYPE.get(header) {
            1 if is_sinc => walk.sinc_copy(),
            1 => walk.take(LayerKind::NshContext, context::LEN).map(drop),
            2 => walk.nsh_metadata(),
            _ => Ok(()),
        })?;
        self.next_protocol(base::NEXT.u8(header))
    }

    fn nsh_metadata(&mut self) -> Step {
        while self.left() > 0 {
            let header = self.header(LayerKind::NshMetadata, metadata::LEN)?;
            let len = metadata::LEN + metadata::BYTES.size(header);
            self.header(LayerKind::NshMetadata, len.next_multiple_of(4))?;
            self.take(LayerKind::NshMetadata, len)?;
            self.at += len.next_multiple_of(4) - len;
        }
        Ok(())
    }
}
