//! Faults in gathering a batch and in its timer.

use super::{COMES_EARLY, FALLS_BACK, VANISHES};
use crate::Fault;
use crate::design::{Design, every};
use crate::switch::{Admission, Ending, Reason};
use std::num::NonZeroU32;

const HELD_TOO_LONG: &[&str] = &["batch.timeout", "sinc.lost"];

pub(super) const FAULTS: &[Fault] = &[
    Fault {
        name: "duplicate-counted",
        summary: "a contribution that is repeated before its batch completes is added twice",
        rules: &["batch.once", "batch.value"],
        install: |design| {
            design.on_admit(|_, _, admission| {
                if *admission == Admission::Refuse(Reason::Duplicate) {
                    *admission = Admission::Join;
                }
            });
        },
    },
    Fault {
        name: "counts-packets",
        summary: "a batch completes after N packets, not N sources, so a repeat ends it early",
        rules: COMES_EARLY,
        install: |design| {
            design.on_count(|batch, complete| {
                *complete |= batch.packets >= batch.header().sources.into();
            });
        },
    },
    Fault {
        name: "completes-one-short",
        summary: "a batch of more than 16 sources completes without its last",
        rules: COMES_EARLY,
        install: |design| {
            design.on_count(|batch, complete| {
                *complete |=
                    batch.len() >= 16 && batch.len() + 1 == usize::from(batch.header().sources);
            });
        },
    },
    Fault {
        name: "single-source-waits",
        summary: "only a second packet can complete a batch, so a batch of one source times out",
        rules: FALLS_BACK,
        install: |design| design.on_count(|batch, complete| *complete &= batch.packets > 1),
    },
    Fault {
        name: "mismatch-counted",
        summary: "a contribution whose operation, source count, L or length differs from its \
                  batch's is counted",
        rules: &["batch.complete", "sinc.unchanged", "batch.value", "sinc.header", "sinc.lost"],
        install: |design| {
            design.on_admit(|_, _, admission| {
                if *admission == Admission::Refuse(Reason::Declined) {
                    *admission = Admission::Join;
                }
            });
        },
    },
    Fault {
        name: "forwarded-and-counted",
        summary: "every 8th batch forwards its first contribution as well as counting it",
        rules: &["batch.once", "sinc.spurious"],
        install: |design| {
            let mut is_due = every(8);
            design.on_close(move |_, ending| {
                if !ending.answered.is_empty() && is_due() {
                    ending.forwarded = 0..1;
                }
            });
        },
    },
    Fault {
        name: "fan-out-16",
        summary: "the result of an L=1 batch reaches only its first 16 sources",
        rules: &["sinc.loopback", "sinc.lost"],
        install: |design| {
            design.on_close(|batch, ending| {
                if batch.header().loopback {
                    ending.answered.end = ending.answered.end.min(16);
                }
            });
        },
    },
    Fault {
        name: "small-table",
        summary: "a batch that opens while 16 others are open is forwarded, whatever the limits",
        rules: FALLS_BACK,
        install: |design| {
            let batches = &mut design.profile.limits.batches;
            *batches = NonZeroU32::new(batches.map_or(16, |most| most.get().min(16)));
        },
    },
    Fault {
        name: "timeout-partial",
        summary: "a batch that times out sends what it has as a result",
        rules: COMES_EARLY,
        install: answer_on_timeout,
    },
    Fault {
        name: "timeout-drops",
        summary: "a batch that times out is dropped",
        rules: VANISHES,
        install: |design| design.drop_outputs(Reason::TimedOut),
    },
    Fault {
        name: "timeout-releases-one",
        summary: "a batch that times out with several contributions forwards only the first",
        rules: VANISHES,
        install: |design| {
            design.on_close(|_, ending| {
                if ending.timed_out {
                    ending.forwarded.end = ending.forwarded.end.min(1);
                }
            });
        },
    },
    Fault {
        name: "no-timeout",
        summary: "an incomplete batch is held for ever",
        rules: HELD_TOO_LONG,
        install: |design| design.on_timer(|_, deadline| *deadline = None),
    },
    Fault {
        name: "slow-timeout",
        summary: "an incomplete batch is held for twice `timeout` + `slack`",
        rules: HELD_TOO_LONG,
        install: |design| {
            let sinc = &mut design.profile.sinc;
            sinc.timeout.0 = 2 * (sinc.timeout.0 + sinc.slack.0);
        },
    },
    Fault {
        name: "early-timeout",
        summary: "a batch whose contributions span more than half of `timeout` is forwarded",
        rules: FALLS_BACK,
        install: |design| design.profile.sinc.timeout.0 /= 2,
    },
    Fault {
        name: "timer-restarts",
        summary: "each contribution restarts the timer, so a trickle holds a batch past `timeout` \
                  + `slack`",
        rules: &["batch.timeout", "sinc.lost", "sinc.unchanged", "batch.complete"],
        install: |design| {
            let timeout = design.profile.sinc.timeout.0;
            design.on_timer(move |now, deadline| *deadline = deadline.map(|_| now + timeout));
        },
    },
    Fault {
        name: "end-drops-held",
        summary: "`end` drops the contributions that its group holds",
        rules: VANISHES,
        install: |design| design.drop_outputs(Reason::Released),
    },
];

pub(super) fn answer_on_timeout(design: &mut Design) {
    design.on_close(|batch, ending| {
        if ending.timed_out {
            *ending = Ending::result(batch);
        }
    });
}
