//! Numbers, quantities and text as people write them.

use crate::assert_says;
use sinckit_wire::text;
use sinckit_wire::units::{Rate, Share, Span, parse_float, parse_integer};

#[test]
fn integers() {
    for (text, value) in [
        (" 12 ", 12),
        ("010", 10),
        ("+3", 3),
        ("-0x10", -16),
        ("0XfF", 255),
        ("0b101", 5),
        ("0o17", 15),
        ("1_000", 1000),
        ("1e6", 1_000_000),
        ("4.0", 4),
        ("18446744073709551615", u64::MAX.into()),
    ] {
        assert_eq!(parse_integer(text), Some(value), "{text}");
    }
    for text in [
        "",
        "-",
        "--1",
        "0x",
        "0x-1",
        "1.5",
        "1,000",
        "1e30",
        "nan",
        "inf",
        "é",
        "9007199254740993.0",
    ] {
        assert_eq!(parse_integer(text), None, "{text}");
    }
    assert_eq!(
        ["1_0.5", "0x10", "-inf", "x"].map(parse_float),
        [Some(10.5), Some(16.0), Some(f64::NEG_INFINITY), None]
    );
}

#[test]
fn spans() {
    for (text, nanos, shown) in [
        ("0", 0, "0ns"),
        ("250ns", 250, "250ns"),
        ("10 µs", 10_000, "10us"),
        ("1e3us", 1_000_000, "1ms"),
        ("1.001MS", 1_001_000, "1.001ms"),
        ("100s", 100_000_000_000, "100s"),
        ("1.5min", 90_000_000_000, "90s"),
        ("2591999.999999999s", 2_591_999_999_999_999, "2591999.999999999s"),
        ("720h", 2_592_000_000_000_000, "2592000s"),
    ] {
        assert_eq!(text.parse(), Ok(Span(nanos)), "{text}");
        assert_eq!(Span(nanos).to_string(), shown);
    }
    assert_eq!(Span(-1500).to_string(), "-1.5us");
    for (text, cause) in [
        ("10", "needs a unit, as in `10ms`"),
        ("10mss", "`ms`"),
        ("-1s", "not a time"),
        ("1,5ms", "not a time"),
        ("ms", "not a time"),
        ("721h", "longer than 30 days"),
        ("1e308h", "longer than 30 days"),
    ] {
        assert_says(text.parse::<Span>().unwrap_err(), &[cause]);
    }
}

#[test]
fn rates() {
    for (text, rate) in [
        ("1Mpps", Rate::PacketsPerSecond(1e6)),
        ("0.5 kpps", Rate::PacketsPerSecond(500.0)),
        ("2Gpps", Rate::PacketsPerSecond(2e9)),
        ("9bps", Rate::BitsPerSecond(9.0)),
        ("10Gbps", Rate::BitsPerSecond(1e10)),
        ("100 Mbit/s", Rate::BitsPerSecond(1e8)),
    ] {
        assert_eq!(text.parse(), Ok(rate), "{text}");
    }
    for (text, cause) in [
        ("0pps", "above zero"),
        ("5", "needs a unit"),
        ("5GB/s", "unknown unit"),
        ("1e308Gbps", "too large"),
    ] {
        assert_says(text.parse::<Rate>().unwrap_err(), &[cause]);
    }
}

#[test]
fn shares() {
    for (text, shown) in
        [("5%", "5%"), ("0.05", "5%"), ("0.1 %", "0.1%"), ("1", "100%"), ("0", "0%")]
    {
        assert_eq!(text.parse::<Share>().unwrap().to_string(), shown);
    }
    for text in ["5", "101%", "-1%", "nan", "%"] {
        assert_says(text.parse::<Share>().unwrap_err(), &["not a share"]);
    }
}

#[test]
fn text_cannot_steer_a_terminal_or_flood_it() {
    assert_eq!(text::printable("é\x1B[0m\n\u{9B}\u{202E}"), "é\\u{1b}[0m\\n\\u{9b}\\u{202e}");
    assert_eq!(text::excerpt(&"é".repeat(61)), "é".repeat(60) + "…");
}

#[test]
fn hex_and_counts() {
    assert_eq!(text::parse_hex(" 0x01:Ff_00 7f"), Ok(vec![1, 255, 0, 127]));
    assert!(text::parse_hex("123").is_err() && text::parse_hex("zz").is_err());
    assert_eq!(text::hex(&[1, 255]), "01ff");
    let counts = [(0, "frame"), (1, "frame"), (2, "batch")].map(|(n, noun)| text::count(n, noun));
    assert_eq!(counts, ["0 frames", "1 frame", "2 batches"]);
}
