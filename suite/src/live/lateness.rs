//! Whether the tester kept a case's timing well enough for the case to mean what it says.

use crate::Trial;
use crate::seen::Seen;
use crate::surroundings::{is_ccm, is_int};
use sinckit_wire::units::{MICROSECOND, Span};
use sinckit_wire::{FrameBuf, Nanos, Profile};
use std::collections::HashMap;

#[derive(Clone, Copy, Debug)]
pub(super) struct Departure {
    planned: Nanos,
    pub actual: Nanos,
    /// How long the limit on the rate held it back behind the frame before it.
    held: Nanos,
    /// The group and SeqNum of a contribution.
    batch: Option<(u32, u32)>,
}

impl Departure {
    pub fn new(frame: &FrameBuf, held: Nanos, profile: &Profile) -> Self {
        let seen = Seen::find(&frame.frame(), profile).filter(Seen::is_batch);
        let batch = seen.map(|seen| (seen.header.group, seen.header.seq));
        Self { planned: frame.time, actual: 0, held, batch }
    }
}

pub(super) fn rounded(nanos: Nanos) -> Span {
    Span(nanos / MICROSECOND * MICROSECOND)
}

pub(super) fn of_trial(departures: &[Departure], trial: &Trial<'_>) -> Option<String> {
    match trial.role {
        role if is_ccm(role) => of_pace(departures, trial.profile),
        // No rule of INT has a timer.
        role if is_int(role) => None,
        _ => complaint(departures, trial.profile),
    }
}

/// Flows that come too slowly fill no queue, and outlast no timer. So any stretch may take a
/// quarter longer than planned, and half a timer on top.
fn of_pace(departures: &[Departure], profile: &Profile) -> Option<String> {
    let (allowed, mut behind) = (profile.ccm.react.min(profile.ccm.hold).0 / 2, 0);
    departures.windows(2).zip(2..).find_map(|(pair, number)| {
        let planned = pair[1].planned - pair[0].planned;
        behind = (behind + pair[1].actual - pair[0].actual - planned - planned / 4).max(0);
        (behind > allowed).then(|| {
            format!("the tester was {} behind its pace at frame {number}", rounded(behind))
        })
    })
}

/// A gap may grow by a tenth of the timer that it could matter to, and a batch that was to
/// arrive in time must stay clear of its timeout.
fn complaint(departures: &[Departure], profile: &Profile) -> Option<String> {
    let (timeout, retain) = (profile.sinc.timeout.0, profile.sinc.retain.0);
    for (pair, number) in departures.windows(2).zip(2..) {
        let planned = pair[1].planned - pair[0].planned;
        let excess = pair[1].actual - pair[0].actual - planned.max(pair[1].held);
        if excess > if planned > timeout { retain.max(timeout) } else { timeout } / 10 {
            return Some(format!("the tester sent frame {number} {} late", rounded(excess)));
        }
    }
    let mut openers: HashMap<(u32, u32), &Departure> = HashMap::new();
    for departure in departures {
        let Some(name @ (group, seq)) = departure.batch else { continue };
        let opener = openers.entry(name).or_insert(departure);
        let (planned, actual) =
            (departure.planned - opener.planned, departure.actual - opener.actual);
        if planned > timeout {
            *opener = departure;
        } else if actual > (planned + timeout / 10).max(timeout * 8 / 10) {
            return Some(format!(
                "the tester took {} over SeqNum {seq} of group {group}, too near the timeout of {}",
                rounded(actual),
                Span(timeout)
            ));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is the planned and the actual time in microseconds, and the SeqNum.
    fn judge(times: &[(Nanos, Nanos, u32)]) -> Option<String> {
        let departure = |&(planned, actual, seq): &(Nanos, Nanos, u32)| Departure {
            planned: planned * MICROSECOND,
            actual: actual * MICROSECOND,
            held: 0,
            batch: Some((1, seq)),
        };
        complaint(&times.iter().map(departure).collect::<Vec<_>>(), &Profile::default())
    }

    #[test]
    fn a_flow_may_be_a_little_slow_but_neither_halt_nor_crawl() {
        let pace = |actual: fn(Nanos) -> Nanos| {
            let departure = |n: Nanos| Departure {
                planned: 40 * n * MICROSECOND,
                actual: actual(n) * MICROSECOND,
                held: 0,
                batch: None,
            };
            of_pace(&(0..1000).map(departure).collect::<Vec<_>>(), &Profile::default())
        };
        assert_eq!(pace(|n| 48 * n + 300 * (n / 400)), None);
        assert!(pace(|n| 40 * n + 600 * (n / 400)).unwrap().ends_with("frame 401"));
        assert!(pace(|n| 60 * n).is_some());
    }

    #[test]
    fn a_stall_within_a_batch_is_late() {
        assert_eq!(judge(&[(0, 0, 1), (8000, 8900, 1)]), None);
        assert_eq!(
            judge(&[(0, 0, 1), (8000, 9500, 1)]).unwrap(),
            "the tester sent frame 2 1.5ms late"
        );
    }

    #[test]
    fn a_long_pause_may_grow_until_retain_is_at_stake() {
        assert_eq!(judge(&[(0, 0, 1), (70_000, 90_000, 1)]), None);
        assert!(judge(&[(0, 0, 1), (500_000, 700_000, 1)]).is_some());
    }

    #[test]
    fn a_slow_tester_is_late_only_if_a_batch_nears_its_timeout() {
        let slow = |batch_len| (0..1000).map(move |n| (n, 20 * n, (n / batch_len) as u32));
        assert_eq!(judge(&slow(4).collect::<Vec<_>>()), None);
        assert!(judge(&slow(1000).collect::<Vec<_>>()).unwrap().contains("SeqNum 0 of group 1"));
    }
}
