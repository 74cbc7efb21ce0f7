//! Plots as inline SVG. The style sheet knows these colours, and replaces them in the dark.

use crate::stored::Trial;
use crate::{Latency, rate_text, time_text};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use sinckit_wire::Nanos;
use std::error::Error;
use std::ops::Range;

const INK: RGBColor = RGBColor(0x56, 0x61, 0x70);
const GRID: RGBColor = RGBColor(0xDD, 0xE2, 0xE8);
const MEDIAN: RGBColor = RGBColor(0x1D, 0x5F, 0xBF);
const TAIL: RGBColor = RGBColor(0x9A, 0x5B, 0x00);
const PASSED: RGBColor = RGBColor(0x14, 0x6C, 0x3A);
const FAILED: RGBColor = RGBColor(0xB4, 0x23, 0x18);

const ROW_HEIGHT: u32 = 24;
const SMALL: (u32, u32) = (480, 230);
const LONGEST_LABEL: usize = 44;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

fn svg(size: (u32, u32), draw: impl FnOnce(&Area<'_>) -> Result<(), Box<dyn Error>>) -> String {
    let mut text = String::new();
    let area = SVGBackend::with_string(&mut text, size).into_drawing_area();
    draw(&area).and_then(|()| Ok(area.present()?)).expect("drawing to a string cannot fail");
    drop(area);
    text
}

fn font() -> TextStyle<'static> {
    ("sans-serif", 15).into_font().color(&INK)
}

/// Latencies span decades, so each axis of time is logarithmic.
fn log(time: Nanos) -> f64 {
    (time.max(1) as f64).log10()
}

/// Whole decades around the times, and how many ticks they take.
fn decades(times: impl Iterator<Item = Nanos> + Clone) -> (Range<f64>, usize) {
    let least = (log(times.clone().min().unwrap_or(1)) - 0.05).floor().max(0.0);
    let most = (log(times.max().unwrap_or(1)) + 0.05).ceil();
    (least..most, (most - least) as usize + 1)
}

fn decade_text(exponent: &f64) -> String {
    time_text(10f64.powf(*exponent).round() as Nanos)
}

/// A row for each: a line from the least to the most, with the median and the 99th percentile.
pub(super) fn ranges(rows: &[(String, Latency)]) -> String {
    let labels: Vec<String> = rows.iter().map(|(label, _)| shortened(label)).collect();
    let longest = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
    let (span, ticks) = decades(rows.iter().flat_map(|(_, one)| [one.min, one.max]));
    svg((980, 40 + ROW_HEIGHT * rows.len() as u32), |area| {
        let mut chart = ChartBuilder::on(area)
            .margin_right(30)
            .margin_left(24 + 7 * longest as u32)
            .x_label_area_size(28)
            .build_cartesian_2d(span.clone(), 0.0..rows.len() as f64)?;
        (chart.configure_mesh().disable_y_mesh().disable_y_axis())
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .axis_style(GRID)
            .label_style(font())
            .x_labels(ticks)
            .x_label_formatter(&decade_text)
            .draw()?;
        for (index, (label, (_, one))) in labels.iter().zip(rows).enumerate() {
            let height = (rows.len() - index) as f64 - 0.5;
            let at = |time| (log(time).clamp(span.start, span.end), height);
            let (left, middle) = chart.backend_coord(&(span.start, height));
            let style = font().pos(Pos::new(HPos::Right, VPos::Center));
            area.draw_text(label, &style, (left - 10, middle))?;
            let plot = chart.plotting_area();
            plot.draw(&PathElement::new([at(one.min), at(one.max)], INK.stroke_width(2)))?;
            plot.draw(&TriangleMarker::new(at(one.p99), 7, TAIL.filled()))?;
            plot.draw(&Circle::new(at(one.p50), 4, MEDIAN.filled()))?;
        }
        Ok(())
    })
}

fn shortened(label: &str) -> String {
    match label.char_indices().nth(LONGEST_LABEL) {
        Some((end, _)) => format!("{}…", &label[..end]),
        None => label.into(),
    }
}

/// A stored rate may be anything.
fn offered(trial: &Trial) -> f64 {
    trial.offered.clamp(0.0, 1e12)
}

fn rates(trials: &[Trial]) -> Range<f64> {
    0.0..trials.iter().map(offered).fold(1.0, f64::max) * 1.08
}

fn small<'a, 'b>(area: &'a Area<'b>) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(10).margin_right(26).x_label_area_size(24).y_label_area_size(62);
    builder
}

/// The rate of each trial in turn, and how it ended.
pub(super) fn search(trials: &[Trial]) -> String {
    svg(SMALL, |area| {
        let mut chart = small(area).build_cartesian_2d(0..trials.len() + 1, rates(trials))?;
        let number = |nth: &usize| match (1..=trials.len()).contains(nth) {
            true => nth.to_string(),
            false => String::new(),
        };
        (chart.configure_mesh().disable_x_mesh())
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .axis_style(GRID)
            .label_style(font())
            .x_labels(16)
            .x_label_formatter(&number)
            .y_labels(6)
            .y_label_formatter(&|rate| rate_text(*rate))
            .draw()?;
        let points = (1..).zip(trials.iter().map(offered));
        chart.draw_series(LineSeries::new(points.clone(), INK))?;
        for (point, trial) in points.zip(trials) {
            let plot = chart.plotting_area();
            match trial.limit.as_deref() {
                None => plot.draw(&Circle::new(point, 5, PASSED.filled()))?,
                Some("device") => plot.draw(&Cross::new(point, 5, FAILED.stroke_width(2)))?,
                Some(_) => plot.draw(&Circle::new(point, 5, INK.stroke_width(2)))?,
            }
        }
        Ok(())
    })
}

/// The median and the 99th percentile against the offered rate, if any trial had results.
pub(super) fn under_load(trials: &[Trial]) -> Option<String> {
    let mut timed: Vec<(f64, Latency)> =
        trials.iter().filter_map(|trial| Some((offered(trial), trial.latency_ns?))).collect();
    timed.first()?;
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (span, ticks) = decades(timed.iter().flat_map(|(_, one)| [one.p50, one.p99]));
    Some(svg(SMALL, |area| {
        let mut chart = small(area).build_cartesian_2d(rates(trials), span)?;
        (chart.configure_mesh().disable_x_mesh())
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .axis_style(GRID)
            .label_style(font())
            .x_labels(6)
            .x_label_formatter(&|rate| rate_text(*rate))
            .y_labels(ticks)
            .y_label_formatter(&decade_text)
            .draw()?;
        let tails = timed.iter().map(|(rate, one)| (*rate, log(one.p99)));
        chart.draw_series(LineSeries::new(tails.clone(), TAIL))?;
        chart.draw_series(tails.map(|point| TriangleMarker::new(point, 5, TAIL.filled())))?;
        let medians = timed.iter().map(|(rate, one)| (*rate, log(one.p50)));
        chart.draw_series(LineSeries::new(medians, MEDIAN.filled()).point_size(4))?;
        Ok(())
    }))
}
