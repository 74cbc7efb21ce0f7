//! Finds the files that dumpcap, tcpdump or editcap rotated one capture into.

use crate::files;
use sinckit_replay::{Error, Reader};
use sinckit_wire::text::count;
use sinckit_wire::{Item, Nanos, Source};
use std::path::{Path, PathBuf};

/// A time in a name has at least so many digits, as in `120000`.
const STAMP_DIGITS: usize = 6;
/// dumpcap's: `_00001_20260101120000`.
const COUNTER_DIGITS: usize = 5;
const DUMPCAP_STAMP_DIGITS: usize = 14;

/// The files of one capture.
#[derive(Clone)]
pub struct Set {
    /// In order of time, each with its index among the run's files.
    pub files: Vec<(PathBuf, u32)>,
    pub gaps: Vec<Gap>,
}

/// Frames are missing in the middle of a set.
#[derive(Clone)]
pub struct Gap {
    pub text: String,
    /// The times of the frames around it.
    pub span: [Nanos; 2],
}

impl Set {
    pub fn lone(path: &Path, index: u32) -> Self {
        Self { files: vec![(path.into(), index)], gaps: Vec::new() }
    }

    /// Says where the first is.
    pub fn gap(&self) -> Option<String> {
        self.gaps.first().map(|gap| gap.text.clone())
    }

    pub fn note(&self) -> Option<String> {
        let [(first, _), .., (last, _)] = &self.files[..] else { return None };
        let (files, first, last) = (self.files.len(), first.display(), last.display());
        Some(format!("the {files} files from {first} to {last} are read as one rotated capture"))
    }
}

struct Piece {
    file: (PathBuf, u32),
    counter: Option<u64>,
    /// The times of its first and its last frame.
    span: Option<[Nanos; 2]>,
    is_cut: bool,
}

/// In the order in which each first appears. `first` is the index of the first path.
pub fn sets(paths: &[PathBuf], first: u32) -> Result<Vec<Set>, Error> {
    let mut families: Vec<(Option<PathBuf>, Vec<Piece>)> = Vec::new();
    for (path, index) in paths.iter().zip(first..) {
        let (family, counter) = parse(path).filter(|_| !files::is_stream(path)).unzip();
        let piece = Piece {
            file: (path.clone(), index),
            counter: counter.flatten(),
            span: None,
            is_cut: false,
        };
        match families.iter_mut().rfind(|(other, _)| family.is_some() && *other == family) {
            Some((_, pieces)) => pieces.push(piece),
            None => families.push((family, vec![piece])),
        }
    }
    let mut sets = Vec::new();
    for (_, mut pieces) in families {
        if pieces.len() > 1 {
            pieces.iter_mut().try_for_each(Piece::measure)?;
            pieces.sort_by_key(|piece| (piece.span, piece.counter));
        }
        let timed: Vec<&Piece> = pieces.iter().filter(|piece| piece.span.is_some()).collect();
        if timed.windows(2).any(|pair| pair[0].overlaps(pair[1])) {
            pieces.sort_by_key(|piece| piece.file.1);
            sets.extend(pieces.iter().map(|piece| Set::lone(&piece.file.0, piece.file.1)));
        } else {
            let gaps = timed.windows(2).filter_map(|pair| pair[0].gap_before(pair[1], &pieces));
            let gaps = gaps.collect();
            sets.push(Set { files: pieces.into_iter().map(|piece| piece.file).collect(), gaps });
        }
    }
    Ok(sets)
}

impl Piece {
    fn measure(&mut self) -> Result<(), Error> {
        let mut reader = Reader::open(&self.file.0, self.file.1)?;
        // A damaged place is reported when the reading gets there.
        while reader.advance().unwrap_or(false) {
            if let Item::Frame(frame) = reader.item() {
                let [first, last] = self.span.unwrap_or([frame.time; 2]);
                self.span = Some([first, last.max(frame.time)]);
            }
        }
        self.is_cut = reader.summary().cut.is_some();
        Ok(())
    }

    fn length(&self) -> Nanos {
        self.span.map_or(0, |[first, last]| last - first)
    }

    fn pause_before(&self, next: &Self) -> Nanos {
        self.span.zip(next.span).map_or(0, |([_, last], [first, _])| first - last)
    }

    /// A capture of several interfaces is a little out of order, but these ran side by side.
    fn overlaps(&self, next: &Self) -> bool {
        -self.pause_before(next) > self.length().min(next.length()) / 2
    }

