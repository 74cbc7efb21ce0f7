//! Frames that wait for their partner.
//!
//! Equal frames pair at once. Any other waits until it has had its chance of that, so that one
//! missing frame does not shift all the pairs of its flow.

use super::Side;
use super::identity::Keys;
use sinckit_wire::FrameBuf;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Of the frames with one identity, the oldest so many are considered.
const CANDIDATES: usize = 16;
/// Likewise of those with one length and link header.
const CUT_CANDIDATES: usize = 256;

/// Counts the frames read from both captures.
type Tick = u64;

struct Waiting {
    side: Side,
    /// Among the frames of its side.
    position: u64,
    frame: FrameBuf,
    /// With zeros for what is ignored, and for checksums.
    masked: Vec<u8>,
    keys: Keys,
}

pub enum Settled {
    Pair([FrameBuf; 2]),
    Alone(Side, FrameBuf),
}

pub struct Window {
    /// A frame this old has seen every equal frame that is within the window.
    ripe: Tick,
    now: Tick,
    has_ended: [bool; 2],
    read: [u64; 2],
    /// The last positions at which the two sides were seen to agree.
    agreed: [u64; 2],
    frames: BTreeMap<Tick, Waiting>,
    /// For each side, each of a frame's keys.
    index: [BTreeSet<(u64, Tick)>; 2],
    /// By identity: how many frames of each side wait.
    counts: HashMap<u64, [usize; 2]>,
}

impl Window {
    pub fn new(frames: u64) -> Self {
        Self {
            ripe: frames.saturating_mul(2),
            now: 0,
            has_ended: [false; 2],
            read: [0; 2],
            agreed: [0; 2],
            frames: BTreeMap::new(),
            index: Default::default(),
            counts: HashMap::new(),
        }
    }

    /// The side that is less far past their last agreement, so that frames which only one has do
    /// not drive the two apart.
    pub fn wanted(&self) -> Option<Side> {
        let open = [Side::A, Side::B].into_iter().filter(|&side| !self.has_ended(side));
        open.min_by_key(|&side| self.read[side as usize] - self.agreed[side as usize])
    }

    /// The frame that was just read goes with one of the other side.
    fn agree(&mut self, side: Side, position: u64) {
        self.agreed[side as usize] = self.read[side as usize];
        self.agreed[side.other() as usize] = position.max(self.agreed[side.other() as usize]);
    }

    fn has_ended(&self, side: Side) -> bool {
        self.has_ended[side as usize]
    }

    pub fn end(&mut self, side: Side) {
        self.has_ended[side as usize] = true;
    }

    /// The oldest frame of the other side with the content of one that was just read.
    pub fn take_twin(&mut self, side: Side, content: u64) -> Option<FrameBuf> {
        self.now += 1;
        self.read[side as usize] += 1;
        let twin = self.with_key(side.other(), content).next()?;
        let twin = self.remove(twin)?;
        self.agree(side, twin.position);
        Some(twin.frame)
    }

    /// The frame that was just read had no twin.
    pub fn add(&mut self, side: Side, frame: FrameBuf, masked: Vec<u8>, keys: Keys) {
        let counts = self.counts.entry(keys.identity).or_default();
        counts[side as usize] += 1;
        if let Some(surplus) = counts[side.other() as usize].checked_sub(counts[side as usize]) {
            let latest = self.with_key(side.other(), keys.identity).next_back();
            let latest = latest.map_or(0, |tick| self.frames[&tick].position);
            self.agree(side, latest.saturating_sub(surplus as u64));
        }
        self.index[side as usize].extend(keys.all().map(|key| (key, self.now)));
        let position = self.read[side as usize];
        self.frames.insert(self.now, Waiting { side, position, frame, masked, keys });
    }

