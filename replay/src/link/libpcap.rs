//! Captures, and compiles filters, through libpcap.

use super::tap::{BATCH, Inbox, Tap};
use super::{Interface, Listening};
use pcap::{Active, Capture, Linktype, Precision};
use sinckit_wire::units::SECOND;
use sinckit_wire::{Direction, Frame, Nanos, text};
use std::io;

const BUFFER_BYTES: i32 = 64 << 20;
/// Windows would refuse the whole capture over a finer tick.
const TICK: (Precision, Nanos) =
    if cfg!(target_os = "linux") { (Precision::Nano, 1) } else { (Precision::Micro, 1000) };

pub struct PcapTap {
    capture: Capture<Active>,
    direction: Direction,
    drops: u32,
}

fn convert(error: pcap::Error) -> io::Error {
    let words = error.to_string();
    match ["permission", "permitted"].iter().any(|word| words.to_lowercase().contains(word)) {
        true => io::ErrorKind::PermissionDenied.into(),
        false => io::Error::other(words),
    }
}

fn refuse_filter(filter: &str, error: pcap::Error) -> io::Error {
    io::Error::other(format!("the filter `{}` is wrong: {error}", text::excerpt(filter)))
}

fn activate(
    interface: &Interface,
    listening: &Listening,
    buffer: i32,
) -> io::Result<Capture<Active>> {
    let capture = Capture::from_device(interface.name.as_str()).map_err(convert)?;
    let capture = capture.promisc(listening.promiscuous).snaplen(listening.kept_len() as i32);
    let capture = capture.immediate_mode(true).buffer_size(buffer).precision(TICK.0);
    let capture = capture.open().and_then(Capture::setnonblock).map_err(convert)?;
    match capture.get_datalink() {
        Linktype::ETHERNET => Ok(capture),
        _ => Err(io::Error::other("it does not carry Ethernet frames")),
    }
}

/// libpcap does not tell a frame's direction, so there is a tap for each, where it can part them.
pub fn open(interface: &Interface, listening: &Listening) -> io::Result<Vec<PcapTap>> {
    let ways = [(pcap::Direction::In, Direction::In), (pcap::Direction::Out, Direction::Out)];
    let mut taps = Vec::new();
    for (way, direction) in ways.into_iter().take(if listening.outgoing { 2 } else { 1 }) {
        let mut capture = activate(interface, listening, BUFFER_BYTES)?;
        if let Some(filter) = &listening.filter {
            capture.filter(filter, true).map_err(|error| refuse_filter(filter, error))?;
        }
        if capture.direction(way).is_err() {
            return Ok(vec![PcapTap { capture, direction: Direction::Unknown, drops: 0 }]);
        }
        taps.push(PcapTap { capture, direction, drops: 0 });
    }
    Ok(taps)
}

/// It is compiled for the live interface, so that it finds a VLAN tag where the kernel keeps it.
#[cfg(target_os = "linux")]
pub fn compile(interface: &Interface, filter: &str) -> io::Result<Vec<libc::sock_filter>> {
    let unobtrusive = Listening { promiscuous: false, ..Listening::default() };
    let program = activate(interface, &unobtrusive, 1 << 20)?.compile(filter, true);
    let program = program.map_err(|error| refuse_filter(filter, error))?;
    // The crate shows an instruction only as text.
    let parse = |shown: String| {
        let mut numbers = shown.split(' ').map(|number| number.parse::<u32>().ok());
        let mut next = || numbers.next().flatten();
        let (code, jt, jf, k) = (next()? as u16, next()? as u8, next()? as u8, next()?);
        Some(libc::sock_filter { code, jt, jf, k })
    };
    let instructions = program.get_instructions().iter().map(|one| parse(one.to_string()));
    instructions.collect::<Option<_>>().ok_or(io::Error::other("the filter's code is unreadable"))
}

impl Tap for PcapTap {
    fn receive(&mut self, inbox: &mut Inbox) -> io::Result<bool> {
        for _ in 0..BATCH {
            let packet = match self.capture.next_packet() {
                Err(pcap::Error::TimeoutExpired) => return Ok(false),
                packet => packet.map_err(convert)?,
            };
            let Some(slot) = inbox.empty_slots().next() else { break };
            let (kept, stamp) = (slot.len().min(packet.data.len()), packet.header.ts);
            slot[..kept].copy_from_slice(&packet.data[..kept]);
            let time = stamp.tv_sec as Nanos * SECOND + stamp.tv_usec as Nanos * TICK.1;
            let (wire_len, direction) = (packet.header.len, self.direction);
            inbox.add(Frame { wire_len, time, direction, ..Frame::default() }, kept, None);
        }
        Ok(true)
    }

    fn take_drops(&mut self) -> u64 {
        let Ok(counts) = self.capture.stats() else { return 0 };
        let total = counts.dropped.wrapping_add(counts.if_dropped);
        total.wrapping_sub(std::mem::replace(&mut self.drops, total)).into()
    }
}
