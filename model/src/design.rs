//! The parameters and the decision points of a switch.
//!
//! The switch works out each decision correctly, then shows it to the hooks of that point, which
//! may overrule it. The reference has no hooks.

use crate::Node;
use crate::switch::{
    Access, Admission, Arrival, Batch, Ending, Grouping, Output, Reading, RegisterName, Request,
    Role, Step, Wipe,
};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use sinckit_wire::{FieldTable, Frame, Nanos, Packet, Profile, Setup, Slot};

type Wrapper = Box<dyn FnOnce(Box<dyn Node>) -> Box<dyn Node>>;

pub(crate) struct Design {
    pub profile: Profile,
    pub setup: Setup,
    pub grouping: Grouping,
    pub hooks: Hooks,
    /// Nodes around the switch, innermost first.
    pub wrappers: Vec<Wrapper>,
    seed: u64,
}

impl Design {
    pub fn new(profile: &Profile, setup: &Setup, seed: u64) -> Self {
        Self {
            profile: profile.clone(),
            setup: setup.clone(),
            grouping: Grouping::default(),
            hooks: Hooks::default(),
            wrappers: Vec::new(),
            seed,
        }
    }

    /// Each user takes a stream of its own, so that one's draws do not move another's.
    pub fn random(&self, stream: u64) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(stream);
        random
    }

    pub fn drop_outputs(&mut self, role: Role) {
        self.on_outputs(role, |output| output.discard());
    }

    pub fn on_outputs(&mut self, role: Role, mut hook: impl FnMut(&mut Output<'_>) + 'static) {
        self.on_output(move |output| {
            if output.role == role {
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

    /// Finds a field of the field table in the frames that have it.
    pub fn locator(&self, name: &str) -> impl Fn(&Packet, &[u8]) -> Option<Slot> + use<> {
        let table = FieldTable::compile(&self.profile);
        let field = table.get(name).expect("the model names only fields that exist").clone();
        move |packet, bytes| table.locate(&field, 0, packet, bytes)
    }

    /// Reads a field of the field table from the frames that have it.
    pub fn reader(&self, name: &str) -> impl Fn(&Frame<'_>) -> Option<u128> + use<> {
        let (locate, profile) = (self.locator(name), self.profile.clone());
        move |frame| {
            Some(locate(&Packet::walk_outer(frame, &profile), frame.bytes)?.get(frame.bytes))
        }
    }

    /// Maps a field's value to a new one, in the outputs that have it. It mends no checksum.
    pub fn editor(&self, name: &str) -> impl Fn(&mut Output<'_>, &dyn Fn(u128) -> u128) + use<> {
        let locate = self.locator(name);
        move |output, edit| {
            let bytes = &mut output.frame.bytes;
            if let Some(slot) = locate(&output.packet, bytes) {
                let value = edit(slot.get(bytes));
                slot.set(bytes, value);
            }
        }
    }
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
    /// What two elements combine to.
    on_step, step(step: &Step, value: &mut u64);
    /// The data of a batch's result.
    on_total, total(batch: &Batch, total: &mut [u8]);
    /// What leaves in place of a frame, and when.
    on_output, output(output: &mut Output<'_>);
}

impl Hooks {
    pub fn watch_steps(&self) -> bool {
        !self.step.is_empty()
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
