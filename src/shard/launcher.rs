//! The shard that a launcher's environment names.

use anyhow::{Context, anyhow, ensure};
use sinckit_verify::Shard;
use sinckit_wire::text::excerpt;

type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// With the launcher's name.
pub fn find(environment: Environment<'_>) -> anyhow::Result<Option<(Shard, &'static str)>> {
    // Within a Slurm job, the ranks of mpirun inherit a SLURM_PROCID that is not theirs.
    if let Some(shard) = rank(environment, "OMPI_COMM_WORLD_RANK", &["OMPI_COMM_WORLD_SIZE"])? {
        return Ok(Some((shard, "Open MPI")));
    }
    if environment("SLURM_ARRAY_TASK_ID").is_some() && first(environment, &TASKS)? <= Some(1) {
        return Ok(array_element(environment)?.map(|shard| (shard, "Slurm's job array")));
    }
    Ok(rank(environment, "SLURM_PROCID", &TASKS)?.map(|shard| (shard, "Slurm")))
}

/// A step may have fewer tasks than its job.
const TASKS: [&str; 3] = ["SLURM_STEP_NUM_TASKS", "SLURM_NTASKS", "SLURM_NPROCS"];

fn rank(
    environment: Environment<'_>,
    index: &str,
    counts: &[&str],
) -> anyhow::Result<Option<Shard>> {
    let Some(rank) = first(environment, &[index])? else { return Ok(None) };
    let count = first(environment, counts)?
        .with_context(|| format!("{index} is set, but not {}", counts.join(" or ")))?;
    Shard::new(rank, count).map(Some).map_err(|cause| anyhow!("{index} is {rank}, but {cause}"))
}

fn array_element(environment: Environment<'_>) -> anyhow::Result<Option<Shard>> {
    let read = |key: &str| first(environment, &[&format!("SLURM_ARRAY_TASK_{key}")]);
    let Some(id) = read("ID")? else { return Ok(None) };
    let count = read("COUNT")?.context("SLURM_ARRAY_TASK_ID is set, but not its _COUNT")?;
    let (least, step) = (read("MIN")?.unwrap_or(0), read("STEP")?.unwrap_or(1).max(1));
    let place = |id: u32| id.checked_sub(least).filter(|it| it % step == 0).map(|it| it / step);
    let is_even = read("MAX")?.is_none_or(|most| place(most) == count.checked_sub(1));
    let shard = place(id).and_then(|index| Shard::new(index, count).ok());
    ensure!(
        is_even && shard.is_some(),
        "the indices of Slurm's job array are no range of {count}; give --shard I/N"
    );
    Ok(shard)
}

/// The number in the first of these variables that is set.
fn first(environment: Environment<'_>, names: &[&str]) -> anyhow::Result<Option<u32>> {
    let found = names.iter().find_map(|name| Some((name, environment(name)?)));
    let parse = |(name, value): (&&str, String)| {
        value.parse().map_err(|_| anyhow!("{name} is `{}`, which is no number", excerpt(&value)))
    };
    found.map(parse).transpose()
}
