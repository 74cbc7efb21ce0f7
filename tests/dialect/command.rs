//! `rewrite --to-profile`, and what `bridge` refuses before it opens a port.

use crate::support::{assert_has, corpus};
use crate::{Folder, SMALL};

const JOB: &str = "traffic:
  - sequencer: {group: 8, sources: 2, requests: 5, type: u32}
  - reduce: {group: 7, sources: 2, rounds: 5, type: i32, loopback: true, start: 1ms}";

fn folder() -> Folder {
    let clamping = format!("{SMALL}  overflow: saturate\n");
    let slow = format!("{SMALL}  timeout: 1s\n");
    let files =
        [("job.yaml", JOB), ("small.yaml", SMALL), ("clamp.yaml", &clamping), ("slow.yaml", &slow)];
    let folder = Folder::with(&files);
    folder.run("gen job.yaml -o in.pcapng", 0);
    folder
}

#[test]
fn a_translated_run_passes_under_the_other_profile_and_comes_back() {
    let folder = folder();
    folder.run("switch --in in.pcapng -o out.pcapng", 0);
    for side in ["in", "out"] {
        let said = folder
            .run(&format!("rewrite {side}.pcapng -o {side}2.pcapng --to-profile small.yaml"), 0);
        assert_eq!(
            said.err,
            "sinckit: --to-profile: 20 of 20 frames changed\nsinckit: 20 frames in, 20 out\n"
        );
    }
    folder.run("verify --in in2.pcapng --out out2.pcapng --profile small.yaml", 0);
    folder.run("rewrite out2.pcapng -o back.pcapng --profile small.yaml --to-profile default", 0);
    assert_eq!(folder.bytes("back.pcapng"), folder.bytes("out.pcapng"));
}

#[test]
fn a_change_of_meaning_is_refused_with_frame_and_cause_or_counted() {
    let folder = folder();
    let command = "rewrite in.pcapng -o new.pcapng --to-profile clamp.yaml";
    let cause = "`sinc.overflow` is wrap in `default` and saturate in `small`";
    assert_has(&folder.run(command, 2).err, &["in.pcapng, frame 11 ", cause, "--lossy"]);
    assert!(!folder.path("new.pcapng").exists());
    let said = folder.run(&format!("{command} --lossy"), 0).err;
    assert_has(&said, &["10 frames changed in meaning (first: frame 11)", cause, "20 out"]);
    let said = folder.run(&format!("{command} --skip-soft-errors"), 0).err;
    assert_has(&said, &["10 frames left out (first: frame 11)", "10 out"]);
    assert!(!folder.run(&format!("{command} --group 8"), 0).err.contains("overflow"));
}

#[test]
fn it_warns_of_timers_and_of_a_capture_in_another_dialect() {
    let folder = folder();
    let said = folder.run("rewrite in.pcapng -o new.pcapng --to-profile slow.yaml", 0).err;
    assert_has(&said, &["also differ in sinc.timeout"]);
    let said = folder
        .run("rewrite in.pcapng -o new.pcapng --profile small.yaml --to-profile slow.yaml", 0);
    assert_has(&said.err, &["found no SINC", "0 of 20 frames changed"]);
    assert_has(
        &folder.run("rewrite in.pcapng -o new.pcapng --lossy", 2).err,
        &["needs --to-profile"],
    );
    let said = folder.run("rewrite in.pcapng -o slow.yaml --to-profile slow.yaml", 2).err;
    assert_has(&said, &["is also an input"]);
}

#[test]
fn edits_go_by_the_old_profile_and_come_first() {
    let folder = folder();
    folder.run("rewrite in.pcapng -o new.pcapng --to-profile small.yaml --set sinc.value=258", 0);
    let values =
        folder.run("decode new.pcapng --profile small.yaml -e sinc.value -Y sinc.value", 0).out;
    assert!(values.starts_with("258,258,"), "{values}");
}

#[test]
fn the_bridge_refuses_before_it_looks_for_its_interfaces() {
    let folder = folder();
    for (flags, parts) in [
        ("--to-profile clamp.yaml", &["sinc.overflow, sinc.operations", "--lossy"][..]),
        ("--port none3 --to-profile small.yaml", &["two ports, not 3"]),
        ("", &["both ports speak one dialect"]),
    ] {
        assert_has(&folder.run(&format!("bridge --port none1 --port none2 {flags}"), 2).err, parts);
    }
}

