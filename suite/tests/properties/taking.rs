//! The ways in which a lab captures a run, and what goes wrong with them.

use crate::run::{Dice, Run};
use sinckit_verify::{CapturePort, Evidence, OneCapture, Report, Side};
use sinckit_wire::units::{MICROSECOND, MILLISECOND};
use sinckit_wire::{Direction, Frame, FrameBuf, Item, LinkType, Nanos, Source};
use std::convert::Infallible;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    TwoCaptures,
    /// Everything on one port, with no directions.
    Mirror,
    /// An interface for each port, with no directions.
    Links,
    SwitchFlags,
    TesterFlags,
    /// `tcpdump -i any` on the tester.
    Cooked,
    ErspanTwo,
    ErspanThree,
}

impl Way {
    pub const OF_ONE: [Self; 7] = [
        Self::Mirror,
        Self::Links,
        Self::SwitchFlags,
        Self::TesterFlags,
        Self::Cooked,
        Self::ErspanTwo,
        Self::ErspanThree,
    ];

    pub fn is_mirror(self) -> bool {
        matches!(self, Self::Mirror | Self::ErspanTwo | Self::ErspanThree)
    }
}

/// A run on its way into captures. Pairs are by side.
pub struct Taking {
    pub way: Way,
    pub run: Run,
    /// The frames that were dropped, which the capture will admit.
    dropped: [Vec<Nanos>; 2],
    snap: [usize; 2],
}

impl Taking {
    pub fn new(mut run: Run, way: Way) -> Self {
        run.story += &format!("\n{way:?}");
        run.number();
        Self { way, run, dropped: Default::default(), snap: [usize::MAX; 2] }
    }

    fn sides(&mut self) -> [&mut Vec<FrameBuf>; 2] {
        [&mut self.run.inputs, &mut self.run.outputs]
    }

    /// Two values, which are one for one capture.
    fn pair<T: Clone>(&self, dice: &mut Dice, mut draw: impl FnMut(&mut Dice) -> T) -> [T; 2] {
        let first = draw(dice);
        let is_same = self.way != Way::TwoCaptures || dice.one_in(2);
        [first.clone(), if is_same { first } else { draw(dice) }]
    }

    /// Starts late or ends early, but keeps `needed`.
    pub fn cut(&mut self, dice: &mut Dice, needed: Option<RangeInclusive<Nanos>>) {
        let times: Vec<Nanos> = self.run.inputs.iter().map(|frame| frame.time).collect();
        let spans = self.pair(dice, |dice| {
            let (a, b) = (dice.pick(&times), dice.pick(&times));
            let (from, to) = dice.pick(&[(a.min(b), a.max(b)), (a, Nanos::MAX), (0, b)]);
            needed.as_ref().map_or(from..=to, |kept| from.min(*kept.start())..=to.max(*kept.end()))
        });
        self.run.story += &format!("\nkept {spans:?}");
        for (frames, span) in self.sides().into_iter().zip(spans) {
            frames.retain(|frame| span.contains(&frame.time));
        }
    }

    /// Drops single frames or bursts, but none that `is_needed`.
    pub fn drop_frames(&mut self, dice: &mut Dice, is_needed: impl Fn(&FrameBuf) -> bool) {
        let (chances, burst) =
            (self.pair(dice, |dice| dice.pick(&[5, 30, 200])), dice.pick(&[1, 1, 8]));
        self.run.story += &format!("\ndrops of {burst} in {chances:?}");
        let sides = [&mut self.run.inputs, &mut self.run.outputs];
        for ((frames, dropped), chances) in sides.into_iter().zip(&mut self.dropped).zip(chances) {
            let (mut left, mut index, last) = (0, 0, frames.len());
            frames.retain(|frame| {
                left = if dice.one_in(chances * burst) { burst } else { left.max(1) - 1 };
                index += 1;
                // ERSPAN's numbers show no loss before the first frame or after the last.
                let is_dropped = left > 0 && !is_needed(frame) && index > 1 && index < last;
                dropped.extend(is_dropped.then_some(frame.time));
                !is_dropped
            });
        }
    }

