//! `switch --port` between hosts that use the kernel's own stack, offloads and all.

use crate::lab::{Running, wait_until};
use crate::line::{DESTINATION, Line, granted, ticket};
use sinckit_wire::TunnelKind;

/// So that no batch times out while a busy machine starts the next sender.
const PATIENT: &str = "sinc: {timeout: 60s, slack: 60s, retain: 60s}";

/// The part of a source in a sum of two, with L=0.
fn part(source: u16, value: u32) -> String {
    format!("000000070002{source:04x}0000000101010000{value:08x}")
}

/// Their result, which is built from that of source 1.
fn sum(value: u32) -> String {
    format!("02000007000200010000000101010000{value:08x}")
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().filter(|&line| line != "listening").collect()
}

fn line() -> Option<Line> {
    Line::with_destination_on("p1").inspect(|line| line.lab.write("patient.yaml", PATIENT))
}

impl Line {
    /// Its process id is in the file `pid`.
    fn switch(&self, arguments: &str) -> Running {
        let command = format!("sh -c 'echo $$ > pid; exec sinckit switch {arguments}'");
        self.middle.start(&command).wait_for("ready")
    }

    fn serve(&self, messages: usize) -> Running {
        self.destination.start(&format!("python3 host.py serve {messages}")).wait_for("listening")
    }
}

#[test]
fn it_computes_for_real_sockets_and_sums_up_at_ctrl_c() {
    let Some(line) = line() else { return };
    let switch = line.switch("--port p0 --port p1 --profile patient.yaml");
    let server = line.serve(1);
    line.source("send", &[part(0, 40), part(1, 2)]);
    assert_eq!(lines(&server.finish(0)), [sum(42)]);
    assert_eq!(lines(&line.source("ask", &[ticket(1), ticket(2)])), [granted(1, 0), granted(2, 1)]);
    let said = switch.interrupt(0);
    assert!(said.contains("sinckit: p0: ") && said.contains("sinckit: p1: "), "{said}");
    assert!(said.ends_with("out, 0 dropped unread, 0 not sent\n"), "{said}");
    assert!(!said.contains("warning"), "{said}");
}

#[test]
fn tcp_and_ipv6_cross_it_although_their_checksums_were_left_to_the_nic() {
    let Some(line) = line() else { return };
    let _switch = line.switch("--port p0 --port p1");
    for (host, address) in [(&line.source, 1), (&line.destination, 2)] {
        host.sh(&format!(
            "echo 0 > /proc/sys/net/ipv6/conf/eth0/disable_ipv6
             ip address add 2001:db8::{address}/64 dev eth0 nodad"
        ));
    }
    line.lab.write(
        "echo.py",
        "import socket\nserver = socket.create_server(('', 7), family=socket.AF_INET6)\n\
         print('listening', flush=True)\npeer = server.accept()[0]\npeer.send(peer.recv(99))",
    );
    line.lab.write(
        "call.py",
        "import socket\npeer = socket.create_connection(('2001:db8::2', 7), 50)\n\
         peer.send(b'hello')\nprint(peer.recv(99).decode())",
    );
    let _server = line.destination.start("python3 echo.py").wait_for("listening");
    assert_eq!(line.source.run("python3 call.py", 0), "hello\n");
    let answer = line.source.run(&format!("python3 host.py ask 2001:db8::2 {}", ticket(1)), 0);
    assert_eq!(lines(&answer), [granted(1, 0)]);
}

#[test]
fn a_lonely_contribution_times_out_but_a_batch_that_is_read_late_does_not() {
    let Some(line) = line() else { return };
    line.lab.write("quick.yaml", "sinc: {timeout: 500ms}");
    let _switch = line.switch("--port p0 --port p1 --profile quick.yaml");
    let server = line.serve(1);
    line.source("send", &[part(0, 7)]);
    assert_eq!(lines(&server.finish(0)), [part(0, 7)]);

    // The ticket's answer shows that the switch holds the first part when it is stopped.
    line.lab.write(
        "stall.py",
        "import os, signal, socket, sys, time\n\
         host, switch = socket.socket(type=socket.SOCK_DGRAM), int(open('pid').read())\n\
         to, first, ticket, second = (sys.argv[1], 62000), *map(bytes.fromhex, sys.argv[2:])\n\
         host.sendto(first, to); host.sendto(ticket, to); host.recv(99)\n\
         os.kill(switch, signal.SIGSTOP); host.sendto(second, to)\n\
         time.sleep(0.7); os.kill(switch, signal.SIGCONT)",
    );
    let server = line.serve(1);
    let messages = [part(0, 40), ticket(1), part(1, 2)].join(" ");
    line.source.run(&format!("python3 stall.py {DESTINATION} {messages}"), 0);
    assert_eq!(lines(&server.finish(0)), [sum(42)]);
}

