//! The sending side of a port: two queues that drain at the link's rate, and obey pause frames.

use super::headers::{MAC_CONTROL, word};
use super::{Packed, Plan};
use sinckit_wire::cache::prefetch;
use sinckit_wire::{BitRate, Frame, Nanos, Port};
use std::collections::VecDeque;

/// For pause times and for a host's pace, on a link that has no rate.
const NOMINAL_RATE: BitRate = BitRate(100_000_000_000);
/// About as many as leave in a microsecond at 100 Gbit/s.
const PREFETCHED_FRAMES: usize = 12;
const DEFAULT_MTU: u32 = 9000;
const PAUSE: u16 = 0x0001;
const PFC: u16 = 0x0101;
const PAUSE_ADDRESS: [u8; 6] = [0x01, 0x80, 0xC2, 0, 0, 1];

#[derive(Debug)]
pub(super) struct Waiting {
    pub bytes: Vec<u8>,
    /// What a snap length cut off, or the zeros that an outline leaves out.
    pub missing: u32,
    pub since: Nanos,
    pub ingress: Option<Port>,
    pub is_control: bool,
}

impl Waiting {
    pub fn own(bytes: Vec<u8>, since: Nanos, is_control: bool) -> Self {
        Self { bytes, missing: 0, since, ingress: None, is_control }
    }

    #[inline]
    pub fn len(&self) -> u64 {
        self.bytes.len() as u64 + u64::from(self.missing)
    }
}

/// A [`Waiting`] while it is in its queue.
#[derive(Debug)]
struct Stored {
    bytes: Packed,
    missing: u32,
    since: Nanos,
    ingress: Option<Port>,
}

/// What every frame needs comes first, close together.
#[derive(Debug)]
#[repr(C)]
pub(super) struct Line {
    pub rate: Option<BitRate>,
    port: Port,
    pub mtu: u32,
    pub to_host: bool,
    /// The neighbour's, then this node's.
    macs: [u8; 12],
    /// The PFC class of data.
    priority: u8,
    pub free_at: Nanos,
    pub paused_until: Nanos,
    depths: [u64; 2],
    pub link: usize,
    /// Of data, then of control frames.
    queues: [VecDeque<Stored>; 2],
    /// A frame that found the line idle. It leaves at once, so it is not packed.
    passing: Option<Waiting>,
}

impl Line {
    /// One for each port of a node.
    pub fn all(plan: &Plan, node: usize) -> impl Iterator<Item = Self> {
        let graph = plan.graph();
        (0..).zip(graph.ports(node)).map(move |(port, neighbour)| {
            let link = &plan.topology.links[neighbour.link];
            let macs = [graph.mac(neighbour.node).0, graph.mac(node).0];
            Self {
                port,
                link: neighbour.link,
                rate: link.rate,
                mtu: link.mtu.unwrap_or(DEFAULT_MTU),
                to_host: graph.is_host(neighbour.node),
                macs: std::array::from_fn(|at| macs[at / 6][at % 6]),
                priority: plan.congestion.pfc.unwrap_or_default().priority & 7,
                free_at: 0,
                paused_until: 0,
                queues: Default::default(),
                passing: None,
                depths: [0; 2],
            }
        })
    }

    #[inline]
    pub fn nominal_rate(&self) -> BitRate {
        self.rate.unwrap_or(NOMINAL_RATE)
    }

    /// The bytes of data that wait.
    #[inline]
    pub fn depth(&self) -> u64 {
        self.depths[0]
    }

    #[inline]
    pub fn depth_of(&self, is_control: bool) -> u64 {
        self.depths[usize::from(is_control)]
    }

    /// Brings the next frames of data into the processor's cache.
    #[inline]
    pub fn prefetch(&self) {
        if self.depth() > 0 {
            self.queues[0].iter().take(PREFETCHED_FRAMES).for_each(|frame| prefetch(frame));
        }
    }

    /// Shows each waiting frame of data.
    pub fn read_data(&self, mut read: impl FnMut(&[u8])) {
        self.passing.iter().filter(|frame| !frame.is_control).for_each(|frame| read(&frame.bytes));
        let mut bytes = Vec::new();
        for frame in &self.queues[0] {
            frame.bytes.unpack(&mut bytes);
            read(&bytes);
        }
    }

    #[inline]
    pub fn address(&self, bytes: &mut [u8]) {
        if let Some(macs) = bytes.first_chunk_mut() {
            *macs = self.macs;
        }
    }

    #[inline]
    pub fn push(&mut self, plan: &Plan, frame: Waiting) {
        if self.is_idle(frame.since) {
            self.depths[usize::from(frame.is_control)] = frame.len();
            return self.passing = Some(frame);
        }
        let (queue, stored) = self.admit(plan, frame);
        queue.push_back(stored);
    }