    pub fn snap(&mut self, dice: &mut Dice) {
        self.snap = self.pair(dice, |dice| dice.pick(&[30, 50, 58, 64, 68, 80, 96, 128, 2000]));
        self.run.story += &format!("\nsnap {:?}", self.snap);
    }

    /// Puts the outputs on another clock, in microseconds.
    pub fn shift(&mut self, dice: &mut Dice) {
        let offsets = [-3_000_000, -20_000, -2_000, -40, -3, 700, 30_000, 500_000];
        let offset = dice.pick(&offsets) * MICROSECOND;
        self.run.story += &format!("\noutputs' clock {offset}");
        let shift = |time: &mut Nanos| *time = (*time + offset) / MICROSECOND * MICROSECOND;
        self.run.outputs.iter_mut().map(|frame| &mut frame.time).for_each(shift);
        self.dropped[1].iter_mut().for_each(shift);
    }

    /// A mirror that delivers all frames twice, or some.
    pub fn duplicate(&mut self, dice: &mut Dice) {
        let (chances, delay) =
            (self.pair(dice, |dice| dice.pick(&[1, 1, 7])), dice.pick(&[0, 20_000]));
        self.run.story += &format!("\none in {chances:?} doubled after {delay}");
        for (frames, chances) in self.sides().into_iter().zip(chances) {
            let doubled = frames.iter().filter(|_| dice.one_in(chances));
            let copies: Vec<_> =
                doubled.map(|f| FrameBuf { time: f.time + delay, ..f.clone() }).collect();
            frames.extend(copies);
            frames.sort_by_key(|frame| frame.time);
        }
    }

    /// Leaves out ports, or one direction of them.
    pub fn narrow(&mut self, dice: &mut Dice) {
        let any = dice.below(1 << 8);
        let seen =
            dice.pick(&[[!0, 0], [0, !0], [2, 2], [1, 1], [!0, 1], [!1, !1], [any, any >> 4]]);
        self.run.story += &format!("\nports {seen:x?}");
        for (frames, seen) in self.sides().into_iter().zip(seen) {
            frames.retain(|frame| seen >> frame.port & 1 == 1);
        }
    }

    pub fn judge(&mut self) -> Report {
        let mut options = self.run.options(false);
        let Run { profile, setup, inputs, outputs, .. } = &self.run;
        let sides = [Side::In, Side::Out].map(|side| {
            let mut frames = [inputs, outputs][side as usize].clone();
            frames.iter_mut().for_each(|frame| frame.bytes.truncate(self.snap[side as usize]));
            frames
        });
        if self.way == Way::TwoCaptures {
            let [inputs, outputs] = [0, 1].map(|side| Admitting {
                frames: &sides[side],
                drops: self.dropped[side].len() as u64,
                taken: 0,
            });
            return sinckit_verify::judge(inputs, outputs, profile, setup, &options).unwrap();
        }
        let mut capture = OneCapture::new(profile, setup, &mut options);
        (0..4).for_each(|port| capture.describe(port, CapturePort::default()));
        let mut dropped = self.dropped.concat();
        dropped.sort_unstable();
        let mut all: Vec<&FrameBuf> = sides.iter().flatten().collect();
        // At one moment, a merge may put either side first.
        let flip = (all.len() % 2) as u32;
        all.sort_by_key(|frame| (frame.time, frame.origin.file ^ flip));
        let missed = |frame: &FrameBuf| dropped.partition_point(|&time| time < frame.time);
        for (index, frame) in all.iter().enumerate() {
            capture.frame(&self.dress(frame, (index + missed(frame)) as u32).frame());
        }
        let shown =
            all.first().zip(all.last()).map_or(0, |(first, last)| missed(last) - missed(first));
        if !matches!(self.way, Way::ErspanTwo | Way::ErspanThree) || shown == 0 {
            capture.drops(dropped.len() as u64);
        }
        capture.finish(&Evidence::default())
    }

