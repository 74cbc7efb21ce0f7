//! `sinckit report` on the results of several devices.

use crate::support::{Folder, SCENARIO, VERIFY, assert_has, between};
use serde_json::{Value, json};

const DEVICES: [&str; 6] = ["good", "wrong", "small", "broken", "unsure", "absent"];
const ALL: &str = "good.json wrong.json small.json broken.json unsure.json absent=old-bench.json";

/// Each of the devices has another outcome for `batch-long-run`.
fn event() -> Folder {
    let folder = Folder::new();
    let test = |device: &str, flags: &[&str], status| {
        let words = format!("test --case batch-long-run --device {device} --json {device}.json");
        folder.run_with(&words, flags, b"", status);
    };
    folder.write("small.yaml", "name: small\nsinc: {operations: {1: {op: cas, type: u32}}}");
    test("good", &[], 0);
    test("wrong", &["--fault", "stale-slot"], 1);
    test("small", &["--profile", "small.yaml"], 3);
    test("broken", &["--exec", "false {in} {out}"], 2);
    let mut unsure = folder.json("good.json");
    (unsure["device"], unsure["verdict"]) = (json!("unsure"), json!("inconclusive"));
    unsure["cases"][0]["verdict"] = json!("inconclusive");
    unsure["cases"][0]["reason"] = json!("the tester dropped frames");
    folder.write("unsure.json", unsure);
    folder
}

#[test]
fn every_outcome_is_kept_apart_in_text_json_and_html() {
    let folder = event();
    let text = folder.run(&format!("report {ALL} --json all.json --html all.html"), 1);
    let outcomes = ["pass", "fail", "unsupported", "error", "inconclusive", "not-run"];
    let row = between(&text, "batch-long-run", "\n").to_lowercase();
    assert_eq!(row.split_whitespace().collect::<Vec<_>>(), outcomes);
    assert_has(
        &text,
        &["batch.value: group", "the tester dropped frames", " 1.47kpps", "≥3.72kpps"],
    );

    let all = folder.json("all.json");
    let cells = all["rows"][0]["cells"].as_array().unwrap();
    assert_eq!(cells.iter().map(|cell| &cell["verdict"]).collect::<Vec<&Value>>(), outcomes);
    assert_eq!((&all["devices"], &all["verdict"]), (&json!(DEVICES), &json!("fail")));
    assert_eq!(
        all["results"][cells[1]["result"].as_u64().unwrap() as usize],
        folder.json("wrong.json")
    );

    let page = folder.read("all.html");
    let cells: Vec<&str> = between(&page, "batch-long-run", "</tr>").split("<td").skip(1).collect();
    assert_eq!(cells.iter().map(|cell| between(cell, "\"", "\"")).collect::<Vec<_>>(), outcomes);
    let behind = |cell: usize, end| {
        between(&page, &format!("id=\"{}\"", between(cells[cell], "href=\"#", "\"")), end)
    };
    assert_has(behind(1, "</details>"), &["class=\"wrong\""]);
    assert_has(behind(2, "</tr>"), &["unsupported", "sum"]);
    assert_has(behind(4, "</tr>"), &["the tester dropped frames"]);

    folder.run("report all.json --html again.html", 1);
    assert_eq!(page, folder.read("again.html"));
}

#[test]
fn the_status_is_that_of_the_weightiest_result() {
    let folder = event();
    folder.run("report good.json old-bench.json", 0);
    folder.run("report good.json unsure.json", 3);
    folder.run("report unsure.json broken.json", 2);
    folder.run("report wrong.json broken.json", 1);
}

#[test]
fn two_results_for_one_cell_are_refused_until_they_are_named() {
    let folder = Folder::with_run(SCENARIO, "");
    for name in ["a", "b"] {
        folder.run(&format!("{VERIFY} --device acme --json {name}.json"), 0);
    }
    let said = folder.run("report a.json b.json", 2);
    assert_has(&said, &["a.json and b.json", "`acme`", "NAME=FILE", "--case"]);
    assert_has(&folder.run("report a.json other=b.json", 0), &["1 case on 2 devices"]);
    folder.run(&format!("{VERIFY} --device acme --case soak --json b=c.json"), 0);
    assert_has(&folder.run("report a.json b=c.json", 0), &["soak", "2 cases on 1 device"]);
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let folder = Folder::new();
    let said = folder.run_with("report", &["a\u{1b}[2J\nb=old-test.json"], b"", 1);
    assert!(!said.contains('\u{1b}') && said.contains(r"a\u{1b}[2J\nb"), "{said}");
}
