//! Gathers the packets that share a name until nothing more can be waited for.

use crate::Side;
use crate::memory::{Memory, Record};

use sinckit_wire::sinc::{Header, Message};
use sinckit_wire::{Endpoints, Integrity, Nanos, Origin, Port};
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap, VecDeque};
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, Hash, Hasher};

/// A name that never falls quiet holds up memory. It is judged in parts once it is this many
/// horizons old and this many packets of any name have come since, or when it is full.
const LONGEST_LIFE: Nanos = 8;
const LONGEST_WAIT: u64 = 1 << 18;
const MOST_BYTES: usize = 256 << 20;
const MOST_PACKETS: usize = 1 << 18;
/// Buffers larger than this are not kept for the next episode.
const SPARE_BYTES: usize = 1 << 16;

/// What ties outputs to inputs: a batch, or one source's request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Name {
    pub group: u32,
    pub seq: u32,
    /// `None` for a batch.
    pub source: Option<u16>,
}

impl Name {
    /// All of it but the SeqNum, in 41 bits.
    #[inline]
    pub fn stream(self) -> u64 {
        u64::from(self.group) << 17 | self.source.map_or(1 << 16, u64::from)
    }
}

impl Hash for Name {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(spread(self.stream(), self.seq));
    }
}

/// A hash that puts neighbouring SeqNums side by side, so that a large table stays in the cache.
#[inline]
pub(crate) fn spread(stream: u64, seq: u32) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let run = (stream.wrapping_mul(ODD).rotate_left(29) ^ u64::from(seq >> 4)).wrapping_mul(ODD);
    // Hash tables take the place from the low bits, and a tag from the top seven.
    run.rotate_left(32).wrapping_add(u64::from(seq & 15) * (1 << 57 | 1))
}

/// Leaves a name's hash as it is.
#[derive(Debug, Default)]
struct Spread(u64);

impl Hasher for Spread {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 ^= fingerprint(bytes);
    }

    #[inline]
    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "group {}, SeqNum {}", self.group, self.seq)?;
        self.source.iter().try_for_each(|source| write!(f, ", source {source}"))
    }
}

/// A hash of bytes that is the same in every run.
#[inline]
pub(crate) fn fingerprint(bytes: &[u8]) -> u64 {
    foldhash::quality::FixedState::default().hash_one(bytes)
}

/// What a source sent before an individual request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Follows {
    /// Nothing with an earlier SeqNum, as far as the captures show.
    Nothing,
    Itself,
    Other,
}

/// One SINC packet, reduced to what the rules read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seen {
    pub time: Nanos,
    pub origin: Origin,
    pub port: Port,
    pub header: Header,
    pub ends: Endpoints,
    pub integrity: Integrity,
    pub checksum: u16,
    /// The bytes by which the IP length exceeds the UDP length.
    pub surplus: u16,
    pub follows: Follows,
    /// The switch may have held as many other batches as the profile's limit when it came.
    pub table_full: bool,
    /// Of the captured header, gap and data.
    pub print: u64,
    /// Where the episode keeps those bytes.
    pub at: usize,
    pub captured: u32,
    pub wire_len: u32,
}

impl Seen {
    /// Which port it crossed.
    #[inline]
    pub fn place(&self) -> (u32, Port) {
        (self.origin.file, self.port)
    }

    #[inline]
    pub fn is_cut(&self) -> bool {
        self.captured < self.wire_len
    }

    #[inline]
    pub fn message<'a>(&self, bytes: &'a [u8]) -> Message<'a> {
        Message::new(&bytes[self.at..self.at + self.captured as usize], self.wire_len as usize)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Episode {
    pub name: Name,
    pub inputs: Vec<Seen>,
    pub outputs: Vec<Seen>,
    pub bytes: Vec<u8>,
    /// What earlier episodes of the name left, by source, the newest first.
    pub past: Vec<Record>,
    /// It was closed while its packets were still coming.
    pub cut_off_at: Option<Nanos>,
    /// A batch that may be taking up a slot in the switch.
    is_held: bool,
    has_result: bool,
    /// Outputs on one port, so that flooded copies do not count.
    released: usize,
    opened: Nanos,
    /// How many packets came before its first.
    ordinal: u64,
    /// One horizon after its last input.
    due: Nanos,
}

#[derive(Debug)]
pub(crate) struct Episodes {
    horizon: Nanos,
    memory: Memory,
    packets: u64,
    most_held: usize,
    held: usize,
    by_name: HashMap<Name, u32, BuildHasherDefault<Spread>>,
    slots: Vec<Episode>,
    free: Vec<u32>,
    /// When each was opened, in order. Most are due one horizon later, or very soon after.
    young: VecDeque<(Nanos, u32)>,
    /// The others, by when to look at them again.
    prolonged: BinaryHeap<Reverse<(Nanos, u32)>>,
    prolonged_since: BTreeSet<(Nanos, u32)>,
}

impl Episodes {
    pub fn new(horizon: Nanos, retain: Nanos, most_held: usize) -> Self {
        Self {
            horizon,
            memory: Memory::new(retain.max(horizon)),
            packets: 0,
            most_held,
            held: 0,
            by_name: HashMap::default(),
            slots: Vec::new(),
            free: Vec::new(),
            young: VecDeque::new(),
            prolonged: BinaryHeap::new(),
            prolonged_since: BTreeSet::new(),
        }
    }

