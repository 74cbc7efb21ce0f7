//! Pause frames (IEEE 802.3x) and priority flow control (IEEE 802.1Qbb).

use crate::LayerKind;
use crate::field::row::layouts;
use crate::field::row::{Row, number};
use crate::walk::{Step, Walk};

pub(crate) const PAUSE: u64 = 0x0001;
pub(crate) const PFC: u64 = 0x0101;
pub(crate) const PAUSE_LEN: usize = 4;
pub(crate) const PFC_LEN: usize = 20;

const fn class(name: &'static str, title: &'static str) -> Row {
    number(name, title).unit("quanta").when(control::OPCODE, PFC)
}

layouts! {
    control(2) {
        OPCODE = 0 + 16 => hex("macc.opcode", "Opcode", 4).labels(&[(PAUSE, "pause"), (PFC, "PFC")]),
        TIME = 16 + 16 => number("macc.pause_time", "Pause time").unit("quanta").when(OPCODE, PAUSE),
        CLASSES = 16 + 16 => hex("macc.cbfc.enbv", "Classes that are paused", 4).when(OPCODE, PFC),
        TIME_0 = 32 + 16 => class("macc.cbfc.pause_time.c0", "Pause time of class 0"),
        TIME_1 = 48 + 16 => class("macc.cbfc.pause_time.c1", "Pause time of class 1"),
        TIME_2 = 64 + 16 => class("macc.cbfc.pause_time.c2", "Pause time of class 2"),
        TIME_3 = 80 + 16 => class("macc.cbfc.pause_time.c3", "Pause time of class 3"),
        TIME_4 = 96 + 16 => class("macc.cbfc.pause_time.c4", "Pause time of class 4"),
        TIME_5 = 112 + 16 => class("macc.cbfc.pause_time.c5", "Pause time of class 5"),
        TIME_6 = 128 + 16 => class("macc.cbfc.pause_time.c6", "Pause time of class 6"),
        TIME_7 = 144 + 16 => class("macc.cbfc.pause_time.c7", "Pause time of class 7"),
    }
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    pub(super) fn mac_control(&mut self) -> Step {
        let len = match control::OPCODE.get(self.header(LayerKind::MacControl, control::LEN)?) {
            PAUSE => PAUSE_LEN,
            PFC => PFC_LEN,
            _ => control::LEN,
        };
        self.take(LayerKind::MacControl, len).map(drop)
    }
}
