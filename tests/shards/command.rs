//! `verify --shard` and `report`, on each kind of evidence.

use crate::support::{Folder, assert_same, assert_says, rules_of};
use serde_json::{Value, json};
use sinckit_replay::{Marks, Reader, Writer};
use sinckit_wire::{Direction, Frame, Item, Merge, Source};

const SIDES: &str = "--in in.pcap --out out.pcap";
const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");

/// Writes the frames of these files that `edit` gives back, as a mirror port has them.
fn mirror(folder: &Folder, from: &[&str], to: &str, edit: impl Fn(Frame<'_>) -> Option<Frame<'_>>) {
    let readers = from.iter().map(|name| Reader::open(&folder.path(name), 0).unwrap());
    let mut merged = Merge::new(readers.collect());
    let mut writer = Writer::create(&folder.path(to)).unwrap();
    while merged.advance().unwrap() {
        if let Item::Frame(frame) = merged.item()
            && let Some(frame) = edit(Frame { port: 0, direction: Direction::Unknown, ..frame })
        {
            writer.write(&frame).unwrap();
        }
    }
    writer.finish(Marks::default()).unwrap();
}

#[test]
fn a_clean_shard_is_done_but_never_a_pass() {
    let folder = Folder::with_run("");
    let said = folder.run(&format!("verify {SIDES} --shard 1/4 --json 1.json --junit 1.xml"), 0);
    assert_says(&said, "NO VERDICT YET: shard 1/4 found nothing in its part");
    assert!(!said.contains("PASS"), "{said}");
    let shard = folder.json("1.json");
    assert_eq!([&shard["verdict"], &shard["shard"]["verdict"]], ["inconclusive", "pass"]);
    assert_says(&std::fs::read_to_string(folder.path("1.xml")).unwrap(), "errors=\"1\"");
    folder.run(&format!("verify {SIDES} --shard 1/4"), 3);
    assert_says(&folder.run(&format!("verify {SIDES} --shard 0/1"), 0), "PASS");
}

#[test]
fn each_shard_judges_only_its_groups_and_one_may_have_none() {
    let folder = Folder::with_run("--fault stale-slot");
    let one = folder.agree(SIDES, 20);
    let shards: Vec<Value> = (0..20).map(|index| folder.json(&format!("{index}.json"))).collect();
    let packets = shards.iter().map(|shard| shard["shard"]["packets"].as_u64().unwrap());
    let sinc = ["sinc_in", "sinc_out"].map(|side| one["traffic"][side].as_u64().unwrap());
    assert_eq!(packets.sum::<u64>(), sinc[0] + sinc[1]);
    for (shard, index) in shards.iter().zip(0..) {
        let findings = shard["findings"].as_array().unwrap();
        assert!(findings.iter().all(|it| it["group"].as_u64().unwrap() % 20 == index));
    }
    assert_says(&shards[19]["inconclusive"].to_string(), "shard 19/20 has no group of the run");
    assert_eq!(shards[19]["shard"]["verdict"], "pass");
    folder.run(&format!("verify {SIDES} --shard 5/20 --json 5.json"), 1);
}

#[test]
fn a_share_is_that_of_all_groups() {
    let folder = Folder::new();
    let traffic =
        "traffic: [{reduce: {group: 1, rounds: 20, ip: 6}}, {reduce: {group: 2, rounds: 80}}]";
    folder.write("job.yaml", traffic);
    folder.run("gen job.yaml -o in.pcapng", 0);
    folder.run("switch --in in.pcapng -o out.pcapng --fault ipv6-bypass", 0);
    let sides = "--in in.pcapng --out out.pcapng";
    let said = folder.run(&format!("verify {sides} --shard 1/2 --json 1.json"), 3);
    assert_says(&said, "sinc.executes goes by a share of all groups");
    assert_eq!(folder.agree(sides, 2)["verdict"], "pass");
    assert_eq!(
        rules_of(&folder.agree(&format!("{sides} --max-fallback 10%"), 2)),
        ["sinc.fallback"]
    );
}

#[test]
fn loss_waivers_and_the_cap_on_findings_are_those_of_the_run() {
    let folder = Folder::with_run("--fault request-lost --fault no-done");
    let waivers =
        "waivers: [{rule: sinc.done, group: 5, reason: a}, {rule: batch.once, reason: b}]";
    folder.write("waivers.yaml", waivers);
    let judged = |flags| folder.agree(&format!("{SIDES} --complete {flags}"), 4);
    assert!(rules_of(&judged("--max-findings 2")).contains(&"sinc.lost"));
    assert!(!rules_of(&judged("--max-loss 2%")).contains(&"sinc.lost"));
    let waivers = &judged("--waivers waivers.yaml")["waivers"];
    assert!(waivers[0]["used"] != 0 && waivers[1]["used"] == 0, "{waivers}");
}

#[test]
fn poor_captures_leave_the_same_doubts() {
    let folder = Folder::with_run("--fault bit-flip");
    let poor = |edit: fn(Frame<'_>) -> Option<Frame<'_>>| {
        mirror(&folder, &["out.pcap"], "poor.pcap", edit);
        folder.agree("--in in.pcap --out poor.pcap", 3).to_string()
    };
    assert_says(&poor(|frame| Some(Frame { time: frame.time + 3_000_000_000, ..frame })), "clock");
    assert_says(
        &poor(|frame| (frame.origin.number < 200).then_some(frame)),
        "may lie outside them",
    );
    let snapped =
        poor(|frame| Some(Frame { bytes: frame.bytes.get(..60).unwrap_or(frame.bytes), ..frame }));
    assert_says(&snapped, "snap length");
    assert_says(&poor(|_| None), "inconclusive");
    let bytes = std::fs::read(folder.path("out.pcap")).unwrap();
    std::fs::write(folder.path("cut.pcap"), &bytes[..bytes.len() - 9]).unwrap();
    folder.agree("--in in.pcap --out cut.pcap --complete", 3);
    folder.write("port.yaml", "sinc: {udp_port: 7000}");
    assert_eq!(folder.agree(&format!("{SIDES} --profile port.yaml"), 3)["verdict"], "inconclusive");
    assert_eq!(folder.agree("--in out.pcap --role host --complete", 3)["verdict"], "fail");
}

#[test]
fn one_capture_of_both_directions_with_int_beside_it() {
    let folder = Folder::with_run("--fault stale-slot --fault transit-starved");
    mirror(&folder, &["in.pcap", "out.pcap"], "mirror.pcap", |frame| Some(frame));
    assert!(rules_of(&folder.agree("mirror.pcap", 4)).contains(&"batch.value"));

    let int = "{packet: {headers: [ip, udp, int], payload: 40, count: 5, fields: {p4int.shim.reserved: 1}}}";
    folder.write("int.yaml", &format!("traffic: [{int}]"));
    folder.run("gen int.yaml -o int.pcap", 0);
    assert_eq!(rules_of(&folder.agree("int.pcap", 2)), ["int.shim-reserved"]);
    mirror(&folder, &["mirror.pcap", "int.pcap"], "both.pcap", |frame| Some(frame));
    let both = folder.agree("both.pcap", 4);
    assert!(["batch.value", "int.shim-reserved"].iter().all(|rule| rules_of(&both).contains(rule)));
}

#[test]
fn a_fabric_is_left_to_the_first_shard() {
    let folder = Folder::new();
    std::fs::copy(format!("{EXAMPLES}/sim/sinc-tree.yaml"), folder.path("sim.yaml")).unwrap();
    folder.run("sim sim.yaml -o run.pcapng", 0);
    assert_eq!(folder.agree("run.pcapng --setup run.setup.yaml", 3)["verdict"], "pass");
    assert_says(
        &folder.json("2.json")["inconclusive"][0].to_string(),
        "left the fabric to shard 0",
    );

    std::fs::copy(format!("{EXAMPLES}/ccm.yaml"), folder.path("ccm.yaml")).unwrap();
    folder.run("gen ccm.yaml -o in.pcapng", 0);
    folder.run("switch --role ccm-switch --in in.pcapng -o out.pcapng --fault never-released", 0);
    assert_eq!(
        folder.agree("--role ccm-switch --in in.pcapng --out out.pcapng", 2)["verdict"],
        "fail"
    );
}

#[test]
fn a_shards_artifacts_repeat_their_findings_undivided() {
    let folder = Folder::with_run("--fault stale-slot");
    folder.run(&format!("verify {SIDES} --shard 1/4 --artifacts kept-{{shard}}"), 1);
    assert_says(&folder.run("verify kept-1/001-batch.value.pcapng", 1), "FAIL: batch.value");
}

#[test]
fn the_merge_keeps_what_it_does_not_know_and_other_results() {
    let folder = Folder::with_run("--fault stale-slot");
    let mut one = folder.agree(SIDES, 2);
    let mark = |report: &mut Value| {
        (report["site"], report["traffic"]["bytes"]) = (json!("hall 3"), json!(7));
        report["rules"][0]["ticket"] = json!(12);
        for finding in report["findings"].as_array_mut().unwrap() {
            finding["seen"] = finding["group"].clone();
        }
    };
    let [mut first, mut second] = ["0.json", "1.json"].map(|name| folder.json(name));
    [&mut one, &mut first, &mut second].into_iter().for_each(mark);
    let suite = json!({"schema": 1, "verdict": "pass", "cases": []});
    let given = [("1", second), ("suite", suite.clone()), ("0", first)];
    let merged = sinckit_report::merge_shards(given.map(|(name, it)| (name.into(), it)).into());
    let merged = merged.unwrap();
    assert_same(&merged[0].1, &one, "marked");
    assert_eq!(merged[1..], [("suite".into(), suite)]);
}
