//! What the writer of a pcapng vouches for, as a comment in its last block.

/// Facts about a whole capture. A file loses them when frames are added, removed or shortened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// It holds a whole run.
    pub complete: bool,
    /// Its frames were picked to show a finding.
    pub excerpt: bool,
    /// `In` and `Out` are as the switch sees them.
    pub switch_directions: bool,
}

/// How much a capture holds. Marks count only in a file that still holds as much.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub frames: u64,
    pub bytes: u64,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, captured: usize) {
        self.frames += 1;
        self.bytes += captured as u64;
    }

    fn heading(self) -> String {
        format!("sinckit: frames={} bytes={} marks=", self.frames, self.bytes)
    }
}

/// Everything that the comment can say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Claims {
    pub marks: Marks,
    pub used_registers: bool,
}

impl Claims {
    fn named(&mut self) -> [(&'static str, &mut bool); 4] {
        [
            ("complete", &mut self.marks.complete),
            ("excerpt", &mut self.marks.excerpt),
            ("switch-directions", &mut self.marks.switch_directions),
            ("used-registers", &mut self.used_registers),
        ]
    }

    pub fn to_comment(mut self, tally: Tally) -> String {
        let set = self.named().into_iter().filter_map(|(name, set)| set.then_some(name));
        tally.heading() + &set.collect::<Vec<_>>().join(",")
    }

    /// Names that a later version may add are passed over.
    pub fn from_comment(comment: &[u8], tally: Tally) -> Option<Self> {
        let list = str::from_utf8(comment).ok()?.strip_prefix(&tally.heading())?;
        let mut claims = Self::default();
        for (name, set) in claims.named() {
            *set = list.split([',', ' ']).any(|listed| listed == name);
        }
        Some(claims)
    }
}
