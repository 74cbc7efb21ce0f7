//! `sinckit profile diff`

use crate::dialects::read_profile;
use crate::{Lab, Status, files};
use sinckit_dialect::{Comparison, Kind};
use sinckit_wire::Profile;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Spelling is what `rewrite --to-profile`, `replay --to-profile` and `bridge` translate.

Examples:
  sinckit profile diff acme.yaml zenith.yaml
  sinckit profile diff default acme.yaml --fail-on meaning";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A profile; `default` is the built-in one
    #[arg(value_name = "A")]
    first: PathBuf,

    /// The other. Without it, --profile or the built-in one is compared with the first
    #[arg(value_name = "B")]
    second: Option<PathBuf>,

    /// Exit with status 1 if there is a difference of this kind, or a graver one
    #[arg(long, value_name = "KIND")]
    fail_on: Option<Threshold>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Threshold {
    Spelling,
    Meaning,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    let paths: Vec<&Path> =
        [&args.first].into_iter().chain(&args.second).map(AsRef::as_ref).collect();
    files::check_distinct(lab, &paths, &[])?;
    let read = |path: &Path| read_profile(path).map(|profile| named(profile, Some(path)));
    let first = read(&args.first)?;
    let comparison = match &args.second {
        Some(second) => Comparison::of(&first, &read(second)?),
        None => Comparison::of(&named(lab.profile.clone(), lab.profile_file.as_deref()), &first),
    };
    files::print(&comparison.to_yaml())?;
    let fails = match args.fail_on {
        Some(Threshold::Spelling) => comparison.kind().is_some(),
        Some(Threshold::Meaning) => comparison.kind() == Some(Kind::Meaning),
        None => false,
    };
    Ok(if fails { Status::Failed } else { Status::Done })
}

/// One without a `name` goes by its file.
fn named(mut profile: Profile, file: Option<&Path>) -> Profile {
    if let Some(file) = file.filter(|_| profile.name == Profile::default().name) {
        profile.name = files::name(file);
    }
    profile
}
