//! Programs of others take our tunnels for what they are: Open vSwitch, and tshark by itself.

use crate::lab::{Host, Lab, Running, SINCKIT, wait_until};
use sinckit_replay::Reader;
use sinckit_wire::{Item, Source, TunnelKind};
use std::io::Write;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// Each carrier over each version of IP, from one host.
const HOSTS: &str = "
traffic:
  - sequencer: {group: 1, sources: 1, requests: 2, carrier: udp, loopback: false}
  - sequencer: {group: 2, sources: 1, requests: 2, carrier: ip, loopback: true}
  - sequencer: {group: 3, sources: 1, requests: 2, carrier: rocev2, loopback: true}
  - reduce: {group: 4, sources: 1, rounds: 2, elements: 9, ip: 6, carrier: udp, loopback: true}
  - reduce: {group: 5, sources: 1, rounds: 2, elements: 9, ip: 6, carrier: ip}
  - reduce: {group: 6, sources: 1, rounds: 2, elements: 9, ip: 6, carrier: rocev2}";
const PACKETS: usize = 12;
const HOST_MAC: &str = "02:00:00:00:00:01";
const DESTINATION_MAC: &str = "02:00:00:ff:00:01";

fn is_installed(program: &str) -> bool {
    let is_there = Command::new(program).arg("--version").output().is_ok();
    if !is_there {
        // Written past the capture of the test's output.
        let _ = writeln!(std::io::stderr(), "skipped a witness: {program} is not installed");
    }
    is_there
}

