//! `--shard auto`: under Open MPI itself, and with the variables that Slurm sets.

use crate::support::{Folder, assert_same, assert_says};
use std::process::Command;

const SIDES: &str = "--in in.pcap --out out.pcap";
const SECOND_OF_FOUR: &str = "SLURM_PROCID=1 SLURM_NTASKS=4";

#[test]
fn four_ranks_of_mpirun_merge_to_the_findings_of_one_run() {
    let works = |line: &[&str]| {
        Command::new(line[0]).args(&line[1..]).output().is_ok_and(|it| it.status.success())
    };
    if !works(&["mpirun", "--version"]) || !works(&["unshare", "--net", "true"]) {
        return eprintln!("skipped: it needs mpirun, and a network namespace to run it in");
    }
    let folder = Folder::with_run("--fault stale-slot --fault shared-groups --fault bf16-missing");
    let script = format!(
        "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up
         exec timeout 300 mpirun --allow-run-as-root --oversubscribe -n 4 \"$0\" verify {SIDES} \
         --shard auto --json 'shard-{{shard}}.json'"
    );
    let mut mpirun = Command::new("unshare");
    mpirun.args(["--net", "sh", "-ec", &script, env!("CARGO_BIN_EXE_sinckit")]);
    let output = mpirun.current_dir(folder.path("")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{said}");
    assert_says(&said, "shard 3/4, from Open MPI");

    folder.run("report shard-0.json shard-1.json shard-2.json shard-3.json --json all.json", 1);
    folder.run(&format!("verify {SIDES} --json one.json"), 1);
    let one = folder.json("one.json");
    assert!(one["findings"].as_array().unwrap().len() > 10);
    assert_same(&folder.json("all.json"), &one, "under mpirun");
}

#[test]
fn the_shard_is_read_from_the_environment() {
    let folder = Folder::new();
    let array = "SLURM_ARRAY_TASK_COUNT=3 SLURM_ARRAY_TASK_MIN=10 SLURM_ARRAY_TASK_STEP=5";
    let element = format!("{array} SLURM_ARRAY_TASK_ID=15 SLURM_PROCID=0");
    for (environment, status, words) in [
        (SECOND_OF_FOUR, 0, "shard 1/4, from Slurm"),
        (&format!("{SECOND_OF_FOUR} SLURM_STEP_NUM_TASKS=2"), 0, "shard 1/2, from Slurm"),
        (
            &format!("{SECOND_OF_FOUR} OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=3"),
            0,
            "2/3, from Open",
        ),
        (&format!("{element} SLURM_ARRAY_TASK_MAX=20"), 0, "shard 1/3, from Slurm's job array"),
        (&format!("{element} SLURM_NTASKS=1"), 0, "shard 1/3, from Slurm's job array"),
        (&format!("{element} SLURM_NTASKS=2"), 0, "shard 0/2, from Slurm"),
        (&format!("{element} SLURM_ARRAY_TASK_MAX=99"), 2, "no range of 3"),
        ("SLURM_PROCID=1", 2, "SLURM_PROCID is set, but not"),
        ("SLURM_PROCID=4 SLURM_NTASKS=4", 2, "SLURM_PROCID is 4, but"),
        ("SLURM_PROCID=one SLURM_NTASKS=4", 2, "SLURM_PROCID is `one`"),
    ] {
        let (code, said) = folder.try_run("gen job.yaml --shard auto -o {shard}.pcap", environment);
        assert_eq!(code, status, "{environment}: {said}");
        assert_says(&said, words);
    }
}

#[test]
fn without_the_flag_a_task_does_the_whole_job() {
    let folder = Folder::with_run("--fault stale-slot");
    let (code, said) = folder.try_run("gen job.yaml -o {shard}.pcap", SECOND_OF_FOUR);
    assert_says(&said, "without --shard it does the whole job");
    let [made, whole] =
        ["{shard}.pcap", "in.pcap"].map(|it| std::fs::read(folder.path(it)).unwrap());
    assert!(code == 0 && made == whole);
    for environment in [SECOND_OF_FOUR, "SLURM_PROCID=nonsense"] {
        assert_eq!(folder.try_run(&format!("verify {SIDES} --json x.json"), environment).0, 1);
        assert!(folder.json("x.json").get("shard").is_none());
    }
}

#[test]
fn ranks_never_write_to_one_file() {
    let folder = Folder::with_run("");
    let outputs = ["--json x", "--json -", "--junit x", "--artifacts x"];
    let outputs = outputs.map(|output| format!("verify {SIDES} {output}"));
    let others = ["gen job.yaml -o x", "replay in.pcap -i nowhere --record x"];
    for line in outputs.iter().map(String::as_str).chain(others) {
        let (code, said) = folder.try_run(&format!("{line} --shard auto"), SECOND_OF_FOUR);
        assert_says(&said, "give a name with {shard} in it");
        assert!(code == 2 && !folder.path("x").exists());
    }
}
