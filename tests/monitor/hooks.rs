//! `--exec` and `--webhook`.

use crate::lab::*;
use serde_json::{Value, json};
use sinckit_replay::{Marks, Writer};
use sinckit_wire::Frame;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::thread;

/// Gives its URL, and the first line and the body of each request. Without a status it never answers.
fn webhook(status: Option<&'static str>) -> (String, Receiver<(String, String)>) {
    let (listener, (sender, requests)) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let url = format!("http://{}/hook", listener.local_addr().unwrap());
    thread::spawn(move || {
        let mut open = Vec::new();
        for mut stream in listener.incoming().map_while(Result::ok) {
            let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let first = lines.next().unwrap_or_default();
            let _ = sender.send((first, lines.find(|it| it.starts_with('{')).unwrap_or_default()));
            if let Some(status) = status {
                write!(stream, "HTTP/1.1 {status}\r\nContent-Length: 0\r\n\r\n").unwrap();
            }
            open.push(stream);
        }
    });
    (url, requests)
}

/// Delivered, failed and missed.
fn tally(state: &Value, to: &str) -> [u64; 3] {
    let delivery = state["deliveries"].as_array().unwrap().iter().find(|it| it["to"] == to);
    ["delivered", "failed", "missed"].map(|key| delivery.unwrap()[key].as_u64().unwrap())
}

#[test]
fn the_command_and_the_webhook_get_each_event() {
    let (lab, (url, requests)) = (Lab::with_losses([20, 40].into_iter()), webhook(Some("204 OK")));
    let command = r#"cat >> stdin; echo "$SINCKIT_EVENT: $SINCKIT_TEXT" >> said; echo noise"#;
    let hooks = ["--exec", command, "--webhook", &url];
    let events = lab.run("monitor in.pcapng --kind stall --events - --hook-timeout 100", &hooks);
    assert_eq!(column(&lines(&events), "seq"), json!([20, 40]));
    assert_eq!(lab.read("stdin"), events);
    assert!(lab.read("said").starts_with("stall: group 7 stalled at SeqNum 20: source 3's"));
    let posted = events.lines().map(|body| ("POST /hook HTTP/1.1".to_string(), body.to_string()));
    assert_eq!(Vec::from_iter(requests.try_iter()), Vec::from_iter(posted));
}

#[test]
fn a_name_from_the_capture_stays_text_in_a_command() {
    let (lab, name) = (Lab::new(), "$(touch made) '; \"`touch made`");
    let mut pause = vec![1, 0x80, 0xC2, 0, 0, 1, 2, 0, 0, 0, 9, 9, 0x88, 8, 0, 1, 0xFF, 0xFF];
    pause.resize(60, 0);
    let (frame, mut writer) =
        (Frame::ethernet(0, &pause), Writer::create(&lab.path("in.pcapng")).unwrap());
    writer.describe_ports([(name, frame.link)].into_iter());
    writer.write(&frame).unwrap();
    writer.finish(Marks::default()).unwrap();
    lab.run("monitor in.pcapng --hook-timeout 100 --exec", &[r#"echo "$SINCKIT_TEXT" > said"#]);
    assert_eq!(lab.read("said"), format!("02:00:00:00:09:09 sent a PFC pause on {name}\n"));
    assert!(!lab.path("made").exists());
}

#[test]
fn hooks_that_fail_are_counted_and_say_why() {
    let (lab, (url, _)) = (Lab::with_losses([20].into_iter()), webhook(Some("500 Broken")));
    let hooks = ["--exec", "exit 9", "--webhook", &url];
    let summary = lab.run("monitor in.pcapng --json s.json --hook-timeout 100", &hooks);
    assert_has(&summary, &["exit status: 9", "failed on 2, first because it answered 500"]);
    let state = lab.json("s.json");
    assert_eq!([tally(&state, "exec"), tally(&state, "webhook")], [[0, 2, 0]; 2]);
}

#[test]
fn hooks_that_hang_do_not_keep_a_file_from_ending() {
    let (lab, (url, _)) = (Lab::with_losses((10..1500).step_by(2)), webhook(None));
    let hooks = ["--exec", "sleep 1000 & wait", "--webhook", &url];
    // The run is over only when its standard error is closed, which `sleep` would hold open.
    let summary =
        lab.run("monitor in.pcapng --json s.json --events e --hook-timeout 200ms", &hooks);
    assert_has(
        &summary,
        &["--exec took 0 events; it missed", "--webhook took 0 events; it missed"],
    );
    let state = lab.json("s.json");
    assert_eq!(tally(&state, "events"), [1490, 0, 0]);
    for [delivered, failed, missed] in [tally(&state, "exec"), tally(&state, "webhook")] {
        assert_eq!((delivered, failed + missed), (0, 1490));
    }
}

#[test]
fn a_stream_is_not_held_up_by_hooks_or_by_output_that_nobody_reads() {
    let (lab, (url, _)) = (Lab::with_losses((10..3000).step_by(2)), webhook(None));
    let words = "monitor - --listen 0 --events - --json s.json --hook-timeout 300ms";
    let mut running = lab.start(words, &["--exec", "sleep 1000", "--webhook", &url]);
    let mut input = running.child.stdin.take().unwrap();
    input.write_all(&std::fs::read(lab.path("in.pcapng")).unwrap()).unwrap();
    let server = running.server();
    let frames = 4 * 3018 - 1495;
    until(|| (get_json(server, "/state")["totals"]["frames"] == frames).then_some(()));
    running.stop();
    let state = lab.json("s.json");
    assert_eq!(state["phase"], "stopped");
    let events: u64 = state["events"].as_object().unwrap().values().flat_map(Value::as_u64).sum();
    for tally in ["events", "exec", "webhook"].map(|to| tally(&state, to)) {
        assert!(tally[2] > 0 && tally.iter().sum::<u64>() == events, "{tally:?} of {events}");
    }
}
