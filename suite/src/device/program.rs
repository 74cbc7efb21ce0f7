//! A vendor's program that turns one capture into another.

use super::process::{self, Bounds};
use super::{Device, Trial};
use crate::Error;
use crate::artifacts::write_capture;
use sinckit_replay::Reader;
use sinckit_wire::{FrameBuf, Item, Source, text};
use std::fs;
use std::path::Path;
use std::time::Duration;

/// Each placeholder, the variable that carries its path to the shell, and the file's name.
const FILES: [(&str, &str, &str); 4] = [
    ("{in}", "SINCKIT_IN", "in.pcap"),
    ("{out}", "SINCKIT_OUT", "out.pcap"),
    ("{profile}", "SINCKIT_PROFILE", "profile.yaml"),
    ("{setup}", "SINCKIT_SETUP", "setup.yaml"),
];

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
        let paths = FILES.map(|(_, variable, name)| (variable, folder.path().join(name)));
        let [input, output, profile, setup] = paths.each_ref().map(|(_, path)| path);
        write_capture(input, trial.frames).map_err(|error| error.to_string())?;
        for (path, text) in [(profile, trial.profile.to_yaml()), (setup, trial.setup.to_yaml())] {
            fs::write(path, text).map_err(|cause| Error::file("write", path)(cause).to_string())?;
        }
        let sent: usize = trial.frames.iter().map(|frame| frame.bytes.len()).sum();
        let bounds =
            Bounds { time: self.time_limit, output, output_bytes: (16 << 20) + 8 * sent as u64 };
        let (ending, stderr) = process::run(&with_variables(&self.command), &paths, &bounds);
        ending.and_then(|()| read_output(output)).map_err(|problem| match stderr.is_empty() {
            true => problem,
            false => format!("{problem}; its standard error ends with:\n{stderr}"),
        })
    }
}

/// Puts a variable in the place of each placeholder, quoted to suit the quotes around it. No path
/// is ever part of the command, so none can be taken for shell syntax.
fn with_variables(command: &str) -> String {
    let (mut script, mut rest) = (String::new(), command);
    let (mut quote, mut is_escaped) = (None, false);
    while let Some(character) = rest.chars().next() {
        if let Some((placeholder, name, _)) = FILES.iter().find(|file| rest.starts_with(file.0)) {
            if is_escaped {
                // It is a backslash before a path, and must not escape what we add.
                script.push('\\');
            }
            script += &match quote {
                Some('"') if cfg!(windows) => format!("%{name}%"),
                _ if cfg!(windows) => format!("\"%{name}%\""),
                Some('"') => format!("${{{name}}}"),
                Some(_) => format!("'\"${name}\"'"),
                None => format!("\"${name}\""),
            };
            (rest, is_escaped) = (&rest[placeholder.len()..], false);
            continue;
        }
        match (character, quote) {
            _ if is_escaped => is_escaped = false,
            ('\\', None | Some('"')) => is_escaped = !cfg!(windows),
            ('"' | '\'', None) => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
        script.push(character);
        rest = &rest[character.len_utf8()..];
    }
    script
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
