//! Keeps the evidence of a case that did not pass.

use crate::{Case, Error, Trial};
use sinckit_replay::{Marks, Output, Writer};
use sinckit_wire::FrameBuf;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, iter};

pub(crate) const CAPTURES: [&str; 2] = ["in.pcap", "out.pcapng"];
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
        CAPTURES.into_iter().chain(TEXTS).map(move |name| folder.join(name))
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
        outputs: Option<&[FrameBuf]>,
        repeat: &str,
    ) -> Result<(), Error> {
        let folder = Self::create(&self.folder_of(case))?.folder;
        for (name, frames) in iter::zip(CAPTURES, iter::once(trial.frames).chain(outputs)) {
            write_capture(&folder.join(name), frames)?;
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

pub(crate) fn write_capture(path: &Path, frames: &[FrameBuf]) -> Result<(), sinckit_replay::Error> {
    let mut writer = Writer::create(path)?;
    frames.iter().try_for_each(|frame| writer.write(&frame.frame()))?;
    writer.finish(Marks { complete: true, ..Marks::default() })
}
