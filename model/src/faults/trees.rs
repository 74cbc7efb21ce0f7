//! Faults of a node in a tree.

use super::FALLS_BACK;
use crate::Fault;
use crate::switch::Reason;
use sinckit_wire::sinc;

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
            let groups = design.setup.groups.clone();
            design.on_read(move |_, reading| {
                let group = groups.get(&reading.header.group);
                reading.in_setup |= group.is_some_and(|group| !group.tree.is_empty());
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
        install: |design| design.on_relay(|relay| relay.children = 0),
    },
    Fault {
        name: "answer-skips-child",
        summary: "of several children, the last to contribute gets no result from an answer",
        rules: UNANSWERED,
        install: |design| design.on_relay(|relay| relay.children = relay.children.max(2) - 1),
    },
    Fault {
        name: "answer-unread",
        summary: "the children get the node's own partial in place of the answer's data",
        rules: &["batch.value"],
        install: |design| design.on_relay(|relay| relay.takes_data = false),
    },
];
