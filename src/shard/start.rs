//! The moment at which all shards begin.

use crate::tell;
use sinckit_gen::rewrite::Moment;
use sinckit_replay::{Interrupt, now};
use sinckit_wire::Nanos;
use sinckit_wire::text::excerpt;
use sinckit_wire::units::{MILLISECOND, SECOND, Span};
use std::str::FromStr;
use std::time::{Duration, Instant};

/// So that Ctrl-C and a clock that is set are noticed.
const LONGEST_SLEEP: Nanos = 50 * MILLISECOND;

/// By this machine's clock, since 1970.
#[derive(Clone, Copy, Debug)]
pub struct Start(pub Nanos);

impl FromStr for Start {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(Moment::At(time)) => Ok(Self(time)),
            Err(cause) if text.contains(':') => Err(cause),
            // A span would end at another moment on each machine.
            _ => Err(format!(
                "`{}` is no time; write it like 2026-01-31T12:00:00Z, or as seconds since 1970",
                excerpt(text)
            )),
        }
    }
}

impl Start {
    /// Sleeps until `lead` before it, or until the interrupt. `None` if it has passed.
    pub fn approach(self, lead: Nanos, interrupt: &Interrupt) -> Option<Instant> {
        let left = self.0 - now();
        if left <= 0 {
            let late = rough(-left);
            tell(format_args!(
                "warning: the start time passed {late} ago; starting now, out of step with the others"
            ));
            return None;
        }
        tell(format_args!("waiting {} for the start time", rough(left)));
        while let left @ 1.. = self.0 - lead - now()
            && !interrupt.is_raised()
        {
            std::thread::sleep(Duration::from_nanos(left.min(LONGEST_SLEEP) as u64));
        }
        Some(Instant::now() + Duration::from_nanos((self.0 - now()).max(0) as u64))
    }

    /// Ctrl-C ends the process meanwhile.
    pub fn wait(self, lead: Nanos) {
        self.approach(lead, &Interrupt::default());
    }
}

fn rough(span: Nanos) -> Span {
    let unit = if span >= 10 * SECOND { SECOND } else { MILLISECOND };
    Span((span / unit).max(1) * unit)
}
