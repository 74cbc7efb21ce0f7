//! The parameters and the decision points of a node.
//!
//! The node works out each decision correctly, then shows it to the hooks of that point, which
//! may overrule it. The reference has no hooks.

use crate::fabric::{Indication, Notice, Tag, Treatment};
use crate::switch::{
    Access, Admission, Arrival, Batch, Ending, Grouping, Output, Reading, Reason, RegisterName,
    Relay, Request, Step, Term, Wipe,
};
use crate::{Node, int};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use sinckit_ops::Operation;
use sinckit_wire::craft::telemetry::Report;
use sinckit_wire::{Nanos, Profile, Remit, Setup};

type Wrapper = Box<dyn FnOnce(Box<dyn Node>) -> Box<dyn Node>>;

pub(crate) struct Design {
    pub profile: Profile,
    pub setup: Setup,
    /// Its name in the setup's trees, if it has any.
    pub tree_node: Option<String>,
    /// It is the destination of trees, and finishes what their nodes left.
    pub counts_partials: bool,
    pub grouping: Grouping,
    /// Adds a multiple of a chunk to a total, in GF(2^8).
    pub multiply_add: fn(&mut [u8], u8, &[u8]),
    pub hooks: Hooks,
    /// Nodes around this one, innermost first.
    pub wrappers: Vec<Wrapper>,
    seed: u64,
}

impl Design {
    pub fn new(profile: &Profile, setup: &Setup, seed: u64) -> Self {
        Self {
            profile: profile.in_lab(setup),
            setup: setup.clone(),
            tree_node: setup.sole_switch().filter(|_| setup.has_trees()).map(Into::into),
            counts_partials: false,
            grouping: Grouping::default(),
            multiply_add: sinckit_ops::erasure::multiply_add,
            hooks: Hooks::default(),
            wrappers: Vec::new(),
            seed,
        }
    }

    #[inline]
    pub fn remit(&self, group: u32, operation: Option<Operation>) -> Remit<'_> {
        remit(&self.setup, self.tree_node.as_deref(), group, operation)
    }

    /// Each user takes a stream of its own, so that one's draws do not move another's.
    pub fn random(&self, stream: u64) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(stream);
        random
    }

    pub fn drop_outputs(&mut self, reason: Reason) {
        self.on_outputs(reason, |output| output.discard());
    }

    pub fn on_outputs(&mut self, reason: Reason, mut hook: impl FnMut(&mut Output<'_>) + 'static) {
        self.on_output(move |output| {
            if output.reason == reason {
                hook(output);
            }
        });
    }

    /// Both fresh and saved results.
    pub fn on_results(&mut self, mut hook: impl FnMut(&mut Output<'_>) + 'static) {
        self.on_output(move |output| {
            if output.is_result() {
                hook(output);
            }
        });
    }
}

/// A node without a name in the trees pays them no heed.
#[inline]
pub(crate) fn remit<'a>(
    setup: &'a Setup,
    node: Option<&str>,
    group: u32,
    operation: Option<Operation>,
) -> Remit<'a> {
    node.map_or(Remit::Whole, |_| setup.remit(node, group, operation))
}

macro_rules! decision_points {
    ($($(#[$doc:meta])* $add:ident, $ask:ident($($name:ident: $type:ty),*);)*) => {
        #[derive(Default)]
        #[allow(clippy::type_complexity)]
        pub(crate) struct Hooks {
            $($ask: Vec<Box<dyn FnMut($($type),*)>>,)*
        }

        impl Hooks {$(
            #[inline]
            pub fn $ask(&mut self, $($name: $type),*) {
                for hook in &mut self.$ask {
                    hook($($name),*);
                }
            }
        )*}

        impl Design {$(
            $(#[$doc])*
            pub fn $add(&mut self, hook: impl FnMut($($type),*) + 'static) {
                self.hooks.$ask.push(Box::new(hook));
            }
        )*}
    };
}

decision_points! {
    /// What the parser makes of a SINC packet.
    on_read, read(arrival: &Arrival<'_>, reading: &mut Reading);
    /// Which register an atomic request means.
    on_address, address(name: &mut RegisterName);
    /// What an individual request that is no repeat gives and leaves behind.
    on_access, access(request: &Request<'_>, access: &mut Access);
    /// What `start` or `end` clears.
    on_wipe, wipe(request: &Request<'_>, wipe: &mut Wipe);
    /// What becomes of a contribution to an open batch.
    on_admit, admit(request: &Request<'_>, batch: &Batch, admission: &mut Admission);
    /// When, if ever, a batch that has just taken a contribution times out.
    on_timer, timer(now: Nanos, deadline: &mut Option<Nanos>);
    /// Whether a batch is complete.
    on_count, count(batch: &Batch, complete: &mut bool);
    /// What leaves when a batch is complete or has timed out.
    on_close, close(batch: &Batch, ending: &mut Ending);
    /// What the answer to a partial is turned into.
    on_relay, relay(relay: &mut Relay);
    /// What two elements combine to.
    on_step, step(step: &Step, value: &mut u64);
    /// What a chunk is multiplied by.
    on_weight, weight(term: &Term, weight: &mut u8);
    /// The data of a batch's result; of an erasure code, one chunk.
    on_total, total(batch: &Batch, total: &mut [u8]);
    /// What leaves in place of a frame, and when.
    on_output, output(output: &mut Output<'_>);
    /// What a coordinating switch may do with a packet.
    on_treat, treat(treatment: &mut Treatment);
    /// Which CC indicator a host sends.
    on_indicate, indicate(indication: &mut Indication);
    /// What a frame with a C-tag leaves as.
    on_tag, tag(tag: &Tag, bytes: &mut Vec<u8>);
    /// Which notification is sent, if any.
    on_notify, notify(notice: &mut Option<Notice>);
    /// What is made of a notification that has come.
    on_notified, notified(notice: &mut Option<Notice>);
    /// How an INT node means to treat a packet.
    on_int_passage, int_passage(passage: &mut int::Passage);
    /// What the packet leaves as. An empty one is dropped.
    on_int_output, int_output(output: &mut int::Outgoing<'_>);
    /// What a Telemetry Report says.
    on_int_report, int_report(report: &mut Report);
    /// The frame that it leaves in. An empty one is dropped.
    on_int_datagram, int_datagram(frame: &mut int::Editor<'_>);
}

impl Hooks {
    pub fn watch_steps(&self) -> bool {
        !self.step.is_empty()
    }

    #[inline]
    pub fn watch_treatments(&self) -> bool {
        !self.treat.is_empty()
    }

    #[inline]
    pub fn watch_tags(&self) -> bool {
        !self.tag.is_empty()
    }

    pub fn watch_outputs(&self) -> bool {
        !self.output.is_empty()
    }
}

/// Gives true at every `period`th call.
pub(crate) fn every(period: u64) -> impl FnMut() -> bool {
    let mut calls = 0u64;
    move || {
        calls += 1;
        calls.is_multiple_of(period)
    }
}
