//! Frames in another dialect than that of `--profile`: a port's own, or that of `--to-profile`.

mod gate;
mod inbound;
mod ports;
mod target;

pub use gate::Gate;
pub use inbound::{Inbound, Interpreted};
pub use ports::{Dialects, find_port};
pub use target::{Target, is_built_in, read_profile};

use crate::tell;
use sinckit_dialect::{Account, Affects, Comparison, Remark};
use sinckit_wire::text::count;

/// What lets a change of meaning through, for a port of the setup.
pub const LOSSY_KEY: &str = "`lossy: true` on that port of the setup";
pub const LOSSY_FLAG: &str = "--lossy";

/// For a refusal.
pub fn way_out(lossy: &str) -> String {
    format!("{lossy} translates it all the same")
}

/// Says what a translation did not do exactly. `done` is the fate of a frame whose meaning changed.
pub fn tell_remarks(label: &str, account: &Account, done: &str) {
    remarks(label, account, done).for_each(|remark| tell(format_args!("warning: {remark}")));
}

fn remarks(label: &str, account: &Account, done: &str) -> impl Iterator<Item = String> {
    account.remarks.iter().map(move |Remark { cause, changes_meaning, frames, first, .. }| {
        let fate = if *changes_meaning { done } else { "not translated exactly" };
        format!("{label}: {} {fate} (first: frame {first}): {cause}", count(*frames, "frame"))
    })
}

/// Names the differences that no frame shows, and so no translation can bridge.
fn tell_behaviour(label: &str, comparison: &Comparison) {
    let keys = comparison.keys_affecting(&[Affects::Behaviour]);
    if !keys.is_empty() {
        let keys = keys.join(", ");
        tell(format_args!(
            "warning: {label}: the profiles also differ in {keys}, which no frame shows"
        ));
    }
}
