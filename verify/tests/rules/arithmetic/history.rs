//! A register's history as text, such as `+1 0-2 =0, 1>5 3-4 =1, end 9-10, +1 20 lost`.
//!
//! A request is `+ADDEND`, `EXPECTED>NEW` or `end`. Then come the milliseconds at which it went in
//! and came out, and `=` with the value that it got. The n-th has source and SeqNum n, key 1 and
//! group 7, unless `s`, `k` or `g` with a number says otherwise. See [`packets`] for other words.

use crate::lab::*;
use sinckit_verify::{Report, Rule};
use sinckit_wire::units::Share;

/// The inputs and the outputs.
pub fn packets(history: &str) -> [Vec<Pkt>; 2] {
    let number = |text: &str| match text.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).unwrap(),
        None => text.parse().unwrap(),
    };
    let [mut inputs, mut outputs] = [Vec::new(), Vec::new()];
    for (step, n) in history.split(", ").zip(1..) {
        let parts: Vec<&str> = step.split(' ').collect();
        let has = |word| parts.contains(&word);
        let given = |mark| parts[2..].iter().find_map(|it| it.strip_prefix(mark)).map(number);
        let (op, operands) = match parts[0].split_once('>') {
            Some((expected, new)) => (0x1102, vec![number(expected), number(new)]),
            None if has("end") => (0xF100, Vec::new()),
            None => (0x1002, vec![number(&parts[0][1..])]),
        };
        let wide = has("u64");
        let body = |old: i64| {
            let bytes = |it: &i64| it.to_be_bytes()[if wide { 0 } else { 4 }..].to_vec();
            let values = operands.iter().chain([&old]).flat_map(bytes);
            let body = words(&[given('k').unwrap_or(1)]).into_iter().chain(values);
            body.filter(|_| !has("end")).collect()
        };
        let (entered, left) = parts[1].split_once('-').unwrap_or((parts[1], parts[1]));
        let (op, source) = (op + 2 * u16::from(wide), given('s').unwrap_or(n) as u16);
        let mut sent = request(number(entered) * MS, op, source, n as u32, body(0));
        sent.header.group = given('g').unwrap_or(7) as u32;
        let mut came = match has("forwarded") {
            true => sent.clone(),
            false => sent.result(body(given('=').unwrap_or(0))),
        };
        came.time = number(left) * MS;
        if has("cut") {
            // The headers and half of the key.
            (sent.snap, came.snap) = (60, 60);
        }
        inputs.extend((!has("unasked")).then_some(sent));
        outputs.extend((!has("lost")).then_some(came));
    }
    [inputs, outputs]
}

/// Lost results are tolerated, and the register starts at any value.
pub fn used() -> Lab {
    let mut lab = Lab::new("");
    (lab.options.max_loss, lab.options.used_registers) = (Share(1.0), true);
    lab
}

/// Lost results are tolerated, and the setup gives the register's first value.
pub fn holding(value: i64) -> Lab {
    let setup =
        format!("groups: {{7: {{registers: [{{key: 1, type: u32, value: {value}}}]}}, 8: {{}}}}");
    Lab { setup: Lab::with_setup(&setup).setup, ..used() }
}

pub fn play(lab: &Lab, history: &str) -> Report {
    let [inputs, outputs] = packets(history);
    lab.judge(&inputs, &outputs)
}

/// The requests that findings accuse, counted from 1. Nothing may be left open.
#[track_caller]
pub fn accused(report: &Report) -> Vec<u32> {
    assert_eq!(report.inconclusive, [""; 0]);
    assert_eq!(report.warnings.iter().find(|it| it.contains("unchecked")), None);
    assert_eq!(report.rule(Rule::AtomicOrder).violations as usize, report.findings.len());
    let seq = |message: &str| message.split_once("SeqNum ")?.1.split_once(')')?.0.parse().ok();
    report.findings.iter().map(|finding| seq(&finding.message).unwrap()).collect()
}

pub fn each(range: std::ops::Range<i64>, step: impl Fn(i64) -> String) -> String {
    range.map(step).collect::<Vec<_>>().join(", ")
}
