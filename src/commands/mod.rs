//! One file for each command.

mod bench;
mod bridge;
mod cabling;
mod capture;
mod completions;
mod decode;
mod diff;
mod dissector;
mod explain;
mod filter;
mod generate;
mod latency;
mod man;
mod monitor;
mod otg;
mod outputs;
mod placement;
mod profile;
mod replay;
mod report;
mod rewrite;
mod schema;
mod seconds;
mod sim;
mod switch;
mod test;
mod top;
mod verify;

pub use replay::find_interfaces;

use crate::{Lab, Status};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Craft the traffic of a scenario
    Gen(generate::Args),
    /// Run the reference switch, a proxy or a destination, over a capture or live
    Switch(switch::Args),
    /// Translate between two dialects, live, on two interfaces
    Bridge(bridge::Args),
    /// Judge what came out of a switch against what went in
    Verify(verify::Args),
    /// Say in plain words what is in a capture, and what went wrong first
    Explain(explain::Args),
    /// Send captures on interfaces, with their timing or at a rate
    Replay(replay::Args),
    /// Record interfaces into one capture
    Capture(capture::Args),
    /// Print the frames of a capture: a line each, a tree, columns, CSV or JSON
    Decode(decode::Args),
    /// Compare two captures field by field
    Diff(diff::Args),
    /// Edit, cut or translate a capture, and mend its lengths and checksums
    Rewrite(Box<rewrite::Args>),
    /// Write or install the Wireshark plugin for the profile
    Dissector(dissector::Args),
    /// Run the conformance suite on a cabled device, your program or the reference switch
    Test(test::Args),
    /// Find the highest rate that a cabled device computes correctly, and its latency
    Bench(bench::Args),
    /// Merge results into a device-by-case matrix, or draw one as a page
    Report(report::Args),
    /// Simulate a fabric, and record its links
    Sim(sim::Args),
    /// Train a model that predicts latency from INT, or score one
    Latency(latency::Args),
    /// Show groups, congestion, the fabric and findings on a live screen
    Top(top::Args),
    /// Watch without a screen: a summary, events, hooks, metrics and placement advice
    Monitor(monitor::Args),
    /// Print a profile, compare two, or guess one from captures
    Profile(profile::Args),
    /// Print the JSON Schema of a kind of YAML file, for an editor or a validator
    Schema(schema::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print or write the man pages
    Man(man::Args),
}

impl Command {
    pub fn run(self, lab: &Lab) -> anyhow::Result<Status> {
        match self {
            Self::Gen(args) => generate::run(args, lab),
            Self::Switch(args) => switch::run(args, lab),
            Self::Bridge(args) => bridge::run(args, lab),
            Self::Verify(args) => verify::run(args, lab),
            Self::Explain(args) => explain::run(args, lab),
            Self::Replay(args) => replay::run(args, lab),
            Self::Capture(args) => capture::run(args, lab),
            Self::Decode(args) => decode::run(args, lab),
            Self::Diff(args) => diff::run(args, lab),
            Self::Rewrite(args) => rewrite::run(*args, lab),
            Self::Dissector(args) => dissector::run(args, lab),
            Self::Test(args) => lab.dialects.refuse("test").and_then(|()| test::run(args, lab)),
            Self::Bench(args) => lab.dialects.refuse("bench").and_then(|()| bench::run(args, lab)),
            Self::Report(args) => report::run(args, lab),
            Self::Sim(args) => sim::run(args, lab),
            Self::Latency(args) => latency::run(args, lab),
            Self::Top(args) => top::run(args, lab),
            Self::Monitor(args) => monitor::run(args, lab),
            Self::Profile(args) => profile::run(args, lab),
            Self::Schema(args) => schema::run(args, lab),
            Self::Completions(args) => completions::run(args, lab),
            Self::Man(args) => man::run(args),
        }
    }
}
