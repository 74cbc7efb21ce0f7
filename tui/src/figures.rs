//! Numbers in little room.

use sinckit_wire::Nanos;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// "9999", "12.3k", "456M"
pub fn short(value: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    match units.into_iter().find(|unit| value >= unit.0 * 0.9995 && value >= 9999.5) {
        Some((scale, unit)) => {
            let value = value / scale;
            let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
            format!("{value:.decimals$}{unit}")
        }
        None if value > 0.0 && value < 9.95 && value.fract() != 0.0 => format!("{value:.1}"),
        None => format!("{value:.0}"),
    }
}

/// A time after the start, with as many digits as a run of this length needs.
pub fn clock(elapsed: Nanos, length: Nanos) -> String {
    let nanos = elapsed as f64;
    match length.max(elapsed) {
        ..1_000_000_000 => format!("{:.3} ms", nanos / 1e6),
        1_000_000_000..600_000_000_000 => format!("{:.3} s", nanos / 1e9),
        _ => {
            let seconds = elapsed / 1_000_000_000;
            format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
    }
}

/// One of eight heights, for a share from 0 to 1.
pub fn bar(share: f64) -> char {
    BARS[((share * 7.0).round() as usize).min(7)]
}

/// Each character is the highest of its steps, so that no spike is lost. Nothing is a blank.
pub fn sparkline(history: &[f32], width: usize, top: f32) -> String {
    let column = |at: usize| {
        let from = at * history.len() / width;
        let until = ((at + 1) * history.len() / width).max(from + 1);
        match highest(history.get(from..until).unwrap_or_default()) {
            0.0 => ' ',
            value => bar(f64::from(value / top)),
        }
    };
    (0..width).map(column).collect()
}

pub fn highest(history: &[f32]) -> f32 {
    history.iter().copied().fold(0.0, f32::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_number_fits_five_columns() {
        let shown = [0.0, 0.25, 9999.0, 12_345.0, 999_600.0, 4.56e8].map(short);
        assert_eq!(shown, ["0", "0.2", "9999", "12.3k", "1.00M", "456M"]);
    }

    #[test]
    fn a_sparkline_keeps_a_spike_at_any_width() {
        let history = [0.0, 0.0, 0.0, 8.0, 1.0, 0.0];
        assert_eq!(sparkline(&history, 2, 8.0), " █");
        assert_eq!(sparkline(&history, 12, 8.0), "      ██▂▂  ");
        assert_eq!(sparkline(&[], 3, 0.0), "   ");
    }
}
