//! `gf-sum` and `rs-encode`.

use crate::lab::*;
use sinckit_verify::{Level, Report};

const GF_SUM: u16 = 0x2000;
const RS_ENCODE: u16 = 0x2100;
/// The example of the profile: four chunks and their three parities.
const STRIPE: [u32; 7] =
    [0x0102_0304, 0x1020_3040, 0xdead_beef, 0xff00_807f, 0x379f_584c, 0x940b_df41, 0x9f46_e7ec];

fn data(parameters: [u8; 2], chunk: u32) -> Vec<u8> {
    [&parameters[..], &[0, 0], &chunk.to_be_bytes()].concat()
}

fn multiply(a: u8, b: u8, polynomial: u16) -> u8 {
    let doubled = |it: &u16| Some(if it & 0x80 == 0 { it << 1 } else { it << 1 ^ polynomial });
    let powers = std::iter::successors(Some(a.into()), doubled).zip(0..8);
    powers.filter(|(_, bit)| b >> bit & 1 == 1).fold(0, |sum, (it, _)| sum ^ it as u8)
}

fn inverse(of: u8, polynomial: u16) -> u8 {
    (1..=255).find(|&other| multiply(of, other, polynomial) == 1).unwrap()
}

fn combine(weights: [u8; 4], polynomial: u16) -> u32 {
    let scale = |(chunk, weight): (&u32, u8)| {
        u32::from_be_bytes(chunk.to_be_bytes().map(|byte| multiply(byte, weight, polynomial)))
    };
    STRIPE.iter().zip(weights).map(scale).fold(0, |sum, term| sum ^ term)
}

/// Source IDs fall as the chunks' places rise.
fn contributions(op: u16, parameters: impl Fn(u8) -> [u8; 2]) -> Vec<Pkt> {
    let one = |at: u8| {
        request(at.into(), op, 4 - u16::from(at), 1, data(parameters(at), STRIPE[usize::from(at)]))
    };
    (0..4).map(|at| one(at).with(|packet| packet.header.sources = 4)).collect()
}

fn stripe() -> Vec<Pkt> {
    contributions(RS_ENCODE, |index| [3, index])
}

fn parities(from: &Pkt) -> Vec<Pkt> {
    (4..7)
        .map(|index| from.result(data([3, index], STRIPE[usize::from(index)])).after(10))
        .collect()
}

fn encoded(change: impl FnOnce(&mut Vec<Pkt>)) -> Report {
    let mut results = parities(&stripe()[3]);
    change(&mut results);
    judge(&stripe(), &results)
}

#[test]
fn a_gf_sum_is_the_weighted_sum_with_coefficient_one() {
    const WEIGHTS: [u8; 4] = [2, 0x53, 0, 0xCA];
    let sent = contributions(GF_SUM, |at| [WEIGHTS[usize::from(at)], 0]);
    let run = |coefficient, chunk| judge(&sent, &[sent[3].result(data([coefficient, 0], chunk))]);
    let right = combine(WEIGHTS, 0x11D);
    run(1, right).passes();
    run(0xCA, right).fails("batch.value", "sinc.coefficient is 202, expected 1");
    let finding = run(1, combine(WEIGHTS, 0x11B)).fails("batch.value", "the polynomial 0x11B");
    assert_eq!(finding.level, Level::Profile);
    run(1, combine([1; 4], 0x11D)).fails("batch.value", "plain XOR");
    run(1, combine([2, 0, 0, 0xCA], 0x11D)).fails("batch.value", "without source 3");
    run(1, right ^ 0x0400).fails("batch.value", "bit 2 of byte 2 is flipped");
}

#[test]
fn parities_come_in_any_order_and_from_any_contribution() {
    encoded(|results| results[0].time += 50).passes();
    encoded(|results| results[1] = parities(&stripe()[0])[1].clone()).passes();
    encoded(|results| results.extend(results.clone().iter().map(|it| it.with(|it| it.port = 1))))
        .passes();
}

#[test]
fn each_parity_comes_once() {
    encoded(|results| drop(results.remove(1)))
        .fails("sinc.lost", "parity 5 of RS(4,3) never came out");
    encoded(|results| results.push(results[2].after(1))).fails("sinc.spurious", "more results");
    encoded(|results| results[2].time += 200 * MS).fails("batch.timeout", "came out only after");
    let lossy = Lab { drops: [0, 1], ..Lab::new("") };
    lossy.judge(&stripe(), &parities(&stripe()[3])[1..]).is_inconclusive("1 dropped frame");
}

#[test]
fn with_loopback_every_source_gets_every_parity() {
    let sent: Vec<Pkt> =
        stripe().iter().map(|it| it.with(|it| it.header.loopback = true)).collect();
    let results: Vec<Pkt> = sent.iter().flat_map(parities).collect();
    judge(&sent, &results).passes();
    judge(&sent, &results[1..])
        .fails("sinc.lost", "parity 4 of RS(4,3) never came out for source 4");
    judge(&sent, &results[3..]).fails("sinc.loopback", "source 4 got no result");
}

