//! A capture in a line: `p P; 3x a b c C@500.ttl63`.
//!
//! `;` parts the rounds. Each has the next SeqNum and starts 1 ms after the one before; `3x`
//! repeats it, and `+5ms` puts it off. A frame comes 1 µs after the one before, or `@` so many
//! microseconds into its round, and `*3` repeats it.
//!
//! | Frames | |
//! |---|---|
//! | `a b c`, `A B C` | Sources 1 to 3 contribute to a sum of group 7; the result, built from each |
//! | `s`, `S` | The partial of `a` and `b`, from source 100; the result built from it |
//! | `e f`, `E F` | Two chunks; their parities |
//! | `p q r`, `P Q R` | Sources 1 to 3 add 0 to a register of group 8; their results |
//! | `t`, `-` | Other traffic from source 1's host to the destination; LLDP |
//!
//! `.ttl63` and the like change a frame or, standing alone, all later ones of the round.

use crate::int_lab::{Edit, TTL, ip};
use crate::lab::{MS, Pkt, batch, fetch_add, request, words};
use crate::wrapped::NSH;
use sinckit_wire::{Direction, Frame, FrameBuf, LinkType, Nanos, Origin};

const SWITCH_MAC: [u8; 6] = [0x0A; 6];

/// So many microseconds into the first round.
pub fn moment(time: i64) -> Nanos {
    10_000_000_001 + 1000 * time
}

fn micros(text: &str) -> i64 {
    text.strip_suffix("ms").map_or_else(|| text.parse().unwrap(), |ms| micros(ms) * MS)
}

/// In order of time, and numbered as they are written.
pub fn frames(script: &str) -> Vec<FrameBuf> {
    let (mut all, mut start, mut seq) = (Vec::new(), 0, 1);
    for round in script.split(';').map(str::trim).filter(|round| !round.is_empty()) {
        let (rounds, round) = round.split_once("x ").unwrap_or(("1", round));
        for _ in 0..rounds.parse().unwrap() {
            let (mut time, mut common) = (0, "");
            for word in round.split_whitespace() {
                if let Some(pause) = word.strip_prefix('+') {
                    start += micros(pause);
                } else if word.starts_with('.') {
                    common = word;
                } else {
                    let (word, copies) = word.split_once('*').unwrap_or((word, "1"));
                    let mut parts = word.split('.');
                    let head = parts.next().unwrap();
                    time = head.get(2..).map_or(time, micros);
                    let changes = parts.chain(common.split('.').skip(1)).map(|change| {
                        let name = change.trim_end_matches(|it: char| it.is_ascii_digit());
                        (name, change[name.len()..].parse().unwrap_or(1))
                    });
                    let frame = build(head.as_bytes()[0], seq, &changes.collect::<Vec<_>>());
                    for _ in 0..copies.parse().unwrap() {
                        let origin = Origin { file: 0, number: all.len() as u64 + 1 };
                        all.push(FrameBuf { time: moment(start + time), origin, ..frame.clone() });
                        time += 1;
                    }
                }
            }
            (start, seq) = (start + MS, seq + 1);
        }
    }
    all.sort_by_key(|frame| frame.time);
    all
}

fn packet(letter: u8, seq: u32, changes: &[(&str, u32)]) -> Pkt {
    let chunk = |index: u8| vec![2, index, 0, 0, 0, 0, 0, 0];
    let (mut packet, (group, sources), result) = match letter.to_ascii_lowercase() {
        it @ b'a'..=b'c' => (batch(0, seq).remove((it - b'a').into()), (7, 3), words(&[7, 70])),
        b's' => {
            let partial = |it: &mut Pkt| (it.header.source, it.body) = (100, words(&[3, 30]));
            (batch(0, seq)[1].with(partial), (7, 3), words(&[7, 70]))
        }
        it @ b'e'..=b'f' => {
            let source = 1 + u16::from(letter != b'e');
            (request(0, 0x2100, source, seq, chunk(it - b'e')), (9, 2), chunk(it - b'e' + 2))
        }
        it @ b'p'..=b'r' => (fetch_add(0, (it - b'o').into(), seq, 0), (8, 1), words(&[1, 0, 0])),
        _ => (fetch_add(0, 1, seq, 0).with(|it| it.ends.dst_port = 9), (0, 0), Vec::new()),
    };
    (packet.header.group, packet.header.sources) = (group, sources);
    for &(name, number) in changes {
        match name {
            "l" => packet.header.loopback = true,
            "seq" => packet.header.seq = number,
            "of" => packet.header.sources = number as u16,
            "src" => packet.ends.src = [10, 0, 0, number as u8].into(),
            "dst" => packet.ends.dst = [10, 0, 0, number as u8].into(),
            "udp" => packet.ends.src_port = number as u16,
            "nsh" => packet = packet.over(NSH),
            _ => {}
        }
    }
    if letter.is_ascii_uppercase() {
        packet = packet.result(result);
    }
    for &(name, number) in changes {
        match name {
            "d" => packet.header.done = number == 1,
            "reserved" => packet.header.reserved = 1,
            "other" => packet.body[3] ^= 8 * number as u8,
            "old" => packet.body[11] = number as u8,
            "back" => packet.ends = packet.with(|it| it.header.loopback = true).gets(0).ends,
            "renamed" => packet = packet.set("sinc.seq", 0, 99),
            "stale" => packet = packet.set("sinc.copy.seq", 0, 99),
            _ => {}
        }
    }
    packet
}

