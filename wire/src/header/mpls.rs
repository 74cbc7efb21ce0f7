//! MPLS. Nothing says what lies under the last label, so its first bytes must.

use super::recognise;
use crate::LayerKind;
use crate::field::row::layouts;
use crate::profile::is_either;
use crate::walk::{Step, Walk};

pub(crate) const PORT: u16 = 6635;

layouts! {
    label(4) {
        LABEL = 0 + 20 => number("mpls.label", "Label"),
        CLASS = 20 + 3 => number("mpls.exp", "Traffic class"),
        BOTTOM = 23 + 1 => number("mpls.bottom", "Bottom of stack"),
        TTL = 24 + 8 => number("mpls.ttl", "Time to live"),
    }
    control_word(4) { SEQ = 16 + 16 => number("pweth.cw.sequence_number", "Sequence number") }
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    pub(super) fn mpls(&mut self) -> Step {
        let bottom = loop {
            let entry = self.take(LayerKind::Mpls, label::LEN)?;
            if label::BOTTOM.is_set(entry) {
                break label::LABEL.get(entry);
            }
        };
        if is_either(bottom, self.profile.sinc.mpls_label, self.profile.sinc.way_back.mpls_label) {
            self.sinc_copy()?;
            return self.ip(self.ip_version()?);
        }
        let rest = self.rest();
        let behind_word = rest.get(control_word::LEN..).unwrap_or_default();
        match rest.first().map(|first| first >> 4) {
            Some(4 | 6) => self.ip(self.ip_version()?),
            Some(0) if recognise::is_ethernet(behind_word) => {
                self.take(LayerKind::ControlWord, control_word::LEN)?;
                self.ethernet()
            }
            _ if recognise::is_ethernet(rest) => self.ethernet(),
            _ => Ok(()),
        }
    }
}
