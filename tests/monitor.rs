//! `sinckit monitor`, as its user runs it. Every server and client is on 127.0.0.1.
#![cfg(unix)]

use serde_json::{Value, json};
use sinckit_replay::{Marks, Reader, Writer};
use sinckit_wire::{Frame, Item, Packet, Profile, Source};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

/// Only a test that fails waits so long.
const PATIENCE: Duration = Duration::from_secs(120);

struct Lab(tempfile::TempDir);

impl Lab {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `in.pcapng`, in which source 3 skips each of these rounds.
    fn with_losses(rounds: impl Iterator<Item = u32>) -> Self {
        let (lab, rounds) = (Self::new(), Vec::from_iter(rounds));
        let (total, impair) =
            (rounds.last().unwrap() + 20, format!("source: 3, round: {rounds:?}"));
        let reduce = format!("group: 7, rounds: {total}, impair: {{loss: {{{impair}}}}}");
        lab.write("s.yaml", &format!("traffic: [reduce: {{{reduce}}}]"));
        lab.run("gen s.yaml -o in.pcapng", &[]);
        lab
    }

    /// With `in.pcapng`, the reports of an incast at h5 that has not ended, and `cluster.yaml`.
    fn with_incast() -> Self {
        let lab = Self::new();
        lab.write(
            "s.yaml",
            include_str!("../examples/sim/int.yaml").replace("300kB", "1MB").as_str(),
        );
        lab.write(
            "cluster.yaml",
            &include_str!("../examples/latency/cluster.yaml").replace(", via: [4/2, 5/2]", ""),
        );
        lab.run("sim s.yaml -o in.pcapng --link h1-*", &[]);
        lab
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn command(&self, words: &str, more: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sinckit"));
        command.current_dir(self.0.path()).args(words.split(' ')).args(more);
        command
    }

    fn attempt(&self, words: &str, more: &[&str]) -> assert_cmd::assert::Assert {
        assert_cmd::Command::from_std(self.command(words, more)).timeout(PATIENCE).assert()
    }

    #[track_caller]
    fn run(&self, words: &str, more: &[&str]) -> String {
        String::from_utf8(self.attempt(words, more).success().get_output().stdout.clone()).unwrap()
    }

    fn start(&self, words: &str, more: &[&str]) -> Running {
        let mut command = self.command(words, more);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, (sender, messages)) = (command.spawn().unwrap(), mpsc::channel());
        let lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        thread::spawn(move || lines.for_each(|line| drop(sender.send(line))));
        Running { child, messages }
    }
}

struct Running {
    child: Child,
    messages: Receiver<String>,
}

impl Running {
    /// What follows `words` in the next message that has them.
    #[track_caller]
    fn says(&self, words: &str) -> String {
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect(words);
            if let Some((_, rest)) = message.split_once(words) {
                return rest.into();
            }
        }
    }

    fn server(&self) -> SocketAddr {
        self.says("serving on http://").trim_end_matches('/').parse().unwrap()
    }

    /// Presses Ctrl-C. Standard output is read only once it has ended.
    #[track_caller]
    fn stop(mut self) -> String {
        let kill = format!("kill -INT {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert!(until(|| self.child.try_wait().unwrap()).success());
        std::io::read_to_string(self.child.stdout.take().unwrap()).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[track_caller]
fn until<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Some(outcome) => return outcome,
            None => assert!(start.elapsed() < PATIENCE, "it never happened"),
        }
        thread::sleep(Duration::from_millis(10));
    }
}

