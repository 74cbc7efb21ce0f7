//! TCP, as far as INT needs it: a segment is not put back into its stream.

use crate::field::row::layouts;
use crate::walk::{Step, Walk};
use crate::{Cause, LayerKind, Note, NoteKind};

layouts! {
    tcp(20) {
        SRC_PORT = 0 + 16 => number("tcp.srcport", "Source port"),
        DST_PORT = 16 + 16 => number("tcp.dstport", "Destination port"),
        SEQ = 32 + 32 => number("tcp.seq_raw", "Sequence number"),
        ACK = 64 + 32 => number("tcp.ack_raw", "Acknowledgment number"),
        HEADER_WORDS = 96 + 4 => number("tcp.data_offset", "Header length").unit("words"),
        FLAGS = 100 + 12 => hex("tcp.flags", "Flags", 4),
        WINDOW = 112 + 16 => number("tcp.window_size_value", "Window"),
        CHECKSUM = 128 + 16 => checksum("tcp.checksum", "Checksum", 4),
        URGENT = 144 + 16 => number("tcp.urgent_pointer", "Urgent pointer"),
    }
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    pub(super) fn tcp(&mut self) -> Step {
        let header = self.header(LayerKind::Tcp, tcp::LEN)?;
        let (len, dst) = (4 * tcp::HEADER_WORDS.size(header), tcp::DST_PORT.u16(header));
        if len < tcp::LEN {
            return Err(self.stop(LayerKind::Tcp, Cause::Short { needed: tcp::LEN, present: len }));
        }
        let is_early = len > tcp::LEN && self.has_int_before_options(dst);
        self.take(LayerKind::Tcp, if is_early { tcp::LEN } else { len })?;
        let shim = self.packet.layers.len();
        let outcome = self.int_over_transport(dst, self.end, false);
        if is_early && !self.profile.int.before_tcp_options && shim < self.packet.layers.len() {
            self.packet.notes.push(Note::new(NoteKind::IntBeforeOptions, shim, 0, 0));
        }
        outcome.map(drop)
    }

    /// Where the profile does not put it there, only a sound structure shows it.
    fn has_int_before_options(&self, dst: u16) -> bool {
        let (int, behind) = (&self.profile.int, &self.rest()[tcp::LEN..]);
        (int.before_tcp_options || int.by_structure)
            && self.transport_signal(behind, self.left() - tcp::LEN, dst, false).is_some()
            && (int.before_tcp_options
                || super::recognise::is_int(
                    behind,
                    self.left() - tcp::LEN,
                    super::int_shim::Host::Transport,
                ))
    }
}
