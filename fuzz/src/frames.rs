//! A short run of frames: the walk, the fields, the translator, the model, the judges, the monitor.
//!
//! An input is a byte each for the lab, the role and the stage, and then frames. Each frame follows
//! a [`MARK`] and four bytes: flags, link type, and the time since the last frame as a small float.
//! With marks rather than lengths, a byte more or less changes only one frame.

use crate::lab::{self, Lab};
use crate::seeds::LABS;
use sinckit_dialect::Translator;
use sinckit_dissector::decode::Decoder;
use sinckit_guess::{Guess, Known};
use sinckit_wire::{Direction, Frame, FrameBuf, LinkType, Packet, Recorded, Role};
use std::cell::RefCell;
use std::collections::BTreeMap;

pub const STAGES: u8 = 10;
const MARK: &[u8] = b"\xF5NXT";
const MOST_FRAMES: usize = 32;
const LINKS: [LinkType; 8] = [
    LinkType::ETHERNET,
    LinkType::NULL,
    LinkType::RAW_IP,
    LinkType::LOOP,
    LinkType::LINUX_COOKED,
    LinkType::IPV4,
    LinkType::IPV6,
    LinkType::LINUX_COOKED_V2,
];
const DIRECTIONS: [Direction; 4] =
    [Direction::Unknown, Direction::In, Direction::Out, Direction::In];
const CUT: u8 = 0x20;
/// Without it, nearly every mutant would be dropped as damaged.
const MEND: u8 = 0x40;
const EARLIER: u8 = 0x80;

thread_local! {
    /// By lab. They take longer to make than to run.
    static TOOLS: RefCell<BTreeMap<usize, ([Decoder; 4], Translator)>> = RefCell::default();
}

pub fn run(input: &[u8]) {
    let &[lab, role, stage, ref rest @ ..] = input else { return };
    let index = usize::from(lab) % LABS.len();
    let (lab, role) = (&LABS[index], Role::ALL[usize::from(role) % Role::ALL.len()]);
    let (frames, complete) = (unpack(rest, lab), stage & 0x80 == 0);
    let (outputs, inputs): (Vec<_>, Vec<_>) =
        frames.iter().cloned().partition(|frame| frame.direction == Direction::Out);
    let other = &LABS[usize::from(index == 0)].profile;
    match (stage & 0x7F) % STAGES {
        format @ 0..4 => TOOLS.with_borrow_mut(|tools| {
            let make = || (lab.decoders(), Translator::new(&lab.profile, other, true));
            let (decoders, translator) = tools.entry(index).or_insert_with(make);
            lab::decode(&mut decoders[usize::from(format)], &frames);
            lab::translate(translator, &frames, other);
        }),
        4 | 5 => lab.verify(role, &inputs, &lab.play(role, &inputs), complete),
        6 => lab.verify(role, &inputs, &outputs, complete),
        7 => lab.explain(&frames, complete),
        8 => lab.monitor(&frames, |_| {}),
        _ => {
            let (inputs, outputs) = (Recorded::new(&inputs), Recorded::new(&outputs));
            let Ok(guess) = Guess::read(inputs, Some(outputs), &Known::default(), &["a".into()]);
            sinckit_wire::Profile::parse("the guess", guess.to_yaml().as_bytes()).unwrap();
        }
    }
}

fn unpack(mut rest: &[u8], lab: &Lab) -> Vec<FrameBuf> {
    let (mut frames, mut time) = (Vec::new(), 1_000_000_000i64);
    while !rest.is_empty() && frames.len() < MOST_FRAMES {
        let end = rest.windows(MARK.len()).position(|it| it == MARK).unwrap_or(rest.len());
        let record = &rest[..end];
        rest = rest.get(end + MARK.len()..).unwrap_or_default();
        let &[flags, link, mantissa, exponent, ref bytes @ ..] = record else { continue };
        let gap = i64::from(mantissa) << (exponent % 56);
        time = time.saturating_add(if flags & EARLIER == 0 { gap } else { -gap });
        time = time.clamp(0, Frame::LATEST);
        let mut frame = FrameBuf::from(&Frame::ethernet(time, bytes));
        frame.direction = DIRECTIONS[usize::from(flags & 3)];
        frame.port = (flags >> 2 & 7).into();
        frame.link = LINKS[usize::from(link & 7)];
        frame.wire_len += if flags & CUT == 0 { 0 } else { 1 << (link >> 4) };
        frame.origin.number = frames.len() as u64 + 1;
        if flags & MEND != 0 {
            Packet::walk(&frame.frame(), &lab.profile).repair_checksums(&mut frame.bytes);
        }
        frames.push(frame);
    }
    frames
}

/// The input that gives these Ethernet frames, near enough in time.
pub fn pack(head: [u8; 3], frames: &[FrameBuf]) -> Vec<u8> {
    let (mut input, mut last) = (head.to_vec(), frames.first().map_or(0, |frame| frame.time));
    for frame in frames {
        let gap = (frame.time - last).max(0);
        let exponent = (64 - gap.leading_zeros()).saturating_sub(8);
        let direction = DIRECTIONS.iter().position(|&it| it == frame.direction).unwrap();
        let flags = MEND | (frame.port as u8 & 7) << 2 | direction as u8;
        input.extend([MARK, &[flags, 0, (gap >> exponent) as u8, exponent as u8]].concat());
        input.extend(&frame.bytes);
        last = frame.time;
    }
    input
}
