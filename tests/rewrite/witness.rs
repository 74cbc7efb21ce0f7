//! What other tools say of our output.

use crate::support::{Capture, as_columns, frames, tshark};
use crate::{bytes, public, rewrite, rewrite_saying};
use std::path::Path;

const CHECKED: [&str; 6] = [
    "ip.checksum.status",
    "udp.checksum.status",
    "tcp.checksum.status",
    "gre.checksum.status",
    "icmp.checksum.status",
    "icmpv6.checksum.status",
];
const MAPS: &str = "--pnat 0.0.0.0/0:172.0.0.0/8,[::/0]:[fd77::/16] --ttl 9";

/// For each frame, tshark's verdict on each checksum (1 is right), and its complaints of lengths.
pub fn verdicts(capture: &Path) -> Option<Vec<String>> {
    let mut args = as_columns(CHECKED.into_iter().chain(["ip.bogus_ip_length", "udp.length.bad"]));
    args.extend(["-e", "ipv6.plen_exceeds_framing", "-e", "_ws.short"]);
    for check in ["ip.check_checksum:TRUE", "udp.check_checksum:TRUE", "tcp.check_checksum:TRUE"] {
        args.extend(["-o", check]);
    }
    Some(tshark(capture, &args)?.lines().map(String::from).collect())
}

/// One capture of several, so that tshark starts once.
pub fn joined(names: &[&str]) -> Option<Capture> {
    let paths: Option<Vec<_>> = names.iter().map(|name| public(name)).collect();
    Some(Capture::of_frames(&paths?.iter().flat_map(|path| frames(path)).collect::<Vec<_>>()))
}

pub fn real_traffic() -> Option<Capture> {
    joined(&[
        "encaps/vlan.pcap",
        "encaps/qinq-8021ad.pcap",
        "encaps/mpls.pcap",
        "encaps/nsh-md2-vxlan-gpe.pcap",
        "encaps/geneve-options.pcap",
        "encaps/vxlan.pcap",
        "encaps/gre.pcapng",
        "encaps/erspan-2.pcap",
        "encaps/erspan-3.pcap",
        "encaps/ipv6-ext-headers.pcapng",
        "encaps/ipv6-srh.pcap",
        "encaps/ipv4-fragments.pcap",
        "encaps/ipv6-fragments.pcap",
        "encaps/rocev2-cm-write-read.pcap",
        "int/int21-mx-2-s2-in.pcap",
        "formats/jumbo-7k.pcap",
    ])
}

#[test]
fn tshark_judges_every_checksum_and_length_as_it_did_before() {
    for input in [Capture::of_every_format()].into_iter().chain(real_traffic()) {
        let Some(before) = verdicts(&input) else { return };
        assert!(before.iter().filter(|line| line.contains("1\t1")).count() > 20);
        let growth = "--enet-vlan add --enet-vlan-tag 7 --add-tag";
        for args in [
            format!("{MAPS} --portmap 50000:50001,53:5353 {growth} ipv4-option --set sinc.seq+=9"),
            format!("{MAPS} --tos 0xB9 {growth} ipv6-option --tag-ar 2001:db8::9"),
        ] {
            let after = verdicts(&rewrite(&input, &args)).unwrap();
            for (number, (before, after)) in (1..).zip(before.iter().zip(&after)) {
                assert_eq!(before, after, "frame {number} after {args}");
            }
            assert_eq!(before.len(), after.len());
        }
    }
}

#[test]
fn a_repair_satisfies_tshark_and_changes_only_checksums() {
    let Some(input) = public("encaps/vlan.pcap") else { return };
    let spoiled =
        rewrite(&input, "--set ip.checksum^=1 --set tcp.checksum^=2 --set udp.checksum^=4");
    let repaired = rewrite(&spoiled, "--fixcsum");
    let packets = frames(&spoiled);
    for (before, after) in packets.iter().zip(bytes(&repaired)) {
        let packet = sinckit_wire::Packet::walk(&before.frame(), &Default::default());
        let mut changed = (0..after.len()).filter(|&at| before.bytes[at] != after[at]);
        assert!(changed.all(|at| packet.checksums(&after).any(|one| one.bytes().contains(&at))));
    }
    let has_bad = |capture| Some(verdicts(capture)?.iter().any(|line| line.contains('0')));
    assert_ne!(has_bad(&spoiled), Some(false));
    assert_ne!(has_bad(&repaired), Some(true));
}

#[test]
fn a_repair_leaves_the_udp_checksum_of_a_fragment_alone() {
    let Some(input) = public("encaps/ipv4-fragments.pcap") else { return };
    let (repaired, said) = rewrite_saying(&input, "--fixcsum");
    assert_eq!(bytes(&repaired), bytes(&input));
    assert!(said.contains("1 frame cut short or a first fragment"), "{said}");
}

#[test]
fn tcprewrites_flags_give_tcprewrites_bytes() {
    let input = Capture::of_packets(&["ip: 4", "headers: [ip, tcp], payload: 9", "ip: 6"]);
    let theirs = Capture::named("theirs.pcap");
    for args in [
        "--pnat=198.18.0.0/16:10.77.0.0/16,[2001:2::/48]:[fd00::/48] --portmap=50000-50009:80,62000:81",
        "--srcipmap=198.18.0.0/15:10.0.0.0/24 --dstipmap=198.19.255.254/32:10.9.9.9/32",
        "--enet-smac=02:00:00:00:00:aa --enet-dmac=02:00:00:00:00:bb --ttl=-7 --tos=185 -C",
        "--enet-subsmac=02:00:00:00:00:01,02:00:00:00:00:cc --tclass=46 --flowlabel=77 -C",
        "--enet-vlan=add --enet-vlan-tag=40 --enet-vlan-pri=4 --enet-vlan-cfi=1",
    ] {
        let mut peer = std::process::Command::new("tcprewrite");
        peer.args(args.split(' ')).arg("-i").arg(&input.path).arg("-o").arg(&theirs.path);
        let Ok(status) = peer.status() else { return eprintln!("skipped: no tcprewrite") };
        assert!(status.success());
        let [ours, mut theirs] = [bytes(&rewrite(&input, args)), bytes(&theirs)];
        // tcprewrite 4.4 gives every IPv6 frame the MACs of a multicast.
        theirs[2][..12].copy_from_slice(&ours[2][..12]);
        assert_eq!(ours, theirs, "{args}");
    }
}