    /// `now` never runs backwards, although the times of packets may.
    #[inline]
    pub fn add(&mut self, now: Nanos, name: Name, side: Side, seen: &Seen, bytes: &[u8]) {
        let slot = *self.by_name.entry(name).or_insert_with(|| {
            let slot = self.free.pop().unwrap_or_else(|| {
                self.slots.push(Episode::default());
                self.slots.len() as u32 - 1
            });
            let episode = &mut self.slots[slot as usize];
            (episode.name, episode.opened, episode.due) = (name, now, now + self.horizon);
            episode.ordinal = self.packets;
            self.memory.recall(now, name, &mut episode.past);
            self.young.push_back((now, slot));
            slot
        });
        let episode = &mut self.slots[slot as usize];
        self.packets += 1;
        if episode.inputs.len() + episode.outputs.len() >= MOST_PACKETS
            || episode.bytes.len() > MOST_BYTES
        {
            episode.cut_off_at.get_or_insert(now);
            return;
        }
        let packets = match side {
            Side::In => {
                episode.due = now + self.horizon;
                &mut episode.inputs
            }
            Side::Out => &mut episode.outputs,
        };
        // Most episodes have one packet a side, and a `Vec` would make room for four.
        if packets.capacity() == 0 {
            packets.reserve_exact(1);
        }
        self.held -= usize::from(episode.is_held);
        packets.push(*seen);
        if let Some(kept) = packets.last_mut() {
            (kept.at, kept.table_full) = (episode.bytes.len(), self.held >= self.most_held);
        }
        episode.bytes.extend_from_slice(bytes);
        episode.has_result |= side == Side::Out && seen.header.done;
        if self.most_held < usize::MAX {
            let first = episode.outputs.first().filter(|_| side == Side::Out);
            episode.released +=
                usize::from(first.is_some_and(|first| first.place() == seen.place()));
            episode.is_held = name.source.is_none()
                && !episode.has_result
                && episode.inputs.len() > episode.released;
            self.held += usize::from(episode.is_held);
        }
    }

    /// Hands over each episode that was due before `now`, with the moment at which it closes.
    #[inline]
    pub fn close_due(
        &mut self,
        now: Nanos,
        mut judge: impl FnMut(&mut Episode, Nanos, &mut Memory),
    ) {
        self.warm(now);
        loop {
            let young = self.young.front().map(|&(opened, slot)| (opened + self.horizon, slot));
            let prolonged = self.prolonged.peek().map(|entry| entry.0);
            let Some((time, slot)) = young.into_iter().chain(prolonged).min() else { return };
            if time >= now {
                return;
            }
            let episode = &mut self.slots[slot as usize];
            let is_young = young == Some((time, slot));
            // Waiting here for a moment is cheaper than a trip through the heap.
            if is_young && episode.due >= now && episode.due - time <= self.horizon / 64 {
                return;
            }
            if is_young {
                self.young.pop_front();
            } else {
                self.prolonged.pop();
                self.prolonged_since.remove(&(episode.opened, slot));
            }
            if episode.due >= now {
                if time - episode.opened < LONGEST_LIFE * self.horizon
                    || self.packets - episode.ordinal < LONGEST_WAIT
                {
                    self.prolonged.push(Reverse((episode.due, slot)));
                    self.prolonged_since.insert((episode.opened, slot));
                    continue;
                }
                episode.cut_off_at.get_or_insert(now);
            }
            self.by_name.remove(&episode.name);
            self.held -= usize::from(episode.is_held);
            judge(episode, episode.due.min(now), &mut self.memory);
            episode.clear();
            self.free.push(slot);
        }
    }

    /// Touches the episodes that are about to close, which have long left the cache. These loads
    /// overlap, where a trial would wait for each in turn.
    #[inline]
    fn warm(&self, now: Nanos) {
        let due = self.young.iter().take(256).take_while(|(opened, _)| opened + self.horizon < now);
        let touch = |&(_, slot): &(Nanos, u32)| {
            let Episode { inputs, outputs, bytes, due, .. } = &self.slots[slot as usize];
            let packets =
                inputs.iter().chain(outputs).take(16).map(|seen| {
                    seen.time ^ seen.header.seq as Nanos ^ Nanos::from(seen.ends.src_port)
                });
            packets
                .chain(bytes.iter().step_by(64).take(16).map(|&byte| byte.into()))
                .fold(*due, |all, one| all ^ one)
        };
        std::hint::black_box(due.map(touch).fold(0, |all, one| all ^ one));
    }

    /// Every packet before this moment has been judged.
    pub fn oldest(&self) -> Option<Nanos> {
        let fronts = self.young.front().into_iter().chain(self.prolonged_since.first());
        fronts.map(|&(opened, _)| opened).min()
    }
}

impl Episode {
    fn clear(&mut self) {
        let packets = self.inputs.capacity() + self.outputs.capacity();
        if self.bytes.capacity() + packets * size_of::<Seen>() > SPARE_BYTES {
            *self = Self::default();
        }
        self.inputs.clear();
        self.outputs.clear();
        self.bytes.clear();
        (self.cut_off_at, self.is_held, self.has_result, self.released) = (None, false, false, 0);
    }
}
