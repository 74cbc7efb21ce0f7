//! The legal variations. Where a profile pins a choice, they leave it alone.

mod chatter;
mod envelope;
mod fallback;
mod floats;
mod reordering;
mod tunnels;

use crate::design::Design;
use crate::switch::{Admission, Reason};
use crate::{DESTINATION_PORT, Variation};
use sinckit_wire::{ContributionRepeat, RequestRepeat, Role};

pub(crate) const FLOODING: &str = "flooding";

// The roles that can have a variation.
const SWITCH: &[Role] = &[Role::Switch];
const FORWARDERS: &[Role] = &[Role::Switch, Role::IngressProxy, Role::EgressProxy];
const COMPUTERS: &[Role] = &[Role::Switch, Role::Destination];

/// The random streams of the variations that draw lots.
enum Stream {
    Delays,
    RequestFallback,
    BatchFallback,
}

pub(crate) const fn variation(
    name: &'static str,
    roles: &'static [Role],
    summary: &'static str,
    install: fn(&mut Design),
) -> Variation {
    Variation { name, summary, falls_back: false, roles, install }
}

/// They are installed in this order, so one that keeps a frame comes before those that edit it.
pub(crate) static ALL: &[Variation] = &[
    variation("drop-repeats", SWITCH, "drops every repeated contribution", |design| {
        choose_for_repeats(design, ContributionRepeat::Drop);
    }),
    variation("forward-repeats", SWITCH, "forwards every repeated contribution", |design| {
        if choose_for_repeats(design, ContributionRepeat::Forward) {
            design.on_outputs(Reason::Duplicate, |output| output.keep());
        }
    }),
    variation(
        "re-execute",
        SWITCH,
        "executes a repeated request again; a repeated contribution replaces the first or starts \
         a new batch",
        re_execute,
    ),
    variation(
        "other-parser",
        FORWARDERS,
        "forwards damaged packets, and drops malformed ones",
        |design| {
            design.on_outputs(Reason::Damaged, |output| output.keep());
            design.drop_outputs(Reason::Malformed);
        },
    ),
    variation(
        "from-first",
        COMPUTERS,
        "builds an L=0 result from the first contribution",
        |design| {
            design.on_close(|batch, ending| {
                if !batch.header().loopback && !ending.answered.is_empty() {
                    ending.answered = 0..1;
                }
            });
        },
    ),
    Variation {
        name: "fallback",
        summary: "forwards some requests, whole batches and single contributions unperformed: \
                  under a quarter of an operation's, and never its first",
        falls_back: true,
        roles: SWITCH,
        install: fallback::install,
    },
    variation("pairwise", COMPUTERS, "reduces in a balanced tree", |design| {
        design.grouping.pairwise = true
    }),
    variation("arrival-order", COMPUTERS, "reduces in the order of arrival", |design| {
        design.grouping.by_arrival = true;
    }),
    variation(
        "wide-accumulator",
        COMPUTERS,
        "adds narrow floats in f64, and rounds once",
        floats::widen,
    ),
    variation("skip-nan", COMPUTERS, "leaves NaN out of min and max", floats::skip_nan),
    variation(
        "routed",
        FORWARDERS,
        "rewrites the MACs, lowers the TTL, and sends results over IPv4 without a UDP checksum",
        envelope::route,
    ),
    variation(
        "remarked",
        FORWARDERS,
        "changes the VLAN tag, DSCP, ECN, flow label and padding, and the IP ID of a result",
        envelope::remark,
    ),
    variation(
        "own-address",
        SWITCH,
        "gives results its own source address and, for L=0, its own source port",
        envelope::use_own_address,
    ),
    variation(
        "service-hop",
        FORWARDERS,
        "lowers the NSH index and the TTL of NSH and MPLS, changes the LISP nonce, and sets RoCEv2's FECN",
        tunnels::take_a_hop,
    ),
    variation(
        "no-udp-checksums",
        FORWARDERS,
        "leaves out each UDP checksum over IPv4 that it would compute, inner and outer",
        tunnels::omit_checksums,
    ),
    variation("lazy-timer", SWITCH, "releases a timed-out batch half of `slack` late", |design| {
        let delay = design.profile.sinc.slack.0 / 2;
        design.on_outputs(Reason::TimedOut, move |output| output.delay(delay));
    }),
    variation(
        "reordering",
        FORWARDERS,
        "serves the atomic requests of different sources, and sends all frames, up to 40us out \
         of order",
        reordering::install,
    ),
    variation(
        FLOODING,
        FORWARDERS,
        "copies what goes to the destination onto two more ports",
        flood,
    ),
    variation("chatter", FORWARDERS, "sends ARP and LLDP of its own", chatter::install),
];

/// False if the profile, or an earlier variation, has made the choice.
fn choose_for_repeats(design: &mut Design, fate: ContributionRepeat) -> bool {
    let choice = &mut design.profile.sinc.repeats.contribution;
    let is_open = *choice == ContributionRepeat::Any;
    if is_open {
        *choice = fate;
    }
    is_open
}

fn re_execute(design: &mut Design) {
    let choice = &mut design.profile.sinc.repeats.request;
    if *choice == RequestRepeat::Any {
        *choice = RequestRepeat::Execute;
    }
    if choose_for_repeats(design, ContributionRepeat::Restart) {
        design.on_admit(|request, batch, admission| {
            if let Some(index) = batch.position(request.header.source)
                && batch.contribution(index).digest() == request.digest()
            {
                *admission = Admission::Replace(index);
            }
        });
    }
}

fn flood(design: &mut Design) {
    design.on_output(|output| {
        let goes_back = output.is_result() && output.header().loopback;
        if !goes_back && !output.ports.is_empty() {
            let others = (DESTINATION_PORT + 1..).filter(|&port| port != output.cause.port);
            output.ports.extend(others.take(2));
        }
    });
}
