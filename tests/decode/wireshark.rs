//! What Wireshark can do without the plugin, `decode` does alike.

use crate::support::*;

fn plain_traffic() -> Capture {
    Capture::of_packets(&[
        "count: 8, payload: 3, fields: {udp.dstport: [9, 7000], ip.ttl: [1, 64, 200], ip.src: random}",
        "headers: [ipv6, tcp], payload: 9, count: 4, fields: {ipv6.src: ['::1.2.3.4', '1:0:0:2::', \
         '::ffff:1.2.3.4', 'fe80::1']}",
        "vlan: [5, 6], payload: 30, fields: {udp.dstport: 9}",
        "vlan: [6, 6], payload: 30, fields: {udp.dstport: 9}",
        "headers: [ip, udp, vxlan, ethernet, ip, tcp], payload: 1",
        "headers: [mpls, mpls, ip, tcp], payload: 1",
    ])
}

#[test]
fn filters_choose_the_same_frames() {
    let capture = plain_traffic();
    for filter in [
        "tcp and not ipv6 or vlan && udp",
        "!(ip.ttl < 64 || ip.ttl gt 0x40) and frame.len >= 010",
        "vlan.id != 5 or udp.port == 7000",
        "vlan.id !== 6 or ip.ttl === 1",
        "ip.ttl in {1, 100..255} or ipv6.src == fe80::/10",
        "ip.src == 128.0.0.0/1 and ip.addr != 10.0.0.0/8",
        "ip.ttl & 0x81 or frame.len & 0x70 == 0x50",
        "udp.srcport > udp.dstport and eth.addr == 02-00-00-00-00-01",
        "frame.time_relative > 0.000002",
    ] {
        let args = ["-Y", filter, "-T", "fields", "-e", "frame.number"];
        let Some(expected) = tshark(&capture, &args) else { return };
        assert!((1..16).contains(&expected.lines().count()), "{filter} tells no frames apart");
        assert_eq!(decode(&capture, &args).out, expected, "{filter}");
    }
}

#[test]
fn times_beyond_the_year_2255_are_printed_as_the_file_has_them() {
    let mut file = std::fs::read(&*Capture::of_frames(&frames(&plain_traffic())[..1])).unwrap();
    // The high word of the time, in the last block.
    let length = u32::from_le_bytes(*file.last_chunk().unwrap()) as usize;
    let at = file.len() - length + 12;
    file[at..at + 8].copy_from_slice(&[0xFF; 8]);
    assert_eq!(rows(&Capture::of_bytes(&file), "frame.time_epoch"), ["18446744073.709551615"]);
}

#[test]
fn columns_and_bytes_look_the_same() {
    let capture = plain_traffic();
    let fields = "frame.time_epoch frame.time_relative frame.time_delta frame.interface_id \
                  eth.addr eth.type vlan.id ip.addr ip.id ipv6.addr udp.port tcp.port mpls.label";
    let columns = as_columns(fields.split_whitespace());
    let Some(expected) = tshark(&capture, &columns) else { return };
    assert_eq!(decode(&capture, &columns).out, expected);

    let dump = |text: &str| -> Vec<String> {
        text.lines().filter(|line| line.starts_with("00")).map(String::from).collect()
    };
    let expected = dump(&tshark(&capture, &["-x"]).unwrap());
    assert!(expected.len() > 16);
    assert_eq!(dump(&decode(&capture, &["-x"]).out), expected);
}
