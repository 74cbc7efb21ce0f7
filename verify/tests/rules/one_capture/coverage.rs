//! Ports and directions that a capture may lack.

use super::mirror::{Mirror, NO_DIRECTIONS};
use sinckit_verify::{Limit, Rule};

#[test]
fn one_side_alone_proves_nothing() {
    Mirror::new("").reads(
        "p => inconclusive 1/0 sinc.lost? | has requests, but nothing that came out
         P => inconclusive 0/1 | but no request
         t => inconclusive 0/0",
    );
    Mirror::full("").reads("p => fail 1/0 sinc.lost");
}

#[test]
fn a_loss_counts_only_on_a_path_where_something_is_seen() {
    Mirror::new("").reads(
        "p P; p => fail 2/1 sinc.lost
         .l p P; .l p => fail 2/1 sinc.lost
         .l p P; p => inconclusive 2/1 sinc.lost? | leaving towards 10.0.9.9, so the capture may lack
         q Q; q.l => inconclusive 2/1 sinc.lost? | leaving towards 10.0.0.2, so the capture may lack
         p P; q Q; p.l q.l => inconclusive 4/2 sinc.lost?*2 | towards 10.0.0.1 and 1 more host,",
    );
}

#[test]
fn only_a_sound_request_that_was_not_forwarded_awaits_a_result() {
    Mirror::new("").reads(
        "p P; q.l q.l.mac9 => pass 2/2
         p P; q.l.bad => pass 2/1
         .l p P; p p@500; p => fail 3/2 sinc.lost
         .l p P; t t; p => inconclusive 2/1 sinc.lost? | nothing was seen leaving towards 10.0.9.9
         .l p P; t t.mac9; p => fail 2/1 sinc.lost
         .l p P; P; p => fail 2/2 sinc.lost sinc.spurious
         .l p P; t.dst5 => pass 1/1",
    );
}

#[test]
fn mid_run_a_fallback_needs_more_than_a_second_copy() {
    Mirror::new("").mid_run().reads(
        "p p@500 => inconclusive 1/1 | all that seems to leave towards 10.0.9.9 looks just like
         p p@500; a b c C => inconclusive 4/2
         .l a b c A B C => pass 3/3 | towards 10.0.9.9, so a request that was forwarded there
         .l a b c A B C; t t => pass 3/3 | so a request that was forwarded there
         .l a b c A B C; a b c C => pass 6/4",
    );
}

#[test]
fn outputs_that_mostly_lack_a_request_show_a_missing_port() {
    Mirror::new("").reads(
        "2x a b C; a b c C => inconclusive 7/3 batch.complete?*2 | most outputs of group 7 lack
         a b C; a b c C => fail 5/2 batch.complete
         p P; 2x P => inconclusive 1/3 sinc.spurious?*2 | most outputs of group 8 lack
         p P; P => fail 1/2 sinc.spurious
         p P; 2x P; p => inconclusive 2/3 sinc.lost? sinc.spurious?*2 | most outputs of group 8",
    );
    Mirror::new("").open().reads(
        "- a@59997 b C; -@200ms => inconclusive 2/1 batch.complete? | most outputs of group 7
         a b C; a b C; a b c C; -@200ms => pass 7/3 batch.complete?*2
         - a@60001 b C; +99ms a b c C; a b C; -@200ms => inconclusive 7/3 batch.complete?*2 | most outputs",
    );
}

#[test]
fn a_host_must_be_seen_going_in() {
    Mirror::new("").reads(
        "p P; q      => inconclusive 2/1 sinc.lost? | each packet from 10.0.0.2 was seen once
         p P; q; q Q => fail 3/2 sinc.lost
         p P; t.src2 => pass 1/1",
    );
    Mirror::new("view: switch").after("p.in P.out;").reads(
        "q.in       => fail 1/0 sinc.lost
         p.out      => fail 0/1 sinc.spurious
         p.out.src2 => inconclusive 0/1 sinc.spurious? | from 10.0.0.2 were seen coming out
         P.out.src2 => fail 0/1 sinc.spurious
         t.out.src2 => pass 0/0",
    );
    Mirror::new("view: switch")
        .after("p.in.l P.out.l;")
        .reads("p.out; p.in => fail 1/1 sinc.lost sinc.spurious");
}