#[test]
fn runs_of_another_implementation_keep_their_verdicts_and_their_bytes() {
    let Some(cases) = corpus("independent") else { return };
    let acme = std::fs::read_to_string(cases.join("acme.yaml")).unwrap();
    let kept = ["overflow", "timeout", "rounding", "subnormals"];
    let lines = acme.lines().filter(|line| kept.iter().any(|key| line.trim().starts_with(key)));
    let ours = format!("sinc:\n{}", lines.collect::<Vec<_>>().join("\n"));
    let folder = Folder::with(&[("acme.yaml", &acme), ("ours.yaml", &ours)]);
    let table = std::fs::read_to_string(cases.join("cases.tsv")).unwrap();
    let mut verdicts = Vec::new();
    for row in table.lines().map(|line| line.split('\t').collect::<Vec<_>>()) {
        let [_, input, output, "acme.yaml", verdict, ..] = row[..] else { continue };
        for (name, side) in [(input, "in"), (output, "out")] {
            std::fs::copy(cases.join(name), folder.path("old.pcap")).unwrap();
            folder.run(
                &format!(
                    "rewrite old.pcap -o {side}.pcap --profile acme.yaml --to-profile ours.yaml"
                ),
                0,
            );
            let back = "-o back.pcap --profile ours.yaml --to-profile acme.yaml --lossy";
            folder.run(&format!("rewrite {side}.pcap {back}"), 0);
            assert!(folder.bytes("back.pcap") == folder.bytes("old.pcap"), "{name}");
            std::fs::remove_file(folder.path("old.pcap")).unwrap();
        }
        let status = i32::from(verdict == "fail");
        folder.run("verify --in in.pcap --out out.pcap --profile ours.yaml", status);
        verdicts.push(status);
    }
    assert!(verdicts.contains(&0) && verdicts.contains(&1), "{verdicts:?}");
}

#[test]
fn an_edit_that_hides_a_frame_from_the_translation_is_refused_or_counted() {
    let folder = folder();
    let command = "rewrite in.pcapng -o new.pcapng --to-profile small.yaml --portmap";
    let refused = folder.run(&format!("{command} 62000:9000"), 2).err;
    assert_has(&refused, &["frame 1: the edits move it off the code points", "--lossy"]);
    let counted = folder.run(&format!("{command} 62000:9000 --lossy"), 0).err;
    assert_has(&counted, &["20 frames not translated"]);
    assert_has(&folder.run(&format!("{command} 50000:9000"), 0).err, &["20 of 20 frames changed"]);
}

#[test]
fn clashing_code_points_are_named_and_their_cases_are_unsupported() {
    let erasure = "traffic: [erasure: {task: write, sources: 2, parities: 1, tunnel: nsh}]";
    let folder = Folder::with(&[("job.yaml", JOB), ("erasure.yaml", erasure)]);
    let clash =
        |keys: &str| std::fs::write(folder.path("p.yaml"), format!("sinc: {{{keys}}}")).unwrap();
    clash("udp_port: 4790");
    let warning = "warning: p.yaml: the profile's `sinc.udp_port` is also VXLAN-GPE's port";
    assert_has(&folder.run("gen job.yaml -o a.pcap --profile p.yaml", 0).err, &[warning]);
    let refused = folder.run("gen erasure.yaml -o a.pcap --profile p.yaml", 2).err;
    assert_has(&refused, &["erasure.yaml:1", "the `nsh` tunnel cannot be used"]);
    for keys in ["udp_port: 4790", "udp_port: 4791", "ip_protocol: 6", "ether_type: 0x894f"] {
        clash(keys);
        let printed = folder.run("test --profile p.yaml --case tunnel-*", 0);
        assert_has(&printed.out, &["cannot be used, since the profile's"]);
    }
    clash("udp_port: 62001");
    let printed = folder.run("test --profile p.yaml --role ccm-switch", 3);
    assert_has(&printed.out, &["unsupported", "is also `ccm.notify_port`"]);
}

#[test]
fn profiles_without_a_name_go_by_their_files() {
    let folder = Folder::with(&[("a.yaml", "sinc: {udp_port: 1}"), ("b.yaml", "name: acme")]);
    assert_has(&folder.run("profile diff a.yaml b.yaml", 0).out, &["a: a.yaml\nb: acme\n"]);
    assert_has(&folder.run("profile diff a.yaml", 0).out, &["a: default\nb: a.yaml\n"]);
}

#[test]
fn a_guess_takes_the_built_in_profile_by_its_name() {
    let folder = folder();
    let [plain, named] = ["", " --profile default"]
        .map(|flag| folder.run(&format!("profile guess in.pcapng{flag}"), 0).out);
    assert_eq!(plain, named);
}
