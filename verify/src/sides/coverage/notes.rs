//! Says where the directions came from, and what was left out.

use super::Coverage;
use crate::sides::points::Basis;
use sinckit_wire::Setup;
use sinckit_wire::text::count;

impl Coverage {
    pub(in crate::sides) fn notes(&self, setup: &Setup) -> Vec<String> {
        let mut notes: Vec<String> = self.bases.iter().map(|&basis| self.announce(basis)).collect();
        let echoes = if self.echoes_are_mirrors(setup) { self.counts.echoes } else { [0; 2] };
        let duplicates = self.counts.doubles + echoes[0] + echoes[1];
        if duplicates > 0 {
            let frames = count(duplicates, "SINC frame");
            notes.push(format!("the mirror's duplicates were left out: {frames}"));
        }
        notes
    }

    fn announce(&self, basis: Basis) -> String {
        match basis {
            Basis::Setup => "directions come from the setup".into(),
            Basis::Flags { is_erspan: true, is_reversed: false, .. } => {
                "directions come from ERSPAN's direction bit".into()
            }
            Basis::Flags { is_erspan: true, .. } => {
                "directions come from ERSPAN's direction bit, and are inferred to be a \
                 neighbour's: requests leave it, and results arrive"
                    .into()
            }
            Basis::Flags { is_reversed, is_inferred, .. } => {
                let view = if is_reversed { "a tester's" } else { "the switch's" };
                match is_inferred {
                    true => format!(
                        "directions come from the capture, and are inferred to be {view} by the \
                         way that requests and results go; --view overrides that"
                    ),
                    false => format!("directions come from the capture, and are {view}"),
                }
            }
            Basis::Traffic => format!(
                "directions are inferred from the traffic: D=1 marks a result, and a second copy \
                 of a request its forward ({} of them by order alone)",
                self.counts.guesses + self.counts.renumbered
            ),
        }
    }
}
