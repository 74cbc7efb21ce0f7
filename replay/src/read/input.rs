//! A window on a stream of bytes, and the integers in it.

use super::Problem;
use super::unpack::{Unpacker, is_packed};
use crate::error::is_standard;
use std::fs::File;
use std::io::{self, Cursor, ErrorKind, IsTerminal, Read};
use std::mem;
use std::ops::Range;
use std::path::Path;

/// Small enough to stay in the processor's cache between the read and the parse.
const WINDOW: usize = 128 << 10;

/// The longest record or block, which bounds the memory that a file can claim.
pub const LONGEST_RECORD: usize = 16 << 20;

pub struct Input {
    stream: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    unread: Range<usize>,
    /// Where in the stream the buffer starts.
    base: u64,
    /// Whether the stream is compressed and ended too soon.
    pub is_cut: bool,
}

impl Input {
    pub fn new(stream: Box<dyn Read + Send>) -> Self {
        Self { stream, buffer: vec![0; WINDOW], unread: 0..0, base: 0, is_cut: false }
    }

    /// At the start: if the stream is compressed, reads what it holds from now on.
    pub fn unpack(&mut self) -> Result<(), Problem> {
        if is_packed(self.peek(4)?) {
            let rest = mem::replace(&mut self.stream, Box::new(io::empty()));
            let whole = Cursor::new(self.unread().to_vec()).chain(rest);
            self.stream = Box::new(Unpacker::new(Box::new(whole)));
            self.unread = 0..0;
        }
        Ok(())
    }

    /// The next `length` bytes, which stay unread.
    #[inline]
    pub fn peek(&mut self, length: usize) -> Result<&[u8], Problem> {
        if self.unread.end - self.unread.start < length {
            self.refill(length)?;
        }
        Ok(&self.buffer[self.unread.start..][..length])
    }

    #[cold]
    fn refill(&mut self, length: usize) -> Result<(), Problem> {
        self.buffer.copy_within(self.unread.clone(), 0);
        self.base += self.unread.start as u64;
        self.unread = 0..self.unread.len();
        if self.buffer.len() < length {
            self.buffer.resize(length, 0);
        }
        while self.unread.end < length {
            match self.stream.read(&mut self.buffer[self.unread.end..]) {
                Ok(0) => return Err(Problem::Ended),
                Ok(count) => self.unread.end += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                    self.is_cut = true;
                    return Err(Problem::Ended);
                }
                Err(error) => return Err(Problem::Io(error)),
            }
        }
        Ok(())
    }

    /// Passes over bytes that were peeked at. Gives their place for [`Self::taken`].
    #[inline]
    pub fn take(&mut self, length: usize) -> usize {
        self.unread.start += length;
        self.unread.start - length
    }

    /// Bytes taken since the last `peek`.
    #[inline]
    pub fn taken(&self, place: Range<usize>) -> &[u8] {
        &self.buffer[place]
    }

    /// What has arrived and is not yet taken.
    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.unread.clone()]
    }

    /// How many bytes of the stream have been taken.
    pub fn position(&self) -> u64 {
        self.base + self.unread.start as u64
    }
}

/// Also gives the size, if it is a regular file.
pub fn open_stream(path: &Path) -> io::Result<(Box<dyn Read + Send>, Option<u64>)> {
    if !is_standard(path) {
        if path.is_dir() {
            return Err(io::Error::other("it is a folder, not a capture file"));
        }
        let file = File::open(path)?;
        let size = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
        return Ok((Box::new(file), size));
    }
    if io::stdin().is_terminal() {
        return Err(io::Error::other("it is a terminal; pipe a capture in, or name a file"));
    }
    Ok((Box::new(io::stdin()), None))
}

/// A whole word: stored as a byte and loaded with its padding, it stalls every block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Order {
    Little,
    Big,
}

macro_rules! integer_at {
    ($($integer:ident),*) => {$(
        /// The caller has checked the length.
        #[inline]
        pub fn $integer(self, bytes: &[u8], at: usize) -> $integer {
            let mut raw = [0; size_of::<$integer>()];
            raw.copy_from_slice(&bytes[at..at + size_of::<$integer>()]);
            match self {
                Self::Little => $integer::from_le_bytes(raw),
                Self::Big => $integer::from_be_bytes(raw),
            }
        }
    )*};
}

impl Order {
    integer_at!(u16, u32, u64);

    /// The order in which `bytes` start with `magic`.
    pub fn of_magic(bytes: &[u8], magic: u32) -> Option<Self> {
        [Self::Little, Self::Big].into_iter().find(|order| order.u32(bytes, 0) == magic)
    }
}
