//! The SINC control plane, and the hosts that use it.

mod admission;
mod applications;
mod failures;
mod refusals;

use crate::run;
use sinckit_sim::{Decision, Recording, Sinc, SincTask};
use sinckit_wire::sinc::Header;
use sinckit_wire::{Direction, Nanos, Packet, Profile};

/// h1 to h3 are on leaf1, and so on.
const FABRIC: &str = "fabric: {leaf_spine: {leaves: 3, spines: 2, hosts: 3}}\n";

fn sinc(run: &Recording) -> &Sinc {
    run.summary.sinc.as_ref().unwrap()
}

fn task(run: &Recording) -> &SincTask {
    &sinc(run).tasks[0]
}

fn decisions(task: &SincTask) -> Vec<Decision> {
    task.history.iter().map(|step| step.decision).collect()
}

/// A run in which all got their answers, and after which nothing is reserved.
#[track_caller]
fn finished(scenario: &str) -> Recording {
    let run = run(scenario);
    assert!(run.summary.is_finished(), "{scenario}\n{}", run.summary);
    for task in &sinc(&run).tasks {
        assert_eq!((task.right, task.wrong), (task.due, 0), "{scenario}\n{}", run.summary);
    }
    assert_freed(&run);
    run
}

#[track_caller]
fn assert_freed(run: &Recording) {
    assert_eq!(sinc(run).bandwidth, 0);
    assert!(sinc(run).slots.values().all(|slots| slots.reserved == 0));
}

/// A SINC packet on a link.
struct Crossing<'a> {
    time: Nanos,
    from: &'a str,
    to: &'a str,
    header: Header,
    data: &'a [u8],
}

fn crossings(run: &Recording) -> Vec<Crossing<'_>> {
    let (profile, topology) = (Profile::default(), &run.setup.topology);
    let all = run.frames.iter().filter_map(|frame| {
        let message = Packet::walk(&frame.frame(), &profile).message(&frame.bytes)?;
        let ends = &topology.links[frame.port as usize].ends;
        let sender = usize::from(frame.direction == Direction::In);
        let (from, to) = (ends[sender].as_str(), ends[1 - sender].as_str());
        let (header, data) = (message.header(), &message.bytes[16..]);
        Some(Crossing { time: frame.time - topology.epoch, from, to, header, data })
    });
    all.collect()
}
