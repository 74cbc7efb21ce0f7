//! Says what a file that is no capture looks like.

use sinckit_wire::text;

const PACKED: [(&[u8], &str); 3] = [
    (b"\x02\x21\x4C\x18", "lz4"), // Its legacy format.
    (b"\xFD7zXZ", "xz"),
    (b"BZh", "bzip2"),
];

pub fn describe(start: &[u8]) -> String {
    if let Some((_, tool)) = PACKED.iter().find(|(magic, _)| start.starts_with(magic)) {
        return format!(
            "it is compressed with {tool}; unpack it first, or into a pipe: \
             `{tool} -dc FILE | sinckit …`, with `-` in place of the file's name"
        );
    }
    let sample = &start[..start.len().min(256)];
    let is_text = |byte: &u8| !byte.is_ascii_control() || byte.is_ascii_whitespace();
    let is_utf8 = str::from_utf8(sample).err().is_none_or(|error| error.error_len().is_none());
    let is_utf16 = start.starts_with(b"\xFF\xFE") || start.starts_with(b"\xFE\xFF");
    if is_utf16 {
        "it is not a pcap or pcapng file, but looks like UTF-16 text".into()
    } else if is_utf8 && sample.iter().all(is_text) {
        let sample = String::from_utf8_lossy(sample);
        let line = text::excerpt(sample.trim_start().lines().next().unwrap_or_default());
        format!("it is not a pcap or pcapng file, but looks like text: `{line}`")
    } else {
        format!(
            "it is not a pcap or pcapng file (it starts with 0x{}); if Wireshark opens it, \
             `editcap FILE new.pcapng` converts it",
            text::hex(&sample[..sample.len().min(4)])
        )
    }
}
