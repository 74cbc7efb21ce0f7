//! Maps, and fields that are set by name.

use crate::support::{Capture, assert_has, frames, rows};
use crate::{bytes, public, refusal, rewrite, rewrite_saying};

/// Edits a packet, and expects the bytes of the one that `wanted` crafts.
#[track_caller]
fn assert_becomes(given: &str, args: &str, wanted: &str) {
    let [given, wanted] = [given, wanted].map(|keys| Capture::of_packets(&[keys]));
    assert_eq!(bytes(&rewrite(&given, args)), bytes(&wanted), "{args}");
}

#[test]
fn a_field_that_is_set_gives_the_packet_that_was_crafted_with_it() {
    let tunnel = "headers: [ipv6, udp, geneve, copy, ip, udp, bth], type: f32";
    for (args, keys) in [
        ("--set sinc.seq+=7 --set sinc.seq-=8", "values: [1, 2], seq: 0xFFFFFFFF"),
        ("--groupmap 1:9", "values: [1, 2], group: 9"),
        ("--set sinc.copy.done=true", "values: [1, 2], fields: {sinc.copy.done: 1}"),
        ("--set sinc.value=0.1", "values: [0.1, 0.1]"),
        ("--set sinc.value[1]-=0.5", "values: [1, 1.5]"),
        ("--set sinc.value[0]^=0x80000000", "values: [-1, 2]"),
        ("--set sinc.data=3f8000004000000040400000", "values: [1, 2, 3]"),
        ("--set udp.srcport[1]=9", "values: [1, 2], fields: {'udp.srcport[1]': 9}"),
        ("--set udp.srcport=9", "values: [1, 2], fields: {'udp.srcport[0]': 9}"),
        (
            "--set udp.srcport[*]=9",
            "values: [1, 2], fields: {'udp.srcport[0]': 9, 'udp.srcport[1]': 9}",
        ),
        ("--ttl=-200", "values: [1, 2], fields: {ipv6.hlim: 1}"),
    ] {
        assert_becomes(&format!("{tunnel}, values: [1, 2]"), args, &format!("{tunnel}, {keys}"));
    }
    assert_becomes("op: start", "--set sinc.op=end", "op: end");
}

#[test]
fn a_map_takes_the_first_pair_that_matches_and_maps_once() {
    let input = Capture::of_packets(&["src: 10.1.2.3, dst: 10.2.2.4, group: 12"]);
    let fields = "ip.src,ip.dst,udp.srcport,udp.dstport";
    for (args, wanted) in [
        ("-N 10.1.0.0/16:10.2.0.0/16,10.2.0.0/16:10.1.0.0/16", "10.2.2.3 10.1.2.4 50000 62000"),
        ("-N 10.1.2.3:1.1.1.1 -N 10.0.0.0/8:9.9.9.0/24", "1.1.1.1 9.9.9.4 50000 62000"),
        ("-S 10.0.0.0/8:11.0.0.0/8", "11.1.2.3 10.2.2.4 50000 62000"),
        ("-D 10.0.0.0/8:11.0.0.0/8", "10.1.2.3 11.2.2.4 50000 62000"),
        ("-r 50000:62000,62000:50000", "10.1.2.3 10.2.2.4 62000 50000"),
        ("-r 49990-50009:10-29 -r 1,61000-63000:7", "10.1.2.3 10.2.2.4 20 7"),
    ] {
        assert_eq!(rows(&rewrite(&input, args), fields), [wanted]);
    }
    let moved = rewrite(&input, "-r 62000:5000 --groupmap 10-19:110-119 --set sinc.seq=3");
    assert_eq!(rows(&rewrite(&moved, "-r 5000:62000"), "sinc.group,sinc.seq"), ["112 3"]);
}

#[test]
fn an_address_is_mapped_wherever_a_frame_has_it() {
    let stacks = ["[ip, udp, vxlan, ethernet, ip, udp]", "[ip, udp, notification]"];
    for stack in stacks.into_iter().chain(["[ip, udp, report, ethernet, ip, udp, bth]"]) {
        let keys = |src| format!("headers: {stack}, src: {src}, src_mac: '02:00:00:00:00:09'");
        let input = Capture::of_packets(&[&keys("10.0.0.1")]);
        let mapped = bytes(&rewrite(&input, "-N 10.0.0.1:10.5.5.5"));
        assert_eq!(mapped, bytes(&Capture::of_packets(&[&keys("10.5.5.5")])), "{stack}");
    }
    let arp = |mac, ip| {
        format!("raw: 'ffffffffffff {mac} 0806 0001080006040001 {mac} {ip} 000000000000 0a000002'")
    };
    let args = "-S 10.0.0.0/8:11.0.0.0/8 --enet-subsmac 02:00:00:00:00:01,02:00:00:00:00:07";
    assert_becomes(&arp("020000000001", "0a000001"), args, &arp("020000000007", "0b000001"));
}

#[test]
fn broadcasts_are_skipped_only_on_request() {
    let input = Capture::of_packets(&["dst: 224.0.0.1, dst_mac: '01:00:5e:00:00:01'"]);
    let args = "-N 0.0.0.0/0:10.0.0.0/8 --enet-dmac 02:00:00:00:00:07";
    let fields = "eth.dst,ip.src,ip.dst";
    assert_eq!(rows(&rewrite(&input, args), fields), ["02:00:00:00:00:07 10.18.0.1 10.0.0.1"]);
    let skipping = rewrite(&input, &format!("{args} -b --skipl2broadcast"));
    assert_eq!(rows(&skipping, fields), ["01:00:5e:00:00:01 10.18.0.1 224.0.0.1"]);
}