    pub fn push_front(&mut self, plan: &Plan, frame: Waiting) {
        if let Some(overtaken) = self.passing.take() {
            self.depths[usize::from(overtaken.is_control)] -= overtaken.len();
            self.push_front(plan, overtaken);
        }
        let (queue, stored) = self.admit(plan, frame);
        queue.push_front(stored);
    }

    #[inline]
    fn admit(&mut self, plan: &Plan, frame: Waiting) -> (&mut VecDeque<Stored>, Stored) {
        let Waiting { missing, since, ingress, is_control, .. } = frame;
        let class = usize::from(is_control);
        self.depths[class] += frame.len();
        let stored = Stored { bytes: Packed::new(&frame.bytes), missing, since, ingress };
        plan.recycle(frame.bytes);
        (&mut self.queues[class], stored)
    }

    #[inline]
    pub fn is_idle(&self, now: Nanos) -> bool {
        self.depths == [0; 2] && self.open_at() <= now
    }

    /// When data may next leave.
    #[inline]
    pub fn open_at(&self) -> Nanos {
        self.free_at.max(self.paused_until)
    }

    /// When the next waiting frame may leave.
    #[inline]
    pub fn due(&self) -> Option<Nanos> {
        match self.depths {
            [0, 0] => None,
            [_, 0] => Some(self.open_at()),
            _ => Some(self.free_at),
        }
    }

    /// Control frames go first.
    #[inline]
    pub fn pop(&mut self, plan: &Plan) -> Option<Waiting> {
        let is_control = self.depths[1] > 0;
        if let Some(frame) = self.passing.take_if(|frame| frame.is_control == is_control) {
            self.depths[usize::from(is_control)] -= frame.len();
            return Some(frame);
        }
        let queue = &mut self.queues[usize::from(is_control)];
        let &Stored { bytes: ref packed, missing, since, ingress } = queue.front()?;
        let mut frame = Waiting { bytes: plan.buffer(), missing, since, ingress, is_control };
        packed.unpack(&mut frame.bytes);
        match queue.len() {
            // It starts again at its first place, which is likelier to be cached than the next.
            1 => queue.clear(),
            _ => drop(queue.pop_front()),
        }
        self.depths[usize::from(is_control)] -= frame.len();
        Some(frame)
    }

    /// Puts a frame on the wire, which is then busy.
    #[inline]
    pub fn send(&mut self, bytes: &[u8], len: u64, time: Nanos, sink: &mut crate::Sink<'_>) {
        self.free_at = time + self.rate.map_or(0, |rate| rate.time_for(len as usize));
        sink(&Frame { wire_len: len as u32, port: self.port, ..Frame::ethernet(time, bytes) });
    }

    /// A quantum is the time of 512 bits.
    pub fn pause_time(&self, quanta: u16) -> Nanos {
        (u64::from(quanta) * 512_000_000_000).div_ceil(self.nominal_rate().0.max(1)) as Nanos
    }

    /// Asks the neighbour to hold its data, or with no quanta to go on. No frame waits before it.
    pub fn ask_pause(&mut self, plan: &Plan, quanta: u16, now: Nanos) {
        let mut bytes = plan.buffer();
        self.queues[1].front().inspect(|first| first.bytes.unpack(&mut bytes));
        // One that has not left yet is out of date.
        if is_pause(&bytes) {
            self.pop(plan);
        }
        bytes.clear();
        bytes.extend(PAUSE_ADDRESS);
        bytes.extend(&self.macs[6..]);
        bytes.extend([MAC_CONTROL, PFC, 1 << self.priority].map(u16::to_be_bytes).as_flattened());
        bytes.resize(bytes.len() + 2 * usize::from(self.priority), 0);
        bytes.extend(quanta.to_be_bytes());
        bytes.resize(60, 0);
        self.push_front(plan, Waiting::own(bytes, now, true));
    }

    /// Takes a PFC frame, or a pause frame for the whole link.
    pub fn obey(&mut self, frame: &Frame<'_>) {
        let field = |index: usize| word(frame.bytes, 14 + 2 * index);
        let quanta = match (field(0), field(1)) {
            (Some(PAUSE), quanta) => quanta,
            (Some(PFC), Some(classes)) if classes >> self.priority & 1 != 0 => {
                field(2 + usize::from(self.priority))
            }
            _ => None,
        };
        if let Some(quanta) = quanta {
            self.paused_until = frame.time + self.pause_time(quanta);
        }
    }
}

#[inline]
pub(super) fn is_pause(bytes: &[u8]) -> bool {
    word(bytes, 12) == Some(MAC_CONTROL)
}
