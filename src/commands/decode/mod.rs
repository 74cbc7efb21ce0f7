//! `sinckit decode`

mod dialects;
mod second;

use crate::progress::{self, Progress};
use crate::{Lab, Status, files, tell};
use anyhow::{Context, bail};
use dialects::PortDecoders;
use second::Second;
use sinckit_dissector::decode::{self, Decoder, Format, Options};
use sinckit_replay::Reader;
use sinckit_wire::{Item, Source, text};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// How many bytes gather before they are written.
const BATCH: usize = 64 << 10;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sinckit decode run.pcapng -Y 'sinc.group == 7 && sinc.done == 1'
  sinckit decode run.pcapng -V -Y 'frame.number == 42'
  sinckit decode reports.pcap.gz -e p4int.hop.node_id -e p4int.hop.latency -T csv")]
pub struct Args {
    /// Captures, read one after another, or `-` for standard input
    #[arg(value_name = "FILE", required_unless_present = "list_fields")]
    files: Vec<PathBuf>,

    /// Print each frame as a tree of all its fields
    #[arg(short = 'V', long, conflicts_with_all = ["fields", "format"])]
    tree: bool,

    /// Also print each frame's bytes
    #[arg(short = 'x', long, conflicts_with_all = ["fields", "format"])]
    bytes: bool,

    /// Print this field as a column; repeat it, or join names with commas
    #[arg(short = 'e', long = "field", value_name = "FIELD", value_delimiter = ',')]
    fields: Vec<String>,

    /// The form of the columns [default with -e: fields]
    #[arg(short = 'T', long, value_name = "FORMAT")]
    format: Option<Table>,

    /// Start the columns with a line of their names
    #[arg(long, requires = "fields")]
    header: bool,

    /// Print only the frames that pass this display filter
    #[arg(short = 'Y', long, value_name = "FILTER")]
    filter: Option<String>,

    /// Stop after printing this many frames
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,

