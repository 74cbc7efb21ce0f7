//! Which histories of a register have an order.

use super::Dice;
use super::history::*;
use crate::lab::*;

#[track_caller]
fn check(lab: &Lab, history: &str, faults: &[u32]) {
    assert_eq!(accused(&play(lab, history)), faults, "{history:.300}");
}

/// It leads from 0 to 1, but only if the request that came out first was served last.
fn knot(at: i64) -> String {
    format!("0>1 {at}-{} =0, 0>2 {at}-{1} =0, 2>0 {at}-{1} =2", at + 1, at + 2)
}

#[test]
fn requests_that_only_touch_may_be_served_in_either_order() {
    check(&holding(0), "0>1 0-1 =0, 0>2 1-2 =0, 2>0 1-2 =2", &[]);
    check(&used(), "0>1 0-1 =0, 1>0 1-2 =1, +0 5-6 =1", &[]);
    check(&used(), "0>1 0-1 =0, 1>0 2-3 =1, +0 5-6 =1", &[3]);
}

#[test]
fn a_request_without_a_result_may_take_effect_until_timeout_and_slack_are_over() {
    // With the microsecond that any clock is allowed, that makes 60 ms.
    let lab = |value| Lab { profile: Lab::new("sinc: {slack: 49999us}").profile, ..holding(value) };
    check(&lab(0), "+1 0 lost, +0 60-61 =0, +0 65-66 =1", &[]);
    check(&lab(0), "+1 0 lost, +0 61-62 =0, +0 65-66 =1", &[3]);
    check(&lab(0), "+1 0 lost, +0 61-63 =0, +0 61-63 =0, +0 65-66 =1", &[4]);
    check(&lab(5), "0>1 0 lost, 5>0 60-61 =5, 1>0 60-80 =1, +0 70-75 =0", &[]);
    check(&lab(5), "0>1 0 lost, 5>0 70-75 =5, 5>0 50-80 =5, 1>5 50-80 =1", &[]);
}

#[test]
fn a_used_register_may_start_at_any_point_of_a_cycle() {
    for times in ["0-9", "1-1"] {
        let cycle = each(0..12, |at| format!("{at}>{} {times} ={at}", (at + 1) % 12));
        check(&used(), &format!("{cycle}, +0 20-21 =5"), &[]);
        check(&used(), &format!("{cycle}, +0 20-21 =12"), &[13]);
    }
}

#[test]
fn a_slow_read_may_have_come_before_many_tickets() {
    let tickets = each(1..25, |at| format!("+1 {0}-{0} ={at}", 200 + at));
    check(&holding(1), &format!("+0 201-230 =1, {tickets}"), &[]);
    check(&holding(0), &format!("{}, +0 100-101 =1, +0 200-230 =1, {tickets}", knot(0)), &[]);
    // After a fault the value is unknown again.
    let tickets = format!("+1 100-101 =77, +0 200-230 =1, {tickets}");
    check(&holding(0), &format!("{}, {tickets}", knot(0)), &[4]);
}

/// Thirty clients take and release a lock all at once, in any of 30! orders.
fn crowd(at: i64) -> String {
    each(100..130, |id| format!("0>{id} {at}-{0} =0, {id}>0 {at}-{0} ={id}", at + 5))
}

#[test]
fn a_value_that_nobody_wrote_is_a_fault_however_many_orders_there_are() {
    for wrong in ["+0 10-16 =7", "7>8 10-16 =7", "7>8 10-15 =7"] {
        check(&holding(0), &format!("{}, {wrong}", crowd(10)), &[61]);
    }
}

#[test]
fn a_value_that_is_long_gone_is_a_fault_however_many_orders_there_are() {
    let history = format!("0>7 0-20 =0, 7>0 1-10 =7, {}, 7>8 10-16 =7", crowd(10));
    check(&holding(0), &history, &[63]);
    // A first value that was only accepted is relied on once enough requests have borne it out.
    let reads = each(0..30, |at| format!("+0 {at}-{} =0", at + 1));
    check(&used(), &format!("{reads}, {}, 7>8 30-36 =7", crowd(30)), &[91]);
}

#[test]
fn the_orders_before_a_pause_have_no_bearing_on_a_fault_after_it() {
    let history = format!("{}, +0 20-21 =0, 5>6 30-31 =5, 9>5 30-32 =9", crowd(10));
    check(&holding(0), &history, &[62]);
}

#[test]
fn an_end_may_clear_what_an_overlapping_request_added() {
    for last in ["+1 11-12 =0", "+1 11-12 =1", "+0 20-21 =0"] {
        check(&holding(0), &format!("end 0-5, +1 0-6 =0, {last}"), &[]);
    }
}

