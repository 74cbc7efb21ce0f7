//! How much the switch holds, so that no input exhausts the machine's memory.

use sinckit_wire::text::count;

/// Of each: open batches, saved results, registers, and groups with registers.
pub(super) const CAPACITY: usize = 2_000_000;

#[derive(Default)]
pub(super) struct Overflow {
    pub declined: u64,
    pub forgotten: u64,
}

impl Overflow {
    pub fn describe(&self) -> Option<String> {
        let declined = (self.declined > 0).then(|| {
            format!(
                "{} went unperformed, because {CAPACITY} batches were open or as many registers \
                 or groups in use",
                count(self.declined, "request")
            )
        });
        let forgotten = (self.forgotten > 0).then(|| {
            format!(
                "over {CAPACITY} results came within `retain`, so it forgot {} early, and may \
                 have taken a repeat for new work",
                self.forgotten
            )
        });
        declined.into_iter().chain(forgotten).reduce(|first, second| first + "; " + &second)
    }
}