    fn gap_before(&self, next: &Self, all: &[Self]) -> Option<Gap> {
        let (earlier, later) = (self.file.0.display(), next.file.0.display());
        let counters = self.counter.zip(next.counter).filter(|(from, to)| from < to);
        let what = match counters {
            _ if self.is_cut => "frames are".into(),
            Some((from, to)) => {
                let is_between =
                    |piece: &&Self| piece.counter.is_some_and(|at| from < at && at < to);
                let empty = all.iter().filter(is_between).filter(|p| p.span.is_none() && !p.is_cut);
                match (to - from - 1).saturating_sub(empty.count() as u64) {
                    0 => return None,
                    1 => "1 file is".into(),
                    missing => format!("{} are", count(missing, "file")),
                }
            }
            // Where names do not count, or a ring starts again, only the pause can tell.
            None if self.pause_before(next) > self.length().max(next.length()) / 2 => {
                "a file seems to be".into()
            }
            None => return None,
        };
        let text = format!("{what} missing between {earlier} and {later}");
        Some(Gap { text, span: [self.span?[1], next.span?[0]] })
    }
}

/// What the names of one set share, and the file's number in it.
fn parse(path: &Path) -> Option<(PathBuf, Option<u64>)> {
    let name = path.file_name()?.to_str()?;
    let packed = [".gz", ".zst", ".lz4"].iter().find_map(|ending| name.strip_suffix(ending));
    let name = packed.unwrap_or(name);
    // `tcpdump -C` appends a number to all but the first, or with `-W` to all.
    let bare = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_counted =
        [".pcap", ".pcapng", ".cap", ".dmp"].iter().any(|ending| bare.ends_with(ending));
    let (name, appended) = if is_counted { name.split_at(bare.len()) } else { (name, "") };
    let (family, counter) = match stamp(name) {
        Some(range) => {
            let counter = dumpcap_counter(&name[range.clone()]);
            ([&name[..range.start], "*", &name[range.end..]].concat(), counter)
        }
        None if is_counted => (name.into(), Some(appended.parse().unwrap_or(0))),
        None => return None,
    };
    Some((path.with_file_name(family), counter))
}

/// The last run of numbers that is long enough for a time, like `2026-01-01_12:00`.
fn stamp(name: &str) -> Option<std::ops::Range<usize>> {
    let is_part = |c: char| c.is_ascii_digit() || "-_:T".contains(c);
    let mut end = name.len();
    loop {
        end = name[..end].rfind(|c: char| c.is_ascii_digit())? + 1;
        let start = name[..end].trim_end_matches(is_part).len();
        let run = &name[start..end];
        // The number of `eth10` belongs to the word before it, as does one of a single digit.
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let starts_number = |&at: &usize| !run[..at].ends_with(|c: char| c.is_ascii_digit());
        let least = |at: usize| if at == 0 && start > 0 { 4 } else { 2 };
        let first =
            (0..run.len()).filter(starts_number).find(|&at| digits(&run[at..]) >= least(at));
        let is_long =
            |&at: &usize| run[at..].bytes().filter(u8::is_ascii_digit).count() >= STAMP_DIGITS;
        if let Some(at) = first.filter(is_long) {
            return Some(start + at..end);
        }
        end = start;
    }
}

fn dumpcap_counter(stamp: &str) -> Option<u64> {
    let mut numbers = stamp.rsplit('_');
    let (last, before) = (numbers.next()?, numbers.next()?);
    match (before.len(), last.len()) {
        (COUNTER_DIGITS, DUMPCAP_STAMP_DIGITS) => before.parse().ok(),
        (DUMPCAP_STAMP_DIGITS, COUNTER_DIGITS) => last.parse().ok(),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_their_set_and_number() {
        for (name, family, counter) in [
            ("ring_00007_20260101120000.pcapng", "ring_*.pcapng", Some(7)),
            ("eth10_20260101120000_00012.pcapng.gz", "eth10_*.pcapng", Some(12)),
            ("out.pcap", "out.pcap", Some(0)),
            ("out.pcap12", "out.pcap", Some(12)),
            ("out.pcap03.zst", "out.pcap", Some(3)),
            ("port1.pcap", "port1.pcap", Some(0)),
            ("port-1-2026-01-01T12:00:00.pcap", "port-1-*.pcap", None),
            ("é1767268800.pcap2", "é*.pcap", None),
            ("192.168.10.11.pcap", "192.168.10.11.pcap", Some(0)),
        ] {
            assert_eq!(parse(Path::new(name)), Some((family.into(), counter)), "{name}");
        }
        assert_eq!(parse(Path::new("port1")), None);
    }
}
