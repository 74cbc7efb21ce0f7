//! Unpacks gzip, zstd and lz4: any number of members, one after another.

use flate2::bufread::GzDecoder;
use ruzstd::decoding::BlockDecodingStrategy::UptoBlocks;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::mem;

const GZIP: &[u8] = b"\x1F\x8B";
const ZSTD: &[u8] = b"\x28\xB5\x2F\xFD";
const LZ4: &[u8] = b"\x04\x22\x4D\x18";
/// The first bytes of the frames that zstd and lz4 pass over, and the rest of their magic numbers.
const SKIPPABLE: (std::ops::RangeInclusive<u8>, &[u8]) = (0x50..=0x5F, b"\x2A\x4D\x18");

/// An empty last block, and room for a checksum. It makes the decoder give up what it holds back.
const ZSTD_ENDING: &[u8] = &[1, 0, 0, 0, 0, 0, 0];

/// Whether a file with these first four bytes is compressed.
pub fn is_packed(start: &[u8]) -> bool {
    [GZIP, ZSTD, LZ4].iter().any(|magic| start.starts_with(magic))
        || SKIPPABLE.0.contains(&start[0]) && start[1..].starts_with(SKIPPABLE.1)
}

/// Fails with `UnexpectedEof` after the last good byte of a stream that is cut short.
pub struct Unpacker(State);

enum State {
    Between(Packed),
    Gzip(Box<GzDecoder<Packed>>),
    Zstd(Box<Zstd>),
    Lz4(Box<lz4_flex::frame::FrameDecoder<Packed>>),
    Ended,
}

impl Unpacker {
    pub fn new(stream: Box<dyn Read + Send>) -> Self {
        let stream = BufReader::with_capacity(64 << 10, stream);
        Self(State::Between(Packed { stream, ran_out: false }))
    }

    /// Leaves the member that has ended, and enters the next.
    fn next_member(&mut self) -> io::Result<()> {
        let mut packed = match mem::replace(&mut self.0, State::Ended) {
            State::Between(packed) => packed,
            State::Gzip(gzip) => gzip.into_inner(),
            State::Zstd(zstd) => zstd.packed,
            State::Lz4(lz4) => lz4.into_inner(),
            State::Ended => return Ok(()),
        };
        if packed.ran_out {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        self.0 = match packed.stream.fill_buf()?.first().copied() {
            None => State::Ended,
            Some(byte) if byte == GZIP[0] => State::Gzip(Box::new(GzDecoder::new(packed))),
            Some(byte) if byte == ZSTD[0] => State::Zstd(Box::new(Zstd::start(packed)?)),
            Some(byte) if byte == LZ4[0] => {
                State::Lz4(Box::new(lz4_flex::frame::FrameDecoder::new(packed)))
            }
            Some(byte) => {
                packed.skip(byte)?;
                State::Between(packed)
            }
        };
        Ok(())
    }
}

impl Read for Unpacker {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (tool, read) = match &mut self.0 {
                State::Between(_) => ("", Ok(0)),
                State::Gzip(gzip) => ("gzip", gzip.read(buffer)),
                State::Zstd(zstd) => ("zstd", zstd.read(buffer)),
                State::Lz4(lz4) => ("lz4", lz4.read(buffer)),
                State::Ended => return Ok(0),
            };
            match read {
                Ok(0) => self.next_member()?,
                Ok(count) => return Ok(count),
                Err(error) => return Err(explain(tool, error)),
            }
        }
    }
}

fn explain(tool: &str, error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::Other => {
            io::Error::other(format!("its {tool} compression is corrupt ({error})"))
        }
        _ => error,
    }
}

/// The compressed bytes. To a decoder, which reads only within a member, their end is an error.
struct Packed {
    stream: BufReader<Box<dyn Read + Send>>,
    ran_out: bool,
}

impl Packed {
    /// Passes over a byte of padding or a skippable frame, which starts with `first`.
    fn skip(&mut self, first: u8) -> io::Result<()> {
        let stray = || io::Error::other("what follows its compressed data is not compressed");
        self.consume(1);
        if first == 0 {
            return Ok(());
        }
        if !SKIPPABLE.0.contains(&first) {
            return Err(stray());
        }
        let (mut magic, mut length) = ([0; 3], [0; 4]);
        self.read_exact(&mut magic)?;
        if magic != SKIPPABLE.1 {
            return Err(stray());
        }
        self.read_exact(&mut length)?;
        io::copy(&mut self.take(u32::from_le_bytes(length).into()), &mut io::sink()).map(drop)
    }
}

impl BufRead for Packed {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let bytes = self.stream.fill_buf()?;
        self.ran_out |= bytes.is_empty();
        if bytes.is_empty() { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(bytes) }
    }

    fn consume(&mut self, count: usize) {
        self.stream.consume(count);
    }
}

impl Read for Packed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

struct Zstd {
    decoder: ruzstd::decoding::FrameDecoder,
    packed: Packed,
}

impl Zstd {
    fn start(mut packed: Packed) -> io::Result<Self> {
        let mut decoder = ruzstd::decoding::FrameDecoder::new();
        match decoder.init(&mut packed) {
            Ok(()) => Ok(Self { decoder, packed }),
            Err(_) if packed.ran_out => Err(ErrorKind::UnexpectedEof.into()),
            Err(error) => Err(io::Error::other(format!("zstd cannot unpack it ({error})"))),
        }
    }

    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self { decoder, packed } = self;
        while decoder.can_collect() == 0 && !decoder.is_finished() {
            match decoder.decode_blocks(&mut *packed, UptoBlocks(1)) {
                Err(_) if packed.ran_out => decoder.decode_blocks(ZSTD_ENDING, UptoBlocks(1)),
                decoded => decoded,
            }
            .map_err(io::Error::other)?;
        }
        let count = decoder.read(buffer)?;
        let stored = decoder.get_checksum_from_data().filter(|_| count == 0 && !packed.ran_out);
        if stored.is_some() && stored != decoder.get_calculated_checksum() {
            return Err(io::Error::other("the checksum is wrong"));
        }
        Ok(count)
    }
}
