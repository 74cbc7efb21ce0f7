//! One capture in several files.

use crate::support::{Run, TRAFFIC, bare, is_input};
use sinckit_wire::FrameBuf;

/// The names of five files in order of time, as dumpcap, `tcpdump -C`, `-W` and `-G` give them.
const SCHEMES: [fn(usize) -> String; 4] = [
    |at| format!("ring_{:05}_2026010112000{at}.pcapng", at + 8),
    |at| format!("size.pcap{}", if at == 0 { String::new() } else { at.to_string() }),
    |at| format!("wrap.pcap{}", (at + 3) % 5),
    |at| format!("time-2026-01-01_12:0{at}.pcap"),
];

/// Gives the names out of order, with the third file first.
fn rotate(run: &Run, frames: Vec<FrameBuf>, name: fn(usize) -> String) -> Vec<String> {
    for (at, piece) in frames.chunks(frames.len().div_ceil(5)).enumerate() {
        run.save("piece.pcap", &[], piece.iter().map(bare));
        std::fs::rename(run.path("piece.pcap"), run.path(&name(at))).unwrap();
    }
    [2, 4, 0, 3, 1].map(name).into()
}

#[test]
fn a_set_is_one_port_and_a_missing_file_is_a_gap() {
    for (fault, status) in [("", 0), ("--fault request-lost", 1)] {
        let run = Run::new(TRAFFIC, fault);
        let outputs: Vec<_> = run.frames.iter().filter(|frame| !is_input(frame)).cloned().collect();
        for scheme in SCHEMES {
            for (frames, lead) in [(&outputs, "--in sent.pcapng --out"), (&run.frames, "")] {
                let names = rotate(&run, frames.clone(), scheme);
                run.verify(&format!("{lead} {}", names.join(" ")), status).has("the 5 files from");
                let rest = format!("{lead} {}", names[1..].join(" "));
                run.verify(&rest, 3).has(&format!(
                    "missing between {} and {}",
                    scheme(1),
                    scheme(3)
                ));
            }
        }
    }
}

#[test]
fn numbered_files_that_ran_side_by_side_are_ports() {
    let run = Run::new(TRAFFIC, "--variation flooding");
    for port in 0..3 {
        run.save_where("port.pcap", |frame| frame.port == port && !is_input(frame));
        std::fs::rename(run.path("port.pcap"), run.path(&format!("out.pcap{port}"))).unwrap();
    }
    let said = run.verify("--in sent.pcapng --out out.pcap0 out.pcap1 out.pcap2", 0);
    assert!(!said.text.contains("rotated"), "{}", said.text);
}

fn monitored(run: &Run, files: &[String]) -> serde_json::Value {
    run.sinckit(&format!("monitor --json - {}", files.join(" ")), 0, None).report
}

#[test]
fn the_monitor_blames_nobody_for_a_missing_file() {
    let run = Run::new(TRAFFIC, "");
    let names = rotate(&run, run.frames.clone(), SCHEMES[0]);
    assert_eq!(monitored(&run, &names)["findings"]["verdict"], "pass");
    let state = monitored(&run, &names[1..]);
    assert_eq!(state["findings"]["verdict"], "inconclusive");
    assert_eq!([&state["findings"]["total"], &state["stalls"]["total"]], [0, 0]);
    assert!(state["warnings"][0].as_str().unwrap().starts_with("1 file is missing"));
}

#[test]
fn the_monitor_blames_nobody_for_a_file_that_ends_early() {
    let run = Run::new(TRAFFIC, "");
    let middle = run.frames[run.frames.len() / 2].time;
    run.save_where("a.pcap", is_input);
    run.save_where("b.pcap", |frame| !is_input(frame) && frame.time < middle);
    let state = monitored(&run, &["a.pcap".into(), "b.pcap".into()]);
    assert_eq!(state["findings"]["verdict"], "inconclusive");
    assert_eq!(state["files"], serde_json::json!(["a.pcap", "b.pcap"]));
}

#[test]
fn outputs_that_were_appended_to_their_inputs_are_out_of_order() {
    let run = Run::new(TRAFFIC, "");
    let (inputs, outputs): (Vec<_>, Vec<_>) = run.frames.iter().cloned().partition(is_input);
    run.save("appended.pcapng", &[], inputs.into_iter().chain(outputs));
    run.verify("appended.pcapng --view switch", 3).has("steps back");
}
