//! A set of cases: the built-in ones, or a folder of the user's.

use crate::{Case, Error};
use sinckit_wire::{Role, text, yaml};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use wildmatch::WildMatch;

const BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/cases.rs"));

/// Cases in the order of their ids, which are distinct.
#[derive(Clone, Debug)]
pub struct Catalogue {
    cases: Vec<Case>,
    files: Vec<PathBuf>,
}

impl Catalogue {
    pub fn built_in() -> Result<Self, Error> {
        let cases = BUILT_IN.iter().map(|(name, text)| Case::parse(name, text));
        Self::new(cases.collect::<Result<_, _>>()?, Vec::new())
    }

    /// Reads every `.yaml` and `.yml` file that lies directly in `folder` and is not hidden.
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut files: Vec<PathBuf> =
            (entries.map_err(Error::file("list the cases in", folder))?.iter())
                .filter(|entry| is_case_name(&entry.file_name().to_string_lossy().to_lowercase()))
                .map(fs::DirEntry::path)
                .filter(|path| path.is_file() || !path.exists())
                .collect();
        if files.is_empty() {
            return Err(Error::Usage(format!(
                "{} has no cases: no .yaml file is in it",
                folder.display()
            )));
        }
        files.sort();
        Self::new(files.iter().map(|path| read(path)).collect::<Result<_, _>>()?, files)
    }

    fn new(mut cases: Vec<Case>, files: Vec<PathBuf>) -> Result<Self, Error> {
        cases.sort_by_cached_key(|case| case.id().to_lowercase());
        match cases.windows(2).find(|pair| pair[0].id().eq_ignore_ascii_case(pair[1].id())) {
            Some(pair) => Err(pair[1]
                .error("id", &format!("another case has the id `{}`", pair[0].id()))
                .into()),
            None => Ok(Self { cases, files }),
        }
    }

    /// Keeps the cases whose id matches one of `globs`, or all if there is no glob.
    pub fn select(mut self, globs: &[String]) -> Result<Self, Error> {
        let matchers: Vec<_> =
            globs.iter().map(|glob| WildMatch::new_case_insensitive(glob)).collect();
        let ids = || self.cases.iter().map(Case::id);
        for (glob, matcher) in globs.iter().zip(&matchers) {
            if !ids().any(|id| matcher.matches(id)) {
                return Err(Error::Usage(text::unknown("case", glob, ids())));
            }
        }
        self.cases
            .retain(|case| globs.is_empty() || matchers.iter().any(|one| one.matches(case.id())));
        Ok(self)
    }

    /// Keeps the cases for a device in `role`, of which there must be some.
    pub fn for_role(mut self, role: Role) -> Result<Self, Error> {
        let other = self.cases.first().map_or(Role::Switch, Case::role);
        self.cases.retain(|case| case.role() == role);
        let advice = match role {
            _ if !self.cases.is_empty() => return Ok(self),
            Role::Host => "judge what a sender sends with `sinckit verify --role host FILE`".into(),
            _ => format!("try --role {other}"),
        };
        Err(Error::Usage(format!("none of these cases is for the role {role}; {advice}")))
    }

    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// The files that were read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}

fn is_case_name(name: &str) -> bool {
    !name.starts_with('.') && (name.ends_with(".yaml") || name.ends_with(".yml"))
}

fn read(path: &Path) -> Result<Case, Error> {
    let mut text = Vec::new();
    let read = File::open(path)
        .and_then(|file| file.take(yaml::MAX_BYTES as u64 + 1).read_to_end(&mut text));
    read.map_err(Error::file("read", path))?;
    Ok(Case::parse(&path.to_string_lossy(), &text)?)
}
