//! `sinckit latency`, as a user runs it.

use assert_cmd::cargo_bin_cmd;
use serde_json::Value;
use std::fs;
use tempfile::TempDir;

/// Gives all that it printed.
fn sinckit(folder: &TempDir, line: &str, status: i32) -> String {
    let run =
        cargo_bin_cmd!("sinckit").current_dir(folder).args(line.split(' ')).assert().code(status);
    let output = run.get_output();
    String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap()
}

/// With the collector's link in `int.pcapng`, and one without INT in `plain.pcapng`.
fn recorded() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("s.yaml"), include_str!("../examples/sim/hpc.yaml")).unwrap();
    sinckit(&folder, "sim s.yaml -o int.pcapng --link h1-*", 0);
    sinckit(&folder, "sim s.yaml -o plain.pcapng --link h2-*", 0);
    folder
}

#[test]
fn a_trained_model_scores_better_than_the_one_it_began_as() {
    let folder = recorded();
    sinckit(&folder, "latency train int.pcapng -o model.yaml", 0);
    let [before, after] = ["", " --model model.yaml --tune-on int.pcapng"].map(|flags| {
        let table = sinckit(&folder, &format!("latency score int.pcapng --json s.json{flags}"), 0);
        let score: Value =
            serde_json::from_slice(&fs::read(folder.path().join("s.json")).unwrap()).unwrap();
        let brier = score["all"]["brier"]["model"].as_f64().unwrap();
        assert!(table.contains(&format!("{brier:.4}")), "{table}");
        assert!(score["schema"] == 1 && score["thresholds"][1]["threshold"] == "16x");
        brier
    });
    assert!(after < before, "{after} after {before}");
}

#[test]
fn what_cannot_teach_or_score_is_no_success() {
    let folder = recorded();
    fs::write(folder.path().join("high.yaml"), "thresholds: [1s]").unwrap();
    fs::write(folder.path().join("long.yaml"), "horizon: 1s").unwrap();
    for (line, status, message) in [
        ("train plain.pcapng -o m.yaml", 2, "plain.pcapng gives no forecast: it has no INT"),
        ("train int.pcapng -o m.yaml --cluster high.yaml", 2, "there is nothing to learn"),
        ("train int.pcapng -o int.pcapng", 2, "int.pcapng"),
        ("score int.pcapng --cluster high.yaml", 3, "no latency exceeded a threshold"),
        ("score int.pcapng --cluster long.yaml", 2, "shorter than the horizon"),
        ("score int.pcapng --model high.yaml", 2, "high.yaml:1"),
        ("score plain.pcapng int.pcapng", 0, "warning: plain.pcapng gives no forecast"),
    ] {
        let printed = sinckit(&folder, &format!("latency {line}"), status);
        assert!(printed.contains(message), "{line}: {printed}");
    }
    assert!(!folder.path().join("m.yaml").exists());
}
