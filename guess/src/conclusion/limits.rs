//! The limits: beyond them, requests were always forwarded at once and never performed.

use super::code_points::{Numbers, is_at};
use super::{Verdicts, distinct};
use crate::evidence::Use;
use crate::{Key, Mark, dialect};
use sinckit_ops::erasure::PARAMETERS_LEN;
use sinckit_ops::{Mode, Operation};
use sinckit_wire::text::count;
use sinckit_wire::{Carrier, TunnelKind};

const CARRIERS: [Carrier; 4] = [Carrier::Udp, Carrier::Ip, Carrier::Ethernet, Carrier::Rocev2];
/// A limit is assumed only if fallback would forward as much less often than this.
const CHANCE: f64 = 0.001;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Limit {
    Elements,
    Sources,
    Carriers,
    Tunnels,
}

impl Limit {
    const ALL: [Self; 4] = [Self::Elements, Self::Sources, Self::Carriers, Self::Tunnels];

    fn noun(self) -> &'static str {
        ["elements", "sources", "carriers", "tunnels"][self as usize]
    }
}

/// A kind of request, and how often it met each fate.
struct Demand {
    /// 0 for an individual request, as is `sources`.
    elements: usize,
    sources: usize,
    carrier: Carrier,
    tunnel: Option<TunnelKind>,
    performed: u64,
    forwarded: u64,
}

impl Demand {
    fn size(&self, limit: Limit) -> usize {
        if limit == Limit::Elements { self.elements } else { self.sources }
    }

    /// Whether it asks more in that respect than anything that was performed.
    fn exceeds(&self, limit: Limit, performed: &[&Self]) -> bool {
        performed.iter().all(|other| match limit {
            Limit::Elements | Limit::Sources => self.size(limit) > other.size(limit).max(1),
            Limit::Carriers => self.carrier != other.carrier,
            Limit::Tunnels => self.tunnel.is_some() && self.tunnel != other.tunnel,
        })
    }
}

impl Verdicts<'_> {
    pub(super) fn limits(&mut self, numbers: &Numbers) {
        let demands = self.demands(numbers);
        let (performed, idle): (Vec<&Demand>, _) = demands.iter().partition(|it| it.performed > 0);
        if performed.is_empty() {
            return;
        }
        let idle = idle.into_iter().filter(|it| it.forwarded > 0);
        let exceeded = |it: &Demand| Limit::ALL.map(|limit| it.exceeds(limit, &performed));
        let idle: Vec<(&Demand, [bool; 4])> = idle.map(|it| (it, exceeded(it))).collect();
        let within = idle.iter().filter(|it| !it.1.contains(&true)).map(|it| it.0);
        let fell_back: u64 = performed.iter().copied().chain(within).map(|it| it.forwarded).sum();
        let done: u64 = performed.iter().map(|it| it.performed).sum();
        let share = (fell_back + 1) as f64 / (fell_back + done + 2) as f64;
        let is_no_chance = |forwarded: u64| forwarded > 1 && share.powf(forwarded as f64) < CHANCE;

        for limit in Limit::ALL {
            let beyond = idle.iter().filter(|it| it.1[limit as usize]);
            let is_alone = |exceeded: &[bool; 4]| exceeded.iter().filter(|&&it| it).count() == 1;
            // Where a request is beyond several limits, any one of them may be the cause.
            let (sure, unsure): (Vec<_>, Vec<_>) = beyond.partition(|it| is_alone(&it.1));
            let [sure, unsure] = [sure, unsure]
                .map(|all: Vec<&(&Demand, _)>| all.iter().map(|it| it.0).collect::<Vec<_>>());
            let total = |demands: &[&Demand]| demands.iter().map(|it| it.forwarded).sum::<u64>();
            let is_sure = is_no_chance(total(&sure));
            let beyond = if is_sure { sure } else { [sure, unsure].concat() };
            let path = format!("limits.{}", limit.noun());
            if !is_no_chance(total(&beyond)) {
                self.keys.extend(unlimited(&path, limit, &performed, total(&beyond)));
            } else if !self.known.has(&path) {
                let next = beyond.iter().map(|it| it.size(limit)).min();
                let at_edge = beyond.iter().filter(|it| Some(it.size(limit)) == next);
                let is_sure = is_sure && is_no_chance(at_edge.map(|it| it.forwarded).sum());
                self.keys.push(limited(&path, limit, &performed, &beyond, is_sure));
                self.warnings.push(format!(
                    "`{path}` excuses forwarding, seen {}; if the device is meant to perform \
                     those requests, take the limit out",
                    count(total(&beyond), "time")
                ));
            }
        }
    }

    fn demands(&self, numbers: &Numbers) -> Vec<Demand> {
        let at_once = self.evidence.timing.delay().1;
        let uses = self.evidence.places.uses.iter().filter(|(kind, _)| is_at(&kind.spot, numbers));
        let demands = uses.filter_map(|(kind, fate)| {
            let operation = self.operation(kind.code)?;
            let is_batch = operation.operator().mode() == Mode::Batch;
            let [single, whole] = fate.forwarded.each_ref().map(|it| it.within(at_once));
            Some(Demand {
                elements: self.elements(kind, operation)?,
                sources: if is_batch { kind.sources.into() } else { 0 },
                carrier: kind.spot.carrier,
                tunnel: kind.spot.tunnel,
                performed: fate.performed.max(fate.results.min(1)),
                forwarded: if is_batch { whole } else { single + whole },
            })
        });
        demands.collect()
    }

    /// `None` for a malformed request, which any switch forwards.
    fn elements(&self, kind: &Use, operation: Operation) -> Option<usize> {
        let len = kind.len - dialect::gap(self.best().offsets[0], kind.offset_field, kind.len)?;
        match operation.operator() {
            operator if operator.mode() == Mode::Individual => Some(0),
            operator if operator.is_erasure_code() => len.checked_sub(PARAMETERS_LEN),
            _ => {
                len.is_multiple_of(operation.element_size()).then(|| len / operation.element_size())
            }
        }
    }
}

