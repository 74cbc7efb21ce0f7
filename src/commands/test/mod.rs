//! `sinckit test`

mod device;

use crate::commands::outputs::{self, Verdicts};
use crate::commands::placement::Placement;
use crate::{Lab, Status, files};
use anyhow::ensure;
use sinckit_suite::{Artifacts, CaseVerdict, Catalogue, Runner, render};
use sinckit_wire::text::shell_word;
use sinckit_wire::units::Share;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinckit test --port eth1 --port eth2 --junit results.xml
  sinckit test --port eth1 --port eth2 --device 'Acme X1' --json acme.json --html acme.html
  sinckit test --exec './model {in} {out}' --case 'sum-*'
  sinckit test --role ccm-switch --port eth1 --port eth2 --port eth3 --port eth4
  sinckit test --role int-transit --fault e-not-set")]
pub struct Args {
    /// Print the cases, one a line, and run none
    #[arg(long, conflicts_with_all = ["json", "html", "junit", "artifacts"])]
    list: bool,

    /// Take only the cases whose id matches, with `*` and `?`; repeat it for several
    #[arg(long = "case", value_name = "GLOB")]
    globs: Vec<String>,

    /// Take the cases from this folder instead of the built-in ones
    #[arg(long, value_name = "DIR")]
    cases: Option<PathBuf>,

    /// Replace the seed of every case
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Print as JSON what the device must be programmed with for each case, and run none
    #[arg(long, requires = "ports")]
    #[arg(conflicts_with_all = ["list", "json", "html", "junit", "artifacts"])]
    plan: bool,

    #[command(flatten)]
    placement: Placement,

    #[command(flatten)]
    device: device::Args,

    /// The share of an operation's requests in a case that may be forwarded unperformed [default: 0%]
    #[arg(long, value_name = "SHARE", help_heading = "Judging")]
    max_fallback: Option<Share>,

    /// The share of a case's requests that may be lost [default: 0%]
    #[arg(long, value_name = "SHARE", help_heading = "Judging")]
    max_loss: Option<Share>,

    #[command(flatten)]
    verdicts: Verdicts,

    /// Keep the captures of each case that does not pass, and the command that repeats it
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    artifacts: Option<PathBuf>,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    let catalogue = args.cases.as_deref().map_or_else(Catalogue::built_in, Catalogue::load)?;
    let catalogue = catalogue.select(&args.globs)?.for_role(args.device.role)?;
    if args.list {
        files::print(&render::list(catalogue.cases()))?;
        return Ok(Status::Done);
    }
    args.placement.check()?;
    let (role, Placement { carrier, tunnel }) = (args.device.role, &args.placement);
    let is_moved = carrier.is_some() || tunnel.is_some();
    ensure!(
        !(is_moved && role.is_of_fabric()),
        "--carrier and --tunnel are for SINC, not for the {role}"
    );
    let mut runner = Runner::new(&lab.profile, &lab.setup);
    runner.artifacts = args.artifacts.as_deref().map(Artifacts::create).transpose()?;
    args.check_files(lab, &catalogue, runner.artifacts.as_ref())?;
    runner.waivers = args.verdicts.read_waivers()?;
    runner.keeps_evidence = args.verdicts.outputs.keep_evidence();
    runner.seed = args.seed;
    runner.max_fallback = args.max_fallback.unwrap_or_default();
    runner.max_loss = args.max_loss.unwrap_or_default();
    (runner.carrier, runner.tunnel) = (args.placement.carrier, args.placement.tunnel);
    runner.command = args.command(lab);
    if args.plan {
        let wiring = args.device.wiring(lab)?;
        let plan = runner.plan(catalogue.cases(), &wiring, &args.device.live_options()?);
        files::print(&sinckit_report::json(&plan))?;
        return Ok(Status::Done);
    }
    let mut device = args.device.open(lab, args.seed)?;

    let reports = args.verdicts.paths();
    let show = outputs::screen(&reports);
    let mut results =
        runner.run(catalogue.cases(), device.as_mut(), |case| show(render::case(case)))?;
    results.device = args.verdicts.outputs.device.clone().unwrap_or(results.device);
    show(render::summary(&results));
    args.verdicts.write("test", &results, || render::junit(&results))?;
    Ok(status(results.verdict))
}

pub fn status(verdict: CaseVerdict) -> Status {
    match verdict {
        CaseVerdict::Pass => Status::Done,
        CaseVerdict::Fail => Status::Failed,
        CaseVerdict::Error => Status::Error,
        CaseVerdict::Inconclusive | CaseVerdict::Unsupported => Status::Inconclusive,
    }
}

impl Args {
    /// Finds out before a long run that its results would have nowhere to go.
    fn check_files(
        &self,
        lab: &Lab,
        catalogue: &Catalogue,
        artifacts: Option<&Artifacts>,
    ) -> anyhow::Result<()> {
        let inputs: Vec<&Path> =
            catalogue.files().iter().chain(&self.verdicts.waivers).map(AsRef::as_ref).collect();
        for kept in artifacts
            .into_iter()
            .flat_map(|all| catalogue.cases().iter().flat_map(|case| all.files(case)))
        {
            if kept.exists() {
                files::check_distinct(lab, &inputs, &[&kept])?;
            }
        }
        outputs::check(lab, &inputs, &self.verdicts.paths())
    }

    /// All that bears on a case's verdict.
    fn command(&self, lab: &Lab) -> String {
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.to_string_lossy().into());
        let share = |share: Option<Share>| share.map(|share| share.0.to_string());
        let options = [
            ("profile", path(&lab.profile_file)),
            ("setup", path(&lab.setup_file)),
            ("cases", path(&self.cases)),
            ("carrier", self.placement.carrier.map(|carrier| carrier.name().into())),
            ("tunnel", self.placement.tunnel.map(|tunnel| tunnel.name().into())),
            ("seed", self.seed.map(|seed| seed.to_string())),
            ("max-fallback", share(self.max_fallback)),
            ("max-loss", share(self.max_loss)),
            ("waivers", path(&self.verdicts.waivers)),
        ];
        let given = options.into_iter().filter_map(|(flag, value)| Some((flag, value?)));
        given.chain(self.device.flags()).fold("sinckit test".into(), |command, (flag, value)| {
            let joint = if value.starts_with('-') { '=' } else { ' ' };
            format!("{command} --{flag}{joint}{}", shell_word(&value))
        }) + if self.device.cabling.no_preflight { " --no-preflight" } else { "" }
    }
}
