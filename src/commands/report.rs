//! `sinckit report`

use super::outputs;
use crate::{Lab, Status, files};
use anyhow::{Context, anyhow};
use serde_json::Value;
use sinckit_report::{Matrix, Outcome};
use sinckit_wire::yaml::Utf16;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();
/// UTF-16 is read whole.
const MOST_UTF16_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinckit report results/*.json --html event.html    devices against cases
  sinckit report run.json --html run.html            the page of one stored result
  sinckit report shard-*.json --json whole.json      the shards of `verify --shard` as one result
  sinckit report before=old.json after=new.json      name the columns yourself

Exit status: that of the weightiest result; a case that a device did not run does not count.")]
pub struct Args {
    /// What `verify`, `test`, `bench` or `report` wrote with --json; NAME=FILE also names the device
    #[arg(value_name = "JSON", required = true)]
    results: Vec<PathBuf>,

    /// Write the matrix as JSON, with every result; a single result is written as it is
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    json: Option<PathBuf>,

    /// Write the matrix and the evidence as one HTML page that needs no other file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    let given: Vec<(Option<&str>, &Path)> = args.results.iter().map(|path| named(path)).collect();
    let inputs: Vec<&Path> = given.iter().map(|&(_, path)| path).collect();
    let written: Vec<&Path> =
        [&args.json, &args.html].into_iter().flatten().map(AsRef::as_ref).collect();
    outputs::check(lab, &inputs, &written)?;
    let mut results = Vec::new();
    for (device, path) in given {
        let found = Matrix::results_in(&files::name(path), read(path)?);
        for (name, mut result) in found.map_err(|why| anyhow!(why))? {
            device.iter().for_each(|&device| result["device"] = device.into());
            results.push((name, result));
        }
    }
    let results = sinckit_report::merge_shards(results).map_err(|why| anyhow!(why))?;
    let matrix = Matrix::new(results).map_err(|why| anyhow!(why))?;
    files::all_of([
        outputs::print(&written, &matrix.text()),
        args.json.iter().try_for_each(|path| files::write_text(path, &matrix.json())),
        args.html.iter().try_for_each(|path| files::write_text(path, &matrix.html())),
    ])?;
    Ok(match matrix.verdict() {
        Outcome::Pass => Status::Done,
        Outcome::Fail => Status::Failed,
        Outcome::Error => Status::Error,
        _ => Status::Inconclusive,
    })
}

/// A file that exists keeps the `=` in its name.
fn named(given: &Path) -> (Option<&str>, &Path) {
    let parts = given.to_str().and_then(|text| text.split_once('='));
    match parts.filter(|(device, _)| !device.trim().is_empty() && !given.exists()) {
        Some((device, path)) => (Some(device), Path::new(path)),
        None => (None, given),
    }
}

/// As a stream, so that a large capture given by mistake is refused at its first byte.
fn read(path: &Path) -> anyhow::Result<Value> {
    let name = files::name(path);
    let open = || -> io::Result<_> {
        let input: Box<dyn Read> = if files::is_standard(path) {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        let mut input = BufReader::new(input);
        if let Some(utf16) = Utf16::of(input.fill_buf()?) {
            let mut bytes = Vec::new();
            if input.take(MOST_UTF16_BYTES).read_to_end(&mut bytes)? as u64 == MOST_UTF16_BYTES {
                return Err(io::Error::other("it is too large for UTF-16; save it as UTF-8"));
            }
            let text = utf16.decode(&bytes).ok_or(io::Error::other("it is not whole UTF-16"))?;
            input = BufReader::new(Box::new(Cursor::new(text)));
        }
        if input.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
            input.consume(BYTE_ORDER_MARK.len());
        }
        Ok(input)
    };
    let input = open().with_context(|| format!("cannot read {name}"))?;
    serde_json::from_reader(input)
        .with_context(|| format!("{name} is not what --json writes, or is cut short"))
}
