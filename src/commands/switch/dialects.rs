//! The ports of a live node that speak another dialect than the node.

use crate::dialects::{Dialects, Gate, LOSSY_KEY};
use sinckit_dialect::Affects;
use sinckit_wire::Frame;

/// For one direction, by port.
pub struct Gates(Vec<Option<Gate>>);

impl Gates {
    /// For what comes in, and for what goes out. A port may lack operations or have other limits,
    /// since its hosts need not ask for everything.
    pub fn open<'a>(
        names: impl Iterator<Item = &'a str>,
        dialects: &Dialects,
    ) -> anyhow::Result<[Self; 2]> {
        let (mut inward, mut outward) = (Vec::new(), Vec::new());
        for name in names {
            let gates = dialects.of_interface(name).map(|dialect| {
                let (own, node, is_lossy) = (&dialect.profile, &*dialects.common, dialect.is_lossy);
                Gate::admit(
                    &dialect.label,
                    [own, node],
                    &[Affects::Results],
                    (LOSSY_KEY, is_lossy),
                )?;
                let from = Gate::new(format!("from {name}"), [own, node], is_lossy);
                anyhow::Ok((from, Gate::new(format!("to {name}"), [node, own], is_lossy)))
            });
            let (from, to) = gates.transpose()?.unzip();
            inward.push(from);
            outward.push(to);
        }
        Ok([Self(inward), Self(outward)])
    }

    /// `None` for a frame that is held back.
    #[inline]
    pub fn pass<'a>(&'a mut self, frame: &Frame<'a>) -> Option<Frame<'a>> {
        match &mut self.0[frame.port as usize] {
            Some(gate) => gate.pass(frame),
            None => Some(*frame),
        }
    }

    pub fn sum_up(&self) {
        self.0.iter().flatten().for_each(Gate::sum_up);
    }
}
