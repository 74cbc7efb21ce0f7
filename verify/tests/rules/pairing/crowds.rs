//! Runs that are judged in parts, for their length.

use super::kit::*;
use crate::lab::*;
use sinckit_verify::Report;
use sinckit_wire::{FrameBuf, Item, Source};
use std::convert::Infallible;

const MOST_PACKETS: usize = 1 << 18;
const CROWDED: &str = "went unchecked because one group and SeqNum was sent without a pause";

/// Frames in the order given, each so many times.
struct Runs {
    reversed: Vec<(FrameBuf, usize)>,
}

impl Runs {
    fn of(runs: impl IntoIterator<Item = (Pkt, usize), IntoIter: DoubleEndedIterator>) -> Self {
        Self { reversed: runs.into_iter().rev().map(|(it, times)| (it.frame(), times)).collect() }
    }
}

impl Source for Runs {
    type Error = Infallible;

    fn advance(&mut self) -> Result<bool, Infallible> {
        self.reversed.pop_if(|(_, left)| *left == 0);
        Ok(self.reversed.last_mut().map(|(_, left)| *left -= 1).is_some())
    }

    fn item(&self) -> Item<'_> {
        Item::Frame(self.reversed.last().unwrap().0.frame())
    }
}

fn once(packets: &[Pkt]) -> Vec<(Pkt, usize)> {
    packets.iter().map(|it| (it.clone(), 1)).collect()
}

fn read(lab: &Lab, sides: [Vec<(Pkt, usize)>; 2]) -> Report {
    let [inputs, outputs] = sides.map(Runs::of);
    sinckit_verify::judge(inputs, outputs, &lab.profile, &lab.setup, &lab.options).unwrap()
}

#[test]
fn a_name_with_hundreds_of_packets_a_side_is_judged() {
    let sent = request(0, UNKNOWN, 1, 1, Vec::new());
    read(&Lab::new(""), [vec![(sent.clone(), 600)], vec![(sent, 600)]]).is_clean();
}

#[test]
fn a_name_with_more_than_262144_packets_is_unchecked() {
    let sent = request(0, UNKNOWN, 1, 1, Vec::new());
    read(&Lab::new(""), [vec![(sent, MOST_PACKETS + 1)], Vec::new()]).is_inconclusive(CROWDED);
}

#[test]
fn a_name_is_cut_off_after_eight_waits_if_262144_packets_have_come_since() {
    // Names 1 to 3 come once a wait. The first ends young, and the third is one packet short.
    let round = |at: i64| {
        let names = (1..=3).filter(move |&seq| seq > 1 || at < 8);
        names.map(move |seq| request(at * WAIT, UNKNOWN, 1, seq, Vec::new()).damaged())
    };
    let mut inputs = once(&(0..10).flat_map(round).collect::<Vec<_>>());
    // The last wait before the cut goes unchecked, and has two packets of the second name.
    inputs.insert(24, inputs[24].clone());
    let since_second = 7 + 2 * 9 + 1;
    let filler = extra(0, 1).with(|it| it.header.group = 8);
    inputs.insert(3, (filler.clone(), MOST_PACKETS - since_second));
    inputs.insert(1, (filler, 100));
    let report = read(&odd_shard(), [inputs, Vec::new()]);
    assert!(report.warns(&format!("2 packets {CROWDED}")), "{:?}", report.warnings);
}

/// Enough tickets for a part of the register's history to be judged, 10us apart up to time 0.
fn history() -> [Vec<Pkt>; 2] {
    let sent: Vec<Pkt> = (0..2100).map(|at| fetch_add(10 * (at - 2100), 2, at as u32, 1)).collect();
    let results = sent.iter().zip(0..).map(|(it, old)| it.gets(old)).collect();
    [all![idle(-MIDWAY), sent], results]
}

#[test]
fn a_register_is_not_judged_ahead_of_a_request_that_overtook_another() {
    let ([inputs, outputs], slow) = (history(), fetch_add(0, 1, 1, 1));
    let quick = fetch_add(200, 3, 1, 1);
    // The wait for the slow one ends here, and that for the quick one has not.
    let inputs = all![inputs, slow, quick, idle(WAIT + 100)];
    judge(&inputs, &all![outputs, quick.gets(2100), slow.gets(2101).after(300)]).is_clean();
}

#[test]
fn a_register_is_not_judged_ahead_of_a_request_whose_time_steps_back() {
    let ([inputs, outputs], slow) = (history(), fetch_add(0, 1, 1, 1));
    let misplaced = fetch_add(MS, 3, 1, 1);
    let inputs = all![inputs, slow, idle(9 * MS), misplaced, idle(WAIT + MS)];
    let outputs = all![outputs, slow.gets(2101).after(2 * MS), misplaced.gets(2100).after(9 * MS)];
    read(&Lab::new(""), [once(&inputs), once(&outputs)]).is_clean();
}