fn run(folder: &Path, program: &str, arguments: &str) -> String {
    let mut command = Command::new(program);
    // With these, tshark finds none of the user's plugins and preferences.
    command.env("HOME", folder).env("XDG_CONFIG_HOME", folder).current_dir(folder);
    let output = command.args(arguments.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn frames(path: &Path) -> Vec<Vec<u8>> {
    let (mut reader, mut frames) = (Reader::open(path, 0).unwrap(), Vec::new());
    while reader.advance().unwrap() {
        if let Item::Frame(frame) = reader.item() {
            frames.push(frame.bytes.to_vec());
        }
    }
    frames.sort();
    frames
}

/// Open vSwitch with its database, sockets and logs in the lab's folder.
struct OpenVswitch<'a> {
    host: &'a Host,
    folders: String,
    _daemons: Vec<Running>,
}

impl<'a> OpenVswitch<'a> {
    fn start(lab: &Lab, host: &'a Host) -> Self {
        let folders = ["RUNDIR", "DBDIR", "LOGDIR", "SYSCONFDIR"];
        let folders = folders.map(|name| format!("OVS_{name}=\"$PWD\"")).join(" ");
        host.run(&format!("env {folders} ovsdb-tool create conf.db"), 0);
        let database =
            host.start(&format!("env {folders} ovsdb-server conf.db --remote=punix:db.sock"));
        wait_until("the database", || lab.path("db.sock").exists());
        host.run(&format!("env {folders} ovs-vsctl --no-wait init"), 0);
        let switch = host.start(&format!("env {folders} ovs-vswitchd --pidfile --disable-system"));
        Self { host, folders, _daemons: vec![switch, database] }
    }

    fn sh(&self, script: &str) -> String {
        self.host.sh(&format!("export {}\n{script}", self.folders))
    }
}

#[test]
fn open_vswitch_takes_the_host_s_packet_out_of_nsh_and_geneve() {
    let Some(lab) = Lab::new().filter(|_| is_installed("ovs-vswitchd")) else { return };
    let (tester, middle) = (lab.host(), lab.host());
    lab.cable((&tester, "tunnel"), (&middle, "p0"), 1600);
    lab.cable((&tester, "plain"), (&middle, "p1"), 1600);
    let ovs = OpenVswitch::start(&lab, &middle);
    // A tunnel ends at the address of the bridge `outer`, and its packets appear in `inner`.
    ovs.sh(&format!(
        "ovs-vsctl add-br outer -- set bridge outer datapath_type=netdev \
           other-config:hwaddr={DESTINATION_MAC} -- add-port outer p0
         ip address add 192.0.2.4/24 dev outer; ip link set outer up
         ovs-vsctl add-br inner -- set bridge inner datapath_type=netdev fail-mode=secure \
           -- add-port inner p1 \
           -- add-port inner geneve -- set interface geneve type=geneve \
              options:remote_ip=192.0.2.3 options:key=1 \
           -- add-port inner gpe -- set interface gpe type=vxlan options:remote_ip=192.0.2.3 \
              options:key=1 options:exts=gpe options:dst_port=4790 options:packet_type=ptap \
           -- add-port inner down -- set interface down type=patch options:peer=up \
           -- add-port outer up -- set interface up type=patch options:peer=down
         ovs-ofctl add-tlv-map inner '{{class=0xff62,type=1,len=16}}->tun_metadata0'"
    ));
    // Each rule takes only what has a Group ID up to 7 and one source in its copy.
    let copy = "nsh_mdtype=1,nsh_spi=62000,nsh_c1=0/0xfefffff8,nsh_c2=0x10000";
    let option = "0x00000000000100000000000000000000/0xfefffff8ffffffff0000000000000000";
    let onward = format!(
        "encap(ethernet),set_field:{HOST_MAC}->eth_src,set_field:{DESTINATION_MAC}->eth_dst,p1"
    );
    ovs.sh(&format!(
        "add() {{ ovs-ofctl -O OpenFlow13 add-flow \"$@\"; }}
         ovs-ofctl del-flows outer
         add outer 'in_port=p0,ip,actions=LOCAL'
         add outer 'in_port=p0,dl_type=0x894f,actions=up'
         add inner 'in_port=geneve,tun_metadata0={option},actions=p1'
         add inner 'in_port=gpe,packet_type=(1,0x894f),{copy},actions=decap(),{onward}'
         add inner 'in_port=down,dl_type=0x894f,{copy},actions=decap(),decap(),{onward}'"
    ));
    wait_until("the tunnels' address", || {
        ovs.sh("ovs-appctl ovs/route/show").contains("192.0.2.4")
    });

    lab.write("hosts.yaml", HOSTS);
    tester.run("sinckit gen hosts.yaml -o hosts.pcap", 0);
    let sent = frames(&lab.path("hosts.pcap"));
    assert_eq!(sent.len(), PACKETS);
    for kind in ["nsh", "nsh-ethernet", "geneve-ethernet"] {
        let wrap = format!("--role ingress-proxy --tunnel {kind} --in hosts.pcap -o {kind}.pcap");
        tester.run(&format!("sinckit switch {wrap}"), 0);
        assert_ne!(frames(&lab.path(&format!("{kind}.pcap"))), sent);
        let record = format!(
            "timeout 60 tcpdump -Z root --immediate-mode -i plain -c {PACKETS} -w out.pcap"
        );
        let recording = tester.start(&record).wait_for("listening");
        tester.run(&format!("tcpreplay -q -i tunnel {kind}.pcap"), 0);
        recording.finish(0);
        assert_eq!(frames(&lab.path("out.pcap")), sent, "{kind}");
    }
}

/// For each frame, its protocols and what tshark has against it.
fn tshark_s_view(folder: &Path, file: &str) -> Vec<(String, String)> {
    // Without the plugin, the copy under a label would be taken for a pseudowire, and some
    // SINC headers for DNS.
    let options = "-o ip.check_checksum:TRUE -o udp.check_checksum:TRUE \
                   -d mpls.label==62000,data -d udp.port==62000,data";
    let fields = "-e frame.protocols -e _ws.expert.message -e _ws.malformed";
    let text = run(folder, "tshark", &format!("-r {file} {options} -T fields {fields}"));
    let rows = text.lines().filter_map(|line| line.split_once('\t'));
    rows.map(|(protocols, faults)| (protocols.into(), faults.trim().into())).collect()
}

#[test]
fn tshark_without_the_plugin_finds_no_fault_in_any_tunnel() {
    if !is_installed("tshark") {
        return;
    }
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    let sinckit = |arguments: &str| run(folder, SINCKIT, arguments);
    std::fs::write(folder.join("hosts.yaml"), HOSTS).unwrap();
    sinckit("gen hosts.yaml -o hosts.pcap");
    let (mut files, mut expected) = (Vec::new(), Vec::new());
    for (&kind, own) in TunnelKind::ALL.iter().zip([
        "nsh:ip",
        "ethertype:nsh:ip",
        "ethertype:mpls",
        "udp:geneve:ip",
        "udp:geneve:eth",
        "udp:lisp-data:ip",
    ]) {
        let over_ipv6 = "ingress: '2001:db8::3', egress: '2001:db8::4', labels: [100, 200]";
        for (version, addresses) in [(4, ""), (6, over_ipv6)] {
            let (name, tunnel) =
                (format!("{kind}-{version}"), format!("tunnel: {{kind: {kind}, {addresses}}}"));
            std::fs::write(folder.join("setup.yaml"), &tunnel).unwrap();
            std::fs::write(folder.join("crafted.yaml"), tunnel + HOSTS).unwrap();
            sinckit(&format!("gen crafted.yaml -o {name}-crafted.pcap"));
            sinckit(&format!(
                "switch --role ingress-proxy --setup setup.yaml --in hosts.pcap -o {name}-wrapped.pcap"
            ));
            sinckit(&format!("switch --in {name}-wrapped.pcap -o {name}-results.pcap"));
            for made in ["crafted", "wrapped", "results"] {
                files.push(format!("{name}-{made}.pcap"));
                expected.extend([own; PACKETS]);
            }
        }
    }
    run(folder, "mergecap", &format!("-a -w all.pcapng {}", files.join(" ")));
    let seen = tshark_s_view(folder, "all.pcapng");
    assert_eq!(seen.len(), expected.len());
    for (index, ((protocols, faults), own)) in seen.iter().zip(expected).enumerate() {
        let is_sound = protocols.contains(own) && faults.is_empty();
        assert!(is_sound, "{}: {protocols}: {faults}", files[index / PACKETS]);
    }

    sinckit("switch --role ingress-proxy --fault outer-checksum --in hosts.pcap -o bad.pcap");
    assert!(
        tshark_s_view(folder, "bad.pcap").iter().all(|(_, faults)| faults.contains("checksum"))
    );
}
