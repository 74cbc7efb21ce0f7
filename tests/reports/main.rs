//! What the verifier says of each golden capture, beyond its verdict: the counts, the frames and
//! the words. With `SINCKIT_CAPTURES=rebuild`, `expected/` is rewritten, to be read in the diff.

#[allow(dead_code, reason = "only the stories are needed here")]
#[path = "../golden/manifest.rs"]
mod manifest;
#[allow(dead_code, reason = "nothing is damaged here")]
#[path = "../damage/run.rs"]
mod run;

use manifest::{Maker, Story, stories};
use run::Run;
use sinckit_verify::{Finding, Report, RuleVerdict};
use std::{env, fs};

const ROOT: &str = "captures";
const MOST_FINDINGS: usize = 3;

fn name(story: &Story) -> String {
    story.folder.replace(['/', '-', '.'], "_")
}

fn finding_lines(finding: &Finding) -> Vec<String> {
    let Finding { rule, level, message, node, group, operation, field, expected, actual, .. } =
        finding;
    let frames = finding.frames.iter().map(|frame| format!("{:?}:{}", frame.side, frame.number));
    let group = group.map(|group| format!("group {group}"));
    let about = [node, &group, operation, field, expected, actual].into_iter().flatten().cloned();
    let details = Vec::from_iter(about.chain([Vec::from_iter(frames).join(" ")]));
    vec![format!("{rule} ({level}): {message}"), format!("    {}", details.join(" | "))]
}

fn lines(report: &Report) -> Vec<String> {
    let mut lines = vec![format!("{} {:?} {:?}", report.verdict, report.nodes, report.traffic)];
    lines.extend(report.operations.iter().map(|it| {
        format!(
            "{}: {} performed and {} fell back of {}",
            it.operation, it.performed, it.fallback, it.executable
        )
    }));
    let judged =
        report.rules.iter().filter(|it| it.verdict != RuleVerdict::Unchecked || it.unchecked > 0);
    let counts = judged.map(|it| match it.violations + it.unchecked {
        0 => format!("{} {}", it.id, it.checked),
        _ => format!("{} {} ({} broken, {} open)", it.id, it.checked, it.violations, it.unchecked),
    });
    lines.push(format!("checked: {}", Vec::from_iter(counts).join(", ")));
    lines.extend(report.findings.iter().take(MOST_FINDINGS).flat_map(finding_lines));
    lines.extend(report.not_judged.iter().map(|limit| format!("not judged: {}", limit.reason)));
    for (kind, remarks) in [
        ("inconclusive", &report.inconclusive),
        ("warning", &report.warnings),
        ("note", &report.notes),
    ] {
        lines.extend(remarks.iter().map(|remark| format!("{kind}: {remark}")));
    }
    lines
}

fn is_reported_as_expected(wanted: &str) {
    let story = stories().iter().find(|story| name(story) == wanted).unwrap();
    let reports = story.captures.iter().map(|capture| {
        let run = Run::of(story, capture);
        format!("# {}\n{}\n", story.file(capture), lines(&run.judge(&run.outputs)).join("\n"))
    });
    let (text, path) =
        (Vec::from_iter(reports).join("\n"), format!("tests/reports/expected/{wanted}.txt"));
    if env::var_os("SINCKIT_CAPTURES").is_some_and(|mode| mode == "rebuild") {
        fs::write(&path, &text).unwrap();
    }
    assert!(
        text == fs::read_to_string(&path).unwrap(),
        "if this is meant, run `make captures`; {path} is now\n{text}"
    );
}

/// A test for each story, so that a mutant meets only those that reach it.
macro_rules! stories {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            is_reported_as_expected(stringify!($name));
        })*

        #[test]
        fn every_story_with_outputs_is_listed() {
            let judged = stories().iter().filter(|story| story.made_by != Maker::Gen);
            assert_eq!(Vec::from_iter(judged.map(name)), [$(stringify!($name)),*]);
        }
    };
}

stories! {
    operations_worked operations_sum operations_min operations_max operations_xor
    operations_float_edges operations_fetch_add operations_cas operations_lock operations_gf_sum
    operations_rs_encode operations_start_end carriers_udp carriers_ip carriers_ethernet
    carriers_rocev2 tunnels_nsh tunnels_nsh_ethernet tunnels_mpls tunnels_geneve
    tunnels_geneve_ethernet tunnels_lisp packets_header packets_timeout packets_repeats
    packets_damaged packets_malformed packets_other_traffic packets_plain_bridge
    packets_every_format roles_ingress_proxy roles_egress_proxy roles_destination
    roles_tree_leaf congestion_tag congestion_tag_ipv4_option congestion_tag_ipv6_option
    congestion_incast congestion_reroute congestion_cc_stays congestion_upstream_sent
    congestion_upstream_obeyed congestion_dampening congestion_host congestion_seven_steps
    congestion_pfc int_md_source int_md_transit int_md_sink int_md_limits int_clone int_mx
    int_xd int_probe int_v1_0 int_v0_5 fabric_int_path fabric_sinc_tree
}
