//! Capture files, their frames, and filters.

use crate::capped::Capped;

const MIB: usize = 1 << 20;
const LENGTHS: &str = "decode capture -e frame.len";

fn words(words: &[usize]) -> Vec<u8> {
    words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect()
}

fn pcap(snap_length: usize, frame: &[u8]) -> Vec<u8> {
    let head = [0xA1B2_C3D4, 0x0004_0002, 0, 0, snap_length, 1, 1, 0, frame.len(), frame.len()];
    [&words(&head), frame].concat()
}

fn block(kind: usize, body: &[u8]) -> Vec<u8> {
    let len = body.len() + 12;
    [&words(&[kind, len]), body, &words(&[len])].concat()
}

fn pcapng(interfaces: usize, frame_len: usize) -> Vec<u8> {
    let section = block(0x0A0D_0D0A, &words(&[0x1A2B_3C4D, 1, usize::MAX, usize::MAX]));
    let packet = [words(&[interfaces - 1, 0, 1, frame_len, frame_len]), vec![0; frame_len]];
    [section, block(1, &words(&[1, 0])).repeat(interfaces), block(6, &packet.concat())].concat()
}

#[test]
fn a_pcap_record() {
    for (snap_length, most) in [(65_535, 256 << 10), (usize::MAX, 16 * MIB)] {
        let of = |len| Capped::with("capture", pcap(snap_length, &vec![0; len]));
        of(most).expect(LENGTHS, 0, &most.to_string());
        of(most + 1).expect(LENGTHS, 2, &format!("the most is {most}"));
    }
}

#[test]
fn a_pcapng_block() {
    let most = 16 * MIB - 32;
    Capped::with("capture", pcapng(1, most)).expect(LENGTHS, 0, &most.to_string());
    Capped::with("capture", pcapng(1, most + 4)).expect(LENGTHS, 2, "claims 16777220 bytes");
}

#[test]
fn the_interfaces_of_a_section() {
    Capped::with("capture", pcapng(65_536, 60)).expect(LENGTHS, 0, "60");
    Capped::with("capture", pcapng(65_537, 60)).expect(LENGTHS, 2, "more than 65536 interfaces");
}

#[test]
fn a_zstd_window() {
    let plain = pcap(65_535, &[0; 60]);
    // One last, raw block. The window has 2^(10 + its top five bits) bytes, and some eighths more.
    let of = |window: u8| {
        let block = &words(&[plain.len() << 3 | 1])[..3];
        Capped::with("capture", [&[0x28, 0xB5, 0x2F, 0xFD, 0, window], block, &plain].concat())
    };
    of(17 << 3).expect(LENGTHS, 0, "60");
    of(17 << 3 | 1).expect(LENGTHS, 2, "too big");
}

#[test]
fn the_layers_of_a_frame() {
    // Ethernet, and IPv6 within IPv6.
    let of = |layers: u16| {
        let mut frame = [&[2; 12][..], &[0x86, 0xDD]].concat();
        for inner in (0..layers - 1).rev() {
            let [high, low] = (40 * inner).to_be_bytes();
            frame.extend([0x60, 0, 0, 0, high, low, if inner > 0 { 41 } else { 59 }, 64]);
            frame.extend([0x20; 32]);
        }
        Capped::with("capture", pcap(65_535, &frame))
    };
    of(512).expect("decode capture -e ipv6.nxt", 0, "41,59");
    let past = of(513);
    past.expect("decode capture", 0, "lies behind too many headers");
    past.expect("verify capture", 3, "INCONCLUSIVE");
}

#[test]
fn the_depth_of_a_filter() {
    let filtered = |depth| format!("{LENGTHS} -Y {}eth{}", "(".repeat(depth), ")".repeat(depth));
    let capped = Capped::with("capture", pcap(65_535, &[0; 60]));
    capped.expect(&filtered(64), 0, "60").expect(&filtered(65), 2, "more than 64 deep");
}
