//! Shards that send from namespaces of their own, and shards that listen.

use crate::lab::{Host, Lab};
use serde_json::Value;
use sinckit_replay::now;
use sinckit_wire::units::SECOND;

/// So that no batch times out while a busy machine starts the last sender.
const PATIENT: &str = "sinc: {timeout: 60s, slack: 60s, retain: 60s}";
const JOB: &str = "traffic:
  - reduce: {group: 7, sources: 8, rounds: 20, rate: 2kpps}
  - reduce: {group: 8, sources: 4, rounds: 10, op: max, rate: 500pps}
  - sequencer: {group: 9, sources: 4, requests: 5, rate: 200pps}";
const REQUESTS: u64 = 8 * 20 + 4 * 10 + 4 * 5;
const RESULTS: usize = 20 + 10 + 4 * 5;

fn soon() -> String {
    format!("--start-at {}", now() / SECOND + 2)
}

/// What `command` makes an interface of the host receive, as `decode` prints it, in order.
fn received(host: &Host, count: usize, command: impl FnOnce()) -> Vec<String> {
    let capture = host.start(&format!("sinckit capture -i far -c {count} -o heard.pcap"));
    let capture = capture.wait_for("listening on");
    command();
    capture.finish(0);
    let fields = "-e sinc.group -e sinc.seq -e sinc.source -e udp.checksum";
    let mut lines: Vec<String> = host
        .run(&format!("sinckit decode heard.pcap {fields}"), 0)
        .lines()
        .map(Into::into)
        .collect();
    lines.sort();
    lines
}

#[test]
fn a_verifier_that_waits_for_the_start_time_is_known_to_a_sender() {
    let Some(lab) = Lab::new() else { return };
    let host = lab.host();
    lab.cable((&host, "near"), (&host, "far"), 1500);
    lab.write("job.yaml", JOB);
    let verifier = host.start("sinckit verify -i near --start-at 2200-01-01T00:00:00Z");
    let _waiting = verifier.wait_for("for the start time");
    let said = host.start("sinckit gen job.yaml -i near").finish(0);
    assert!(said.contains("a capture is open there"), "{said}");
}

#[test]
fn ranks_of_mpirun_in_four_namespaces_complete_their_batches_on_one_switch() {
    let Some(lab) = Lab::new() else { return };
    let (middle, launcher, destination) = (lab.host(), lab.host(), lab.host());
    let senders = [(); 4].map(|()| lab.host());
    for (rank, sender) in senders.iter().enumerate() {
        lab.cable((sender, &format!("eth{rank}")), (&middle, &format!("p{rank}")), 1500);
        lab.write(&format!("namespace{rank}"), &sender.namespace());
    }
    lab.cable((&destination, "far"), (&middle, "p4"), 1500);
    lab.write("patient.yaml", PATIENT);
    lab.write("job.yaml", JOB);
    // It stands in for ssh to another machine.
    lab.write("enter.sh", "exec nsenter --net=\"$(cat namespace$OMPI_COMM_WORLD_RANK)\" \"$@\"");
    launcher.sh("ip link set lo up");

    let ports = "--port p0 --port p1 --port p2 --port p3 --port p4";
    let _switch =
        middle.start(&format!("sinckit switch {ports} --profile patient.yaml")).wait_for("ready");
    let judge = |index| {
        let ports = ports.replace("--port", "-i");
        let flags = "--profile patient.yaml --view switch --complete --json '{shard}.json'";
        middle.start(&format!("sinckit verify {ports} {flags} --shard {index}/2")).wait_for("ready")
    };
    let judges = [0, 1].map(judge);
    received(&destination, RESULTS, || {
        let said = launcher.run(
            &format!(
                "mpirun --allow-run-as-root --oversubscribe -n 4 sh enter.sh sinckit gen job.yaml \
                 --profile patient.yaml --shard auto -i 'eth{{shard}}' --path packet {}",
                soon()
            ),
            0,
        );
        let each = format!("sent {} frames", REQUESTS / 4);
        assert_eq!(said.matches(&each).count(), 4, "{said}");
    });
    judges.into_iter().for_each(|judge| _ = judge.interrupt(0));

    middle.run("sinckit report 0.json 1.json --json all.json", 0);
    let report: Value = serde_json::from_str(&lab.read("all.json")).unwrap();
    let operations = report["operations"].as_array().unwrap().iter();
    let performed: u64 = operations.map(|it| it["performed"].as_u64().unwrap()).sum();
    assert_eq!((&report["verdict"], performed), (&"pass".into(), REQUESTS), "{report:#}");
}

#[test]
fn the_shards_of_a_looped_replay_send_what_one_process_does_and_no_sooner() {
    let Some(lab) = Lab::new() else { return };
    let host = lab.host();
    lab.cable((&host, "near"), (&host, "far"), 1500);
    // Source 1 alone has the highest SeqNum, which the next loop of every shard must know.
    lab.write("job.yaml", "traffic: [{reduce: {rounds: 5}}, {packet: {source: 1, seq: 40}}]");
    host.run("sinckit gen job.yaml -o job.pcap", 0);
    let replay = "sinckit replay -i near job.pcap --loop 4 --advance-seq --limit 70 --pps 2000";
    let whole = received(&host, 70, || _ = host.run(replay, 0));
    let start = soon();
    let divided = received(&host, 70, || {
        let shards =
            [0, 1, 2, 3, 4].map(|index| host.start(&format!("{replay} --shard {index}/5 {start}")));
        let [.., idle] = shards.map(|shard| shard.finish(0));
        assert!(idle.contains("no source falls to shard 4/5"), "{idle}");
    });
    assert_eq!(divided, whole);
    let times = host.run("sinckit decode heard.pcap -e frame.time_epoch", 0);
    let start: f64 = start.rsplit(' ').next().unwrap().parse().unwrap();
    let mut times: Vec<f64> = times.lines().map(|time| time.parse().unwrap()).collect();
    times.sort_by(f64::total_cmp);
    // A frame may be late, but none is ahead of the whole job's schedule.
    let is_due = |(time, place): (&f64, u32)| *time >= start + f64::from(place) / 2000.0 - 0.001;
    assert!(times.iter().zip(0..).all(is_due), "{times:?}");
}

#[test]
fn ctrl_c_ends_the_wait_for_the_start_time() {
    let Some(lab) = Lab::new() else { return };
    let host = lab.host();
    lab.cable((&host, "near"), (&host, "far"), 1500);
    lab.write("job.yaml", JOB);
    let waiting = host.start("sinckit gen job.yaml -i near --start-at 2200-01-01T00:00:00Z");
    let said = waiting.wait_for("for the start time").interrupt(0);
    assert!(said.contains("sent 0 frames"), "{said}");
}