#[test]
fn sighup_reads_the_setup_again_and_a_bad_one_changes_nothing() {
    let Some(line) = line() else { return };
    let setup = |value: &str| {
        let groups =
            format!("groups: {{8: {{registers: [{{key: 5, type: u32, value: {value}}}]}}}}");
        line.lab.write("setup.yaml", &format!("ports: [interface: p0, interface: p1]\n{groups}"));
    };
    setup("100");
    let switch = line.switch("--setup-ports --setup setup.yaml");
    assert_eq!(lines(&line.source("ask", &[ticket(1)])), [granted(1, 100)]);
    for (value, said, readies, seq, next) in
        [("500", "", 2, 1, 500), ("x", "stays in force", 2, 2, 501)]
    {
        setup(value);
        line.middle.sh("kill -HUP $(cat pid)");
        wait_until("the setup to be read", || {
            switch.text().contains(said) && switch.text().matches("ready").count() == readies
        });
        assert_eq!(lines(&line.source("ask", &[ticket(seq)])), [granted(seq, next)]);
    }
    assert!(switch.text().contains("setup.yaml"), "{}", switch.text());
}

#[test]
fn a_fault_shows_live_and_what_is_held_leaves_at_the_end() {
    let Some(line) = line() else { return };
    let mut switch = line.switch("--port p0 --port p1 --profile patient.yaml --fault returns-new");
    let server = line.serve(1);
    line.source("send", &[part(0, 7)]);
    assert_eq!(lines(&line.source("ask", &[ticket(1)])), [granted(1, 1)]);
    switch.signal("TERM");
    assert!(switch.finish(0).contains("frames in"));
    assert_eq!(lines(&server.finish(0)), [part(0, 7)]);
}

#[test]
fn frames_above_the_mtu_are_named_and_counted() {
    let Some(line) = line() else { return };
    let switch = line.switch("--port p0 --port p1");
    line.source("ask", &[ticket(1)]);
    // UDP_SEGMENT leaves the splitting to the NIC, which a veth never does.
    line.lab.write(
        "burst.py",
        "import socket\nhost = socket.socket(type=socket.SOCK_DGRAM)\n\
         host.setsockopt(socket.IPPROTO_UDP, 103, 1000)\nhost.sendto(bytes(4000), ('192.0.2.2', 9))",
    );
    line.source.run("python3 burst.py", 0);
    assert_eq!(lines(&line.source("ask", &[ticket(2)])), [granted(2, 1)]);
    let said = switch.interrupt(0);
    for words in ["p0 handed over a frame of 4042 bytes", "ethtool -K p0", "1 came in above"] {
        assert!(said.contains(words), "{said}");
    }
    assert!(said.ends_with(" 1 not sent\n"), "{said}");
}

#[test]
fn a_whole_path_of_roles_serves_the_hosts_in_every_tunnel() {
    let Some(line) = line() else { return };
    for (near, far) in [("a0", "a1"), ("b0", "b1"), ("c0", "c1")] {
        line.lab.cable((&line.middle, near), (&line.middle, far), 1600);
    }
    // The switch leaves group 8 to the destination.
    line.lab.write("setup.yaml", "{groups: {7: {}}, way_back: {mpls_label: 77, nsh_spi: 78}}");
    for kind in TunnelKind::ALL {
        let nodes = [
            format!("--port p0 --port a0 --role ingress-proxy --tunnel {kind}"),
            "--port a1 --port b0".into(),
            format!("--port b1 --port c0 --role egress-proxy --tunnel {kind}"),
            "--port c1 --port p1 --role destination".into(),
        ];
        let lab = "--setup setup.yaml --profile patient.yaml";
        let _nodes = nodes.map(|node| line.switch(&format!("{node} {lab}")));
        let server = line.serve(1);
        line.source("send", &[part(0, 40), part(1, 2)]);
        assert_eq!(lines(&server.finish(0)), [sum(42)], "{kind}");
        let of_group_7 = |message: String| message.replacen("08", "07", 1);
        let answers = line.source("ask", &[ticket(1), of_group_7(ticket(1))]);
        for expected in [granted(1, 0), of_group_7(granted(1, 0))] {
            assert!(answers.contains(&expected), "{kind}: {answers}");
        }
    }
}

#[test]
fn it_ends_by_itself_and_refuses_ports_that_cannot_work() {
    let Some(line) = line() else { return };
    let said = line.middle.run("sinckit switch --port p0 --port p1 --duration 50ms", 0);
    assert!(said.starts_with("sinckit: ready: switch on p0, p1\n"), "{said}");
    assert!(said.ends_with("0 frames in, 0 out, 0 dropped unread, 0 not sent\n"), "{said}");
    line.middle.sh("ip link set lo up");
    line.lab.write("files.yaml", "ports: [interface: p0, file: b.pcap]");
    for (arguments, complaint) in [
        ("--port p0 --port p9", "p1"),
        ("--port p0 --port p0", "given for two ports"),
        ("--port lo", "its own frames"),
        ("--setup-ports", "needs a --setup file"),
        ("--setup-ports --setup files.yaml", "port 2 of the setup has no `interface`"),
        ("--setup files.yaml", "required"),
    ] {
        let said = line.middle.run(&format!("sinckit switch {arguments}"), 2);
        assert!(said.contains(complaint) && !said.contains("ready"), "{arguments}: {said}");
    }
}