#[test]
fn a_bad_checksum_stays_bad_until_it_is_to_be_fixed() {
    let packet = |fields: &str| format!("headers: [ip, udp, bth], fields: {{{fields}}}");
    let sound = Capture::of_packets(&[&packet("ip.src: 10.0.0.9")]);
    for field in ["ip.checksum", "udp.checksum", "infiniband.invariant.crc"] {
        let input = Capture::of_packets(&[&packet(&format!("{field}: bad"))]);
        let edited = rewrite(&input, "--set ip.src=10.0.0.9");
        assert_ne!(rows(&input, "decode.note"), [""]);
        assert_eq!(rows(&edited, "decode.note"), rows(&input, "decode.note"));
        assert_eq!(bytes(&rewrite(&edited, "--fixcsum")), bytes(&sound));
    }
    let offloaded = "udp.checksum: offload";
    let moved = packet(&format!("{offloaded}, ip.src: 10.0.0.9"));
    assert_becomes(&packet(offloaded), "--set ip.src=10.0.0.9", &moved);
    assert_becomes(&packet(offloaded), "-C", &packet(""));
    assert_becomes(&packet("udp.checksum: 0"), "-C", &packet("udp.checksum: 0"));
    assert_becomes("ip: 6, fields: {udp.checksum: 0}", "-C", "ip: 6");
}

#[test]
fn a_wrong_icrc_of_a_real_capture_stays_wrong() {
    for (name, status) in [("rocev2-cm-write-read", "1"), ("rocev2-rc-write-icrc-mismatch", "0")] {
        let Some(input) = public(&format!("encaps/{name}.pcap")) else { return };
        let mapped = rewrite(&input, "-N 0.0.0.0/0:9.0.0.0/8 --add-tag ipv4-option");
        let mut statuses = rows(&mapped, "roce.icrc.status");
        statuses.retain(|status| !status.is_empty());
        assert!(statuses.len() > 10 && statuses.iter().all(|found| found == status));
    }
}

#[test]
fn a_filter_limits_the_edits_and_sees_the_frame_as_it_was() {
    let input = Capture::of_packets(&["count: 3"]);
    let (output, said) = rewrite_saying(&input, "--where sinc.seq==1 --set sinc.seq=7 --ttl 3");
    assert_eq!(rows(&output, "sinc.seq,ip.ttl"), ["0 64", "7 3", "2 64"]);
    assert_has(
        &said,
        &["--where: 1 frame matched", "--ttl: 1 frame changed", "3 frames in, 3 out"],
    );
    assert_eq!(rows(&rewrite(&input, "-Y frame.time_relative>0"), "sinc.seq"), ["1", "2"]);
}

/// The packet of `whole`, with 24 bytes in each fragment.
pub fn fragmented(whole: &Capture) -> Capture {
    let mut pieces = Vec::new();
    for (id, frame) in (0u8..).zip(frames(whole)) {
        let (header, payload) = frame.bytes.split_at(34);
        for (index, data) in (0u8..).zip(payload.chunks(24)) {
            let mut bytes = [header, data].concat();
            let more = if usize::from(index + 1) * 24 < payload.len() { 0x20 } else { 0 };
            bytes[16..22].copy_from_slice(&[0, 20 + data.len() as u8, 0, id, more, 3 * index]);
            let packet =
                sinckit_wire::Packet::walk(&frame.frame().with_bytes(&bytes), &Default::default());
            packet.mend_ip_checksum(&mut bytes);
            pieces.push((&frame.frame().with_bytes(&bytes)).into());
        }
    }
    Capture::of_frames(&pieces)
}

#[test]
fn fragments_change_as_their_packet_does() {
    let whole = Capture::of_packets(&["elements: 9"]);
    let args = "-N 198.18.0.0/15:10.0.0.0/15 -r 50000:7 --groupmap 1:2 --set sinc.seq=5";
    let pieces = rewrite(&fragmented(&whole), args);
    assert_eq!(bytes(&pieces), bytes(&fragmented(&rewrite(&whole, args))));
    let said = rewrite_saying(&pieces, "--set sinc.value=1").1;
    assert_has(&said, &["1 frame held only a part of the SINC data"]);
}

#[test]
fn a_value_that_cannot_be_is_refused() {
    let input = Capture::of_packets(&["type: f32", "type: i32"]);
    for (args, parts) in [
        ("--set sinc.value=1.5", &["crafted.pcapng, frame 2", "`1.5` is not a whole number"][..]),
        ("--set sinc.grop=1", &["did you mean `sinc.group`"]),
        ("--set ip.ttl=256", &["--set ip.ttl=256", "0 to 255"]),
        ("--set ip.ttl", &["FIELD=VALUE"]),
        ("--set sinc.op=summ", &["unknown value `summ`"]),
        ("--set roce.icrc.status=1", &["no bits"]),
        ("-N 10.0.0.0/33:11.0.0.0/8", &["--pnat", "not 0 to 32"]),
        ("-N 10.0.0.0/8:[fd00::/8]", &["mixes IPv4 and IPv6"]),
        ("-N fd00::1:fd00::2", &["[2001:db8::/32]"]),
        ("-r 80", &["no new value"]),
        ("-r 80:65536", &["0 to 65535"]),
        ("--groupmap 1-3:5-6", &["differ in size"]),
        ("--enet-dmac 02:00:00:00:00:01,02:00:00:00:00:02", &["--where"]),
        ("--enet-vlan add --enet-vlan-tag 4096", &["0 to 4095"]),
        ("--add-tag ipv4-option --tag-ar ::1", &["no room"]),
        ("--where sinc.seq=", &["--where: filter, column"]),
        ("--from 2s --until 1s", &["nothing would be kept"]),
        ("--from 2026-01-01T00:00:00", &["with a zone"]),
        ("-t -8999999999", &["outside the years"]),
    ] {
        assert_has(&refusal(&input, args), parts);
    }
}
