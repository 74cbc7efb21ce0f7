//! Whole replays, on a clock and an interface that are made up.

mod choosing;
mod timing;

use super::batch::Batch;
use super::clock::Clock;
use super::*;
use crate::Reader;
use sinckit_wire::sinc::{HEADER_LEN, Header};
use sinckit_wire::units::{MICROSECOND, MILLISECOND, SECOND};
use sinckit_wire::{
    Endpoints, Envelope, Frame, FrameBuf, Item, LinkType, Mac, Nanos, Packet, Source,
};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::{io, mem};

const OVERSLEEP: Nanos = 50 * MICROSECOND;

/// Every wait takes `late` too long, asleep or awake.
#[derive(Clone, Default)]
struct FakeClock {
    time: Arc<AtomicI64>,
    late: Nanos,
}

impl Clock for FakeClock {
    fn now(&self) -> Nanos {
        self.time.load(Relaxed)
    }

    fn sleep(&self, span: Nanos) {
        self.time.fetch_add(span + self.late, Relaxed);
    }

    fn spin(&self, span: Nanos) {
        self.sleep(span);
    }
}

#[derive(Clone, Debug)]
struct Sent {
    time: Nanos,
    thread: usize,
    outlet: usize,
    bytes: Vec<u8>,
}

struct Sink {
    clock: FakeClock,
    thread: usize,
    outlet: usize,
    sent: Arc<Mutex<Vec<Sent>>>,
}

impl Outlet for Sink {
    /// Takes only a part of a long burst, as a real one may.
    fn send(&mut self, frames: &[&[u8]]) -> io::Result<usize> {
        let (time, thread, outlet) = (self.clock.now(), self.thread, self.outlet);
        let taken = &frames[..frames.len().min(7)];
        let sent = taken.iter().map(|bytes| Sent { time, thread, outlet, bytes: bytes.to_vec() });
        self.sent.lock().unwrap().extend(sent);
        Ok(taken.len())
    }

    fn settle(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn losses(&self) -> Losses {
        Losses::default()
    }
}

struct Rig {
    files: Vec<Vec<FrameBuf>>,
    playing: Playing,
    mtu: u32,
    late: Nanos,
    /// The answers when stepping, last first.
    steps: Mutex<Vec<u64>>,
    told: Mutex<Vec<String>>,
}

impl Reel for Rig {
    fn play(&self, take: &mut dyn FnMut(Option<Frame<'_>>) -> bool) -> Result<(), Error> {
        self.files.iter().zip(0..).all(|(frames, file)| {
            let mut frames = frames.iter().zip(1..);
            frames.all(|(one, number)| {
                take(Some(Frame { origin: Origin { file, number }, ..one.frame() }))
            })
        });
        Ok(())
    }

    fn name(&self, file: u32) -> String {
        format!("{file}.pcap")
    }
}

impl Audience for Rig {
    fn tell(&self, message: &str) {
        self.told.lock().unwrap().push(message.into());
    }

    fn step(&self, next: &str) -> u64 {
        self.tell(next);
        self.steps.lock().unwrap().pop().unwrap()
    }
}

impl Rig {
    fn new(frames: impl IntoIterator<Item = FrameBuf>, change: impl FnOnce(&mut Playing)) -> Self {
        let (mut playing, steps, told) = Default::default();
        change(&mut playing);
        Self { files: vec![frames.into_iter().collect()], playing, mtu: 1500, late: 0, steps, told }
    }

    fn run(&self) -> (Vec<Sent>, Played) {
        let interfaces = ["eth0", "eth1", "eth2"].map(|name| Interface {
            name: name.into(),
            index: 1,
            mac: Mac([2; 6]),
            mtu: self.mtu,
            has_carrier: true,
            is_loopback: false,
        });
        let (clock, sent) = (FakeClock { late: self.late, ..FakeClock::default() }, Arc::default());
        let (playing, watch, profile) = (&self.playing, &Watch::default(), &Profile::default());
        let sink =
            |thread, outlet| Sink { clock: clock.clone(), thread, outlet, sent: Arc::clone(&sent) };
        let outlets = |thread| (0..3).map(|outlet| Box::new(sink(thread, outlet)) as _).collect();
        let mut lanes: Vec<_> =
            (0..playing.threads).map(|thread| Lane::new(outlets(thread), playing, watch)).collect();
        let stage =
            Stage { reel: self, playing, profile, interfaces: &interfaces, audience: self, watch };
        let mut deliver = |thread: usize, batch: Arc<Batch>| {
            lanes[thread].play(&batch, &clock).map(|()| Batch::default())
        };
        let mut feeder = Feeder::new(stage, &mut deliver);
        feeder.run().unwrap();
        let unsendable = feeder.unsendable;
        let mut played = stage.conclude(lanes);
        played.unsendable = unsendable;
        (mem::take(&mut *sent.lock().unwrap()), played)
    }

    fn each<T>(&self, fact: impl Fn(&Sent) -> T) -> Vec<T> {
        self.run().0.iter().map(fact).collect()
    }

    fn milliseconds(&self) -> Vec<Nanos> {
        self.each(|sent| sent.time / MILLISECOND)
    }

    fn told(&self) -> Vec<String> {
        self.told.lock().unwrap().clone()
    }
}

fn plain(time: Nanos, len: usize) -> FrameBuf {
    FrameBuf::from(&Frame::ethernet(time, &(0..=250).cycle().take(len).collect::<Vec<u8>>()))
}

fn at(milliseconds: &[Nanos]) -> Vec<FrameBuf> {
    milliseconds.iter().map(|time| plain(1_700_000_000 * SECOND + time * MILLISECOND, 60)).collect()
}

fn sinc(group: u32, source: u16, seq: u32, done: bool) -> FrameBuf {
    let mut message = [0; HEADER_LEN + 4];
    Header { group, source, seq, done, ..Header::default() }.emit(&mut message);
    let (src, dst) = ([10, 0, 1, source as u8].into(), [10, 0, 2, 1].into());
    let endpoints =
        Endpoints { src, dst, src_port: 5000, dst_port: Profile::default().sinc.udp_port };
    let (src_mac, dst_mac) = (Mac([2, 0, 0, 0, 1, source as u8]), Mac([2; 6]));
    let bytes = Envelope { src_mac, dst_mac, vlans: vec![], endpoints }.build(&message).unwrap();
    FrameBuf::from(&Frame::ethernet(0, &bytes))
}

fn header(sent: &Sent) -> Header {
    let packet = Packet::walk(&Frame::ethernet(0, &sent.bytes), &Profile::default());
    packet.message(&sent.bytes).unwrap().header()
}
