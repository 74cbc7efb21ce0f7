use sinckit_replay::{Error, Marks, Reader, Summary, Writer};
use sinckit_wire::{Frame, FrameBuf, Item, Nanos, Origin, Port, Source};
use std::fs;
use std::path::Path;

pub const ALL_MARKS: Marks = Marks { complete: true, excerpt: true, switch_directions: true };

#[derive(Debug)]
pub struct Capture {
    pub frames: Vec<FrameBuf>,
    /// The number of frames before each, its port and its count.
    pub drops: Vec<(usize, Port, u64)>,
    pub summary: Summary,
}

impl Capture {
    pub fn each<T>(&self, fact: impl Fn(&FrameBuf) -> T) -> Vec<T> {
        self.frames.iter().map(fact).collect()
    }

    pub fn without_origins(&self) -> Vec<FrameBuf> {
        self.each(|frame| FrameBuf { origin: Origin::default(), ..frame.clone() })
    }
}

pub fn read(path: &Path) -> Result<Capture, Error> {
    let mut reader = Reader::open(path, 3)?;
    let (mut frames, mut drops) = (Vec::new(), Vec::new());
    loop {
        match reader.advance() {
            Ok(true) => match reader.item() {
                Item::Frame(frame) => frames.push(FrameBuf::from(&frame)),
                Item::Drops { port, count } => drops.push((frames.len(), port, count)),
            },
            end => {
                assert!(matches!(reader.advance(), Ok(false)), "the end is final");
                return end.map(|_| Capture { frames, drops, summary: reader.summary().clone() });
            }
        }
    }
}

pub fn read_bytes(bytes: &[u8]) -> Result<Capture, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sample");
    fs::write(&path, bytes).unwrap();
    read(&path)
}

pub fn write(path: &Path, frames: &[FrameBuf], marks: Marks) -> Result<(), Error> {
    let mut writer = Writer::create(path)?;
    frames.iter().try_for_each(|frame| writer.write(&frame.frame()))?;
    writer.finish(marks)
}

pub fn written(name: &str, frames: &[FrameBuf], marks: Marks) -> Result<Vec<u8>, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    write(&path, frames, marks).map(|()| fs::read(path).unwrap())
}

/// An Ethernet frame of an experimental EtherType, if it is long enough to have one.
pub fn frame(time: Nanos, length: usize) -> FrameBuf {
    let header = [2, 0, 0, 0, 0, 2, 2, 0, 0, 0, 0, 1, 0x88, 0xB5];
    let bytes: Vec<u8> = header.into_iter().chain((0..=250).cycle()).take(length).collect();
    FrameBuf::from(&Frame::ethernet(time, &bytes))
}

#[track_caller]
pub fn assert_says(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

/// Lays out the parts of a file in one byte order.
#[derive(Clone, Copy, Debug)]
pub enum Layout {
    Little,
    Big,
}

impl Layout {
    pub const BOTH: [Self; 2] = [Self::Little, Self::Big];

    pub fn integer(self, width: usize, value: u64) -> Vec<u8> {
        match self {
            Self::Little => value.to_le_bytes()[..width].into(),
            Self::Big => value.to_be_bytes()[8 - width..].into(),
        }
    }

    pub fn words(self, words: &[u32]) -> Vec<u8> {
        words.iter().flat_map(|&word| self.integer(4, word.into())).collect()
    }

    pub fn halves(self, first: u16, second: u16) -> Vec<u8> {
        [self.integer(2, first.into()), self.integer(2, second.into())].concat()
    }

    pub fn pcap_header(self, magic: u32, snap_length: u32, link: u32) -> Vec<u8> {
        [self.words(&[magic]), self.halves(2, 4), self.words(&[0, 0, snap_length, link])].concat()
    }

    pub fn record(self, seconds: u32, ticks: u32, bytes: &[u8]) -> Vec<u8> {
        let length = bytes.len() as u32;
        [&self.words(&[seconds, ticks, length, length]), bytes].concat()
    }

    pub fn block(self, kind: u32, parts: &[&[u8]]) -> Vec<u8> {
        let body: Vec<u8> = parts.iter().flat_map(|part| padded(part)).collect();
        let length = body.len() as u32 + 12;
        [self.words(&[kind, length]), body, self.words(&[length])].concat()
    }

    pub fn option(self, code: u16, value: &[u8]) -> Vec<u8> {
        [self.halves(code, value.len() as u16), padded(value)].concat()
    }

    pub fn counter(self, code: u16, value: u64) -> Vec<u8> {
        self.option(code, &self.integer(8, value))
    }

    pub fn section(self) -> Vec<u8> {
        self.block(0x0A0D_0D0A, &[&self.words(&[0x1A2B_3C4D]), &self.halves(1, 0), &[0xFF; 8]])
    }

    pub fn interface(self, link: u16, snap_length: u32, options: &[u8]) -> Vec<u8> {
        self.block(1, &[&self.halves(link, 0), &self.words(&[snap_length]), options])
    }

    /// A section with one Ethernet interface.
    pub fn start(self, options: &[u8]) -> Vec<u8> {
        [self.section(), self.interface(1, 0, options)].concat()
    }

    pub fn packet(self, interface: u32, ticks: u64, bytes: &[u8], options: &[u8]) -> Vec<u8> {
        let length = bytes.len() as u32;
        let fixed = self.words(&[interface, (ticks >> 32) as u32, ticks as u32, length, length]);
        self.block(6, &[&fixed, bytes, options])
    }

    pub fn statistics(self, interface: u32, options: &[u8]) -> Vec<u8> {
        self.block(5, &[&self.words(&[interface, 0, 0]), options])
    }
}

fn padded(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}
