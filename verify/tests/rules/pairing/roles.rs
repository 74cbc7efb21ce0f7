//! How the role, the shard and the way of capturing change what is paired.

use super::kit::*;
use crate::lab::*;
use crate::wrapped::NSH;
use sinckit_verify::{Judges, Rule};
use sinckit_wire::{Direction, FrameBuf, Role};

/// Not SINC.
fn datagram(time: i64) -> Pkt {
    extra(time, 1).with(|it| it.ends.dst_port = 9000)
}

#[test]
fn a_host_is_judged_by_what_it_sends_alone() {
    let (lab, sent) = (Lab::new("").playing(Role::Host), extra(0, 1));
    let report = lab.judge(sent.packets(), &sent.totals());
    report.is_clean();
    assert_eq!(report.rule(Rule::HostDoneClear).checked, 1);
}

#[test]
fn a_destination_has_retain_timeout_and_slack_to_answer() {
    let (lab, sent) = (Lab::new("").playing(Role::Destination), fetch_add(0, 1, 1, 1));
    let run = |delay: i64| lab.judge(sent.packets(), &[sent.gets(0).after(delay - 1)]);
    run(RETAIN + WAIT).is_clean();
    run(RETAIN + WAIT + 1).fails("sinc.lost", "SeqNum 1, source 1");
    lab.judge(sent.packets(), &[]).fails("sinc.lost", "the application got no answer");
}

#[test]
fn a_destination_counts_hosts_and_not_packets() {
    let sent = [extra(0, 1), extra(0, 2), partial(0)];
    let lab = Lab::with_setup(TREE).playing(Role::Destination);
    lab.judge(&sent, &[sent[0].result(words(&[6, 60]))]).fails("batch.complete", "2 of 3 hosts");
}

#[test]
fn a_group_without_a_tree_is_judged_whichever_switch_this_is() {
    let sent = batch(0, 1).each(|it| it.header.group = 8);
    Lab::with_setup(TREE).judge(&sent, &[total(&sent)]).is_clean();
}

#[test]
fn a_proxy_s_output_is_paired_by_its_copy_and_judged_by_what_was_done_to_it() {
    let (lab, sent) = (Lab::new("").playing(Role::IngressProxy), extra(0, 1));
    lab.judge(sent.packets(), &[sent.over(NSH).set("sinc.seq", 0, 9)])
        .fails("proxy.encap", "the inner packet changed: sinc.seq is 9, expected 1");
    let done = sent.with(|it| it.header.done = true);
    lab.judge(done.packets(), &[done.over(NSH).with(|it| it.body[3] = 9)])
        .fails("proxy.encap", "sinc.value[0] is 9, expected 1");
}

#[test]
fn other_traffic_shows_where_a_host_is_only_on_its_way_in() {
    let mut lab = Lab::new("");
    lab.options.same_ports = true;
    let sent = batch(9, 1);
    let hello = datagram(0).with(|it| (it.ends.src, it.ends.dst) = (it.ends.dst, it.ends.src));
    let run = |port| {
        let inputs = all![sent, hello.with(|it| it.port = 2)];
        lab.judge(&inputs, &all![hello, total(&sent).with(|it| it.port = port)])
    };
    run(2).is_clean();
    run(0).fails("sinc.loopback", "left on port 0, but 10.0.9.9 is behind port 2");
}

#[test]
fn another_clock_is_looked_for_unless_there_is_said_to_be_one() {
    let (sent, mut lab) = (batch(LATE, 1), Lab::new(""));
    let result = [total(&sent).after(-5 * MS)];
    lab.judge(&sent, &result).fails("batch.complete", "0 of 3");
    lab.options.one_clock = false;
    let report = lab.judge(&sent, &result);
    report.passes();
    assert!(report.warns("5ms behind"), "{:?}", report.warnings);
}

#[test]
fn a_shard_names_what_another_s_group_left_behind() {
    let (theirs, own) = (batch(0, 5).each(|it| it.header.group = 8), batch(10, 1));
    let outputs = [theirs[2].result(words(&[500, 900])), own[2].result(words(&[507, 970]))];
    odd_shard()
        .judge(&all![theirs, own], &outputs)
        .fails("batch.value", "the data of group 8, SeqNum 5 was left in the slot");
    let sent = [fetch_add(0, 1, 1, 500).with(|it| it.header.group = 8), fetch_add(10, 1, 1, 3)];
    odd_shard()
        .judge(&sent, &[sent[0].gets(0), sent[1].gets(500)])
        .fails("atomic.order", "group 8");
}

#[test]
fn other_traffic_is_left_to_the_first_shard() {
    let sent = batch(0, 1);
    let (inputs, outputs) = (all![sent, datagram(9)], [total(&sent), datagram(9).damaged()]);
    judge(&inputs, &outputs).fails("transit.unchanged", "damaged");
    odd_shard().judge(&inputs, &outputs).finds(&[]);
}

#[test]
fn a_wrong_ticket_is_told_while_the_capture_runs() {
    let lab = Lab::with_setup("capture: {view: switch, all_ports: true}");
    let mut options = lab.options.clone();
    let mut judges = Judges::new(&lab.profile, &lab.setup, &mut options, &lab.options);
    judges.tick(idle(0).frame().time);
    for sent in [fetch_add(LATE, 1, 1, 1), fetch_add(LATE + 10, 1, 2, 1)] {
        for (packet, direction) in [(&sent, Direction::In), (&sent.gets(0), Direction::Out)] {
            judges.frame(&FrameBuf { direction, ..packet.frame() }.frame());
        }
    }
    judges.tick(idle(MIDWAY).frame().time);
    let told: Vec<Rule> = judges.confirm().iter().map(|it| it.rule).collect();
    assert_eq!(told, [Rule::AtomicOrder]);
}

#[test]
fn a_destination_s_late_answer_is_called_late() {
    let (lab, sent) = (Lab::new("").playing(Role::Destination), fetch_add(0, 1, 1, 1));
    lab.judge(sent.packets(), &[sent.gets(0).after(1100 * MS)])
        .fails("sinc.lost", "only after 1.1s; retain + timeout + slack is 1.06s");
}
