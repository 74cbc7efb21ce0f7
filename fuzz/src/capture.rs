//! Capture files: pcap and pcapng, plain or compressed.

use crate::{FOLDER, assert_printable};
use sinckit_replay::Reader;
use sinckit_wire::{Frame, Item, Source};
use std::fs::File;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

/// A few compressed bytes can rightly hold millions of frames.
const MOST_ITEMS: usize = 1000;

/// The reader takes a path. The file stays open, because making one is slower than reading it.
static SCRATCH: LazyLock<(PathBuf, File)> = LazyLock::new(|| {
    let path = FOLDER.join("scratch");
    (path.clone(), File::create(path).unwrap())
});

pub fn run(input: &[u8]) {
    let (path, mut file) = (&SCRATCH.0, &SCRATCH.1);
    file.rewind().and_then(|()| file.write_all(input)).unwrap();
    file.set_len(input.len() as u64).unwrap();
    let read = Reader::open(path, 0).and_then(|mut reader| {
        if input.len() % 8 == 4 {
            reader.keep_other_records();
        }
        for _ in 0..MOST_ITEMS {
            if !reader.advance()? {
                break;
            }
            if let Item::Frame(frame) = reader.item() {
                assert!((0..=Frame::LATEST).contains(&frame.time), "the time {}", frame.time);
                assert!(frame.bytes.len() <= frame.wire_len as usize, "more than was on the wire");
                assert!(frame.bytes.len() <= reader.details().bytes.len());
                reader.comment();
            }
        }
        // Interface names stay as they are, to match those of a setup. Whoever prints one cleans it.
        reader.summary().cut.iter().for_each(|cause| assert_printable(cause));
        Ok(())
    });
    read.unwrap_or_else(|error| assert_printable(&error.to_string()));
}
