//! Results that were stored: by this release, by an earlier one, or not by us at all.

use crate::support::{Folder, SCENARIO, VERIFY, assert_has, section, verdict_of};
use serde_json::{Value, json};

#[test]
fn a_stored_result_gives_the_same_page() {
    let folder = Folder::with_run(SCENARIO, "--fault stale-slot");
    for command in [VERIFY, "test --fault stale-slot --case batch-long-run --device acme"] {
        folder.run(&format!("{command} --json run.json --html direct.html"), 1);
        folder.run("report run.json --html later.html --json again.json", 1);
        assert_eq!(folder.read("direct.html"), folder.read("later.html"));
        assert_eq!(folder.json("run.json"), folder.json("again.json"));
    }
}

#[test]
fn the_results_of_the_first_release_open() {
    let folder = Folder::new();
    let page = |command: &str, status| {
        folder.run(&format!("report old-{command}.json --html old.html"), status);
        folder.read("old.html")
    };
    let verify = page("verify", 1);
    assert_eq!(verdict_of(&verify, "batch.value"), "fail");
    assert_has(&verify, &["not recorded", "<th>Expected</th>", "does not hold the bytes"]);
    assert_has(section(&page("test", 1), "cases"), &["batch-one-source", "batch-slow-source"]);
    let bench = page("bench", 0);
    assert_has(section(&bench, "rates"), &["sum i32", "1.47kpps", "3.68Mbps", "device", "tester"]);
    assert_has(section(&bench, "latency"), &["<svg", "48.1us"]);
    assert_eq!(section(&bench, "searches").matches("<svg").count(), 4);
}

#[test]
fn keys_and_rules_of_a_later_release_are_no_obstacle() {
    let folder = Folder::new();
    let later = folder.read("old-verify.json").replace("batch.value", "batch.novel");
    folder.write("later.json", later.replacen('{', "\u{FEFF}{\"novelty\": 1,", 1));
    folder.run("report later.json --html later.html", 1);
    assert_eq!(verdict_of(&folder.read("later.html"), "batch.novel"), "fail");
}

#[test]
fn what_is_no_result_is_refused_by_name_and_nothing_is_written() {
    let folder = Folder::with_run(SCENARIO, "");
    let good = folder.read("old-test.json");
    let texts = [
        ("", "is not what --json writes"),
        (&good[..200], "line 1 column 200"),
        ("[1]", "is no result of verify, test or bench"),
        (r#"{"schema": 1, "cases": []}"#, "is no result of verify, test or bench"),
        (r#"{"schema": 2, "verdict": "pass"}"#, "has schema 2, and this release reads schema 1"),
        (
            r#"{"schema": 1, "verdict": "pass", "cases": [{"id": "a", "verdict": 1}]}"#,
            "cases[0].verdict",
        ),
        (r#"{"schema": 1, "verdict": "pass", "cases": []}"#, "holds nothing"),
        (r#"{"schema": 1, "results": [7]}"#, "(result 1) is no result"),
    ];
    for (text, why) in texts {
        folder.write("bad.json", text);
        assert_has(
            &folder.run("report old-test.json x=bad.json --html no.html", 2),
            &["bad.json", why],
        );
    }
    assert_has(&folder.run("report in.pcapng", 2), &["in.pcapng is not what --json writes"]);
    assert_has(&folder.run("report absent.json", 2), &["cannot read absent.json"]);
    assert!(!folder.path("no.html").exists());
    assert_has(&folder.run("report old-test.json --html old-test.json", 2), &["also an input"]);
    assert_has(&folder.run(&format!("{VERIFY} --html in.pcapng"), 2), &["also an input"]);
    assert_has(&folder.run("test --html no/where.html", 2), &["there is no folder no"]);
}

fn replace_numbers(value: &mut Value, key: &str, with: &Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| replace_numbers(item, key, with)),
        Value::Object(keys) => {
            for (name, inner) in keys {
                match inner.is_number() && key.split(' ').any(|key| key == name) {
                    true => *inner = with.clone(),
                    false => replace_numbers(inner, key, with),
                }
            }
        }
        _ => {}
    }
}

#[test]
fn extreme_figures_still_give_a_page() {
    let folder = Folder::with_run(SCENARIO, "--fault stale-slot");
    folder.run(&format!("{VERIFY} --json run.json"), 1);
    let changes = [
        ("min p50 p99 max time_ns offered rate", json!(i64::MIN)),
        ("min p50 p99 max time_ns offered rate end", json!(i64::MAX)),
        ("min p50 p99 max offered rate start end", json!(0)),
        ("min start", json!(i64::MAX)),
        ("offered rate reached", json!(1e308)),
    ];
    for (keys, number) in changes {
        for (from, to) in [("run.json", "a.json"), ("old-bench.json", "b.json")] {
            let mut result = folder.json(from);
            replace_numbers(&mut result, keys, &number);
            folder.write(to, result);
        }
        folder.run("report a.json b.json --html odd.html", 1);
        assert_has(&folder.read("odd.html"), &["<svg", "</html>"]);
    }
}