/// The status and the body.
fn ask(server: SocketAddr, request: &str) -> (u16, String) {
    let mut stream = TcpStream::connect(server).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let answer = std::io::read_to_string(stream).unwrap();
    (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
}

fn get(server: SocketAddr, path: &str) -> (u16, String) {
    ask(server, &format!("GET {path} HTTP/1.1\r\nHost: {server}\r\n\r\n"))
}

fn get_json(server: SocketAddr, path: &str) -> Value {
    serde_json::from_str(&get(server, path).1).unwrap()
}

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

/// The payloads of a capture's datagrams.
fn datagrams(capture: &Path) -> Vec<Vec<u8>> {
    let (mut reader, mut payloads) = (Reader::open(capture, 0).unwrap(), Vec::new());
    while reader.advance().unwrap() {
        let Item::Frame(frame) = reader.item() else { continue };
        let packet = Packet::walk(&frame, &Profile::default());
        let udp = packet.layers().iter().find(|it| it.kind == sinckit_wire::LayerKind::Udp);
        payloads.extend(udp.map(|udp| frame.bytes[udp.payload()..udp.end()].to_vec()));
    }
    payloads
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

fn lines(text: &str) -> Value {
    text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

/// Delivered, failed and missed.
fn tally(state: &Value, to: &str) -> [u64; 3] {
    let delivery = state["deliveries"].as_array().unwrap().iter().find(|it| it["to"] == to);
    ["delivered", "failed", "missed"].map(|key| delivery.unwrap()[key].as_u64().unwrap())
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in\n{text}"));
}

#[test]
fn a_stall_is_in_the_summary_the_state_the_events_and_the_metrics() {
    let lab = Lab::with_losses([280].into_iter());
    let summary = lab.run("monitor in.pcapng --json s.json --events e.jsonl --metrics m.prom", &[]);
    let stall = "group 7 stalled at SeqNum 280: source 3's contribution was lost";
    let lost = ["No frame was dropped.", "Nothing was evicted."];
    assert_has(&summary, &["1,199 frames", stall, lost[0], lost[1], "--events took 2 events."]);

    let state = lab.json("s.json");
    assert_eq!((&state["schema"], &state["phase"]), (&json!(1), &json!("ended")));
    assert_eq!(state["groups"]["rows"][0]["batches"]["timed_out"], 1);
    let events = lines(&lab.read("e.jsonl"));
    assert_eq!(column(&events, "event"), json!(["stall", "resumed"]));
    assert_eq!(column(&events, "seq"), json!([280, 280]));
    assert_eq!(events[0]["suspects"][0]["source"], 3);
    assert_has(
        &lab.read("m.prom"),
        &[
            "\nsinckit_frames_total 1199\n",
            "\nsinckit_group_batches_total{group=\"7\",ending=\"timed-out\"} 1\n",
            "\nsinckit_events_total{kind=\"stall\"} 1\n",
            "\n# EOF\n",
        ],
    );
    let picked = lab.run("monitor in.pcapng --events - --kind resumed,finding", &[]);
    assert_eq!(lines(&picked), json!([events[1]]));
}

#[test]
fn each_event_has_a_listed_kind_a_sentence_and_no_key_twice() {
    let lab = Lab::new();
    lab.write("s.yaml", "traffic: [reduce: {rounds: 120, loopback: true}]");
    lab.run("gen s.yaml -o in.pcapng", &[]);
    lab.run("switch --in in.pcapng -o out.pcapng --fault bit-flip", &[]);
    for (input, kinds) in [
        ("--demo --no-verify", &["stall", "notification", "hot-spot", "latency"][..]),
        ("in.pcapng out.pcapng", &["finding"]),
    ] {
        let text = lab.run(&format!("monitor {input} --events - --json s.json"), &[]);
        let (counted, events) = (lab.json("s.json")["events"].clone(), lines(&text));
        let events = events.as_array().unwrap();
        for (kind, count) in counted.as_object().unwrap() {
            assert_eq!(*count, events.iter().filter(|it| it["event"] == **kind).count(), "{kind}");
        }
        kinds.iter().for_each(|kind| assert_ne!(counted[kind], 0, "{kind}"));
        for (line, event) in text.lines().zip(events) {
            assert!(event["text"].as_str().unwrap().contains(' '), "{line}");
            let keys = |text: &str| text.matches("\":").count();
            assert_eq!(keys(line), keys(&event.to_string()), "{line}");
        }
    }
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

#[test]
fn collected_reports_give_the_paths_of_their_capture_and_ctrl_c_loses_none() {
    let lab = Lab::with_incast();
    lab.run("monitor in.pcapng --json file.json", &[]);
    let running = lab.start("monitor --collect 0 --json live.json", &[]);
    let collector: SocketAddr = running.says("listening on udp ").parse().unwrap();
    assert!(collector.ip().is_loopback());
    let (socket, reports) =
        (UdpSocket::bind("127.0.0.1:0").unwrap(), datagrams(&lab.path("in.pcapng")));
    for report in &reports {
        socket.send_to(report, collector).unwrap();
    }
    assert_has(&running.stop(), &[&format!("{} telemetry reports", reports.len())]);

    let paths = |name| {
        let rows = &lab.json(name)["fabric"]["paths"]["rows"];
        ["nodes", "packets", "latency"].map(|key| column(rows, key))
    };
    assert!(paths("file.json")[0].as_array().unwrap().len() > 1);
    assert_eq!(paths("live.json"), paths("file.json"));
}

#[test]
fn a_duration_ends_a_quiet_collector() {
    let summary = Lab::new().run("monitor --collect 0 --duration 100ms", &[]);
    assert_has(&summary, &["no frames", "No frame was dropped."]);
}

#[test]
fn the_advice_leads_away_from_an_incast() {
    let lab = Lab::with_incast();
    let running = lab.start("monitor in.pcapng --cluster cluster.yaml --listen 0", &[]);
    let server = running.server();
    assert!(server.ip().is_loopback());
    running.says("has ended");

    let costs = get_json(server, "/costs")["costs"].clone();
    assert_eq!(column(&costs, "node"), json!(["h3", "h4", "h5", "h6", "h4", "h5"]));
    assert_eq!(column(&costs, "latency_cost"), json!([100, 100, 1000, 100, 100, 100]));
    let advice = get_json(server, "/advice?network=1");
    assert_eq!(column(&advice["networks"][0]["nodes"], "node"), json!(["h3", "h4", "h6", "h5"]));
    let alarm = &advice["alarms"][0];
    assert_eq!((&alarm["port"], &alarm["affected"]), (&json!("3/0"), &json!(["weather"])));
    assert_eq!(alarm["moves"][0]["to"], "h3");
    assert_eq!(column(&advice["networks"], "place"), json!(["h4"]));
    assert_eq!(get_json(server, "/advice?network=1"), advice, "asking changes nothing");
    assert_has(&get(server, "/metrics").1, &["\nsinckit_port_congested{port=\"3/0\"} 1"]);
    assert_has(&running.stop(), &["--listen answered"]);
}

#[test]
fn idle_clients_and_bad_requests_hold_up_nobody() {
    let lab = Lab::new();
    let running = lab.start("monitor --collect 0 --listen 0", &[]);
    let server = running.server();
    let mut idle = [(); 3].map(|()| TcpStream::connect(server).unwrap());
    idle[0].write_all(b"GET /met").unwrap();
    let long = format!("GET / HTTP/1.1\r\nLong: {}\r\n\r\n", "x".repeat(20_000));
    for (request, status) in [
        ("GET /nowhere HTTP/1.1\r\n\r\n", 404),
        ("GET /advice?network=9 HTTP/1.1\r\n\r\n", 404),
        ("GET /advice?net=1 HTTP/1.1\r\n\r\n", 400),
        ("POST /advice HTTP/1.1\r\n\r\n", 405),
        ("good morning\r\n\r\n", 400),
        (&long, 431),
    ] {
        assert_eq!(ask(server, request).0, status, "{request}");
    }
    assert_eq!(ask(server, "HEAD /metrics HTTP/1.0\r\n\r\n"), (200, String::new()));
    let [gone, mut staying @ ..] = idle;
    drop(gone);
    until(|| (get_json(server, "/state")["requests"]["unanswered"] != 0).then_some(()));
    assert_has(&running.stop(), &["got no answer"]);
    assert_eq!(staying[0].read(&mut [0]).unwrap_or(0), 0);
}

#[test]
fn a_crowd_of_groups_is_evicted_aloud_and_has_few_series() {
    let lab = Lab::new();
    let fields = "fields: {sinc.group: {increment: {start: 1}}}";
    lab.write("s.yaml", &format!("traffic: [reduce: {{sources: 1, rounds: 66000, {fields}}}]"));
    lab.run("gen s.yaml -o in.pcapng", &[]);
    assert_has(&lab.run("monitor in.pcapng --metrics m --no-verify", &[]), &["evicted 464 groups"]);
    let metrics = lab.read("m");
    assert_has(&metrics, &["sinckit_evicted_total{table=\"groups\"} 464\n"]);
    assert_eq!(metrics.matches("sinckit_group_stalled{").count(), 256);
}

#[test]
fn bad_usage_is_named_and_writes_nothing() {
    let (lab, taken) =
        (Lab::with_losses([5].into_iter()), TcpListener::bind("127.0.0.1:0").unwrap());
    for (words, named) in [
        ("s.yaml", "s.yaml"),
        ("in.pcapng --kind stal", "stall"),
        ("in.pcapng --duration 1", "--duration is for a live input"),
        ("in.pcapng --json in.pcapng", "is also an input"),
        ("in.pcapng --json no/s.json", "there is no folder no"),
        ("in.pcapng --json - --metrics -", "given twice"),
        ("in.pcapng --webhook https://127.0.0.1/", "no TLS"),
        ("in.pcapng --webhook 127.0.0.1", "write it like http://"),
        (&format!("in.pcapng --listen {}", taken.local_addr().unwrap()), "cannot listen on 127"),
    ] {
        let run = lab.attempt(&format!("monitor {words} --events e"), &[]).code(2);
        assert_has(&String::from_utf8_lossy(&run.get_output().stderr), &[named]);
        assert!(!lab.path("e").exists(), "{words}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn events_that_cannot_be_written_are_an_error() {
    let run =
        Lab::with_losses([5].into_iter()).attempt("monitor in.pcapng --events /dev/full", &[]);
    let output = run.code(2).get_output().clone();
    assert_has(&String::from_utf8_lossy(&output.stdout), &["failed on 2"]);
}

#[test]
fn the_public_captures_give_their_paths_and_latencies() {
    let Some(corpus) = std::env::var_os("SINCKIT_CORPUS") else { return };
    let lab = Lab::new();
    lab.write(
        "wide.yaml",
        "int: {hop_layouts: [fields: [node_id: 32, ingress_port: 32, egress_port: 32, latency: 32,
          queue_id: 8, queue_occupancy: 24, ingress_ts: 32, egress_ts: 32, reserved: 32,
          reserved: 32, reserved: 32]]}",
    );
    // The latencies are those of the last frame, by node.
    let (three, four) = ("int21-md-reports-3hops.pcapng", "int10-reports-4hops.pcap");
    for (name, profile, paths, latencies) in [
        ("int05-report-tcp.pcap", "", json!([[1, 3, 2]]), json!([null, null, null])),
        ("int-draft-vxlan-gpe-empty.pcap", "", json!([]), json!([])),
        ("int-draft-vxlan-gpe-1hop.pcap", "", json!([[589549]]), json!([273])),
        (three, "", json!([[5, 4, 3]]), json!([2300, 595, 913])),
        (four, "", json!([[1, 2, 3, 4]]), json!([null, null, null, null])),
        (
            four,
            " --profile wide.yaml",
            json!([[1, 2, 3, 4]]),
            json!([377686, 3760, 2223, 2355113674u32]),
        ),
        ("int21-mx-report-node1.pcap", "", json!([[1]]), json!([45190197])),
        ("int21-mx-3-s2-out.pcap", "", json!([]), json!([])),
    ] {
        let path = Path::new(&corpus).join("public/int").join(name);
        lab.run(&format!("monitor --json s.json{profile}"), &[path.to_str().unwrap()]);
        let fabric = &lab.json("s.json")["fabric"];
        assert_eq!(column(&fabric["paths"]["rows"], "nodes"), paths, "{name}");
        assert_eq!(column(&fabric["ports"]["rows"], "latency"), latencies, "{name}");
    }
}
