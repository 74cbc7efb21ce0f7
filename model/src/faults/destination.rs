//! Faults of the host that finishes what the switch left undone.

use super::parser::decline;
use super::{COMES_EARLY, VANISHES, batches};
use crate::Fault;
use crate::design::every;
use crate::switch::Reason;

pub(super) const FAULTS: &[Fault] = &[
    Fault {
        name: "nothing-finished",
        summary: "requests that the switch left undone reach the application as they are",
        rules: &["sinc.executes", "sinc.fallback"],
        install: |design| {
            decline(design, |_, _| true);
            design.on_outputs(Reason::Declined, |output| output.keep());
        },
    },
    Fault {
        name: "undone-dropped",
        summary: "requests that the switch left undone are dropped",
        rules: VANISHES,
        install: |design| decline(design, |_, _| true),
    },
    Fault {
        name: "impatient",
        summary: "a batch whose contributions span more than a hundredth of `retain` is dropped",
        rules: VANISHES,
        install: |design| design.profile.sinc.timeout.0 /= 100,
    },
    Fault {
        name: "partial-delivered",
        summary: "of a batch that never completes, what there is reaches the application as a result",
        rules: COMES_EARLY,
        install: batches::answer_on_timeout,
    },
    Fault {
        name: "last-one-wins",
        summary: "the result of a batch of two or more is the data of its last contribution",
        rules: &["batch.value", "batch.complete", "sinc.unchanged"],
        install: |design| super::arithmetic::leave_unreduced(design, |_, _| 0),
    },
    Fault {
        name: "finished-twice",
        summary: "a result that the switch computed is taken for a request",
        rules: &["sinc.unchanged", "atomic.order", "sinc.lost"],
        install: |design| design.on_read(|_, reading| reading.header.done = false),
    },
    Fault {
        name: "results-dropped",
        summary: "every 10th result that the switch computed does not reach the application",
        rules: &["sinc.lost"],
        install: |design| {
            let mut is_due = every(10);
            design.on_outputs(Reason::Done, move |output| {
                if is_due() {
                    output.discard();
                }
            });
        },
    },
    Fault {
        name: "partial-as-one",
        summary: "a partial of a tree is counted as one source, not as the hosts below its node",
        rules: &["sinc.lost", "batch.complete", "batch.value"],
        install: |design| design.counts_partials = false,
    },
];
