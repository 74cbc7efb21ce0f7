//! The search of RFC 2544 §26.1 for the highest rate that a device keeps up with.

use super::results::{Attempt, Limit};

pub(super) struct Bounds {
    pub floor: f64,
    pub ceiling: f64,
    /// Who sets the ceiling.
    pub limit: Limit,
    /// It ends when the bounds are this share of the upper one apart.
    pub resolution: f64,
}

pub(super) struct Found {
    pub attempts: Vec<Attempt>,
    /// Who kept the next higher rate from passing.
    pub limit: Limit,
}

/// It tries the floor first, since a device that is wrong there is wrong at any rate.
pub(super) fn search<E>(
    bounds: &Bounds,
    mut attempt: impl FnMut(f64) -> Result<Attempt, E>,
) -> Result<Found, E> {
    let (mut low, mut high) = (bounds.floor.min(bounds.ceiling), bounds.ceiling);
    let mut found = Found { attempts: Vec::new(), limit: bounds.limit };
    let mut rate = low;
    loop {
        let tried = attempt(rate)?;
        match tried.limit {
            None => low = rate,
            Some(limit) => (high, found.limit) = (rate, limit),
        }
        found.attempts.push(tried);
        if high - low <= bounds.resolution * high {
            return Ok(found);
        }
        rate = if found.attempts.len() == 1 { high } else { low.midpoint(high) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::convert::Infallible;

    fn run(device: f64, tester: f64) -> (Option<f64>, Limit, usize) {
        let bounds = Bounds { floor: 1e3, ceiling: 1e6, limit: Limit::MaxRate, resolution: 0.01 };
        let Ok(found) = search(&bounds, |rate| {
            let limits = [(tester, Limit::Tester), (device, Limit::Device)];
            let limit = limits.into_iter().find(|one| rate > one.0).map(|one| one.1);
            Ok::<_, Infallible>(Attempt { offered: rate, limit, ..Attempt::default() })
        });
        let passed = found.attempts.iter().filter(|one| one.limit.is_none());
        (passed.map(|one| one.offered).reduce(f64::max), found.limit, found.attempts.len())
    }

    #[test]
    fn it_ends_within_the_resolution_below_the_device_s_rate() {
        for device in [1001.0, 4321.0, 250e3, 999e3] {
            let (rate, limit, attempts) = run(device, f64::MAX);
            assert!((0.99 * device..=device).contains(&rate.unwrap()), "{rate:?} for {device}");
            assert!(limit == Limit::Device && attempts < 20);
        }
    }

    #[test]
    fn it_names_the_lowest_limit() {
        assert_eq!(run(500e3, 200e3).1, Limit::Tester);
        assert_eq!(run(200e3, 500e3).1, Limit::Device);
        assert_eq!(run(2e6, 2e6), (Some(1e6), Limit::MaxRate, 2));
    }

    #[test]
    fn a_device_that_fails_at_the_floor_is_tried_once() {
        assert_eq!(run(0.0, f64::MAX), (None, Limit::Device, 1));
    }
}
