use crate::support::{ALL_MARKS, assert_says, frame, read_bytes, written};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use sinckit_replay::Marks;
use sinckit_wire::FrameBuf;
use std::io::Write;

type Pack = fn(&[u8]) -> Vec<u8>;

const TOOLS: [(&str, Pack); 3] = [("gzip", gzip), ("zstd", zstd), ("lz4", lz4)];

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

fn lz4(bytes: &[u8]) -> Vec<u8> {
    use lz4_flex::frame::{BlockSize, FrameEncoder, FrameInfo};
    let info = FrameInfo::new().block_size(BlockSize::Max64KB).content_checksum(true);
    let mut encoder = FrameEncoder::with_frame_info(info, Vec::new());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn sample(name: &str, count: i64) -> (Vec<FrameBuf>, Vec<u8>) {
    let frames: Vec<_> = (0..count).map(|time| frame(time, 60 + time as usize % 40)).collect();
    let file = written(name, &frames, ALL_MARKS).unwrap();
    (frames, file)
}

#[test]
fn members_may_end_anywhere_and_be_empty() {
    for name in ["a.pcap", "a.pcapng"] {
        let (frames, file) = sample(name, 3000);
        for (tool, pack) in TOOLS {
            let members = [&file[..2], &[], &file[2..1001], &file[1001..]].map(pack);
            let capture = read_bytes(&members.concat()).unwrap();
            assert!(capture.without_origins() == frames, "{tool}");
            assert_eq!(capture.summary, read_bytes(&file).unwrap().summary, "{tool}");
        }
    }
}

#[test]
fn skippable_frames_and_padding_are_passed_over() {
    let (frames, file) = sample("a.pcap", 3);
    let skippable = b"\x53\x2A\x4D\x18\x02\0\0\0hi".to_vec();
    for (tool, pack) in TOOLS {
        let parts = [skippable.clone(), pack(&file), skippable.clone(), vec![0; 9]];
        let capture = read_bytes(&parts.concat()).unwrap();
        assert_eq!((&capture.without_origins(), capture.summary.cut), (&frames, None), "{tool}");
        let error = read_bytes(&[pack(&file), b"tail".into()].concat()).unwrap_err();
        assert_says(error, &["after frame 3", "is not compressed"]);
    }
}

#[test]
fn a_file_cut_at_any_byte_warns_and_has_no_marks() {
    let (frames, file) = sample("a.pcapng", 3);
    for (tool, pack) in TOOLS {
        let packed = pack(&file);
        for length in 4..packed.len() {
            let capture = read_bytes(&packed[..length]).unwrap();
            assert!(frames.starts_with(&capture.without_origins()), "{tool} at {length}");
            assert_eq!(capture.summary.marks, Marks::default(), "{tool} at {length}");
            assert_says(capture.summary.cut.unwrap(), &["sample is cut short"]);
        }
    }
}

#[test]
fn a_cut_file_keeps_the_frames_of_its_whole_blocks() {
    let (frames, file) = sample("a.pcap", 10_000);
    for (tool, pack) in TOOLS {
        let packed = pack(&file);
        let kept = |length| read_bytes(&packed[..length]).unwrap().without_origins();
        assert!(kept(packed.len() - 1) == frames, "{tool}: only the checksum is missing");
        let half = kept(packed.len() / 2);
        assert!(half.len() > 3500 && frames.starts_with(&half), "{tool}: {}", half.len());
    }
}

#[test]
fn a_changed_byte_never_passes_for_good_frames() {
    let (frames, file) = sample("a.pcap", 3);
    for (tool, pack) in TOOLS {
        let packed = pack(&file);
        for at in 0..packed.len() {
            let mut spoilt = packed.clone();
            spoilt[at] ^= 0x10;
            if let Ok(capture) = read_bytes(&spoilt) {
                let is_harmless = capture.without_origins() == frames;
                assert!(is_harmless || capture.summary.cut.is_some(), "{tool} at {at}");
            }
        }
        let mut spoilt = packed;
        *spoilt.last_mut().unwrap() ^= 1;
        assert_says(read_bytes(&spoilt).unwrap_err(), &[tool, "compression is corrupt"]);
    }
}

#[test]
fn compressed_text_is_described() {
    assert_says(read_bytes(&gzip(b"seed: 1\n")).unwrap_err(), &["looks like text: `seed: 1`"]);
}