#[test]
fn a_wrong_parity_is_one_finding_that_names_the_mistake() {
    let with = |chunk: fn(u8) -> u32| {
        encoded(|results| {
            (4..).zip(results).for_each(|(at, it)| it.body = data([3, at], chunk(at)))
        })
    };
    with(|row| combine([0, 1, 2, 3].map(|at| inverse(row ^ at, 0x11D)), 0x11D)).passes();
    with(|row| combine([0, 1, 2, 3].map(|at| inverse(row ^ at, 0x11B)), 0x11B))
        .fails("batch.value", "the polynomial 0x11B");
    with(|row| if row == 5 { combine([1, 2, 4, 8], 0x11D) } else { STRIPE[usize::from(row)] })
        .fails("batch.value", "ISA-L's Vandermonde matrix");
    with(|row| combine([0, 1, 2, 3].map(|at| inverse((row - 4) ^ (3 + at), 0x11D)), 0x11D))
        .fails("batch.value", "Jerasure");
    with(|row| combine([3, 2, 1, 0].map(|at| inverse(row ^ at, 0x11D)), 0x11D))
        .fails("batch.value", "order of their Source IDs");
    with(|_| STRIPE[4]).fails(
        "batch.value",
        "wrong parity 5 of RS(4,3): sinc.chunk[0] is 37, expected 94; it has the data of parity 4",
    );
    encoded(|results| results.iter_mut().for_each(|it| it.body[1] -= 4))
        .fails("batch.value", "sinc.index is 0, expected 4 to 6");
    encoded(|results| results[0].body[0] = 1)
        .fails("batch.value", "sinc.parities is 1, expected 3");
}

#[test]
fn a_repeat_gets_all_the_saved_parities_or_none() {
    for delay in [MS, 300 * MS] {
        let again = stripe()[1].after(delay);
        let sent = [stripe(), vec![again.clone()]].concat();
        let run = |more: &[Pkt]| judge(&sent, &[&parities(&sent[3]), more].concat());
        let mut saved = parities(&again);
        run(&[]).passes();
        run(&saved).passes();
        run(&saved[..2]).fails("sinc.lost", "parity 6");
        saved[0].body[7] ^= 1;
        run(&saved).fails("batch.value", "");
    }
}

#[test]
fn a_second_chunk_of_an_index_or_another_m_does_not_count() {
    let forwards = |sent: &[Pkt]| sent.iter().map(|it| it.after(10 * MS)).collect::<Vec<_>>();
    for (at, value) in [(1, 0), (0, 2)] {
        let mut sent = stripe();
        sent[2].body[at] = value;
        let report = judge(&sent, &forwards(&sent));
        report.passes();
        assert!(report.operations.is_empty());
        judge(&sent, &parities(&sent[3])).fails("batch.complete", "repeats an index, or differs");

        let late = stripe()[2].after(5).with(|it| it.header.source = 9);
        let outputs = [parities(&late), vec![sent[2].after(1)]].concat();
        judge(&[sent, vec![late]].concat(), &outputs).passes();
    }
    for time in [-1, 2] {
        let rival =
            request(time, RS_ENCODE, 9, 1, data([3, 1], 0)).with(|it| it.header.sources = 4);
        let sent = [stripe(), vec![rival]].concat();
        judge(&sent, &parities(&sent[3])).fails("sinc.lost", "source 9");
    }
}

#[test]
fn parameters_out_of_range_are_malformed() {
    for parameters in [[0, 0, 0], [253, 0, 0], [3, 4, 0], [3, 0, 1]] {
        let sent = [stripe()[0].with(|it| it.body[..3].copy_from_slice(&parameters))];
        judge(&sent, &[]).passes();
        judge(&sent, &[sent[0].after(1)]).passes();
        judge(&sent, &[sent[0].result(sent[0].body.clone())])
            .fails("sinc.unchanged", "it is malformed");
    }
    Lab::new("limits: {elements: 4}").judge(&stripe(), &parities(&stripe()[3])).passes();
}

#[test]
fn a_cut_stripe_is_inconclusive() {
    for snap in 58..66 {
        let cut =
            |all: Vec<Pkt>| all.iter().map(|it| it.with(|it| it.snap = snap)).collect::<Vec<_>>();
        judge(&cut(stripe()), &cut(parities(&stripe()[3]))).is_inconclusive("snap length");
        judge(&stripe(), &cut(parities(&stripe()[3]))).is_inconclusive("snap length");
    }
}

#[test]
fn the_report_shows_that_any_k_chunks_rebuild_the_data() {
    let report = encoded(|_| {});
    let proof = &report.codes[0];
    assert_eq!((proof.k, proof.m, proof.stripes, proof.choices, proof.rebuilt), (4, 3, 1, 35, 35));
    assert!(report.notes[0].contains("all 35 choices of 4 of its 7 chunks"));
    assert!(encoded(|results| results[0].body[7] ^= 1).codes.is_empty());
    assert!(encoded(|results| drop(results.pop())).codes.is_empty());
}

#[test]
fn a_large_code_is_proved_as_far_as_the_bound() {
    let chunk =
        |index: u8| request(0, RS_ENCODE, index.into(), 1, vec![60, index, 0, 0, index ^ 0x5A]);
    let sent: Vec<Pkt> =
        (0..100).map(|index| chunk(index).with(|it| it.header.sources = 100)).collect();
    let parity = |row: u8| {
        let term = |column: u8| multiply(column ^ 0x5A, inverse(row ^ column, 0x11D), 0x11D);
        sent[0].result(vec![60, row, 0, 0, (0..100).map(term).fold(0, |sum, it| sum ^ it)])
    };
    let report = judge(&sent, &(100..160).map(parity).collect::<Vec<_>>());
    report.passes();
    let proof = &report.codes[0];
    assert!(proof.rebuilt == proof.bound && (50..1000).contains(&proof.bound), "{proof:?}");
    assert!(report.notes[0].contains("which is the bound on the work"));
}
