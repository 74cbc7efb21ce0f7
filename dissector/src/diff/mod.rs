//! Two captures, compared field by field.

mod align;
mod checksums;
mod compare;
mod extras;
mod identity;
mod ignored;
mod pairing;
mod report;
mod runs;
mod sheet;
mod tally;
mod text;
mod tolerance;

pub use report::{Change, Difference, FieldSummary, Report, Sides, Verdict};
pub use tolerance::{Gap, Tolerance};

use compare::Comparison;
use identity::Keys;
use ignored::Ignored;
use pairing::{Settled, Window};
use sheet::{Context, Sheet};
use sinckit_wire::{FieldTable, Frame, FrameBuf, Profile};
use tally::Tally;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    A,
    B,
}

impl Side {
    fn other(self) -> Self {
        if self == Self::A { Self::B } else { Self::A }
    }

    /// This side's and the other's, with that of A first.
    fn first<T>(self, own: T, other: T) -> [T; 2] {
        if self == Self::A { [own, other] } else { [other, own] }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Names of fields or protocols, with `*` and `?`, and perhaps an index: `sinc.value[3]`.
    pub ignore: Vec<String>,
    pub tolerance: Tolerance,
    /// A frame finds its partner if that is no more than so many frames from its own place.
    pub window: u64,
    /// The first frame pairs with the first, and so on, whatever they hold.
    pub by_order: bool,
    /// A port's number means the same in both captures.
    pub compares_ports: bool,
    /// How many differences the report spells out.
    pub most_shown: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            ignore: Vec::new(),
            tolerance: Tolerance::default(),
            window: 10_000,
            by_order: false,
            compares_ports: false,
            most_shown: 10,
        }
    }
}

/// Takes the frames of both captures in the order that it asks for.
pub struct Differ {
    context: Context,
    by_order: bool,
    window: Window,
    sheets: [Sheet; 2],
    tally: Tally,
}

impl Differ {
    /// The error is about a name in [`Options::ignore`].
    pub fn new(profile: &Profile, options: &Options) -> Result<Self, String> {
        let table = FieldTable::compile(profile);
        let mut ignored = Ignored::new(&options.ignore, &table)?;
        if !options.compares_ports {
            ignored.add_port();
        }
        let (profile, tolerance) = (profile.clone(), options.tolerance);
        Ok(Self {
            context: Context { profile, table, ignored, tolerance },
            by_order: options.by_order,
            window: Window::new(if options.by_order { 1 } else { options.window }),
            sheets: Default::default(),
            tally: Tally::new(options.most_shown),
        })
    }

    /// The capture whose frame is to come next; `None` when both have ended.
    pub fn wanted(&self) -> Option<Side> {
        self.window.wanted()
    }

    pub fn end(&mut self, side: Side) {
        self.window.end(side);
    }

    pub fn add(&mut self, side: Side, frame: &Frame<'_>) {
        self.tally.count_frame(side);
        let (sheet, context) = (&mut self.sheets[0], &self.context);
        let masked = context.ignored.has_patterns().then(|| sheet.masked(frame, context));
        let port = (!context.ignored.has(ignored::PORT)).then_some(frame.port);
        let content = (!self.by_order).then(|| (masked.as_deref().unwrap_or(frame.bytes), port));
        let content = identity::hash(content);
        match self.window.take_twin(side, content) {
            Some(twin) => self.compare(side.first(*frame, twin.frame())),
            None => {
                let masked = masked.unwrap_or_else(|| sheet.masked(frame, context));
                let keys = Keys::of(content, &sheet.packet, &masked, frame.wire_len, context);
                self.window.add(side, frame.into(), masked, keys);
            }
        }
        self.settle();
    }

    pub fn finish(mut self) -> Report {
        [Side::A, Side::B].into_iter().for_each(|side| self.window.end(side));
        self.settle();
        self.tally.into_report()
    }

    fn settle(&mut self) {
        while let Some(settled) = self.window.settle() {
            match settled {
                Settled::Pair(pair) => self.compare(pair.each_ref().map(FrameBuf::frame)),
                Settled::Alone(side, frame) => {
                    let frame = frame.frame();
                    self.tally.alone(side, &frame, || identity::describe(&frame, &self.context));
                }
            }
        }
    }

    fn compare(&mut self, pair: [Frame<'_>; 2]) {
        self.tally.start_pair(&pair);
        Comparison::run(pair, &mut self.sheets, &self.context, &mut self.tally);
        self.tally.end_pair(|| identity::describe(&pair[0], &self.context));
    }
}
