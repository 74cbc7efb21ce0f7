//! `sinckit profile diff`

use crate::dialects::read_profile;
use crate::{Lab, Status, files};
use sinckit_dialect::{Comparison, Kind};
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
    let first = read_profile(&args.first)?;
    let comparison = match &args.second {
        Some(second) => Comparison::of(&first, &read_profile(second)?),
        None => Comparison::of(&lab.profile, &first),
    };
    files::print(&comparison.to_yaml())?;
    let fails = match args.fail_on {
        Some(Threshold::Spelling) => comparison.kind().is_some(),
        Some(Threshold::Meaning) => comparison.kind() == Some(Kind::Meaning),
        None => false,
    };
    Ok(if fails { Status::Failed } else { Status::Done })
}
