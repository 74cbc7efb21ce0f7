//! Edits that add and remove headers.

use crate::support::{Capture, assert_has, corpus, frames, rows};
use crate::witness::verdicts;
use crate::{bytes, public, refusal, rewrite, rewrite_saying};

fn packet(keys: &str) -> Capture {
    Capture::of_packets(&[&format!("{keys}, op: xor, elements: 5, values: [1, 2, 3, 4, 5]")])
}

#[test]
fn a_tag_that_is_added_or_removed_gives_the_packet_that_was_crafted_so() {
    for (plain, args, tagged) in [
        ("ip: 4", "--enet-vlan add --enet-vlan-tag 5", "vlan: 5"),
        ("vlan: 5", "--enet-vlan add --enet-vlan-tag 6 --enet-vlan-proto 802.1AD", "vlan: [6, 5]"),
        ("vlan: 5", "--add-tag ethernet", "vlan: 5, headers: [tag, ip, udp]"),
        ("headers: []", "--add-tag ethernet --tag-ar ::", "headers: [{tag: {kind: ipv6}}]"),
        ("headers: [ip, udp, bth]", "--add-tag ipv4-option", "headers: [ip, tag, udp, bth]"),
        ("ip: 6", "--add-tag ipv6-option", "ip: 6, headers: [ip, tag, udp]"),
        (
            "headers: [ipv6, routing, udp, bth]",
            "--add-tag ipv6-option --tag-ar 10.0.0.7 --set ccm.tag.cc=1",
            "headers: [ipv6, {tag: {kind: ipv4}}, routing, udp, bth], \
             fields: {ccm.tag.cc: 1, ccm.tag.ar_ipv4: 10.0.0.7}",
        ),
    ] {
        let [plain, tagged] = [plain, tagged].map(|keys| packet(&format!("{keys}, trailer: 3")));
        assert_eq!(bytes(&rewrite(&plain, args)), bytes(&tagged), "{args}");
        let undo = if args.contains("vlan") { "--enet-vlan del" } else { "--remove-tag" };
        assert_eq!(bytes(&rewrite(&tagged, undo)), bytes(&plain), "{args}");
    }
}

#[test]
fn tags_are_removed_inside_a_tunnel_and_changed_only_outermost() {
    let stack =
        |tag| format!("headers: [{tag} ipv6, {tag} udp, vxlan, ethernet, {tag} ip, {tag} udp]");
    assert_eq!(
        bytes(&rewrite(&packet(&stack("tag,")), "--remove-tag")),
        bytes(&packet(&stack("")))
    );
    let input = Capture::of_packets(&["vlan: [6, 5]", "ip: 4"]);
    let output = rewrite(&input, "--enet-vlan set --enet-vlan-pri 3 --enet-vlan-proto 802.1q");
    assert_eq!(rows(&output, "vlan.id,vlan.priority"), ["6,5 3,0", " "]);
}

#[test]
fn an_edit_that_does_not_fit_fails_the_run() {
    let input = Capture::of_packets(&["ip: 4", "op: xor, elements: 65491", "ip: 4"]);
    let said = refusal(&input, "--add-tag ipv4-option");
    assert_has(&said, &["frame 2: --add-tag", "IPv4 header cannot hold"]);
    let (output, said) = rewrite_saying(&input, "--add-tag ipv4-option --skip-soft-errors");
    assert_eq!(rows(&output, "ip.ihl"), ["7", "7"]);
    assert_has(&said, &["1 frame left out", "--add-tag: 2 frames changed", "no longer marked"]);
}

#[test]
fn every_tunnel_gives_up_the_hosts_packet() {
    for tunnel in [
        "ipv6, udp, vxlan, ethernet",
        "ip, udp, vxlan-gpe",
        "ip, udp, vxlan-gpe, nsh, copy",
        "{nsh: {metadata: [1, 5]}}",
        "mpls, mpls, copy",
        "mpls, control-word, ethernet",
        "ip, udp, mpls",
        "ip, udp, geneve, copy, ethernet",
        "ipv6, udp, geneve, int",
        "ip, udp, lisp",
        "ip, {gre: {checksum: true, key: true}}",
        "ip, gre, {erspan: {type: 1}}, ethernet",
        "ip, gre, {erspan: {type: 2}}, ethernet",
        "ip, gre, {erspan: {type: 3}}, ethernet",
        "ipv6",
    ] {
        let input = packet(&format!("headers: [{tunnel}, ipv4, udp, bth]"));
        let wanted = packet("headers: [ipv4, udp, bth]");
        assert_eq!(bytes(&rewrite(&input, "--decap")), bytes(&wanted), "{tunnel}");
    }
}

#[test]
fn one_tunnel_goes_or_all_and_the_copy_is_written_back() {
    let mirror = "ip, gre, {erspan: {type: 2}}, ethernet";
    let tunnel = "mpls, copy, ip, udp, bth], fields: {sinc.copy.done: 1, sinc.copy.source: 9}";
    let input = packet(&format!("headers: [{mirror}, {tunnel}"));
    assert_eq!(bytes(&rewrite(&input, "--decap")), bytes(&packet(&format!("headers: [{tunnel}"))));
    let result = packet("headers: [ip, udp, bth], fields: {sinc.done: 1, sinc.source: 9}");
    assert_eq!(bytes(&rewrite(&input, "--decap=all")), bytes(&result));
}