#[test]
fn an_end_clears_every_register_of_its_group_even_if_a_later_end_is_lost() {
    let ends = "end 300-301, end 400 lost";
    for (before, faults) in [
        ("+5 0-1 =0, +0 2-3 =5", [5]),
        ("+5 0-1 =0, end 200 lost", [5]),
        ("+5 100-101 =0, end 100-102", [5]),
    ] {
        check(&holding(0), &format!("{before}, {ends}, +1 500-501 =0"), &[]);
        check(&holding(0), &format!("{before}, {ends}, +1 500-501 =5"), &faults);
    }
    check(&used(), "+5 0-1 =0, end 10-11, +1 20-21 =5", &[3]);
}

#[test]
fn one_end_clears_a_register_once() {
    let history = |second| format!("+5 84-85 =0, end 100-110, +1 105-111 =0, +1 105-112 ={second}");
    check(&holding(0), &history(1), &[]);
    check(&holding(0), &history(0), &[4]);
}

/// Eight requests to a lock, with their true results, on a coarse clock. Some are lost.
fn legal_history(dice: &mut Dice, key: i64) -> String {
    let (mut value, mut steps) = (dice.below(3), Vec::new());
    let spread = 2 + dice.below(5);
    for at in 0..8 {
        let (expected, new) =
            (if dice.below(4) == 0 { dice.below(3) } else { value }, dice.below(3));
        let entered = 10 * (at + 6 - dice.below(spread) * dice.below(2));
        let left = (10 * (at + 6 + dice.below(spread) * dice.below(2))).min(entered + 60);
        let fate = if dice.below(8) == 0 { "lost".into() } else { format!("={value}") };
        steps.push(format!("{expected}>{new} {entered}-{left} {fate} k{key}"));
        value = if value == expected { new } else { value };
    }
    steps.join(", ")
}

#[test]
fn a_legal_switch_is_never_accused() {
    let dice = &mut Dice(1);
    let histories = Vec::from_iter((0..100).map(|key| legal_history(dice, key)));
    play(&used(), &histories.join(", ")).passes();
}

/// One request a millisecond, each of which overlaps the next.
fn unbroken(range: std::ops::Range<i64>, step: impl Fn(i64) -> [i64; 2]) -> String {
    each(range, |at| format!("{0}>{1} {at}-{2} ={0}", step(at)[0], step(at)[1], at + 1))
}

#[test]
fn a_duplicate_ticket_is_found_after_thousands_of_requests_without_a_pause() {
    let tickets = unbroken(3..4200, |at| [at - 2, at - 1]);
    let history = format!("{}, {tickets}, +0 4199-4200 =4197, +1 4199-4200 =4197", knot(0));
    check(&holding(0), &history, &[4202]);
}

fn turns(range: std::ops::Range<i64>) -> String {
    unbroken(range, |at| [at % 3, (at + 1) % 3])
}

#[test]
fn an_order_is_still_searched_for_after_thousands_of_requests_without_a_pause() {
    let lost = "0>1 3000 lost";
    let [first, second, third] = [0..3000, 3001..4110, 4114..4120].map(turns);
    let legal = format!("8>9 0 lost, {first}, {lost}, {second}, {}, {third}", knot(4110));
    check(&holding(0), &format!("{legal}, +0 4300-4301 =1, +0 4310-4311 =7"), &[4122]);
}

#[test]
fn a_value_that_nobody_wrote_is_found_after_thousands_of_requests_without_a_pause() {
    check(&holding(0), &format!("8>9 0 lost, {}, +0 4200-4201 =7", turns(0..4200)), &[4202]);
}

#[test]
fn a_guessed_order_long_ago_is_guessed_again() {
    check(&holding(0), "end 0-5, +1 0-6 =0, +1 20-21 =0", &[]);
    check(&used(), "0>1 0-1 =0, 1>0 1-2 =1, +1 20-21 =1", &[]);
}

#[test]
fn each_end_clears_a_register_once() {
    check(&holding(0), "+5 0-1 =0, end 100-110, +1 105-111 =0, +1 105-112 =0", &[4]);
    check(&Lab::new(""), "end 10-11, end 20-21, +1 5-30 =0, +1 6-31 =0, +1 40-41 =0", &[]);
}

#[test]
fn a_lost_cas_explains_only_the_value_that_it_would_write() {
    let [first, second] = [0..3000, 3000..4200].map(turns);
    check(&holding(0), &format!("{first}, 8>9 3000 lost, {second}, +0 4200-4201 =7"), &[4202]);
}