fn build(letter: u8, seq: u32, changes: &[(&str, u32)]) -> FrameBuf {
    let mut frame = packet(letter, seq, changes).frame();
    if letter == b'-' {
        frame.bytes = frame.bytes.raw(0, &[1, 0x80, 0xC2, 0, 0, 0x0E]).raw(12, &[0x88, 0xCC]);
    }
    for &(name, number) in changes {
        let (bytes, byte) = (frame.bytes.clone(), number as u8);
        match name {
            "ttl" => frame.bytes = bytes.with(TTL, &[byte]),
            "id" => frame.bytes = bytes.with(18, &[1, byte]),
            "mac" => frame.bytes[10] = 0x80 | byte,
            "toswitch" => frame.bytes = bytes.raw(0, &SWITCH_MAC),
            "fromswitch" => frame.bytes = bytes.raw(6, &SWITCH_MAC),
            "bad" => frame.bytes[40] ^= 0x10,
            "cut" => frame.bytes.truncate(byte.into()),
            "port" => frame.port = number,
            "in" => frame.direction = Direction::In,
            "out" => frame.direction = Direction::Out,
            "erspan" => frame = in_erspan(&frame, byte, 0),
            "cooked" => frame = cooked(&frame, None),
            "any" => frame = cooked(&frame, Some(number)),
            "l" | "seq" | "of" | "src" | "dst" | "udp" | "nsh" => {}
            "d" | "reserved" | "other" | "old" | "back" | "stale" | "renamed" => {}
            _ => panic!("no change is called {name}"),
        }
    }
    frame
}

fn without_flag(frame: &FrameBuf, link: LinkType, bytes: &[u8]) -> FrameBuf {
    let whole = Frame::ethernet(frame.time, bytes);
    (&Frame { link, port: frame.port, origin: frame.origin, ..whole }).into()
}

/// Type III if the frame has a direction, and else type II. `seq` is GRE's.
pub fn in_erspan(frame: &FrameBuf, session: u8, seq: u32) -> FrameBuf {
    let truncated = u8::from(frame.frame().is_cut()) << 2;
    let egress = u8::from(frame.direction == Direction::Out) << 3;
    let (protocol, header) = match frame.direction {
        Direction::Unknown => ([0x88, 0xBE], vec![0x10, 0, truncated, session, 0, 0, 0, 0]),
        _ => ([0x22, 0xEB], vec![0x20, 0, truncated, session, 0, 0, 0, 0, 0, 0, 0, egress]),
    };
    let bytes = ip(47, &[&[0x10, 0], &protocol, &seq.to_be_bytes(), &header, &frame.bytes]);
    without_flag(frame, LinkType::ETHERNET, &bytes)
}

/// Version 2 names the interface.
fn cooked(frame: &FrameBuf, interface: Option<u32>) -> FrameBuf {
    let kind = if frame.direction == Direction::Out { 4 } else { 0 };
    let (mac, protocol, rest) = (&frame.bytes[6..12], &frame.bytes[12..14], &frame.bytes[14..]);
    let (link, parts): (_, &[&[u8]]) = match interface {
        None => (LinkType::LINUX_COOKED, &[&[0, kind, 0, 1, 0, 6], mac, &[0; 2], protocol, rest]),
        Some(index) => (
            LinkType::LINUX_COOKED_V2,
            &[protocol, &[0; 2], &index.to_be_bytes(), &[0, 1, kind, 6], mac, &[0; 2], rest],
        ),
    };
    without_flag(frame, link, &parts.concat())
}
