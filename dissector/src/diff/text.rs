//! A report for a terminal.

use super::report::{Difference, FieldSummary, Report, Verdict};
use sinckit_wire::text::{count, printable};
use std::fmt::{self, Display, Formatter};

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "A: {} ({})", printable(&self.files.a), count(self.frames.a, "frame"))?;
        writeln!(f, "B: {} ({})", printable(&self.files.b), count(self.frames.b, "frame"))?;
        if !self.differences.is_empty() {
            writeln!(f)?;
            self.differences.iter().try_for_each(|difference| write_difference(difference, f))?;
            let all = self.differing_pairs + self.unpaired.a + self.unpaired.b;
            match all - self.differences.len() as u64 {
                0 => {}
                more => writeln!(f, "… and {more} more")?,
            }
        }
        write_fields(&self.fields, f)?;
        writeln!(f)?;
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {}", printable(note)))?;
        let pairs = count(self.pairs, "pair");
        match self.verdict {
            Verdict::Same => writeln!(f, "SAME: {pairs} compared"),
            Verdict::Inconclusive => writeln!(f, "INCONCLUSIVE: no two frames could be compared"),
            Verdict::Different => writeln!(
                f,
                "DIFFERENT: {} of {pairs}; {} only in A, {} only in B",
                self.differing_pairs,
                count(self.unpaired.a, "frame"),
                self.unpaired.b
            ),
        }
    }
}

fn write_difference(difference: &Difference, f: &mut Formatter<'_>) -> fmt::Result {
    match (difference.frames.a, difference.frames.b) {
        (Some(a), Some(b)) => write!(f, "frame {a} of A, {b} of B")?,
        (Some(a), None) => write!(f, "frame {a}, only in A")?,
        (None, b) => write!(f, "frame {}, only in B", b.unwrap_or(0))?,
    }
    writeln!(f, ": {}", difference.packet)?;
    let width = difference.changes.iter().map(|change| change.field.len()).max().unwrap_or(0);
    for change in &difference.changes {
        let [a, b] =
            [&change.values.a, &change.values.b].map(|value| value.as_deref().unwrap_or("nothing"));
        writeln!(f, "    {:width$}  {a} -> {b}", change.field)?;
    }
    match difference.more_changes {
        0 => Ok(()),
        more => writeln!(f, "    … and {more} more"),
    }
}

fn write_fields(fields: &[FieldSummary], f: &mut Formatter<'_>) -> fmt::Result {
    let Some(width) = fields.iter().map(|summary| summary.field.len().max(5)).max() else {
        return Ok(());
    };
    writeln!(f, "\n{:width$}  pairs", "field")?;
    for summary in fields {
        let first = summary
            .first
            .map(|first| format!(" (first: frame {} of A, {} of B)", first.a, first.b));
        let counts = [
            (summary.differing, format!("different{}", first.unwrap_or_default())),
            (summary.tolerated, "within the tolerance".into()),
            (summary.ignored, "ignored".into()),
        ];
        let said = counts.iter().filter(|(pairs, _)| *pairs > 0);
        let said: Vec<String> = said.map(|(pairs, what)| format!("{pairs} {what}")).collect();
        write!(f, "{:width$}  {}", summary.field, said.join(", "))?;
        if let Some(gap) = summary.largest {
            write!(
                f,
                "; apart by up to {:.2e}, {:.2e} relative, {} ULP",
                gap.absolute, gap.relative, gap.ulps
            )?;
        }
        writeln!(f)?;
    }
    Ok(())
}