    /// The oldest frame, if it can wait no longer.
    pub fn settle(&mut self) -> Option<Settled> {
        let (&tick, oldest) = self.frames.first_key_value()?;
        // Its partner may be a window away, the sides a window out of step, and that must ripen.
        if self.now - tick < self.ripe.saturating_mul(3) && self.has_ended != [true; 2] {
            return None;
        }
        let has_no_partner = |other: &Waiting| self.has_surplus(other.side, other.keys.identity);
        let partner = (self.partner(oldest, oldest.keys.identity, |_| true))
            .or_else(|| self.partner(oldest, oldest.keys.kin, has_no_partner))
            .or_else(|| self.cut_twin(oldest));
        let Waiting { side, frame, .. } = self.remove(tick)?;
        Some(match partner.and_then(|partner| self.remove(partner)) {
            Some(other) => Settled::Pair(side.first(frame, other.frame)),
            None => Settled::Alone(side, frame),
        })
    }

    /// Order decides, unless another frame is clearly more alike. One that is clearly more like a
    /// later frame is left to that, if this side has a frame too many.
    fn partner(&self, own: &Waiting, key: u64, is_free: impl Fn(&Waiting) -> bool) -> Option<Tick> {
        let candidates = |side: Side| {
            let is_ripe =
                move |tick: &Tick| self.now - tick >= self.ripe || self.has_ended(side.other());
            let ripe = self.with_key(side, key).take_while(is_ripe).take(CANDIDATES);
            ripe.map(|tick| (tick, &self.frames[&tick])).filter(|(_, waiting)| is_free(waiting))
        };
        let mut others =
            candidates(own.side.other()).map(|(tick, other)| (distance(own, other), tick));
        let first = others.next()?;
        let (apart, best) =
            others.min().filter(|other| is_closer(other.0, first.0)).unwrap_or(first);
        let mut rivals =
            candidates(own.side).map(|(_, rival)| distance(rival, &self.frames[&best]));
        let has_too_many = self.has_surplus(own.side, own.keys.identity);
        (!(has_too_many && rivals.any(|rival| is_closer(rival, apart)))).then_some(best)
    }

    /// The same frame under another snap length, which may have cut its identity.
    fn cut_twin(&self, own: &Waiting) -> Option<Tick> {
        let mut others = self.with_key(own.side.other(), own.keys.stub).take(CUT_CANDIDATES);
        others.find(|tick| {
            let other = &self.frames[tick];
            // A checksum in a header that is cut has not been masked.
            let masked = own.masked.iter().zip(&other.masked);
            let mut bytes = masked.zip(own.frame.bytes.iter().zip(&other.frame.bytes));
            own.frame.bytes.len() != other.frame.bytes.len()
                && bytes.all(|(masked, raw)| masked.0 == masked.1 || raw.0 == raw.1)
        })
    }

    fn with_key(&self, side: Side, key: u64) -> impl DoubleEndedIterator<Item = Tick> {
        self.index[side as usize].range((key, 0)..=(key, Tick::MAX)).map(|&(_, tick)| tick)
    }

    fn has_surplus(&self, side: Side, identity: u64) -> bool {
        self.counts
            .get(&identity)
            .is_some_and(|counts| counts[side as usize] > counts[side.other() as usize])
    }

    fn remove(&mut self, tick: Tick) -> Option<Waiting> {
        let waiting = self.frames.remove(&tick)?;
        for key in waiting.keys.all() {
            self.index[waiting.side as usize].remove(&(key, tick));
        }
        let counts = self.counts.get_mut(&waiting.keys.identity)?;
        counts[waiting.side as usize] -= 1;
        if *counts == [0, 0] {
            self.counts.remove(&waiting.keys.identity);
        }
        Some(waiting)
    }
}

/// In bytes. A header that only one frame has shifts the rest, so the ends may be lined up instead.
fn distance(a: &Waiting, b: &Waiting) -> usize {
    let extra = a.frame.wire_len.abs_diff(b.frame.wire_len) as usize;
    let (a, b) = (&a.masked, &b.masked);
    let common = a.len().min(b.len());
    let unequal = |a: &[u8], b: &[u8]| a.iter().zip(b).map(|(a, b)| usize::from(a != b)).sum();
    let from_start: usize = unequal(a, b);
    match extra {
        0 => from_start,
        extra => extra + from_start.min(unequal(&a[a.len() - common..], &b[b.len() - common..])),
    }
}

/// By more than unrelated data would be by chance.
fn is_closer(distance: usize, than: usize) -> bool {
    distance + (than / 16).max(1) <= than
}
