use super::*;
use sinckit_wire::{Direction, LayerKind, Packet, Profile, sinc};

const JOB: &str = "traffic:
  - reduce: {group: 7, sources: 4, rounds: 20, elements: 4, loopback: false}
  - sequencer: {group: 8, sources: 4, requests: 10}
  - reduce: {group: 9, sources: 4, rounds: 5, carrier: rocev2, tunnel: geneve}
";
/// A loaded machine must not make the switch late.
const PROFILE: &str = "sinc: {timeout: 500ms, slack: 500ms}\n";
const PORTS: &str = "-i near -i near2 --listen near3 --profile slow.yaml";

/// The receiver is the switch, on three cables.
fn cabled() -> Option<Pair> {
    let pair = Pair::new(1500)?;
    pair.lab.cable((&pair.sender, "near2"), (&pair.receiver, "far2"), 1500);
    pair.lab.cable((&pair.sender, "near3"), (&pair.receiver, "far3"), 1500);
    pair.lab.write("job.yaml", JOB);
    pair.lab.write("slow.yaml", PROFILE);
    Some(pair)
}

fn switch(pair: &Pair, flags: &str) -> Running {
    let ports = "--port far --port far2 --port far3";
    let running =
        pair.receiver.start(&format!("sinckit switch {ports} --profile slow.yaml {flags}"));
    crate::lab::wait_until("the switch to listen", || {
        pair.receiver.sh("grep -c ' 0003 ' /proc/net/packet || true").trim() == "3"
    });
    running
}

#[test]
fn looped_work_passes_and_the_recording_gives_the_same_verdict_later() {
    let Some(pair) = cabled() else { return };
    let _switch = switch(&pair, "");
    let command =
        format!("sinckit gen job.yaml {PORTS} -l 3 --advance-seq --record run.pcapng --verify");
    let said = pair.sender.run(&command, 0);
    assert_says(&said, &["sent 420 frames", "by interface: near 210, near2 210"]);
    let later = pair.sender.run("sinckit verify --profile slow.yaml run.pcapng", 0);
    assert!(said.ends_with(&later), "{said}\n{later}");

    let run = pair.load("run.pcapng");
    assert_eq!(run.summary.interfaces, ["near", "near2", "near3"]);
    assert!(
        run.summary.marks.switch_directions
            && run.summary.marks.complete
            && run.summary.used_registers
    );
    let mut names = std::collections::HashSet::new();
    for frame in run.frames.iter().filter(|frame| frame.direction == Direction::In) {
        let packet = Packet::walk(&frame.frame(), &Profile::default());
        let header = packet.message(&frame.bytes).unwrap().header();
        let copy = packet.layers().iter().find(|layer| layer.kind == LayerKind::SincCopy);
        let copied = copy.map(|copy| sinc::SEQ.get(copy.bytes(&frame.bytes)) as u32);
        assert_eq!(copied, (header.group == 9).then_some(header.seq));
        assert_eq!((frame.port, header.done), (u32::from(header.source % 2), false));
        names.insert((header.group, header.source, header.seq));
    }
    assert_eq!(names.len(), 420);

    // The registers are used now, and the recording holds the answers too.
    let command =
        format!("sinckit replay {PORTS} --requests-only --record again.pcapng --verify run.pcapng");
    assert_says(&pair.sender.run(&command, 0), &["sent 420 frames"]);
}

#[test]
fn a_faulty_switch_fails_and_silence_is_no_pass() {
    let Some(pair) = cabled() else { return };
    let command =
        format!("sinckit gen job.yaml {PORTS} --map 0-2=near2 --record run.pcapng --verify");
    assert_says(
        &pair.sender.run(&command, 3),
        &["nothing that came out", "by interface: near 0, near2 140"],
    );
    let _switch = switch(&pair, "--fault last-element");
    assert_says(&pair.sender.run(&command, 1), &["batch.value"]);
    assert_says(
        &pair.sender.run("sinckit verify --profile slow.yaml run.pcapng", 1),
        &["batch.value"],
    );
}

#[test]
fn a_second_run_gets_no_saved_results_of_the_first() {
    let Some(pair) = cabled() else { return };
    pair.lab.write("slow.yaml", "sinc: {timeout: 500ms, slack: 500ms, retain: 3s}");
    let _switch = switch(&pair, "");
    pair.sender.run("sinckit gen job.yaml -i near", 0);
    let command = format!("sinckit gen job.yaml {PORTS} --record run.pcapng --verify");
    assert_says(&pair.sender.run(&command, 0), &["waiting 3.5s for the switch to forget"]);
}
