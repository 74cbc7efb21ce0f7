//! The data header of LISP (RFC 9300).

use crate::LayerKind;
use crate::field::row::layouts;
use crate::walk::{Step, Walk};

pub(crate) const PORT: u16 = 4341;

layouts! {
    lisp(8) {
        FLAGS = 0 + 8 => hex("lisp-data.flags", "Flags", 2),
        HAS_NONCE = 0 + 1 => number("lisp-data.flags.nonce", "Has a nonce"),
        HAS_INSTANCE = 4 + 1 => number("lisp-data.flags.iid", "Has an instance ID"),
        NONCE = 8 + 24 => number("lisp-data.nonce", "Nonce").when(HAS_NONCE, 1),
        INSTANCE = 32 + 24 => number("lisp-data.iid", "Instance ID").when(HAS_INSTANCE, 1),
    }
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    pub(super) fn lisp(&mut self) -> Step {
        self.take(LayerKind::Lisp, lisp::LEN)?;
        self.ip(self.ip_version()?)
    }
}
