//! `--to-profile` and `--lossy`.

use super::{tell_behaviour, tell_remarks};
use crate::{Lab, files, tell};
use sinckit_dialect::{Account, Comparison};
use sinckit_wire::Profile;
use sinckit_wire::text::count;
use std::path::{Path, PathBuf};

const FLAG: &str = "--to-profile";

#[derive(clap::Args)]
pub struct Target {
    /// Translate from the dialect of --profile to this one; `default` is the built-in profile
    #[arg(long, value_name = "FILE", help_heading = "Translation")]
    pub to_profile: Option<PathBuf>,

    /// Translate even what changes its meaning, and count it
    #[arg(long, help_heading = "Translation")]
    pub lossy: bool,
}

pub fn read_profile(path: &Path) -> anyhow::Result<Profile> {
    if is_built_in(path) {
        return Ok(Profile::default());
    }
    let (profile, name) = (files::read_yaml(path, Profile::parse)?, files::name(path));
    for clash in profile.clashes("") {
        tell(format_args!("warning: {name}: {clash}; such a frame is read as only one of them"));
    }
    Ok(profile)
}

/// `default` is the built-in profile, unless a file has that name.
pub fn is_built_in(path: &Path) -> bool {
    path == Path::new("default") && !path.is_file()
}

impl Target {
    pub fn profile(&self, lab: &Lab) -> anyhow::Result<Option<Profile>> {
        anyhow::ensure!(!self.lossy || self.to_profile.is_some(), "--lossy needs {FLAG}");
        let profile = self.to_profile.as_deref().map(read_profile).transpose()?;
        Ok(profile.map(|profile| profile.in_lab(&lab.setup)))
    }

    /// `done` is the fate of a frame whose meaning changed.
    pub fn tell(account: &Account, [from, to]: [&Profile; 2], done: &str) {
        if account.recognised == 0 {
            tell(format_args!(
                "warning: {FLAG} found no SINC, C-tag, notification or INT; --profile names the \
                 dialect to translate from, and `profile guess` finds it"
            ));
        }
        let Account { changed, frames, .. } = *account;
        tell(format_args!("{FLAG}: {changed} of {} changed", count(frames, "frame")));
        tell_remarks(FLAG, account, done);
        tell_behaviour(FLAG, &Comparison::of(from, to));
    }
}
