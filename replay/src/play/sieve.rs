//! Decides for each frame of a capture whether it is sent, and where.

use super::batch::Cue;
use super::route::{Flows, source_id};
use super::{Stage, sequence};
use sinckit_wire::sinc::DONE;
use sinckit_wire::{Frame, LinkType, Packet, text};

const HEADER_LEN: usize = 14;
/// The rest are only counted.
const MOST_NAMED: u32 = 10;

pub struct Sieve<'a> {
    stage: Stage<'a>,
    /// Otherwise `packet` stays empty.
    needs_walk: bool,
    packet: Packet,
    pub flows: Flows,
    /// Later passes have nothing new to tell.
    pub is_first_pass: bool,
    refused: u32,
    has_told_of_cut: bool,
}

impl<'a> Sieve<'a> {
    pub fn new(stage: Stage<'a>) -> Self {
        let playing = stage.playing;
        let is_routed = playing.spread > 1 || !playing.routes.is_empty();
        Self {
            stage,
            needs_walk: playing.requests_only || playing.threads > 1 || is_routed,
            packet: Packet::default(),
            flows: Flows::new(playing.threads),
            is_first_pass: true,
            refused: 0,
            has_told_of_cut: false,
        }
    }

    /// `None` for a frame that is not wanted.
    #[inline]
    pub fn sift(&mut self, frame: &Frame<'_>) -> Option<Cue> {
        let playing = self.stage.playing;
        if self.needs_walk {
            self.packet.rewalk(frame, self.stage.profile);
        }
        if playing.requests_only && !self.is_request(frame.bytes) {
            return None;
        }
        let route =
            playing.routes.iter().find(|(selector, _)| selector.selects(frame, &self.packet));
        let outlet = match route {
            Some(&(_, outlet)) => outlet,
            None => source_id(frame, &self.packet).map_or(0, |id| usize::from(id) % playing.spread),
        };
        let len = frame.bytes.len().max(if playing.pad { frame.wire_len as usize } else { 0 });
        let mut cue =
            Cue { time: frame.time, origin: frame.origin, outlet: outlet as u16, ..Cue::default() };
        cue.is_anothers = !self.stage.reel.is_own(frame);
        let longest = self.longest(frame.bytes, outlet);
        if frame.link != LinkType::ETHERNET || !(HEADER_LEN..=longest).contains(&len) {
            return (!cue.is_anothers).then(|| {
                self.refuse(frame, len, outlet);
                cue
            });
        }
        if cue.is_anothers {
            return Some(Cue { len: len as u32, ..cue });
        }
        if frame.is_cut() && !playing.pad && !self.has_told_of_cut {
            self.tell_of_cut(frame);
        }
        (cue.len, cue.thread) = (len as u32, self.flows.thread(frame, &self.packet));
        Some(cue)
    }

    /// In a tunnel, the switch sets D in the copy.
    fn is_request(&self, bytes: &[u8]) -> bool {
        self.packet.sinc().is_some_and(|layer| !layer.is_quoted())
            && sequence::headers(&self.packet, bytes.len())
                .all(|layer| DONE.get(&bytes[layer.start()..]) == 0)
    }

    /// Linux makes room for one tag, and only for 802.1Q's.
    #[inline]
    fn longest(&self, bytes: &[u8], outlet: usize) -> usize {
        let tag_len = if bytes.get(12..HEADER_LEN) == Some(&[0x81, 0]) { 4 } else { 0 };
        self.stage.interfaces[outlet].mtu as usize + HEADER_LEN + tag_len
    }

    #[cold]
    fn refuse(&mut self, frame: &Frame<'_>, len: usize, outlet: usize) {
        if !self.is_first_pass || self.refused > MOST_NAMED {
            return;
        }
        self.refused += 1;
        if self.refused > MOST_NAMED {
            return self
                .stage
                .audience
                .tell("error: more frames are not sent; they are only counted");
        }
        let (interface, size) = (&self.stage.interfaces[outlet], text::count(len as u64, "byte"));
        let cause = match frame.link {
            LinkType::ETHERNET if len < HEADER_LEN => {
                format!("it has {size}, and so no whole header")
            }
            LinkType::ETHERNET => format!(
                "it has {size}, and {} takes {} (its MTU is {})",
                interface.name,
                self.longest(frame.bytes, outlet),
                interface.mtu
            ),
            LinkType(other) => format!("its link type is {other}, not Ethernet"),
        };
        self.stage
            .audience
            .tell(&format!("error: {} is not sent: {cause}", self.stage.name(frame.origin)));
    }

    #[cold]
    fn tell_of_cut(&mut self, frame: &Frame<'_>) {
        self.has_told_of_cut = true;
        self.stage.audience.tell(&format!(
            "warning: the capture kept {} of the {} bytes of {}; such frames are sent as short as \
             that, unless --pktlen fills them with zeros",
            frame.bytes.len(),
            frame.wire_len,
            self.stage.name(frame.origin)
        ));
    }
}
