//! The summary for people.

use super::{Ending, Job, Summary, Tally};
use sinckit_wire::Nanos;
use sinckit_wire::text::{count, excerpt, printable};
use std::fmt;

const MOST_JOBS: usize = 20;

/// To three digits or more, in the largest unit that gives at least 1.
fn scaled(value: f64, units: [&str; 4]) -> String {
    let power = (0..4).rev().find(|&power| value >= 1000f64.powi(power)).unwrap_or(0);
    let value = value / 1000f64.powi(power);
    let decimals = [100.0, 10.0].iter().filter(|&&bound| power > 0 && value < bound).count();
    format!("{value:.decimals$} {}", units[power as usize])
}

pub(super) fn time(nanos: Nanos) -> String {
    scaled(nanos as f64, ["ns", "us", "ms", "s"])
}

fn size(bytes: u64) -> String {
    scaled(bytes as f64, ["B", "kB", "MB", "GB"])
}

pub(super) fn rate(bits: f64) -> String {
    scaled(bits, ["bps", "kbps", "Mbps", "Gbps"])
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = if self.name.is_empty() { "a fabric".into() } else { excerpt(&self.name) };
        writeln!(
            f,
            "Simulated {name}: {}, {}, {}; mode {}, seed {}\n",
            count(self.hosts as u64, "host"),
            count(self.switches as u64, "switch"),
            count(self.links as u64, "link"),
            self.mode,
            self.seed
        )?;
        self.write_jobs(f)?;
        self.sinc.iter().try_for_each(|sinc| sinc.fmt(f))?;
        for (label, figures) in self.figures() {
            writeln!(f, "{label:<14}{figures}")?;
        }
        for job in &self.jobs {
            for note in &job.notes {
                writeln!(f, "note: {}: {}", excerpt(&job.name), printable(note))?;
            }
        }
        for note in &self.notes {
            writeln!(f, "note: {}", printable(note))?;
        }
        self.shortfall().map_or(Ok(()), |why| writeln!(f, "\nNOT FINISHED: {why}"))
    }
}

impl Summary {
    fn write_jobs(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = &self.jobs[..self.jobs.len().min(MOST_JOBS)];
        let width = shown.iter().map(|job| excerpt(&job.name).chars().count()).fold(12, usize::max);
        let heading = ["Job", "Flows", "Delivered", "Took", "Goodput", "Reordered"].map(Into::into);
        for [name, flows, bytes, took, goodput, reordered] in
            [heading].into_iter().chain(shown.iter().map(row))
        {
            writeln!(
                f,
                "{name:<width$} {flows:>9} {bytes:>10} {took:>11} {goodput:>11} {reordered:>10}"
            )?;
        }
        if self.jobs.len() > MOST_JOBS {
            writeln!(f, "and {} more, which the JSON has", self.jobs.len() - MOST_JOBS)?;
        }
        writeln!(f)
    }

    fn figures(&self) -> Vec<(&'static str, String)> {
        let (flows, mut lines) = (&self.transfers, Vec::new());
        if let (Some(goodput), Some(took)) = (self.goodput, self.completion) {
            let figures = format!("{}: {} in {}", rate(goodput), size(self.bytes), time(took));
            lines.push(("goodput", figures));
        }
        if let Some(times) = flows.completion {
            let [median, p99, max] = [times.median, times.p99, times.max].map(time);
            lines.push(("flow times", format!("median {median}, p99 {p99}, longest {max}")));
            let share = 100.0 * flows.reordered as f64 / flows.packets.max(1) as f64;
            let (late, all, again) =
                (flows.reordered, count(flows.packets, "packet"), flows.retransmitted);
            lines.push(("reordered", format!("{late} of {all} ({share:.2}%); {again} sent again")));
        }
        let Tally { dropped, marked, moves, notifications, pauses, deepest } = self.total;
        let (at_drops, at_deepest) =
            (self.most(|node| node.dropped), self.most(|node| node.deepest));
        let at_drops = at_drops.map(|name| format!(", most at {name}")).unwrap_or_default();
        let at_deepest = at_deepest.map(|name| format!(", at {name}")).unwrap_or_default();
        let signals = [
            (marked, "ECN mark"),
            (flows.cnps, "CNP"),
            (notifications, "notification"),
            (moves, "reroute"),
            (pauses, "PFC pause"),
        ];
        lines.extend([
            ("dropped", format!("{dropped}{at_drops}; {} lost on failing links", self.lost)),
            ("congestion", signals.map(|(number, noun)| count(number, noun)).join(", ")),
            ("deepest queue", format!("{}{at_deepest}", size(deepest))),
            ("simulated", format!("{} in {}", count(self.hops, "packet-hop"), time(self.duration))),
        ]);
        lines
    }

    fn most(&self, of: fn(&Tally) -> u64) -> Option<String> {
        let (name, tally) = self.nodes.iter().max_by_key(|(_, tally)| of(tally))?;
        (of(tally) > 0).then(|| excerpt(name))
    }

    /// Why the run is not finished.
    pub fn shortfall(&self) -> Option<String> {
        let at = time(self.duration);
        let mut why = match self.ending {
            _ if self.finished => return None,
            Ending::Drained => format!("nothing was left to happen after {at}"),
            Ending::Limit => format!("it reached the scenario's `limit` of {at}"),
            Ending::Memory => format!("after {at} the links held 1 GiB; lower `delay` or `rate`"),
            Ending::Stopped => format!("it was stopped after {at}"),
        };
        let open = self.jobs.iter().filter(|job| job.end.is_none()).count();
        if open > 0 {
            why += &format!(", with {open} of {} open", count(self.jobs.len() as u64, "job"));
        }
        if self.transfers.given_up > 0 {
            why += &format!("; senders gave up {}", count(self.transfers.given_up, "flow"));
        }
        if self.wrong_answers() > 0 {
            why += &format!("; hosts got {}", count(self.wrong_answers(), "wrong answer"));
        }
        Some(why)
    }
}

fn row(job: &Job) -> [String; 6] {
    let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".into());
    let flows = job.transfers.as_ref().map(|all| match all.delivered == all.flows {
        true => all.flows.to_string(),
        false => format!("{}/{}", all.delivered, all.flows),
    });
    [
        excerpt(&job.name),
        or_dash(flows),
        size(job.bytes),
        job.completion().map_or_else(|| "unfinished".into(), time),
        or_dash(job.goodput.map(rate)),
        or_dash(job.transfers.as_ref().map(|all| all.reordered.to_string())),
    ]
}
