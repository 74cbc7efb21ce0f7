//! A second thread that reads the same file, and decodes every other block of its frames.

use crate::commands::filter::record;
use crate::files;
use sinckit_dissector::decode::Decoder;
use sinckit_replay::Reader;
use sinckit_wire::{Item, Source};

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

/// Frames in a block.
const BLOCK: u64 = 256;
const SMALLEST_FILE: u64 = 1 << 20;
/// Text is handed over in pieces of about this size, and this many may wait.
const PIECE: usize = 1 << 20;
const PIECES_AHEAD: usize = 8;

/// Text, and the number of its last frame.
type Piece = (Vec<u8>, u64);

pub struct Second {
    pieces: Receiver<Piece>,
    written: u64,
    thread: JoinHandle<Decoder>,
}

/// Frames count from 1.
#[inline]
fn is_its_turn(number: u64) -> bool {
    (number - 1) / BLOCK % 2 == 1
}

impl Second {
    pub fn suits(path: &Path) -> bool {
        !files::is_stream(path)
            && path.metadata().is_ok_and(|file| file.len() >= SMALLEST_FILE)
            && thread::available_parallelism().is_ok_and(|cores| cores.get() > 1)
    }

    pub fn start(mut decoder: Decoder, path: &Path, index: u32) -> Self {
        let (sender, pieces) = mpsc::sync_channel(PIECES_AHEAD);
        let path = PathBuf::from(path);
        let thread = thread::spawn(move || {
            decode(&mut decoder, &path, index, &sender);
            decoder
        });
        Self { pieces, written: 0, thread }
    }

    /// Whether it has decoded this frame, whose text is then in `out` by now. It may not have, if
    /// the file has grown since it came to the end.
    #[inline]
    pub fn has_written(&mut self, number: u64, out: &mut Vec<u8>) -> bool {
        while is_its_turn(number)
            && self.written < number
            && let Ok((text, last)) = self.pieces.recv()
        {
            out.extend(text);
            self.written = last;
        }
        is_its_turn(number) && number <= self.written
    }

    pub fn finish(self) -> Decoder {
        drop(self.pieces);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// The first thread meets the same errors, and reports them.
fn decode(
    decoder: &mut Decoder,
    path: &Path,
    index: u32,
    pieces: &SyncSender<Piece>,
) -> Option<()> {
    let mut reader = Reader::open(path, index).ok()?;
    reader.keep_other_records();
    decoder.start_file(&files::name(path));
    let (mut text, mut last) = (Vec::new(), 0);
    while reader.advance().unwrap_or(false) {
        let Item::Frame(frame) = reader.item() else { continue };
        if !is_its_turn(frame.origin.number) {
            decoder.skip(&record(frame, &reader));
            continue;
        }
        decoder.write(&record(frame, &reader), &mut text);
        last = frame.origin.number;
        if last % BLOCK == 0 || text.len() >= PIECE {
            let next = Vec::with_capacity(text.len());
            pieces.send((std::mem::replace(&mut text, next), last)).ok()?;
        }
    }
    pieces.send((text, last)).ok()
}