fn unlimited(path: &str, limit: Limit, performed: &[&Demand], forwarded: u64) -> Option<Key> {
    let most = performed.iter().map(|it| it.size(limit)).max().filter(|&most| most > 0);
    let done = match limit {
        Limit::Elements | Limit::Sources => format!("up to {} were performed", most?),
        _ if forwarded == 0 => return None,
        _ => "not all were performed".into(),
    };
    Some(match forwarded {
        0 => Key::new(path, (), Mark::Default, &done),
        _ => {
            let why =
                format!("{done}; the {forwarded} beyond that may be fallback, and more would tell");
            Key::new(path, (), Mark::Ambiguous, &why)
                .among(["none".into(), "what was performed".into()])
        }
    })
}

fn limited(
    path: &str,
    limit: Limit,
    performed: &[&Demand],
    beyond: &[&Demand],
    is_sure: bool,
) -> Key {
    let never = |names: Vec<&str>| {
        let mut names = distinct(names);
        names.sort_unstable();
        format!(
            "requests on {} were always forwarded, as they also are under other code points",
            names.join(", ")
        )
    };
    match limit {
        Limit::Carriers => {
            let why = never(beyond.iter().map(|it| it.carrier.name()).collect());
            let kept =
                CARRIERS.into_iter().filter(|&kept| beyond.iter().all(|it| it.carrier != kept));
            Key::new(path, kept.collect::<Vec<_>>(), Mark::Ambiguous, &why)
        }
        Limit::Tunnels => {
            let why = never(beyond.iter().filter_map(|it| Some(it.tunnel?.name())).collect());
            let is_kept = |&&kept: &&TunnelKind| beyond.iter().all(|it| it.tunnel != Some(kept));
            Key::new(
                path,
                TunnelKind::ALL.iter().filter(is_kept).collect::<Vec<_>>(),
                Mark::Ambiguous,
                &why,
            )
        }
        Limit::Elements | Limit::Sources => {
            let most = performed.iter().map(|it| it.size(limit)).fold(1, usize::max);
            let next = beyond.iter().map(|it| it.size(limit)).min().unwrap_or(most + 1);
            let seen =
                format!("no more than {most} were performed, and {next} or more always forwarded");
            if is_sure && next == most + 1 {
                return Key::new(path, most, Mark::Observed, &seen);
            }
            let why = format!("{seen}; more batches of those sizes and between would tell");
            let others = (!is_sure).then(|| "none".into());
            Key::new(path, most, Mark::Ambiguous, &why)
                .among([format!("{most} to {}", next - 1)].into_iter().chain(others))
        }
    }
}
