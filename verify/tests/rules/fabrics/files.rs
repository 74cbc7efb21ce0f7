//! Links that were captured apart: on clocks that differ, or with a snap length.

use super::net::*;
use crate::int_lab::md;
use crate::lab::{MS, Outcome};
use sinckit_verify::Rule::{IntUnchanged, TransitUnchanged};
use sinckit_wire::units::SECOND;

const EARLY: &str = "packets left t up to 20us before they went in";

/// A packet leaves t at `time`, and goes into it `lead` later.
fn with_forerunner(time: i64, lead: i64) -> Net {
    let mut net = Net::line(BASELINE);
    net.send(0, "a s t z", &packet(1)).send(time, "t z", &packet(2));
    net.send(time + lead - 1, "a s t", &packet(2)).send(2000 * MS, "a s t z", &packet(3));
    net
}

#[test]
fn a_packet_that_leaves_before_it_went_in_shows_two_clocks_within_half_a_second() {
    with_forerunner(100, 20).report().is_inconclusive(EARLY);
    with_forerunner(100, 500 * MS).report().is_inconclusive("up to 500ms before");
    with_forerunner(100, 500 * MS + 1).report().fails("transit.unchanged", "none like it went in");
}

#[test]
fn near_the_start_the_later_packet_may_have_been_sent_again() {
    let open = |time| {
        let mut net = with_forerunner(time, 20);
        net.lab.options.complete = false;
        net.report()
    };
    open(60 * MS - 1).passes();
    open(60 * MS).is_inconclusive(EARLY);
}

#[test]
fn two_clocks_leave_no_finding_standing() {
    let stripping = |mut net: Net| {
        net.send(5, "a s", &tagged(0, 0, &packet(4))).send(6, "s t z", &packet(4)).report()
    };
    stripping(Net::line("")).fails("ccm.tag-kept", "");
    let mut skewed = with_forerunner(100, 20);
    skewed.lab.setup.congestion = Default::default();
    stripping(skewed).is_inconclusive(EARLY);
}

#[test]
fn of_several_files_a_stranger_is_told_at_once_only_if_they_have_one_clock() {
    for one_clock in [false, true] {
        let mut net = with_forerunner(100, 600 * MS);
        net.lab.options.one_clock = one_clock;
        let mut fabric = net.fed();
        fabric.narrow(0, i64::MAX);
        fabric.tick(START + 5 * SECOND);
        assert_eq!(fabric.confirm().len(), usize::from(one_clock));
    }
}

#[test]
fn a_snap_length_is_said_to_hide_payloads_and_of_int_only_if_it_cuts_some() {
    let hidden = |frames: &[&[u8]]| {
        let mut net = Net::line(BASELINE);
        for (frame, time) in frames.iter().zip((0..).step_by(10)) {
            net.send(time, "a s t z", frame).last().wire_len += 1;
        }
        let limits = net.report().not_judged.into_iter();
        let cuts = limits.filter(|limit| limit.reason.starts_with("a snap length cut"));
        let rules: Vec<_> = cuts.flat_map(|limit| limit.rules).collect();
        [TransitUnchanged, IntUnchanged].map(|rule| rules.contains(&rule))
    };
    assert_eq!(hidden(&[&packet(1)]), [true, false]);
    assert_eq!(hidden(&[&md(&[1], 7), &packet(1)]), [true, true]);
}
