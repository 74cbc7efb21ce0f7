//! What the page of one run says, and whether it is true.

use crate::support::{
    Folder, PROGRAM, SCENARIO, VERIFY, assert_has, between, row_of, section, verdict_of,
};
use serde_json::{Value, json};

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

/// The frame at fault of the first finding, and its mark.
fn culprit(result: &Value) -> (&Value, &Value) {
    let named = &result["findings"][0]["frames"][0];
    let is_it = |one: &&Value| one["file"] == named["file"] && one["number"] == named["number"];
    let frame = result["frames"].as_array().unwrap().iter().find(is_it).unwrap();
    (frame, &frame["marks"][0])
}

fn marked_bytes(frame: &Value, mark: &Value) -> String {
    frame["bytes"].as_str().unwrap()[2 * number(&mark["start"])..2 * number(&mark["end"])].into()
}

#[test]
fn the_page_names_the_run_and_gives_every_requirement_its_verdict() {
    let folder = Folder::with_run(SCENARIO, "--fault stale-slot");
    folder.run(&format!("{VERIFY} --device acme-x1 --html run.html"), 1);
    let page = folder.read("run.html");
    let version = format!("<dd>{}</dd>", env!("CARGO_PKG_VERSION"));
    assert_has(between(&page, "<header>", "</header>"), &["acme-x1", "<dd>default</dd>", &version]);
    for rule in sinckit_verify::Rule::ALL.iter().filter(|rule| rule.source() == "draft") {
        assert_has(row_of(&page, rule.id()), &[&format!(">{}<", rule.section())]);
    }
    let verdicts = ["batch.value", "sinc.done", "sinc.integrity"].map(|id| verdict_of(&page, id));
    assert_eq!(verdicts, ["fail", "pass", "unchecked"]);
    assert!(!page.contains("int.push"));
}

#[test]
fn the_expected_bytes_are_those_that_a_right_switch_sends() {
    for order in ["big", "little"] {
        let folder = Folder::new();
        folder.write("scenario.yaml", SCENARIO);
        folder.write("p.yaml", format!("name: p\nsinc: {{byte_order: {order}}}"));
        let run = |words: &str, status| folder.run(&format!("{words} --profile p.yaml"), status);
        run("gen scenario.yaml -o in.pcapng", 0);
        run("switch --in in.pcapng -o right.pcapng", 0);
        run("switch --in in.pcapng -o out.pcapng --fault last-element", 0);
        run(&format!("{VERIFY} --json run.json --html run.html"), 1);
        let result = folder.json("run.json");
        let (frame, mark) = culprit(&result);
        // Ethernet, IP, UDP, SINC and seven elements lie before it.
        assert_eq!(number(&mark["end"]), number(&frame["wire_len"]));
        assert_eq!(number(&mark["start"]), 14 + 20 + 8 + sinckit_wire::sinc::HEADER_LEN + 7 * 4);
        let last_element = |file: &str| {
            let all = run(&format!("decode {file} -e sinc.data"), 0);
            let data = all.lines().nth(number(&frame["number"]) - 1).unwrap();
            data[data.len() - 8..].to_owned()
        };
        assert_eq!(mark["expected_bytes"], last_element("right.pcapng"));
        assert_eq!(marked_bytes(frame, mark), last_element("out.pcapng"));
        let page = folder.read("run.html");
        let dump = between(&page, "<pre class=\"dump\">", "</pre>");
        let shown = |class: &str| -> String {
            let spans =
                dump.split(&format!("<span class=\"{class}\">")).skip(1).collect::<Vec<_>>();
            spans.iter().map(|span| between(span, "", "<").replace(' ', "")).collect()
        };
        assert_eq!(shown("right"), last_element("right.pcapng"));
        assert_eq!(shown("wrong"), last_element("out.pcapng"));
    }
}

#[test]
fn a_flag_is_marked_in_its_byte_and_a_long_frame_is_shown_around_its_mark() {
    let folder = Folder::with_run(SCENARIO, "--fault no-done");
    folder.run(&format!("{VERIFY} --json run.json"), 1);
    let result = folder.json("run.json");
    let (frame, mark) = culprit(&result);
    let byte = |hex: &str| u8::from_str_radix(hex, 16).unwrap();
    let flipped = byte(&marked_bytes(frame, mark)) ^ byte(mark["expected_bytes"].as_str().unwrap());
    assert_eq!((&mark["field"], flipped.count_ones()), (&json!("sinc.done"), 1));

    let folder =
        Folder::with_run("traffic: [reduce: {rounds: 2, elements: 2000}]", "--fault last-element");
    folder.run(&format!("{VERIFY} --html run.html"), 1);
    let page = folder.read("run.html");
    let dump = between(&page, "<pre class=\"dump\">", "</pre>");
    assert!(dump.lines().count() < 20, "{dump}");
    assert_has(dump, &["bytes more", "class=\"wrong\"", "class=\"right\""]);
}

