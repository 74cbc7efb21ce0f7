//! Says when each frame is due. Every time is worked out from the start, never from the frame
//! before, so no error adds up. It has no clock.

use super::{Pace, Playing};
use sinckit_wire::Nanos;
use sinckit_wire::units::{MILLISECOND, SECOND};

/// A step back of no more than this is disorder within a capture, and not a clock that was set.
const DISORDER: Nanos = MILLISECOND;

pub struct Pacer {
    pace: Pace,
    burst: u64,
    longest_gap: Nanos,
    frames: u64,
    bytes: u64,
    /// The recorded time that has been played, over all files and loops.
    played: i128,
    /// The capture's time at `played`. `None` before a file's first frame.
    latest: Option<Nanos>,
    /// `latest` and `played` as they were before the capture's clock last stepped back.
    before_step: Option<(Nanos, i128)>,
    /// Delays between loops, less what was cut from long gaps.
    shift: i128,
    last_due: Nanos,
    step_back: Option<Nanos>,
}

impl Pacer {
    pub fn new(playing: &Playing) -> Self {
        Self {
            pace: playing.pace,
            burst: playing.burst.max(1),
            longest_gap: playing.longest_gap.unwrap_or(Nanos::MAX),
            frames: 0,
            bytes: 0,
            played: 0,
            latest: None,
            before_step: None,
            shift: 0,
            last_due: 0,
            step_back: None,
        }
    }

    /// The next frame starts another file or loop, and follows after `delay`.
    pub fn splice(&mut self, delay: Nanos) {
        (self.latest, self.before_step) = (None, None);
        self.shift += i128::from(delay);
        self.last_due = self.last_due.saturating_add(delay);
    }

    /// Counted from the first frame. It never falls.
    #[inline]
    pub fn due(&mut self, time: Nanos, len: usize) -> Nanos {
        let (frames, bytes) = (self.frames, self.bytes);
        (self.frames, self.bytes) = (frames + 1, bytes + len as u64);
        let ideal = match self.pace {
            Pace::Recorded(speed) => self.follow(time) as f64 / speed,
            Pace::PacketsPerSecond(rate) => {
                (frames - frames % self.burst) as f64 * SECOND as f64 / rate
            }
            Pace::BitsPerSecond(rate) => bytes as f64 * (8 * SECOND) as f64 / rate,
            Pace::TopSpeed | Pace::Stepwise => return 0,
        };
        let due = (ideal.round() as i128).saturating_add(self.shift);
        let gap = due - i128::from(self.last_due);
        let excess = (gap - i128::from(self.longest_gap)).max(0);
        self.shift -= excess;
        self.last_due = (due - excess).clamp(self.last_due.into(), Nanos::MAX.into()) as Nanos;
        self.last_due
    }

    /// How far the capture's time ran backwards at the last frame, if it did.
    #[inline]
    pub fn take_step_back(&mut self) -> Option<Nanos> {
        self.step_back.take()
    }

    fn follow(&mut self, time: Nanos) -> i128 {
        let latest = *self.latest.get_or_insert(time);
        if time < latest {
            self.step_back = Some(latest - time);
            if latest - time > DISORDER {
                (self.before_step, self.latest) = (Some((latest, self.played)), Some(time));
            }
            return self.played;
        }
        // Frames that were only out of place end in a leap back to the old clock, which is no gap.
        let resumed = (self.before_step.take_if(|(old, _)| time >= *old))
            .map(|(old, played)| played + i128::from(time - old))
            .filter(|&resumed| resumed >= self.played);
        self.played = resumed.unwrap_or(self.played + i128::from(time - latest));
        self.latest = Some(time);
        self.played
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pacer(pace: Pace) -> Pacer {
        Pacer::new(&Playing { pace, ..Playing::default() })
    }

    fn milliseconds(pacer: &mut Pacer, times: &[Nanos]) -> Vec<Nanos> {
        times.iter().map(|time| pacer.due(time * MILLISECOND, 60) / MILLISECOND).collect()
    }

    #[test]
    fn the_interval_stays_the_same_after_billions_of_frames() {
        for start in [(1 << 32) - 5, 6_000_000_000] {
            for pace in [Pace::PacketsPerSecond(3e6), Pace::BitsPerSecond(3e6 * 512.0)] {
                let mut pacer = Pacer { frames: start, bytes: 64 * start, ..pacer(pace) };
                let dues: Vec<Nanos> = (0..10).map(|_| pacer.due(0, 64)).collect();
                assert!(dues.windows(2).all(|pair| (333..=334).contains(&(pair[1] - pair[0]))));
                assert_eq!(dues[9] - dues[0], 3000);
            }
        }
    }

    #[test]
    fn a_frame_takes_the_time_of_its_own_bits() {
        let mut pacer = pacer(Pace::BitsPerSecond(8e6));
        assert_eq!([1000, 60, 60].map(|len| pacer.due(0, len)), [0, 1_000_000, 1_060_000]);
    }

    #[test]
    fn bursts_keep_the_rate() {
        let mut pacer = Pacer { burst: 3, ..pacer(Pace::PacketsPerSecond(1000.0)) };
        assert_eq!(milliseconds(&mut pacer, &[0; 7]), [0, 0, 0, 3, 3, 3, 6]);
    }

    #[test]
    fn a_step_back_costs_no_later_gap() {
        let dues = |times| milliseconds(&mut pacer(Pace::Recorded(1.0)), times);
        assert_eq!(dues(&[10, 12, 11, 13]), [0, 2, 2, 3], "disorder");
        assert_eq!(dues(&[9000, 9010, 0, 9020, 9030]), [0, 10, 10, 20, 30], "a stray time");
        assert_eq!(dues(&[0, 50, 0, 30, 51, 60]), [0, 50, 50, 80, 101, 110], "a clock set back");
    }

    proptest::proptest! {
        #[test]
        fn no_frame_is_due_before_the_last_and_sorted_ones_keep_their_times(
            mut times in proptest::collection::vec(0..20 * MILLISECOND, 1..50),
        ) {
            let dues = |times: &[Nanos]| {
                let mut pacer = pacer(Pace::Recorded(0.25));
                Vec::from_iter(times.iter().map(|&time| pacer.due(time, 60)))
            };
            assert!(dues(&times).is_sorted());
            times.sort();
            assert_eq!(dues(&times), Vec::from_iter(times.iter().map(|time| 4 * (time - times[0]))));
        }
    }

    #[test]
    fn only_long_gaps_are_shortened() {
        let mut pacer = Pacer { longest_gap: 20 * MILLISECOND, ..pacer(Pace::Recorded(0.5)) };
        assert_eq!(milliseconds(&mut pacer, &[0, 5, 5000, 5001]), [0, 10, 30, 32]);
        pacer.splice(100 * MILLISECOND);
        assert_eq!(milliseconds(&mut pacer, &[0, 1]), [132, 134]);
    }

    #[test]
    fn the_slowest_pace_does_not_overflow() {
        for pace in [Pace::Recorded(f64::MIN_POSITIVE), Pace::PacketsPerSecond(f64::MIN_POSITIVE)] {
            let mut pacer = pacer(pace);
            assert_eq!(
                [0, SECOND, 2 * SECOND].map(|time| pacer.due(time, 60)),
                [0, Nanos::MAX, Nanos::MAX]
            );
        }
    }
}
