//! Keeps the evidence of a case that did not pass.

use crate::{Case, Error, Exchange, Trial};
use sinckit_replay::{Marks, Output, Writer};
use sinckit_wire::FrameBuf;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, iter};

/// The names of the inputs and the outputs. Only a real or a placed device has inputs on several
/// ports.
pub(crate) fn captures(has_ports: bool) -> [&'static str; 2] {
    [if has_ports { "in.pcapng" } else { "in.pcap" }, "out.pcapng"]
}

const TEXTS: [&str; 3] = ["profile.yaml", "setup.yaml", "repeat.sh"];

/// A folder with one folder in it for each such case.
#[derive(Clone, Debug)]
pub struct Artifacts {
    folder: PathBuf,
}

impl Artifacts {
    pub fn create(folder: &Path) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(Error::file("make the folder", folder))?;
        Ok(Self { folder: folder.into() })
    }

    /// Every file that a run of `case` may replace or remove.
    pub fn files(&self, case: &Case) -> impl Iterator<Item = PathBuf> + use<> {
        let folder = self.folder_of(case);
        captures(false)
            .into_iter()
            .chain([captures(true)[0]])
            .chain(TEXTS)
            .map(move |name| folder.join(name))
    }

    pub(crate) fn folder_of(&self, case: &Case) -> PathBuf {
        self.folder.join(case.id())
    }

    /// Removes what an earlier run left, which would pass for evidence of this one.
    pub(crate) fn clear(&self, case: &Case) -> Result<(), Error> {
        for path in self.files(case).filter(|path| path.exists()) {
            fs::remove_file(&path).map_err(Error::file("remove", &path))?;
        }
        // It stays if the user has put anything else there.
        let _ = fs::remove_dir(self.folder_of(case));
        Ok(())
    }

    pub(crate) fn keep(
        &self,
        case: &Case,
        trial: Trial<'_>,
        exchange: Option<&Exchange>,
        is_live: bool,
        repeat: &str,
    ) -> Result<(), Error> {
        let folder = Self::create(&self.folder_of(case))?.folder;
        let inputs =
            exchange.and_then(|exchange| exchange.inputs.as_deref()).unwrap_or(trial.frames);
        let sides = iter::once(inputs).chain(exchange.map(|exchange| &exchange.outputs[..]));
        let live = exchange.filter(|_| is_live);
        let placed = if trial.is_placed() { trial.port_names() } else { Vec::new() };
        let ports = live.map_or(&placed, |exchange| &exchange.ports);
        for (name, frames) in iter::zip(captures(is_live || trial.is_placed()), sides) {
            write_capture(&folder.join(name), frames, ports, live)?;
        }
        let texts = [trial.profile.to_yaml(), trial.setup.to_yaml(), format!("{repeat}\n")];
        for (path, text) in iter::zip(TEXTS.map(|name| folder.join(name)), texts) {
            write_text(&path, &text).map_err(Error::file("write", &path))?;
        }
        Ok(())
    }
}

fn write_text(path: &Path, text: &str) -> io::Result<()> {
    let mut output = Output::create(path)?;
    output.write_all(text.as_bytes())?;
    output.finish()
}

/// `live` is the exchange with a real device that the frames are part of.
pub(crate) fn write_capture(
    path: &Path,
    frames: &[FrameBuf],
    ports: &[String],
    live: Option<&Exchange>,
) -> Result<(), sinckit_replay::Error> {
    let mut writer = Writer::create(path)?;
    if !ports.is_empty() {
        writer.name_ports(&ports.iter().map(String::as_str).collect::<Vec<_>>());
    }
    if live.is_some_and(|exchange| exchange.used_registers) {
        writer.mark_used_registers();
    }
    frames.iter().try_for_each(|frame| writer.write(&frame.frame()))?;
    let complete = live.is_none_or(|exchange| exchange.spoilt.is_none());
    writer.finish(Marks { complete, switch_directions: live.is_some(), ..Marks::default() })
}