#[test]
fn decapsulated_captures_of_another_switch_still_pass() {
    for tunnel in ["geneve", "lisp", "mpls", "nsh-ethernet", "nsh-gpe"] {
        let Some(input) = corpus(&format!("independent/tunnel-{tunnel}.in.pcap")) else { return };
        let output = corpus(&format!("independent/ok-tunnel-{tunnel}.out.pcap")).unwrap();
        let [input, output] = [input, output].map(|path| rewrite(&path, "--decap"));
        assert!(rows(&output, "sinc.done,sinc.copy.done").iter().any(|row| row == "1 "));
        let mut verify = assert_cmd::cargo_bin_cmd!("sinckit");
        verify
            .args(["verify", "--complete", "--in"])
            .arg(&input.path)
            .arg("--out")
            .arg(&output.path);
        verify.assert().success();
    }
}

#[test]
fn a_mirrors_gaps_are_drops_and_its_truncation_a_snap_length() {
    let mirror = "headers: [ip, gre, {erspan: {type: 2}}, ethernet, ip, udp]";
    let input = Capture::of_packets(&[&format!(
        "{mirror}, count: 3, fields: {{gre.sequence_number: [0xFFFFFFFF, 0, 4]}}"
    )]);
    let (output, said) = rewrite_saying(&input, "--decap");
    assert_has(&said, &["skip 3 frames", "no longer marked `complete`"]);
    assert_has(&crate::support::decode(&output, &[]).err, &["missed 3 frames"]);

    let cut = Capture::of_packets(&[&format!(
        "{mirror}, fields: {{erspan.truncated: 1, 'ip.len[1]': 500}}"
    )]);
    assert_eq!(rows(&rewrite(&cut, "--decap"), "frame.len,frame.cap_len"), ["514 90"]);
}

#[test]
fn a_report_gives_each_packet_that_it_quotes() {
    let input = packet("headers: [ip, udp, {report: {count: 2, keep: 36}}, ip, udp]");
    assert_has(&rewrite_saying(&input, "--decap=all").1, &["--decap matched no frame"]);
    let (report, whole) = (bytes(&input).remove(0), bytes(&packet("ip: 4")).remove(0));
    let wanted = [&whole[..14], &report[report.len() - 36..]].concat();
    let quoted = frames(&rewrite(&input, "--decap=report"));
    assert_eq!(quoted.len(), 2);
    for frame in quoted {
        assert_eq!((&frame.bytes[..], frame.wire_len), (&wanted[..], whole.len() as u32));
    }
}

#[test]
fn other_links_become_ethernet() {
    for name in ["linux-cooked-v2", "null-loopback", "raw-ip", "linktype-ipv6"] {
        let Some(input) = public(&format!("formats/{name}.pcap")) else { return };
        let input = rewrite(&input, "-Y ip||ipv6");
        let output = rewrite(&input, "--dlt enet --enet-vlan add --enet-vlan-tag 3");
        assert!(rows(&output, "eth.type,vlan.id").iter().all(|row| row == "0x8100 3"));
        let fields = "ip.src,ip.len,ipv6.dst,udp.length,tcp.seq_raw";
        assert_eq!(rows(&output, fields), rows(&input, fields));
    }
    let raw = public("formats/raw-ip.pcap").unwrap();
    assert_has(&refusal(&raw, "--enet-vlan add --enet-vlan-tag 3"), &["frame 1", "--dlt enet"]);
}

#[test]
fn a_frame_check_sequence_follows_or_goes() {
    // zlib's CRC-32 of each frame.
    let frame = |ttl_and_sum, fcs| {
        let ip = format!("45000014 00000000 {ttl_and_sum} 0a000001 0a000002");
        Capture::of_packets(&[&format!("raw: '020000000002 020000000001 0800 {ip} {fcs}'")])
    };
    let input = frame("403b66ad", "4f5a234a");
    assert_eq!(bytes(&rewrite(&input, "--ttl 1")), bytes(&frame("013ba5ad", "72146d72")));
    assert_eq!(bytes(&rewrite(&input, "--efcs")), bytes(&frame("403b66ad", "")));
    assert_has(&rewrite_saying(&packet("ip: 4"), "--efcs").1, &["--efcs matched no frame"]);
}

#[test]
fn a_cut_frame_is_padded_shrunk_or_deleted() {
    let xor = |values: &str| {
        Capture::of_packets(&[&format!(
            "headers: [ip, udp, lisp, ipv6, udp], op: xor, values: [{values}]"
        )])
    };
    let input = xor("1, 2, 3, 4");
    let cut = rewrite(&input, &format!("--snaplen {}", bytes(&input)[0].len() - 3));
    assert_eq!(bytes(&rewrite(&cut, "--fixlen pad")), bytes(&xor("1, 0, 0, 0")));
    assert_eq!(bytes(&rewrite(&cut, "--fixlen trunc")), bytes(&xor("1")));
    assert_eq!(bytes(&rewrite(&cut, "--fixlen del")).len(), 0);
    assert_eq!(verdicts(&rewrite(&cut, "-F trunc")), verdicts(&input));
    let said = rewrite_saying(&rewrite(&input, "--snaplen 60"), "-N [::/0]:[::/8]").1;
    assert_has(&said, &["1 frame cut by a snap length inside a header"]);
}