#[test]
fn a_register_is_in_order_only_if_all_who_may_change_it_are_seen() {
    Mirror::new("").reads(
        ".of2 p P                => pass 1/1 | only 1 of group 8's 2 sources were seen
         .of2 p P q Q            => pass 2/2
         .of2 p P; .of2 p P.old5 => inconclusive 2/2 atomic.order? | only 1 of group 8's 2
         p P; p P.old5           => fail 2/2 atomic.order
         p P.of2                 => fail 1/1 sinc.header",
    );
    Mirror::new("view: switch").reads(".of2 p.in P@0.out => pass 1/1 | only 1 of group 8");
    Mirror::with_setup("groups: {8: {sources: [1, 2, 3]}}")
        .reads("p P q Q => pass 2/2 | only 2 of group 8's 3 sources");
    Mirror::new("").mid_run().reads(
        "p P                     => pass 1/1 | only one host was seen sending
         p P; t.src5 t.src5.mac9 => pass 1/1 | only one host
         p P q Q                 => pass 2/2
         .src1 a b c C           => pass 3/1",
    );
}

#[test]
fn other_traffic_is_lost_only_if_both_its_ends_are_seen() {
    Mirror::new("").reads(
        "p P; t => fail 1/1 transit.lost
         p P; t.back => inconclusive 1/1 transit.lost? | the way from 10.0.9.9 to 10.0.0.1
         .l p P; t => inconclusive 1/1 transit.lost? | the way from 10.0.0.1 to 10.0.9.9
         .l p P; t t => pass 1/1
         p P; t.src5 => pass 1/1
         p P; t.dst5; t.dst5 t.dst5 => pass 1/1",
    );
}

#[test]
fn forwards_are_doubted_where_few_results_have_their_request() {
    Mirror::full("").after("p P;").reads(
        "4x P; p p@500        => fail 1/5 sinc.spurious*4 | few results have their request
         4x P; p p.mac9       => fail 1/5 sinc.spurious*4 | few results have their request
         4x P; p p.ttl63      => fail 1/5 sinc.spurious*4
         3x P; P.bad; p p@500 => fail 2/4 sinc.spurious*3
         p P; 6x P; p p@500   => fail 2/8 sinc.spurious*6",
    );
}

#[test]
fn a_limit_names_its_rules() {
    let rules = |inputs, outputs| Limit::gap(inputs, outputs, String::new()).rules;
    assert_eq!(rules(false, true), [Rule::Loopback, Rule::Lost, Rule::TransitLost]);
    let need_inputs = [Rule::Spurious, Rule::BatchValue, Rule::BatchComplete, Rule::AtomicOrder];
    assert_eq!(rules(true, false), need_inputs);

    let limits = Mirror::new("").judge("p P").not_judged;
    let named: Vec<_> = limits.iter().map(|it| (it.reason.as_str(), &it.rules[..])).collect();
    assert_eq!(named, [(NO_DIRECTIONS, &[Rule::TransitUnchanged][..])]);
    assert_eq!(Mirror::new("").judge("p.in P.out").not_judged, []);
}

#[test]
fn a_missing_source_is_blamed_only_if_no_input_can_be_missing() {
    for (inputs, outputs, is_blamed) in [(false, true, true), (true, false, false)] {
        let mut mirror = Mirror::full("");
        mirror.lab.evidence.limits.push(Limit::gap(inputs, outputs, "a file".into()));
        let warnings = mirror.judge("a b c C; a b a@10ms b").warnings.concat();
        assert_eq!(warnings.contains("source 3 never sent"), is_blamed, "{warnings}");
    }
    let warnings = Mirror::new("").judge("a b c C; a b a@10ms b; .of2 p P").warnings.concat();
    assert!(warnings.contains("source 3 never sent"), "a register's limit hides no contribution");
}
