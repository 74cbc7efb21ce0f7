//! `captures/manifest.yaml`, and the commands that it stands for.

use crate::ROOT;
use serde::Deserialize;
use sinckit_wire::Profile;
use sinckit_wire::yaml::Document;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub const FILE: &str = "manifest.yaml";
pub const INPUT: &str = "in.pcapng";
/// The setup that `sim` writes, with the whole topology.
pub const FABRIC: &str = "fabric.yaml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    stories: Vec<Story>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Story {
    pub folder: String,
    pub about: String,
    /// From the folder.
    #[serde(default = "usual_scenario")]
    pub scenario: String,
    #[serde(default)]
    pub made_by: Maker,
    pub role: Option<String>,
    #[serde(default)]
    pub vectors: bool,
    pub captures: Vec<Capture>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Maker {
    #[default]
    Switch,
    Gen,
    Sim,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Capture {
    pub fault: Option<String>,
    /// In a fabric, the one that has the fault.
    pub node: Option<String>,
    pub variation: Option<String>,
    pub verdict: Verdict,
    pub rules: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    Inconclusive,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        ["pass", "fail", "inconclusive"][self as usize]
    }

    pub fn exit_status(self) -> i32 {
        [0, 1, 3][self as usize]
    }
}

fn usual_scenario() -> String {
    "scenario.yaml".into()
}

pub fn stories() -> &'static [Story] {
    static STORIES: LazyLock<Vec<Story>> = LazyLock::new(|| {
        let text = fs::read(Path::new(ROOT).join(FILE)).unwrap();
        let read = Document::parse(FILE, &text).and_then(|document| document.read::<Manifest>());
        read.unwrap_or_else(|error| panic!("{error}")).stories
    });
    &STORIES
}

pub fn captures() -> impl Iterator<Item = (&'static Story, &'static Capture)> {
    stories().iter().flat_map(|story| story.captures.iter().map(move |capture| (story, capture)))
}

impl Story {
    /// A path in its folder of the repository.
    pub fn source(&self, name: &str) -> PathBuf {
        let mut path = Path::new(ROOT).join(&self.folder);
        for part in name.split('/') {
            match part {
                ".." => drop(path.pop()),
                _ => path.push(part),
            }
        }
        path
    }

    /// `profile` and `setup`, as far as it has files of those names.
    pub fn lab(&self) -> impl Iterator<Item = &'static str> {
        ["profile", "setup"]
            .into_iter()
            .filter(|kind| self.source(&format!("{kind}.yaml")).exists())
    }

    pub fn profile(&self) -> Profile {
        let text = fs::read(self.source("profile.yaml")).ok();
        text.map_or_else(Profile::default, |text| Profile::parse("profile.yaml", &text).unwrap())
    }

    /// The files that are written, not made.
    pub fn sources(&self) -> Vec<PathBuf> {
        let lab = self.lab().map(|kind| self.source(&format!("{kind}.yaml")));
        lab.chain([self.source(&self.scenario)]).collect()
    }

    pub fn name(&self, capture: &Capture) -> String {
        let name = capture.fault.as_deref().or(capture.variation.as_deref()).unwrap_or("good");
        if self.made_by == Maker::Gen { INPUT.into() } else { format!("{name}.pcapng") }
    }

    /// From `captures/`.
    pub fn file(&self, capture: &Capture) -> String {
        format!("{}/{}", self.folder, self.name(capture))
    }

    /// A command of the product in `folder`, with the story's profile, setup and role.
    pub fn command(&self, folder: &Path, verb: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sinckit"));
        command.current_dir(folder).arg(verb);
        for kind in self.lab() {
            let path = fs::canonicalize(self.source(&format!("{kind}.yaml"))).unwrap();
            command.arg(format!("--{kind}")).arg(path);
        }
        if let Some(role) = self.role.as_ref().filter(|_| verb != "gen") {
            command.args(["--role", role]);
        }
        command
    }

    /// The arguments that give `verify` a capture.
    pub fn judged(&self, capture: &Capture) -> Vec<String> {
        let name = self.name(capture);
        match self.made_by {
            Maker::Switch => vec!["--in".into(), INPUT.into(), "--out".into(), name],
            Maker::Gen => vec!["--in".into(), name],
            Maker::Sim => vec![name, "--setup".into(), FABRIC.into()],
        }
    }
}
