//! `sinckit report`

use crate::{Lab, Status, files};
use anyhow::Context;
use serde_json::Value;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Example:
  sinckit report results/*.json --json all.json")]
pub struct Args {
    /// What `verify`, `test` or `bench` wrote with --json
    #[arg(value_name = "JSON", required = true)]
    results: Vec<PathBuf>,

    /// Write the merged results as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    json: Option<PathBuf>,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    let inputs: Vec<&Path> = args.results.iter().map(AsRef::as_ref).collect();
    let outputs: Vec<&Path> = args.json.as_deref().into_iter().collect();
    files::check_distinct(lab, &inputs, &outputs)?;
    let results: Vec<(String, Value)> =
        inputs.iter().map(|path| read(path)).collect::<anyhow::Result<_>>()?;
    if let Some(path) = &args.json {
        let text = match &results[..] {
            [(_, only)] => sinckit_report::json(only),
            all => sinckit_report::json(&all.iter().map(|(_, one)| one).collect::<Vec<_>>()),
        };
        files::write_text(path, &text)?;
    }
    let has = |verdict: &str| results.iter().any(|(_, one)| one["verdict"] == verdict);
    Ok(match (has("fail"), has("inconclusive")) {
        (true, _) => Status::Failed,
        (_, true) => Status::Inconclusive,
        _ => Status::Done,
    })
}

fn read(path: &Path) -> anyhow::Result<(String, Value)> {
    let name = files::name(path);
    let text = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
    let value = serde_json::from_slice(&text).with_context(|| format!("{name} is not JSON"))?;
    Ok((name, value))
}
