use crate::support::{Layout, read_bytes};

fn frames(parts: &[Vec<u8>]) -> Vec<(String, u32)> {
    let capture = read_bytes(&parts.concat()).unwrap();
    capture.each(|frame| (String::from_utf8(frame.bytes.clone()).unwrap(), frame.wire_len))
}

#[test]
fn a_pcap_declares_the_fcs_in_its_link_type() {
    for layout in Layout::BOTH {
        let cut = |bytes: &[u8]| [&layout.words(&[0, 0, bytes.len() as u32, 9]), bytes].concat();
        let file = |link| {
            let header = layout.pcap_header(0xA1B2_C3D4, 99, link);
            frames(&[header, cut(b"helloFCS!"), cut(b"helloF"), cut(b"he")])
        };
        assert_eq!(file(0x2400_0001), [("hello".into(), 5), ("hello".into(), 5), ("he".into(), 5)]);
        assert_eq!(file(0x2000_0001)[0], ("helloFCS!".into(), 9), "a length without its flag");
    }
}

#[test]
fn a_pcapng_declares_it_for_an_interface_or_a_packet() {
    for layout in Layout::BOTH {
        let two_bytes = layout.option(2, &layout.words(&[2 << 5]));
        let inbound = layout.option(2, &layout.words(&[1]));
        for four_bytes in [32, 4] {
            let found = frames(&[
                layout.start(&layout.option(13, &[four_bytes])),
                layout.interface(1, 0, &[]),
                layout.packet(0, 0, b"oneFCS!", &inbound),
                layout.packet(0, 0, b"two!!", &two_bytes),
                layout.packet(1, 0, b"six", &[]),
                layout.packet(0, 0, b"!", &[]),
            ]);
            let wanted = ["one", "two", "six", ""].map(|text| (text.into(), text.len() as u32));
            assert_eq!(found, wanted);
        }
    }
}
