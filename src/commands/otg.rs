//! `sinckit gen --otg`

use super::outputs;
use crate::{Lab, Status, files, tell};
use anyhow::Context;
use sinckit_gen::{Scenario, otg};
use sinckit_wire::text;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "For a tester")]
pub struct Exporting {
    /// Write an Open Traffic Generator configuration in JSON, and tell what it cannot express
    #[arg(long, value_name = "FILE", conflicts_with_all = ["Sending", "Sharding"])]
    pub otg: Option<PathBuf>,

    /// The location of a tester's port; repeat it for those that send, then the destination's
    #[arg(long, value_name = "LOCATION", conflicts_with_all = ["output", "Sending"])]
    otg_port: Vec<String>,

    /// How many fields the tester can vary in one flow; frames that need more get a flow each
    #[arg(long, value_name = "N", conflicts_with_all = ["output", "Sending"])]
    #[arg(default_value_t = otg::DEFAULT_PATTERNS)]
    otg_patterns: usize,
}

impl Exporting {
    /// `paths` are the scenario's and the configuration's.
    pub fn run(
        &self,
        scenario: &Scenario,
        seed: Option<u64>,
        [input, output]: [&Path; 2],
        lab: &Lab,
    ) -> anyhow::Result<Status> {
        outputs::check(lab, &[input], &[output])?;
        let mut options = otg::Options::default();
        options.seed = seed;
        options.most_patterns = self.otg_patterns;
        options.locations.clone_from(&self.otg_port);
        let export = otg::export(scenario, &lab.profile, &options)
            .with_context(|| format!("cannot export {}", files::name(input)))?;
        files::write_text(output, &export.json)?;
        for caveat in &export.caveats {
            tell(format_args!("warning: {caveat}"));
        }
        tell(format_args!(
            "wrote {} ({}, seed {}) to {}",
            text::count(export.flows as u64, "flow"),
            text::count(export.frames, "frame"),
            seed.unwrap_or(scenario.seed()),
            super::generate::output_name(output)
        ));
        Ok(Status::Done)
    }
}
