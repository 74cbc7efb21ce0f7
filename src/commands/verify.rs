use crate::{Lab, Status};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &Lab) -> anyhow::Result<Status> {
    anyhow::bail!("not written yet")
}
