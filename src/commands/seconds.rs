//! How long something runs or waits, where a bare number is seconds, as in tcpreplay.

use sinckit_wire::Nanos;
use sinckit_wire::units::Span;

pub fn span(given: &str) -> Result<Span, String> {
    let unit = if given.parse::<f64>().is_ok() { "s" } else { "" };
    format!("{given}{unit}").parse()
}

pub fn above_zero(given: &str) -> Result<Nanos, String> {
    match span(given)? {
        Span(0) => Err("it must be above 0".into()),
        Span(nanos) => Ok(nanos),
    }
}