    /// The frame as the capture has it. `seq` is for GRE.
    fn dress(&self, frame: &FrameBuf, seq: u32) -> FrameBuf {
        let is_input = frame.origin.file == 0;
        let flag = |is_in| if is_in { Direction::In } else { Direction::Out };
        let bare = FrameBuf { direction: Direction::Unknown, ..frame.clone() };
        match self.way {
            Way::Mirror => FrameBuf { port: 0, direction: Direction::In, ..bare },
            Way::SwitchFlags => FrameBuf { direction: flag(is_input), ..bare },
            Way::TesterFlags => FrameBuf { direction: flag(!is_input), ..bare },
            Way::Cooked => cooked(bare, is_input),
            Way::ErspanTwo => erspan(bare, seq, None),
            Way::ErspanThree => erspan(bare, seq, Some(is_input)),
            _ => bare,
        }
    }
}

fn cooked(frame: FrameBuf, is_sent: bool) -> FrameBuf {
    let (ethernet, payload) = frame.bytes.split_at(14);
    let facts = [0, 0, 0, 0, 0, frame.port as u8, 0, 1, 4 * u8::from(is_sent), 6];
    let bytes = [&ethernet[12..], &facts, &ethernet[6..12], &[0, 0], payload].concat();
    FrameBuf {
        bytes,
        wire_len: frame.wire_len + 6,
        link: LinkType::LINUX_COOKED_V2,
        port: 0,
        ..frame
    }
}

/// Type III if it has a direction. The session, not the capture, does the cutting.
fn erspan(frame: FrameBuf, seq: u32, is_input: Option<bool>) -> FrameBuf {
    let truncated = u8::from(frame.frame().is_cut()) << 2;
    let (protocol, header) = match is_input {
        None => ([0x88, 0xBE], vec![0x10, 0, truncated, 7, 0, 0, 0, 0]),
        Some(is_input) => {
            let direction = u8::from(!is_input) << 3;
            ([0x22, 0xEB], vec![0x20, 0, truncated, 7, 0, 0, 0, 0, 0, 0, 0, direction])
        }
    };
    let gre = [&[0x10, 0][..], &protocol, &seq.to_be_bytes(), &header, &frame.bytes].concat();
    let [high, low] = (20 + gre.len() as u16).to_be_bytes();
    let ip = [0x45, 0, high, low, 0, 0, 0, 0, 64, 47, 0, 0, 10, 9, 9, 1, 10, 9, 9, 2];
    let bytes = [&[2; 12][..], &[8, 0], &ip, &gre].concat();
    FrameBuf { wire_len: bytes.len() as u32, bytes, port: 0, direction: Direction::In, ..frame }
}

/// Frames, and then how many were dropped, as in a pcapng.
struct Admitting<'a> {
    frames: &'a [FrameBuf],
    drops: u64,
    taken: usize,
}

impl Source for Admitting<'_> {
    type Error = Infallible;

    fn advance(&mut self) -> Result<bool, Infallible> {
        self.taken += 1;
        Ok(self.taken <= self.frames.len() + usize::from(self.drops > 0))
    }

    fn item(&self) -> Item<'_> {
        let drops = Item::Drops { port: 0, count: self.drops };
        self.frames.get(self.taken - 1).map_or(drops, |frame| Item::Frame(frame.frame()))
    }
}

impl Run {
    /// Adds the lab's chatter, from well before the traffic to well after it, so that none of that
    /// is at an edge.
    pub fn pad(&mut self) {
        let lldp = [&[1, 0x80, 0xC2, 0, 0, 0x0E][..], &[2; 6], &[0x88, 0xCC], &[0; 46]].concat();
        let times = || self.inputs.iter().chain(&self.outputs).map(|frame| frame.time);
        let (first, last) = (times().min().unwrap(), times().max().unwrap());
        let beats = (first - 200 * MILLISECOND..last + 300 * MILLISECOND).step_by(99_999_999);
        for (frames, mac) in [(&mut self.inputs, 2), (&mut self.outputs, 4)] {
            let bytes = [&lldp[..6], &[mac; 6], &lldp[12..59], &[mac]].concat();
            frames.extend(beats.clone().map(|time| (&Frame::ethernet(time, &bytes)).into()));
            frames.sort_by_key(|frame| frame.time);
        }
    }
}
