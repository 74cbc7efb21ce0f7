//! The overview as Prometheus metrics. Only rows of the snapshot become series, so there are never
//! more than its tables hold; flows and sources have none of their own.

use super::overview::Overview;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, NoLabelSet, text::encode};
use prometheus_client::metrics::MetricType;
use prometheus_client::registry::Registry;
use sinckit_monitor::{Batches, Evicted, GroupRow, HotSpotKind, Percentiles, PortRow};
use sinckit_monitor::{Snapshot, SourceState};
use std::fmt;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels = Vec<(&'static str, String)>;

#[derive(Debug)]
struct Family {
    name: &'static str,
    help: &'static str,
    kind: MetricType,
    series: Vec<(Labels, f64)>,
}

#[derive(Debug, Default)]
struct Families(Vec<Family>);

pub fn text(overview: &Overview) -> String {
    let mut families = Families::default();
    families.of_capture(&overview.snapshot);
    families.of_groups(&overview.snapshot.groups.rows);
    families.of_fabric(&overview.snapshot);
    families.of_deliveries(overview);
    let (mut registry, mut text) = (Registry::with_prefix("sinckit"), String::new());
    registry.register_collector(Box::new(families));
    encode(&mut text, &registry).expect("a string takes any text");
    text
}

impl Families {
    fn of_capture(&mut self, snapshot: &Snapshot) {
        let Snapshot { totals, congestion, fabric, .. } = snapshot;
        self.counter("frames", "Frames that were read.", one(totals.frames));
        self.counter("frame_bytes", "Their length on the wire.", one(totals.bytes));
        self.counter("dropped_frames", "Frames that the capture missed.", one(totals.drops));
        let contents = [
            ("sinc", totals.sinc),
            ("c-tag", totals.tagged),
            ("notification", totals.notifications),
            ("cnp", totals.cnps),
            ("pause", totals.pauses),
            ("int", totals.int),
            ("report", totals.reports),
            ("other", totals.other),
            ("cut", totals.cut),
            ("malformed", totals.malformed),
        ];
        self.counter("frame_contents", "Frames by what they hold.", by(&[], "kind", contents));
        let Evicted { groups, sources, batches, registers, flows, ports, links, paths, .. } =
            snapshot.evicted;
        let evicted = [
            ("groups", groups),
            ("sources", sources),
            ("batches", batches),
            ("registers", registers),
            ("flows", flows),
            ("ports", ports),
            ("links", links),
            ("paths", paths),
        ];
        self.counter("evicted", "Entries forgotten to bound memory.", by(&[], "table", evicted));
        let tracked = [
            ("groups", snapshot.groups.total),
            ("flows", congestion.flows.total),
            ("ports", fabric.ports.total),
            ("links", fabric.links.total),
            ("paths", fabric.paths.total),
        ];
        self.gauge("tracked", "Entries that are kept.", by(&[], "table", tracked));
        self.counter("stalls", "Stalls of any group.", one(snapshot.stalls.total));
        self.counter("findings", "The verifier's findings.", one(snapshot.findings.table.total));
        let active = congestion.hot_spots.rows.iter().filter(|spot| spot.active);
        let spots = [HotSpotKind::Incast, HotSpotKind::InNetwork, HotSpotKind::Unknown]
            .map(|kind| (kind, active.clone().filter(|spot| spot.kind == kind).count() as u64));
        self.gauge("hot_spots", "Hot spots that are active.", by(&[], "kind", spots));
        self.counter("drop_reports", "Reports of dropped packets.", one(fabric.drop_reports));
    }

    fn of_groups(&mut self, rows: &[GroupRow]) {
        let groups = || rows.iter().map(|row| (vec![("group", row.group.to_string())], row));
        let each =
            |figure: fn(&GroupRow) -> u64| groups().map(move |it| (it.0, figure(it.1) as f64));
        self.counter("group_requests", "Contributions and requests.", each(|row| row.requests));
        self.counter("group_repeats", "Those that were sent again.", each(|row| row.repeats));
        self.counter("group_stalls", "Stalls that began.", each(|row| row.stalls));
        self.gauge("group_stalled", "1 during a stall.", each(|row| row.stalled.into()));
        self.gauge("group_open_batches", "Batches that wait.", each(|row| row.batches.open));
        let endings = groups().flat_map(|(group, row)| {
            let Batches { done, unanswered, timed_out, fallen_back, .. } = row.batches;
            let endings = [
                ("done", done),
                ("unanswered", unanswered),
                ("timed-out", timed_out),
                ("fallen-back", fallen_back),
            ];
            by(&group, "ending", endings)
        });
        self.counter("group_batches", "Batches by how they ended.", endings);
        let sources = groups().flat_map(|(group, row)| {
            let count = |state| row.sources.rows.iter().filter(|it| it.state == state).count();
            let states = [("late", SourceState::Late), ("silent", SourceState::Silent)];
            by(&group, "state", states.map(|(name, state)| (name, count(state) as u64)))
        });
        self.gauge("group_troubled_sources", "Sources that are late or silent.", sources);
        let latencies = groups().flat_map(|(group, row)| percentiles(&group, row.latency));
        self.gauge("group_latency_seconds", "From the last contribution to the result.", latencies);
    }

    fn of_fabric(&mut self, Snapshot { fabric, .. }: &Snapshot) {
        let ports = || fabric.ports.rows.iter().map(|row| (vec![("port", row.name.clone())], row));
        let each = |figure: fn(&PortRow) -> Option<u64>| {
            ports().filter_map(move |(port, row)| Some((port, figure(row)? as f64)))
        };
        self.counter("port_samples", "Hops that INT gave.", each(|row| Some(row.samples)));
        self.gauge("port_queue", "The last occupancy, in the switch's unit.", each(|it| it.queue));
        self.gauge("port_congested", "1 while congested.", each(|row| Some(row.congested.into())));
        let latencies = ports().flat_map(|(port, row)| percentiles(&port, row.latencies));
        self.gauge("port_latency_seconds", "The hop latency.", latencies);
        let risks = ports().flat_map(|(port, row)| {
            fabric.thresholds.iter().zip(&row.predicted).map(move |(threshold, &probability)| {
                (with(&port, "threshold", threshold), f64::from(probability))
            })
        });
        self.gauge("port_risk", "The probability of exceeding the threshold soon.", risks);
        let costs = fabric.costs.rows.iter().map(|row| {
            let labels = vec![
                ("virtual_network", row.virtual_network.to_string()),
                ("virtual_link", row.virtual_link.to_string()),
                ("port", row.physical_link.clone()),
            ];
            (labels, row.latency_cost.into())
        });
        self.gauge("latency_cost", "The latency cost of a virtual link.", costs);
    }

    fn of_deliveries(&mut self, overview: &Overview) {
        let unjudged = overview.unjudged.into_iter().flat_map(one);
        self.counter("unjudged_frames", "Frames that the verifier had no time for.", unjudged);
        self.counter("events", "Events by kind.", by(&[], "kind", overview.events.clone()));
        let deliveries = overview.deliveries.iter().flat_map(|it| {
            let outcomes =
                [("delivered", it.delivered), ("failed", it.failed), ("missed", it.missed)];
            by(&[("to", it.to.into())], "outcome", outcomes)
        });
        self.counter("deliveries", "Events by what became of them.", deliveries);
        let requests = overview.requests.iter().flat_map(|it| {
            by(&[], "outcome", [("answered", it.answered), ("unanswered", it.unanswered)])
        });
        self.counter("http_requests", "Clients by what became of them.", requests);
    }

    fn counter(
        &mut self,
        name: &'static str,
        help: &'static str,
        series: impl IntoIterator<Item = (Labels, f64)>,
    ) {
        let series = series.into_iter().collect();
        self.0.push(Family { name, help, kind: MetricType::Counter, series });
    }

    fn gauge(
        &mut self,
        name: &'static str,
        help: &'static str,
        series: impl IntoIterator<Item = (Labels, f64)>,
    ) {
        let series = series.into_iter().collect();
        self.0.push(Family { name, help, kind: MetricType::Gauge, series });
    }
}

fn one(value: u64) -> [(Labels, f64); 1] {
    [(Labels::new(), value as f64)]
}

fn with(labels: &[(&'static str, String)], key: &'static str, value: impl ToString) -> Labels {
    [labels, &[(key, value.to_string())]].concat()
}

fn by(
    labels: &[(&'static str, String)],
    key: &'static str,
    values: impl IntoIterator<Item = (impl ToString, u64)>,
) -> Vec<(Labels, f64)> {
    values.into_iter().map(|(name, value)| (with(labels, key, name), value as f64)).collect()
}

fn percentiles(labels: &Labels, spans: Option<Percentiles>) -> Vec<(Labels, f64)> {
    let all = spans.map(|it| [(50, it.p50), (90, it.p90), (99, it.p99), (100, it.max)]);
    let series = |(rank, nanos)| (with(labels, "percentile", rank), nanos as f64 / 1e9);
    all.into_iter().flatten().map(series).collect()
}

impl Collector for Families {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        for Family { name, help, kind, series } in self.0.iter().filter(|it| !it.series.is_empty())
        {
            let mut family = encoder.encode_descriptor(name, help, None, *kind)?;
            for (labels, value) in series {
                let mut metric = family.encode_family(labels)?;
                match kind {
                    MetricType::Counter => {
                        metric.encode_counter::<NoLabelSet, _, f64>(&(*value as u64), None)?
                    }
                    _ => metric.encode_gauge(value)?,
                }
            }
        }
        Ok(())
    }
}
