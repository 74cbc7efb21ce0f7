//! A vendor's program that turns one capture into another.

use super::process::{self, Bounds, Placeholder};
use super::{Device, Exchange, Trial};
use crate::Error;
use crate::artifacts::write_capture;
use sinckit_replay::{Reader, Unfinished};
use sinckit_wire::{FrameBuf, Item, Source, text};
use std::fs;
use std::path::Path;
use std::time::Duration;

const PLACEHOLDERS: [Placeholder; 4] = [
    ("{in}", "SINCKIT_IN"),
    ("{out}", "SINCKIT_OUT"),
    ("{profile}", "SINCKIT_PROFILE"),
    ("{setup}", "SINCKIT_SETUP"),
];
const FILES: [&str; 4] = ["in.pcap", "out.pcap", "profile.yaml", "setup.yaml"];
/// The node of a fabric has to know the ports.
const FABRIC_FILES: [&str; 4] = ["in.pcapng", "out.pcapng", FILES[2], FILES[3]];

#[derive(Clone, Debug)]
pub struct Program {
    command: String,
    time_limit: Duration,
}

impl Program {
    /// `command` is for the shell, with `{in}` and `{out}`, and perhaps `{profile}` and `{setup}`.
    pub fn new(command: &str, time_limit: Duration) -> Result<Self, Error> {
        match ["{in}", "{out}"].into_iter().find(|placeholder| !command.contains(placeholder)) {
            None => Ok(Self { command: command.into(), time_limit }),
            Some(missing) => Err(Error::Usage(format!(
                "the command has no {missing}; write it like './my-switch {{in}} {{out}}'"
            ))),
        }
    }
}

impl Device for Program {
    fn name(&self) -> String {
        format!("`{}`", text::printable(&self.command))
    }

    fn refuses_setup(&self) -> Option<&str> {
        (!self.command.contains("{setup}")).then_some("the command has no {setup}")
    }

    fn run(&mut self, trial: Trial<'_>) -> Result<Vec<FrameBuf>, String> {
        let folder = tempfile::Builder::new().prefix("sinckit-").tempdir();
        let folder = folder.map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        let _unfinished = Unfinished::new(folder.path());
        let (names, ports) = match trial.role.is_of_fabric() {
            true => (FABRIC_FILES, trial.port_names()),
            false => (FILES, Vec::new()),
        };
        let paths = names.map(|name| folder.path().join(name));
        let [input, output, profile, setup] = &paths;
        write_capture(input, trial.frames, &ports, None).map_err(|error| error.to_string())?;
        for (path, text) in [(profile, trial.profile.to_yaml()), (setup, trial.setup.to_yaml())] {
            fs::write(path, text).map_err(|cause| Error::file("write", path)(cause).to_string())?;
        }
        let sent: usize = trial.frames.iter().map(|frame| frame.bytes.len()).sum();
        let most_bytes = (16 << 20) + 8 * sent as u64;
        let written = Some((output.as_path(), most_bytes));
        let bounds = Bounds { time: self.time_limit, input: None, output: written, excuse: None };
        let values = paths.each_ref().map(|path| path.as_os_str());
        process::run(&self.command, &PLACEHOLDERS, &values, &bounds, |_| read_output(output))
    }

    fn exchange(&mut self, trial: Trial<'_>) -> Result<Exchange, String> {
        let outputs = self.run(trial)?;
        // A pcap has no ports, and then the MAC addresses tell them.
        let has_ports = trial.role.is_of_fabric() && outputs.iter().any(|frame| frame.port > 0);
        let ports = if has_ports { trial.port_names() } else { Vec::new() };
        Ok(Exchange { outputs, ports, ..Exchange::default() })
    }
}

fn read_output(path: &Path) -> Result<Vec<FrameBuf>, String> {
    if !path.is_file() {
        return Err("the program wrote no file at {out}".into());
    }
    // The temporary file is gone by the time anyone reads the message.
    let named = |message: String| message.replace(&*path.to_string_lossy(), "{out}");
    let unreadable = |error| named(format!("the program's output is unreadable: {error}"));
    let mut reader = Reader::open(path, 0).map_err(unreadable)?;
    let mut frames = Vec::new();
    while reader.advance().map_err(unreadable)? {
        // A program loses nothing to a capture, so drops that it declares excuse nothing.
        if let Item::Frame(frame) = reader.item() {
            frames.push(FrameBuf::from(&frame));
        }
    }
    match &reader.summary().cut {
        Some(cut) => Err(named(format!("the program's output is cut short: {cut}"))),
        None => Ok(frames),
    }
}