#[test]
fn a_dialect_s_difference_is_not_shown_as_a_violation_of_the_draft() {
    let folder = Folder::new();
    folder.run("test --fault wrong-overflow --case *overflow* --seed 77 --html ours.html", 1);
    let page = folder.read("ours.html");
    assert_has(section(&page, "differences"), &["batch.value", "class=\"wrong\""]);
    assert!(!section(&page, "violations").contains("batch.value"));
    assert_eq!(verdict_of(&page, "batch.value"), "dialect");
    assert_has(&page, &["<dt>Seed</dt><dd>77</dd>"]);

    folder.run("test --fault stale-slot --case batch-long-run --html draft.html", 1);
    let page = folder.read("draft.html");
    assert_has(section(&page, "violations"), &["batch.value", "batch-long-run", "class=\"wrong\""]);
    assert!(!section(&page, "differences").contains("batch.value"));
    let verdicts = ["batch.value", "batch.once", "atomic.order"].map(|id| verdict_of(&page, id));
    assert_eq!(verdicts, ["fail", "inconclusive", "unchecked"]);
}

#[test]
fn a_waived_violation_stays_in_sight() {
    let folder = Folder::with_run(SCENARIO, "--fault stale-slot");
    folder.write("waivers.yaml", "waivers: [{rule: batch.value, reason: erratum 12}]");
    folder.run(&format!("{VERIFY} --waivers waivers.yaml --html run.html"), 0);
    let page = folder.read("run.html");
    assert_has(section(&page, "waivers"), &["erratum 12", "class=\"wrong\""]);
    assert_eq!(verdict_of(&page, "batch.value"), "waived");
}

#[test]
fn frames_from_a_pipe_are_said_to_be_missing_unless_they_were_kept() {
    let folder = Folder::with_run(SCENARIO, "--fault stale-slot");
    let piped = std::fs::read(folder.path("out.pcapng")).unwrap();
    let page = |flags: &str| {
        folder.run_with(
            &format!("verify --in in.pcapng --out - --html run.html {flags}"),
            &[],
            &piped,
            1,
        );
        folder.read("run.html")
    };
    assert_has(&page(""), &["does not hold the bytes of standard input frame"]);
    assert_has(&page("--artifacts kept"), &["class=\"wrong\""]);
}

#[test]
fn latency_is_that_of_the_frames_and_is_left_out_between_two_clocks() {
    let folder = Folder::with_run(SCENARIO, "");
    let times = |file: &str| -> Vec<i64> {
        let filter = ["-Y", "sinc.group == 7 && sinc.seq == 3"];
        let all = folder.run_with(&format!("decode {file} -e frame.time_epoch"), &filter, b"", 0);
        all.lines().map(|time| time.replace('.', "").parse().unwrap()).collect()
    };
    let delay = times("out.pcapng")[0] - times("in.pcapng").last().unwrap();
    folder.run(&format!("{VERIFY} --json run.json --html run.html"), 0);
    let latency = &folder.json("run.json")["latency"][1];
    assert_eq!((&latency["operation"], &latency["results"]), (&json!("sum i32"), &json!(20)));
    assert_eq!([&latency["latency_ns"]["min"], &latency["latency_ns"]["max"]], [delay; 2]);
    assert_has(section(&folder.read("run.html"), "latency"), &["<svg", "sum i32 (n=20)"]);

    folder.run_with("test --case batch-long-run --json suite.json --exec", &[PROGRAM], b"", 0);
    assert_eq!(folder.json("suite.json")["latency"][0]["latency_ns"]["p50"], delay);

    folder.rewrite("out.pcapng", "late.pcap", 5_000_000_000, "");
    folder.run("verify --in in.pcapng --out late.pcap --complete --json late.json", 0);
    assert_eq!(folder.json("late.json")["latency"], json!([]));
}

#[test]
fn differences_of_dialect_do_not_crowd_out_a_violation_of_the_draft() {
    let scenario = "traffic:
      - reduce: {group: 1, type: i32, rounds: 12, sources: 2, values: 2000000000}
      - reduce: {group: 2, type: f32, rounds: 3, start: 1s}";
    let folder = Folder::with_run(scenario, "");
    // Under this profile the first sums should have saturated, and the later ones are wrong.
    let codes = "{0x0101: {op: sum, type: i32}, 0x0105: {op: sum, type: f16}}";
    folder.write("p.yaml", format!("sinc: {{overflow: saturate, operations: {codes}}}"));
    for most in [1, 5] {
        let verify = format!("{VERIFY} --profile p.yaml --max-findings {most}");
        folder.run(&format!("{verify} --json run.json --html run.html"), 1);
        assert_eq!(verdict_of(&folder.read("run.html"), "batch.value"), "fail");
        let findings = folder.json("run.json")["findings"].take();
        let levels: Vec<_> = findings.as_array().unwrap().iter().map(|it| &it["level"]).collect();
        assert_eq!(levels, [vec!["profile"; most - 1], vec!["must"]].concat());

        folder.run(&format!("{verify} --shard 0/2 --json 0.json"), 1);
        folder.run(&format!("{verify} --shard 1/2 --json 1.json"), 1);
        folder.run("report 0.json 1.json --json merged.json", 1);
        assert_eq!(folder.json("merged.json")["findings"], findings);
    }
}

#[test]
fn registers_that_add_in_another_byte_order_are_a_difference_of_dialect() {
    let scenario = "traffic: [sequencer: {requests: 10, addend: 0x01F0}]";
    let folder = Folder::with_run(scenario, "");
    folder.write("p.yaml", "sinc: {byte_order: little}");
    folder.run(&format!("{VERIFY} --profile p.yaml --html run.html"), 1);
    let page = folder.read("run.html");
    assert_eq!(verdict_of(&page, "atomic.order"), "dialect");
    assert_has(section(&page, "differences"), &["adds in the other byte order"]);
}
