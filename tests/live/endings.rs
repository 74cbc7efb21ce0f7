//! Ctrl-C, an interface that goes down and a disk that fills, for each command on interfaces.

use crate::lab::{Host, Lab, wait_until};
use serde_json::Value;

/// An interface's name may hold an escape sequence.
const NEAR: &str = "a\u{1B}]0\u{7}";
const SEND: &str = "--pps 500 --loop 0 --duration 60";

/// A command on `NEAR`, its word when it has begun, its status after Ctrl-C, and a word of its
/// summary. `test` is in tester.rs.
const COMMANDS: [(&str, &str, i32, &str); 8] = [
    ("gen job.yaml -i NEAR SEND --record kept.pcapng", "sending on", 0, "recorded"),
    ("replay in.pcap -i NEAR SEND --record kept.pcapng", "sending on", 0, "recorded"),
    ("capture -i NEAR -o kept.pcapng", "listening", 0, "captured"),
    ("switch --port NEAR --port left", "ready", 0, "frames in"),
    ("bridge --port NEAR --port left --to-profile other.yaml", "ready", 0, "frames in"),
    ("verify -i NEAR --json kept.json", "ready", 3, "INCONCLUSIVE"),
    ("monitor -i NEAR --json kept.json", "listening", 0, "no frames"),
    (
        "bench --port NEAR --port far --no-preflight --elements 1 --max-rate 1kpps --json kept.json",
        "operation",
        3,
        "a rate for 0",
    ),
];

fn cabled(lab: &Lab) -> Host {
    let host = lab.host();
    lab.cable((&host, NEAR), (&host, "far"), 1500);
    lab.cable((&host, "left"), (&host, "right"), 1500);
    lab.write("job.yaml", "traffic: [reduce: {group: 7, sources: 4, rounds: 1000}]");
    lab.write("quick.yaml", "sinc: {timeout: 10ms, retain: 20ms}");
    lab.write("other.yaml", "sinc: {udp_port: 5000}");
    host.run("sinckit gen job.yaml -o in.pcap", 0);
    host
}

/// Without `is_down`, it presses Ctrl-C.
fn end_each(is_down: bool) {
    let Some(lab) = Lab::new() else { return };
    let host = cabled(&lab);
    for (line, begun, code, summary) in COMMANDS {
        let line = line.replace("NEAR", NEAR).replace("SEND", SEND);
        // `Running::interrupt` allows only seconds, which a busy machine may need.
        let command = format!("sh -c 'echo $$ > pid; exec sinckit {line} --profile quick.yaml'");
        let running = host.start(&command).wait_for(begun);
        let (mishap, code) = match is_down {
            true => (format!("ip link set dev {NEAR} down"), 2),
            false => ("kill -INT $(cat pid)".into(), code),
        };
        host.sh(&mishap);
        let told = running.finish(code);
        assert!(told.contains(summary) && !told.contains('\u{1B}'), "{line}: {told}");
        assert_eq!(told.contains("the interface went down"), is_down, "{line}: {told}");
        if line.contains("kept.pcapng") {
            assert!(!host.run("sinckit decode kept.pcapng", 0).contains("cut"), "{line}");
        }
        if line.contains("kept.json") {
            let (text, ends_early) = (lab.read("kept.json"), is_down && line.starts_with("verify"));
            assert!(serde_json::from_str::<Value>(&text).is_ok(), "{line}");
            assert_eq!(text.contains("the run ended early"), ends_early, "{line}");
        }
        host.sh(&format!("rm -f kept.*; ip link set dev {NEAR} up"));
        wait_until("the links", || host.sh("ip -o link").matches("state UP").count() == 4);
    }
}

#[test]
fn ctrl_c_gives_the_summary_and_whole_files() {
    end_each(false);
}

#[test]
fn so_does_an_interface_that_goes_down() {
    end_each(true);
}

/// It needs a terminal, which `script` gives it.
#[test]
fn top_shows_that_its_interface_went_down_and_tells_again_at_its_end() {
    let Some(lab) = Lab::new() else { return };
    let host = cabled(&lab);
    lab.write(
        "top.sh",
        &format!("stty rows 24 cols 100; echo $$ > pid; exec sinckit top -i '{NEAR}'"),
    );
    let top = host.start("script -qec 'exec sh top.sh' /dev/null").wait_for("Groups");
    host.sh(&format!("ip link set dev {NEAR} down"));
    let top = top.wait_for("down");
    host.sh("kill -INT $(cat pid)");
    let shown = top.finish(2);
    let (_, told) = shown.split_once("sinckit: error: ").expect(&shown);
    assert!(told.contains("the interface went down") && !shown.contains(NEAR), "{shown:?}");
}

#[test]
fn a_disk_that_fills_keeps_a_recording_and_an_older_file() {
    let Some(lab) = Lab::new() else { return };
    let host = cabled(&lab);
    let script = "mkdir small; mount -t tmpfs -o size=64k none small; cd small
        echo old > run.pcapng
        sinckit gen ../job.yaml -o run.pcapng || echo gen: $? $(ls -A)
        sinckit replay ../in.pcap -i left --pps 2000 --profile ../quick.yaml --record run.pcapng \
            || echo replay: $? $(ls -A) $(cat run.pcapng)
        sinckit decode run.partial.pcapng -e frame.number";
    lab.write("script.sh", script);
    let told = host.run("unshare --mount sh -e script.sh", 0);
    for part in [
        "cannot write run.pcapng: No space left on device",
        "gen: 2 run.pcapng\n",
        "the frames until then are in",
        "replay: 2 run.partial.pcapng run.pcapng old\n",
        "\n100\n",
    ] {
        assert!(told.contains(part), "no `{part}` in {told}");
    }
}
