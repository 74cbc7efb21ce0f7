use crate::for_each_seed;
use crate::run::{Dice, Run};
use sinckit_verify::{Rule, Verdict};
use sinckit_wire::Packet;

/// Damages one output of a clean run. That must fail it, with at most `most` findings.
fn check(most: usize, damage: impl Fn(&mut Run, usize, &mut Dice)) {
    for_each_seed(300, |seed| {
        let dice = &mut Dice::new(seed);
        let mut run = Run::tame(dice);
        let victim = dice.below(run.outputs.len());
        damage(&mut run, victim, dice);
        let report = run.judge(true);
        let story = format!("run {seed}, output {}\n{}", victim + 1, run.explain(&report));
        assert_eq!(report.verdict, Verdict::Fail, "{story}");
        assert!(report.findings.len() <= most, "{story}");
    });
}

#[test]
fn a_dropped_output_is_one_finding() {
    check(1, |run, victim, _| drop(run.outputs.remove(victim)));
}

#[test]
fn a_doubled_output_is_one_finding() {
    check(1, |run, victim, dice| {
        let mut copy = run.outputs[victim].clone();
        copy.time += dice.pick(&[0, 1_000_000, 200_000_000, 3_000_000_000]);
        run.outputs.push(copy);
        run.outputs.sort_by_key(|frame| frame.time);
    });
}

#[test]
fn a_late_output_is_one_finding() {
    check(1, |run, victim, _| {
        run.outputs[victim].time += 200_000_000;
        run.outputs.sort_by_key(|frame| frame.time);
    });
}

#[test]
fn a_flipped_bit_in_the_message_is_found() {
    // A changed name can make the output another request's, which then has one too many, with
    // other data and, over RoCEv2, another PSN.
    check(4, |run, victim, dice| {
        let frame = &mut run.outputs[victim];
        let packet = Packet::walk(&frame.frame(), &run.profile);
        let sinc = packet.sinc().unwrap();
        let header = packet.message(&frame.bytes).unwrap().header();
        let is_batch = !(0x1000..0x2000).contains(&header.op);
        // A result may name any source of its batch, and with one source may equal its request.
        let bits = (0..8 * (sinc.end() - sinc.start()))
            .filter(|bit| !(is_batch && (48..64).contains(bit)))
            .filter(|&bit| bit != 6 || is_batch && header.sources > 1 && header.op < 0x200);
        let bit = dice.pick(&bits.collect::<Vec<_>>());
        frame.bytes[sinc.start() + bit / 8] ^= 0x80 >> (bit % 8);
        packet.mend_checksums(&mut frame.bytes);
        run.story += &format!("\nbit {bit}");
    });
}

#[test]
fn a_lock_granted_twice_is_found_in_a_crowd() {
    let reordering = vec![sinckit_model::Variation::named("reordering").unwrap()];
    let scenario =
        "traffic: [lock: {sources: 8, requests: 1500, keys: 1, shared: 0%, interval: 5us}]";
    let mut run = Run::of("name: plain", scenario, reordering, 1);
    // Every tenth refusal becomes a grant, which its source never releases.
    let refused = run.outputs.iter_mut().filter(|frame| {
        let [expected, _, result] = frame.bytes.as_rchunks::<4>().1.last_chunk::<3>().unwrap();
        expected == &[0; 4] && result != expected
    });
    for frame in refused.step_by(10) {
        frame.bytes.last_chunk_mut::<4>().unwrap().fill(0);
        Packet::walk_outer(&frame.frame(), &run.profile).mend_checksums(&mut frame.bytes);
    }
    let report = run.judge(true);
    assert!(report.rule(Rule::AtomicOrder).violations > 20, "{}", run.explain(&report));
}
