//! Flows and ports, as the JSON of an OTG configuration.

use super::Inexpressible;
use super::layout::Layout;
use super::pattern::choice;
use super::runs::Run;
use serde_json::{Value, json};
use sinckit_wire::units::{MICROSECOND, SECOND};
use sinckit_wire::{Nanos, Port, text};
use std::collections::BTreeSet;

/// OTG's sizes count it.
const FCS_LEN: usize = 4;
const DESTINATION: &str = "destination";

pub(super) struct Flow {
    pub name: String,
    pub port: Port,
    pub packets: usize,
    /// From the scenario's first frame.
    pub delay: Nanos,
    /// `None` for a lone frame.
    pps: Option<u64>,
    size: usize,
    headers: Vec<String>,
}

impl Flow {
    pub fn new(port: Port, run: &Run<'_>, layout: &Layout, origin: Nanos) -> Self {
        let gaps = run.count - 1;
        let span = (run.time(gaps) - run.time(0)) as f64;
        Self {
            name: String::new(),
            port,
            packets: run.count,
            delay: run.time(0) - origin,
            pps: (gaps > 0).then(|| (gaps as f64 * SECOND as f64 / span).round() as u64),
            size: run.stream.len + FCS_LEN,
            headers: layout.headers.iter().map(Value::to_string).collect(),
        }
    }

    /// How far from its time a frame of `run` leaves at most, since a rate is a whole number and a
    /// delay a float of 32 bits.
    pub fn timing_error(&self, run: &Run<'_>, origin: Nanos) -> Nanos {
        let (_, unit) = self.delay_unit();
        let start = f64::from((self.delay / unit) as f32) * unit as f64;
        let gap = self.pps.map_or(0.0, |pps| SECOND as f64 / pps as f64);
        let error = |nth| (start + nth as f64 * gap - (run.time(nth) - origin) as f64).abs();
        (0..run.count).map(error).fold(0.0, f64::max).round() as Nanos
    }

    fn delay_unit(&self) -> (&'static str, Nanos) {
        match self.delay % MICROSECOND {
            0 => ("microseconds", MICROSECOND),
            _ => ("nanoseconds", 1),
        }
    }

    /// A line for each key and each header, so that it can be read and edited.
    fn write(&self) -> String {
        let (unit_name, unit) = self.delay_unit();
        let delay = choice(unit_name, json!(self.delay / unit));
        let ends = json!({"tx_name": port_name(self.port), "rx_names": [DESTINATION]});
        let keys = [
            ("name", Some(json!(self.name))),
            ("tx_rx", Some(choice("port", ends))),
            ("size", Some(choice("fixed", json!(self.size)))),
            // The model's JSON has its 64-bit numbers in quotes.
            ("rate", self.pps.map(|pps| choice("pps", json!(pps.to_string())))),
            (
                "duration",
                Some(choice("fixed_packets", json!({"packets": self.packets, "delay": delay}))),
            ),
            // To count a flow, a tester stamps its frames.
            ("metrics", Some(json!({"enable": false}))),
        ];
        let lines: String = (keys.into_iter())
            .filter_map(|(key, value)| Some(format!("      \"{key}\": {},\n", value?)))
            .collect();
        format!("{{\n{lines}      \"packet\": {}\n    }}", list(&self.headers, 6))
    }
}

pub(super) fn write(flows: &[Flow], locations: &[String]) -> Result<String, Inexpressible> {
    let senders: BTreeSet<Port> = flows.iter().map(|flow| flow.port).collect();
    let names: Vec<String> =
        senders.into_iter().map(port_name).chain([DESTINATION.into()]).collect();
    if ![0, names.len()].contains(&locations.len()) {
        return Err(Inexpressible(format!(
            "--otg-port is given {}, and the export has {} ports: {}",
            text::count(locations.len() as u64, "time"),
            names.len(),
            names.join(", ")
        )));
    }
    let port = |(index, name): (usize, &String)| match locations.get(index) {
        Some(location) => json!({"name": name, "location": location}).to_string(),
        None => json!({"name": name}).to_string(),
    };
    let capture =
        json!({"name": "answers", "port_names": names, "format": "pcap", "overwrite": false});
    Ok(format!(
        "{{\n  \"ports\": {},\n  \"captures\": {},\n  \"flows\": {}\n}}\n",
        list(&names.iter().enumerate().map(port).collect::<Vec<_>>(), 2),
        list(&[capture.to_string()], 2),
        list(&flows.iter().map(Flow::write).collect::<Vec<_>>(), 2),
    ))
}

pub(super) fn port_name(port: Port) -> String {
    format!("port{port}")
}

fn list(items: &[String], indent: usize) -> String {
    let margin = " ".repeat(indent);
    format!("[\n{margin}  {}\n{margin}]", items.join(&format!(",\n{margin}  ")))
}
