//! The classic format, with nanosecond times.

use super::{Words, refuse};
use crate::format::{LONGEST_FRAME, pcap::*};
use sinckit_wire::units::SECOND;
use sinckit_wire::{Frame, LinkType};
use std::io;

#[derive(Default)]
pub struct Pcap {
    /// That of the first frame; the file header waits for it.
    link: Option<LinkType>,
}

impl Pcap {
    #[inline]
    pub fn frame(&mut self, out: &mut Vec<u8>, frame: &Frame<'_>, wire_len: u32) -> io::Result<()> {
        let Ok(seconds) = u32::try_from(frame.time / SECOND) else {
            return refuse(format_args!("a pcap holds no time after the year 2106; use .pcapng"));
        };
        match self.link {
            None => self.header(out, frame.link),
            Some(link) if link == frame.link => {}
            Some(LinkType(first)) => {
                let second = frame.link.0;
                return refuse(format_args!(
                    "a pcap holds one link type, and this is {second} after {first}; use .pcapng"
                ));
            }
        }
        out.words([seconds, (frame.time % SECOND) as u32, frame.bytes.len() as u32, wire_len]);
        out.extend_from_slice(frame.bytes);
        Ok(())
    }

    pub fn finish(&mut self, out: &mut Vec<u8>) {
        if self.link.is_none() {
            self.header(out, LinkType::ETHERNET);
        }
    }

    #[cold]
    fn header(&mut self, out: &mut Vec<u8>, link: LinkType) {
        let version = u32::from(MAJOR_VERSION) | u32::from(MINOR_VERSION) << 16;
        out.words([MAGIC_NANOSECONDS, version, 0, 0, LONGEST_FRAME as u32, link.0.into()]);
        self.link = Some(link);
    }
}
