//! One shard of `verify`: what tells its run from others, and how it ends.

use super::Part;
use crate::{Lab, Status, files};
use anyhow::{Context, ensure};
use sinckit_verify::{Options, Report, Shard, Verdict, Verifier};
use sinckit_wire::{Profile, Recorded, Setup};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

pub struct Run {
    shard: Shard,
    /// What the shards of one run have in common, which the merge compares.
    marks: BTreeMap<String, String>,
}

impl Run {
    /// `None` without other shards. `flags` say how the captures were taken.
    pub fn of(
        part: Part,
        captures: &[PathBuf],
        lab: &Lab,
        options: &Options,
        flags: &str,
    ) -> anyhow::Result<Option<Self>> {
        if !part.shard.is_part() {
            return Ok(None);
        }
        let captures = match (captures, part.start) {
            ([], Some(start)) => format!("live from {}", start.0),
            ([], None) => "live".into(),
            _ => captures.iter().map(|path| digest(path)).collect::<Result<Vec<_>, _>>()?.join(" "),
        };
        // Each machine may have its own name for a file or an interface.
        let mut options = options.clone();
        (options.shard, options.files) = Default::default();
        let sum = |text: String| format!("{:08x}", crc32fast::hash(text.as_bytes()));
        let profiles = lab.dialects.iter().map(|dialect| &dialect.profile).chain([&lab.profile]);
        let marks = [
            ("release", env!("CARGO_PKG_VERSION").into()),
            ("captures", captures),
            ("profile", sum(profiles.map(Profile::to_yaml).collect())),
            ("setup", sum(lab.setup.to_yaml())),
            ("options", sum(format!("{options:?}{flags}"))),
        ];
        let marks = marks.into_iter().map(|(name, mark)| (name.into(), mark)).collect();
        Ok(Some(Self { shard: part.shard, marks }))
    }

    pub fn seal(&self, report: &mut Report) {
        report.seal(self.shard, self.marks.clone());
    }

    /// That of a shard which leaves a fabric to the first.
    pub fn idle_report(profile: &Profile, options: &Options) -> Report {
        let (setup, mut options) = (Setup::default(), options.clone());
        (options.shard, options.waivers) = Default::default();
        let Ok(idle) = Verifier::read::<Recorded>(vec![], vec![], profile, &setup, &options);
        idle.finish(&Default::default())
    }

    /// In place of that of the verdict. A launcher ends all ranks when one fails, so there the
    /// verdict is left to the merge.
    pub fn status(part: Part, report: &Report, is_handed_on: bool) -> Option<Status> {
        let is_clean = report.shard.as_ref()?.verdict == Verdict::Pass;
        (is_handed_on && (is_clean || part.is_launched)).then_some(Status::Done)
    }
}

/// The size and the CRC-32.
fn digest(path: &Path) -> anyhow::Result<String> {
    let name = files::name(path);
    ensure!(
        !files::is_stream(path),
        "the merge must know that all shards read the same capture, so {name} must be a file"
    );
    let read = || -> io::Result<String> {
        let mut file = BufReader::with_capacity(1 << 17, File::open(path)?);
        let (mut size, mut sum) = (0u64, crc32fast::Hasher::new());
        while let bytes @ [_, ..] = file.fill_buf()? {
            let len = bytes.len();
            sum.update(bytes);
            size += len as u64;
            file.consume(len);
        }
        Ok(format!("{size}:{:08x}", sum.finalize()))
    };
    read().with_context(|| format!("cannot read {name}"))
}
