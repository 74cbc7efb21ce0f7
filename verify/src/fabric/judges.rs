//! The judges that a fabric's frames go to.

use super::transit::Transit;
use super::{Bench, Crossing, Passage};
use crate::ccm::Ccm;
use crate::int::Int;
use sinckit_wire::Nanos;
use std::fmt::Debug;
use std::rc::Rc;

/// Each frame comes as a crossing, and then as a passage at its sender or as a first sighting.
pub(crate) trait Judge: Debug {
    fn crossing(&mut self, _bench: &mut Bench<'_>, _crossing: &Rc<Crossing>) {}

    fn passage(&mut self, bench: &mut Bench<'_>, passage: &Passage<'_>);

    /// The packet was not seen before, and the capture does not show where it came from.
    fn first_seen(&mut self, _bench: &mut Bench<'_>, _crossing: &Rc<Crossing>) {}

    fn tick(&mut self, _bench: &mut Bench<'_>, _now: Nanos) {}

    fn finish(&mut self, _bench: &mut Bench<'_>) {}
}

pub(super) fn all(bench: &Bench<'_>) -> Vec<Box<dyn Judge>> {
    vec![Box::new(Ccm::new(bench)), Box::new(Int::new(bench)), Box::new(Transit::default())]
}
