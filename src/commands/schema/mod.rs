//! `sinckit schema`

mod leniency;
mod spelling;

use crate::{Lab, Status, files};
use clap::ValueEnum;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  sinckit schema scenario -o scenario.schema.json
  sinckit schema --dir schemas

An editor checks and completes a YAML file whose first line is:
  # yaml-language-server: $schema=scenario.schema.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The kind of YAML file
    #[arg(required_unless_present = "dir")]
    kind: Option<Kind>,

    /// Where the schema goes
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    /// Write every kind's schema into this folder, as KIND.schema.json
    #[arg(long, value_name = "DIR", conflicts_with_all = ["kind", "output"])]
    dir: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// A device's dialect, for --profile
    Profile,
    /// The facts of a lab, for --setup
    Setup,
    /// Traffic, for `gen`
    Scenario,
    /// A fabric and its traffic, for `sim`
    Sim,
    /// A conformance case, for `test`
    Case,
    /// Findings that are excused, for --waivers
    Waivers,
    /// Compute nodes and their jobs, for --cluster
    Cluster,
    /// The weights that `latency train` writes, for --model
    LatencyModel,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    if let Some(kind) = args.kind {
        files::check_distinct(lab, &[], &[&args.output])?;
        files::write_text(&args.output, &kind.describe().1)?;
    }
    if let Some(folder) = args.dir {
        files::create_folder(&folder)?;
        for (name, text) in Kind::value_variants().iter().map(|kind| kind.describe()) {
            let path = folder.join(format!("{name}.schema.json"));
            files::check_distinct(lab, &[], &[&path])?;
            files::write_text(&path, &text)?;
        }
    }
    Ok(Status::Done)
}

impl Kind {
    /// Its name, and the text of its schema.
    fn describe(self) -> (String, String) {
        let mut schema = match self {
            Self::Profile => schema_of::<sinckit_wire::Profile>(),
            Self::Setup => schema_of::<sinckit_wire::Setup>(),
            Self::Scenario => schema_of::<sinckit_gen::Script>(),
            Self::Sim => schema_of::<sinckit_sim::Scenario>(),
            Self::Case => schema_of::<sinckit_suite::Case>(),
            Self::Waivers => schema_of::<sinckit_verify::Waivers>(),
            Self::Cluster => schema_of::<sinckit_latency::Cluster>(),
            Self::LatencyModel => schema_of::<sinckit_latency::Model>(),
        };
        leniency::apply(&mut schema);
        spelling::allow_either_dash(&mut schema);
        let value = self.to_possible_value().expect("no kind is skipped");
        let (name, help) = (value.get_name(), value.get_help().expect("each kind has a comment"));
        schema.insert("title".into(), format!("sinckit {name}").into());
        schema.insert("description".into(), format!("{help}.").into());
        (name.into(), sinckit_report::json(&schema))
    }
}

fn schema_of<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12().into_generator().into_root_schema_for::<T>()
}
