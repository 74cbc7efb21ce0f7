//! Faults of a node in a tree.

use super::FALLS_BACK;
use crate::Fault;
use crate::design::every;
use crate::switch::{Ending, Reason};
use sinckit_wire::{Remit, sinc};

const UNANSWERED: &[&str] = &["sinc.loopback"];

pub(super) const FAULTS: &[Fault] = &[
    Fault {
        name: "tree-waits-for-all",
        summary: "a node of a tree waits for Number of Data Sources packets, not for its children",
        rules: FALLS_BACK,
        install: |design| {
            design.on_count(|batch, complete| {
                *complete &= batch.len() >= batch.header().sources.into();
            });
        },
    },
    Fault {
        name: "tree-adopts",
        summary: "a node of a tree counts sources that are not its children",
        rules: &["sinc.integrity"],
        install: |design| {
            design.on_read(|arrival, reading| {
                reading.in_setup |= matches!(arrival.remit, Remit::Node(_));
            });
        },
    },
    Fault {
        name: "tree-splits-registers",
        summary: "a node below the root of a tree executes `fetch-add` and `cas` itself",
        rules: &["sinc.unchanged"],
        install: |design| {
            design.on_read(|arrival, reading| {
                let is_atomic = arrival.operation.is_some_and(|it| it.operator().is_atomic());
                reading.in_setup |= is_atomic && arrival.remit == Remit::None;
            });
        },
    },
    Fault {
        name: "partial-lost",
        summary: "every 5th partial vanishes",
        rules: &["sinc.lost"],
        install: |design| {
            let mut is_due = every(5);
            design.on_outputs(Reason::Partial, move |output| {
                if is_due() {
                    output.discard();
                }
            });
        },
    },
    Fault {
        name: "partial-and-children",
        summary: "the first contribution to a partial is forwarded as well",
        rules: &["batch.once"],
        install: |design| {
            design.on_close(|batch, ending| {
                if batch.partial_id.is_some() && !ending.answered.is_empty() {
                    ending.forwarded = 0..1;
                }
            });
        },
    },
    Fault {
        name: "partial-on-timeout",
        summary: "a node that times out sends a partial of the children that it has",
        rules: &["batch.complete"],
        install: |design| {
            design.on_close(|batch, ending| {
                if batch.partial_id.is_some() && ending.timed_out {
                    *ending = Ending::result(batch);
                }
            });
        },
    },
    Fault {
        name: "partial-done",
        summary: "a partial leaves with D=1",
        rules: &["batch.complete"],
        install: |design| {
            design.on_outputs(Reason::Partial, |output| {
                output.edit_header(|header| sinc::DONE.set(header, 1));
            });
        },
    },
    Fault {
        name: "partial-keeps-source",
        summary: "a partial keeps the Source ID of the contribution that it is built from",
        rules: &["sinc.header"],
        install: |design| {
            let source_of = design.reader("sinc.source");
            design.on_outputs(Reason::Partial, move |output| {
                if let Some(source) = source_of(output.cause) {
                    output.edit_header(|header| sinc::SOURCE.set(header, source as u64));
                }
            });
        },
    },
    Fault {
        name: "partial-counts-one",
        summary: "a partial leaves with 1 as its Number of Data Sources",
        rules: &["sinc.header"],
        install: |design| {
            design.on_outputs(Reason::Partial, |output| {
                output.edit_header(|header| sinc::SOURCES.set(header, 1));
            });
        },
    },
    Fault {
        name: "answer-forwarded",
        summary: "the answer to a partial with L=1 is forwarded, not turned into results",
        rules: UNANSWERED,
        install: |design| design.on_relay(|relay| relay.is_taken = false),
    },
    Fault {
        name: "answer-skips-child",
        summary: "of several children, the last to contribute gets no result from an answer",
        rules: UNANSWERED,
        install: |design| design.on_relay(|relay| relay.children = relay.children.max(2) - 1),
    },
    Fault {
        name: "answer-unchecked",
        summary: "a damaged answer to a partial is turned into results",
        rules: &["sinc.integrity"],
        install: |design| design.on_relay(|relay| relay.is_taken = true),
    },
    Fault {
        name: "answer-unread",
        summary: "the children get the node's own partial in place of the answer's data",
        rules: &["batch.value"],
        install: |design| design.on_relay(|relay| relay.takes_data = false),
    },
];
