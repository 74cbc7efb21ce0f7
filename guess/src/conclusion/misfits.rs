//! Warns of the results that the guessed profile does not explain.

use super::Verdicts;
use crate::dialect;
use crate::evidence::Code;
use crate::search::Meaning;
use crate::yaml::spell_code;
use sinckit_wire::Origin;
use sinckit_wire::text::{count, printable};

impl Verdicts<'_> {
    pub(super) fn misfits(&mut self, files: &[String]) {
        let mut warnings = Vec::new();
        for (&(number, code), meaning) in self.search.codes.iter().zip(self.best().held()) {
            let results = count(code.results, "result");
            let has_batches = code.fits.kinds.keys().any(|kind| kind.is_whole);
            let warning = match (meaning, self.search.given(number)) {
                _ if code.results == 0 => None,
                (Some(meaning), _) => self.misfit(code, meaning, files),
                (None, Some(given)) => {
                    Some(format!("the given `{given}` does not explain its {results}"))
                }
                (None, None) if has_batches || code.narrow > 0 => Some(format!(
                    "no operation explains its {results}: the switch is faulty, a given key is \
                     wrong, `sinc.operands` must be given, or sinckit lacks the operation"
                )),
                (None, None) => {
                    Some(format!("none of its {results} was seen with all of its contributions"))
                }
            };
            warnings
                .extend(warning.map(|warning| format!("code {}: {warning}", spell_code(number))));
        }
        self.warnings.extend(warnings);
    }

    fn misfit(&self, code: &Code, meaning: &Meaning, files: &[String]) -> Option<String> {
        let wrong = meaning.tried.checked_sub(meaning.proven()).filter(|&wrong| wrong > 0)?;
        let (first, doubt) = match meaning.chain {
            Some(chain) => (chain.first_break, ", or the capture lacks requests"),
            None => (self.first_misfit(code, meaning), ""),
        };
        let place = |it: Origin| {
            let file = printable(files.get(it.file as usize)?);
            Some(format!(" (such as frame {} of {file})", it.number))
        };
        let first = first.and_then(place).unwrap_or_default();
        Some(format!(
            "`{}` does not explain {wrong} of {}{first}: the switch has a fault{doubt}; \
             `sinckit verify` says more",
            meaning.operation,
            count(meaning.tried, "result")
        ))
    }

    fn first_misfit(&self, code: &Code, meaning: &Meaning) -> Option<Origin> {
        let best = self.best();
        let kinds = code.fits.kinds.iter().filter(|(kind, _)| {
            let gap = dialect::gap(best.offsets[0], kind.offset_field, usize::MAX);
            kind.is_whole
                && !kind.readings.iter().any(|it| {
                    Some(it.gap) == gap
                        && dialect::operations()[it.operation] == meaning.operation
                        && it.arithmetics >> best.arithmetic & 1 == 1
                })
        });
        kinds.map(|(_, tally)| tally.first).min()
    }
}
