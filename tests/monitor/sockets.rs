//! The collector of reports, and the HTTP server.

use crate::lab::*;
use serde_json::json;
use sinckit_replay::Reader;
use sinckit_wire::{Item, Packet, Profile, Source};
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream, UdpSocket};
use std::path::Path;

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
