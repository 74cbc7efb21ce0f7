//! Registers that are judged bit by bit, as a monitor or a shard does.

use super::history::*;
use crate::lab::*;
use sinckit_verify::{OneCapture, Report, Shard, ShardReport};
use sinckit_wire::{Direction, Frame, FrameBuf, Origin};

/// Asks for findings every 8 ms. Gives how many it got before the end, and the report.
fn monitor(mut lab: Lab, history: &str) -> (usize, Report) {
    let [inputs, outputs] = packets(history);
    let end = outputs.iter().map(|packet| packet.time).max().unwrap() + 120 * MS;
    // Another group runs all along, and from before: a monitor judges nothing in its first second.
    let times = [-1200].into_iter().chain((0..).step_by(8).take_while(|ms| ms * MS < end));
    let read = |(ms, seq)| fetch_add(ms * MS, 0, seq, 0).with(|packet| packet.header.group = 8);
    let reads: Vec<Pkt> = times.zip(0..).map(read).collect();
    let inputs = inputs.into_iter().chain(reads.clone()).map(|it| (it, Direction::In));
    let outputs =
        outputs.into_iter().chain(reads.iter().map(|it| it.gets(0))).map(|it| (it, Direction::Out));
    let mut frames: Vec<(FrameBuf, Direction)> =
        inputs.chain(outputs).map(|(packet, way)| (packet.frame(), way)).collect();
    frames.sort_by_key(|(frame, _)| frame.time);
    lab.setup.capture.all_ports = true;
    let mut judge = OneCapture::new(&lab.profile, &lab.setup, &mut lab.options);
    let (mut now, mut told) = (frames[2].0.time, 0);
    let mut wait = |judge: &mut OneCapture<'_>, until| {
        while now < until {
            judge.tick(now);
            told += judge.confirm().len();
            now += 8_000_000;
        }
    };
    for ((frame, direction), number) in frames.iter().zip(1..) {
        wait(&mut judge, frame.time);
        let origin = Origin { file: 0, number };
        judge.frame(&Frame {
            direction: *direction,
            origin,
            ..Frame::ethernet(frame.time, &frame.bytes)
        });
    }
    wait(&mut judge, frames[frames.len() - 1].0.time + 130_000_000);
    (told, judge.finish(&lab.evidence))
}

#[test]
fn a_result_waits_for_a_slow_request_that_went_in_as_it_came_out() {
    let (_, report) = monitor(holding(0), "+1 0-1 =1, +1 1-30 =0, +1 20-50 k2");
    assert_eq!(accused(&report), [0; 0]);
}

#[test]
fn a_fault_that_had_to_wait_for_another_register_is_told_before_the_end() {
    let (told, report) = monitor(holding(0), "+1 5-6 =7, +1 1-30 k2, +1 20-50 k3");
    assert_eq!((told, accused(&report)), (1, vec![1]));
}

#[test]
fn a_lost_request_still_counts_after_its_register_has_rested() {
    let (_, report) = monitor(holding(0), "+1 0-1 =0, +1 5 lost, +1 150-151 k2, +1 300-301 =2");
    assert_eq!(accused(&report), [0; 0]);
}

#[test]
fn a_first_value_among_overlapping_requests_is_judged_at_the_end() {
    let (_, report) = monitor(Lab::new(""), "+1 0-2 =40, +1 1-3 =41");
    report.fails("atomic.order", "a register starts at 0");
}

#[test]
fn a_monitor_names_the_cause_of_a_fault_late_in_a_run() {
    let tickets = each(0..160, |at| format!("+1 {at}-{} ={at}", at + 1));
    let (told, report) = monitor(holding(0), &format!("{tickets}, +1 200-201 =100"));
    report.fails("atomic.order", "a duplicate ticket: source 101 (SeqNum 101) got the same");
    assert_eq!(told, 1);
}

#[test]
fn a_cause_is_kept_while_many_results_wait_for_a_slow_request() {
    let reads = each(0..140, |_| "+0 3-3 k2".into());
    let (_, report) =
        monitor(holding(0), &format!("+1 0-50 k3, +9 1 forwarded, +1 2-2 =9, {reads}"));
    report.fails("atomic.order", "was forwarded unperformed, yet had an effect");
}

#[test]
fn merged_shards_list_each_fault_once_and_in_the_order_of_one_process() {
    let history = "+1 0-1 =5 g3, +1 2-3 =5 g2, +1 4-5 =5 g5, +1 6-7 =5 g4";
    let shards = [0, 1].map(|index| {
        let mut lab = Lab::new("");
        lab.options.shard = Shard::new(index, 2).unwrap();
        play(&lab, history)
    });
    assert_eq!(accused(&ShardReport::merge(&shards).unwrap()), [1, 2, 3, 4]);
}