    /// Print the name, type and meaning of every field
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "text", conflicts_with_all = ["files", "fields", "format"])]
    list_fields: Option<List>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Table {
    /// Between tabs, as `tshark -T fields` prints them
    Fields,
    /// With a line of names; without -e, the summary's columns
    Csv,
    /// An object a line; without -e, every layer and field
    Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum List {
    Text,
    Markdown,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    match args.list_fields {
        Some(List::Text) => files::print(&decode::field_list(&lab.profile))?,
        Some(List::Markdown) => files::print(&decode::field_reference(&lab.profile))?,
        None => return decode_files(&args, lab),
    }
    Ok(Status::Done)
}

fn decode_files(args: &Args, lab: &Lab) -> anyhow::Result<Status> {
    let paths: Vec<&Path> = args.files.iter().map(PathBuf::as_path).collect();
    files::check_distinct(lab, &paths, &[])?;
    let options = args.options()?;
    let decoder = match Decoder::new(&lab.profile, &options) {
        Ok(decoder) => decoder,
        Err(error) => {
            tell(format_args!("error: {error}"));
            let more = error.pointer().unwrap_or("`sinckit decode --list-fields` prints them all");
            let _ = writeln!(io::stderr(), "{more}");
            return Ok(Status::Error);
        }
    };
    let has_titles = paths.len() > 1 && matches!(options.format, Format::Summary | Format::Tree);
    let mut run = Run {
        decoder,
        by_port: PortDecoders::new(&lab.dialects, &options)
            .map_err(|why| anyhow::anyhow!("{why}"))?,
        out: Vec::new(),
        left: args.count.unwrap_or(u64::MAX),
        has_titles,
        has_read: false,
    };
    run.decoder.write_header(&mut run.out);
    let mut status = Status::Done;
    for (path, index) in paths.iter().zip(0..) {
        // What was read before an error is printed before it.
        let (read, written) =
            match run.file(path, index, || Decoder::new(&lab.profile, &options).ok()) {
                Ok(read) => (read, run.flush()),
                Err(error) => (Ok(Vec::new()), Err(error)),
            };
        match written {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(status),
            written => written.context("cannot write to standard output")?,
        }
        match read {
            Ok(warnings) => warnings.iter().for_each(|text| tell(format_args!("warning: {text}"))),
            Err(error) => {
                tell(format_args!("error: {error}"));
                status = Status::Error;
            }
        }
        if run.left == 0 {
            break;
        }
    }
    run.by_port.into_iter().for_each(|by_port| by_port.finish(&mut run.decoder));
    if run.has_read {
        run.decoder.advice().iter().for_each(tell);
    }
    Ok(status)
}

impl Args {
    fn options(&self) -> anyhow::Result<Options> {
        let mut options = Options::default();
        options.format = match (self.format, self.fields.is_empty()) {
            (Some(Table::Fields), true) => bail!("`-T fields` needs a field: add -e FIELD"),
            (Some(Table::Csv), _) => Format::Csv,
            (Some(Table::Json), _) => Format::Json,
            (_, false) => Format::Columns,
            (None, true) if self.tree => Format::Tree,
            (None, true) => Format::Summary,
        };
        options.fields = self.fields.iter().map(|name| name.trim().into()).collect();
        options.filter.clone_from(&self.filter);
        (options.bytes, options.header) = (self.bytes, self.header);
        Ok(options)
    }
}

/// A file's warnings, or why it could not be read to its end.
type Reading = Result<Vec<String>, sinckit_replay::Error>;

struct Run {
    decoder: Decoder,
    by_port: Option<PortDecoders>,
    out: Vec<u8>,
    /// How many more frames may be printed.
    left: u64,
    has_titles: bool,
    /// Whether any file could be opened.
    has_read: bool,
}

impl Run {
    /// Only a failure to write is the outer error: the next file may still be good.
    fn file(
        &mut self,
        path: &Path,
        index: u32,
        spare: impl Fn() -> Option<Decoder>,
    ) -> io::Result<Reading> {
        let is_wanted = self.left > u64::MAX / 2 && self.by_port.is_none() && Second::suits(path);
        let mut second =
            is_wanted.then(spare).flatten().map(|decoder| Second::start(decoder, path, index));
        let reading = self.read(path, index, &mut second);
        if let Some(second) = second {
            self.decoder.absorb(second.finish());
        }
        reading
    }

    fn read(
        &mut self,
        path: &Path,
        index: u32,
        second: &mut Option<Second>,
    ) -> io::Result<Reading> {
        let mut reader = match Reader::open(path, index) {
            Ok(reader) => reader,
            Err(error) => return Ok(Err(error)),
        };
        self.has_read = true;
        reader.keep_other_records();
        let _progress = Progress::start("decoding", [reader.gauge()]);
        let name = files::name(path);
        self.decoder.start_file(&name);
        self.by_port.iter_mut().for_each(|by_port| by_port.start_file(path, &name));
        if self.has_titles {
            writeln!(self.out, "==> {} <==", text::printable(&name))?;
        }
        let mut drops = 0u64;
        while self.left > 0 {
            if self.out.len() >= BATCH || reader.may_wait() {
                self.flush()?;
            }
            match reader.advance() {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => return Ok(Err(error)),
            }
            match reader.item() {
                Item::Drops { count, .. } => drops = drops.saturating_add(count),
                Item::Frame(frame) => {
                    let record = super::filter::record(frame, &reader);
                    let number = frame.origin.number;
                    if second
                        .as_mut()
                        .is_some_and(|second| second.has_written(number, &mut self.out))
                    {
                        self.decoder.skip(&record);
                    } else {
                        let decoder = match &mut self.by_port {
                            Some(by_port) => by_port.choose(&mut self.decoder, &record, &reader),
                            None => &mut self.decoder,
                        };
                        self.left -= u64::from(decoder.write(&record, &mut self.out));
                    }
                }
            }
        }
        let missed = || format!("the capture {name} missed {}", text::count(drops, "frame"));
        Ok(Ok(reader.summary().cut.iter().cloned().chain((drops > 0).then(missed)).collect()))
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.out.is_empty() {
            return Ok(());
        }
        let write = || io::stdout().write_all(&self.out);
        let written = if io::stdout().is_terminal() { progress::aside(write) } else { write() };
        self.out.clear();
        written
    }
}
