//! Outputs that another clock stamped.

use super::mirror::Mirror;
use sinckit_verify::Rule;

fn unsure(capture: &str) -> Mirror {
    Mirror::full(capture).with(|it| it.one_clock = false)
}

#[test]
fn a_fifth_of_the_slack_is_made_up_for() {
    unsure("").reads(
        "3x P p@500 => pass 3/3
         3x P p@10000 => pass 3/3
         60x P p@500; p => fail 61/60 sinc.lost
         3x P p@11000 => inconclusive 3/3 sinc.spurious?*3 | a clock that is 11ms off
         3x p P@20ms => pass 3/3
         3x p P@200ms => inconclusive 3/3 sinc.lost?*3 | a clock that is 200ms off
         3x P.in p@500.out => pass 3/3
         3x .erspan P.out p@500.in => pass 3/3",
    );
    Mirror::full("").reads("3x P p@500 => fail 3/3 sinc.spurious*3");
}

#[test]
fn a_mirror_s_duplicates_do_not_hide_the_offset() {
    for (script, is_told) in [("3x p p@100 P@20ms", true), ("3x p p@101 P@20ms", false)] {
        let warnings = unsure("duplicates: true").judge(script).warnings.concat();
        assert_eq!(warnings.contains("20ms ahead of"), is_told, "{script}: {warnings}");
    }
}

#[test]
fn times_alone_tell_a_forward_only_on_one_clock() {
    unsure("").reads(
        "p p@5.port1 => inconclusive 1/1 | only their times tell some forwards
         p p@5.port1.ttl63 => inconclusive 1/1
         p p@5.port1; p p.port1.ttl63 => inconclusive 2/2
         p p@5.port1; p P.port1 => pass 2/2
         p p@5.port1; p P.port1; p p.port1.ttl63 => pass 3/3
         p.in p@5.out => inconclusive 1/1 | only their times
         .erspan p.in p@5.out => inconclusive 1/1
         .erspan p.out p@5.in => inconclusive 1/1 | only their times
         4x P.port1 p@500; p.port2 p@5.port3 => pass 5/5 | only their times
         4x P.port1 p@500; p.port1 p@500 => pass 5/5
         4x P.port1 p@500; 4x p.port2 p@5.port3 => pass 8/8 | only their times",
    );
    unsure("view: switch").reads("p.in p@5.out => inconclusive 1/1");
    unsure("in: [a], out: [b]").named(&["a", "b"]).reads("p p@5.port1 => inconclusive 1/1");
    unsure("switch_macs: ['0a:0a:0a:0a:0a:0a']")
        .reads("p.toswitch p@5.fromswitch => inconclusive 1/1");
    Mirror::full("").reads("p p@5.port1 => inconclusive 1/1");
    let report = unsure("").judge("10x p p@5.port1");
    assert_eq!(report.rule(Rule::Executes).violations, 1, "it is a bridge either way");
    assert!(report.not_judged.last().unwrap().rules.contains(&Rule::Lost));
}
