//! What a translation could not do exactly, and the count of it.

use sinckit_ops::Operation;
use sinckit_wire::{LayerKind, Profile, SpliceError, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notice {
    /// The frame depends on a key that differs in meaning.
    Key(&'static str),
    /// A sum, whose result depends on such a key.
    Sum(&'static str),
    Missing(Operation),
    /// The new profile's device declines what the old one's serves.
    Limit(&'static str),
    Gap,
    /// Malformed before, and not after.
    Mended,
    NoSpareCode,
    /// Data that would have to change, in a packet that is in pieces.
    Fragment,
    CutOperands,
    Unresized(SpliceError),
    /// A header whose contents have no place in the new layout.
    Unfit(LayerKind),
    /// A notification about a flow that the profiles take for different things.
    OtherFlow,
    /// The walk under the new profile finds other headers.
    Misread(Option<LayerKind>, Option<LayerKind>),

    // These change no meaning.
    SecondCode(Operation),
    TradedCode,
    SpareCode,
    UnknownData,
    StrayOffset,
    Unlimited(&'static str),
    Filling,
    Announced,
    CutHeader,
    CutValue,
}

impl Notice {
    pub fn changes_meaning(self) -> bool {
        use Notice::*;
        !matches!(
            self,
            SecondCode(_)
                | TradedCode
                | SpareCode
                | UnknownData
                | StrayOffset
                | Unlimited(_)
                | Filling
                | Announced
                | CutHeader
                | CutValue
        )
    }

    pub fn describe(self, profiles: [&Profile; 2]) -> String {
        const NOT_BACK: &str = "that does not translate back";
        let [old, new] = match profiles.map(|profile| text::excerpt(&profile.name)) {
            [old, new] if old == new => ["the old profile".into(), "the new profile".into()],
            names => names.map(|name| format!("`{name}`")),
        };
        let both = |key: &str| {
            let [a, b] = profiles.map(|profile| value_of(key, profile));
            format!("`{key}` is {a} in {old} and {b} in {new}")
        };
        match self {
            Self::Key(key) => format!("what it holds does not fit `{key}` of {new}"),
            Self::Sum(key) => format!("it is a sum, and {}", both(key)),
            Self::Missing(operation) => format!("{new} has no `{operation}`"),
            Self::Limit(key) => format!("it is beyond `{key}` of {new}"),
            Self::Gap => format!("the Data Offset of {new} cannot express the length of its gap"),
            Self::Mended => format!("it is malformed, and would be well formed under {new}"),
            Self::NoSpareCode => format!("its code is unknown, and {new} leaves no code unknown"),
            Self::Fragment => "its data would have to change, and it is an IP fragment".into(),
            Self::Unresized(why) => format!("its length would have to change, and {why}"),
            Self::CutOperands => "its operands would have to move, and not all are there".into(),
            Self::Unfit(kind) => format!("its {kind} is malformed, or does not fit that of {new}"),
            Self::Misread(was, Some(becomes)) if was.is_none_or(|was| !was.is_ours()) => {
                format!("{new} would find in it what {old} does not: {becomes}")
            }
            Self::Misread(was, _) => {
                let was = was.map_or("headers", LayerKind::title);
                format!("{new} would not read its {was} as {old} does")
            }
            Self::SecondCode(operation) => {
                format!("{new} has fewer codes for `{operation}`, so it gets one {NOT_BACK}")
            }
            Self::TradedCode => {
                format!("its unknown code has a meaning in {new}, so it gets one that has none")
            }
            Self::SpareCode => {
                format!("its unknown code has a meaning in {new}, so it gets a spare {NOT_BACK}")
            }
            Self::UnknownData => "its code is unknown, so its data keeps its byte order".into(),
            Self::StrayOffset => format!("its malformed Data Offset becomes one {NOT_BACK}"),
            Self::Unlimited(key) => format!("it is beyond `{key}` of {old}, but not of {new}"),
            Self::OtherFlow => format!("{new} would take the flow that it names for another kind"),
            Self::Filling => format!("its unusual padding is written anew, in a way {NOT_BACK}"),
            Self::Announced => format!("only {new} has a code point for its INT or its report"),
            Self::CutHeader => "the capture cut a header short, which stays as it is".into(),
            Self::CutValue => "the capture cut a value short, which stays as it is".into(),
        }
    }
}

fn value_of(key: &str, profile: &Profile) -> String {
    let whole = serde_yaml::to_value(profile).unwrap_or_default();
    let value = key.split('.').fold(&whole, |value, part| &value[part]);
    serde_yaml::to_string(value).unwrap_or_default().trim().into()
}

/// Those of one frame, each once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notices(pub Vec<Notice>);

impl Notices {
    pub fn add(&mut self, notice: Notice) {
        if !self.0.contains(&notice) {
            self.0.push(notice);
        }
    }

    pub fn add_if(&mut self, applies: bool, notice: Notice) {
        if applies {
            self.add(notice);
        }
    }

    pub fn take<T>(&mut self, (value, notice): (T, Option<Notice>)) -> T {
        notice.into_iter().for_each(|notice| self.add(notice));
        value
    }
}

/// What a translator has done.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Account {
    pub frames: u64,
    /// Those with SINC, a C-tag, a notification, INT or a report.
    pub recognised: u64,
    pub changed: u64,
    /// Those whose meaning changed, or would have.
    pub lossy: u64,
    pub remarks: Vec<Remark>,
}

/// Frames that had no exact translation, for one cause.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remark {
    /// A sentence about one of them.
    pub cause: String,
    pub changes_meaning: bool,
    pub frames: u64,
    /// The number of the first.
    pub first: u64,
    notice: Notice,
}

impl Account {
    pub(crate) fn count(&mut self, notice: Notice, number: u64, profiles: [&Profile; 2]) -> usize {
        let known = self.remarks.iter().position(|remark| remark.notice == notice);
        let index = known.unwrap_or_else(|| {
            let (cause, changes_meaning) = (notice.describe(profiles), notice.changes_meaning());
            self.remarks.push(Remark { cause, changes_meaning, frames: 0, first: number, notice });
            self.remarks.len() - 1
        });
        self.remarks[index].frames += 1;
        index
    }
}

/// A frame whose meaning would change.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("frame {frame} would change its meaning: {cause}")]
#[non_exhaustive]
pub struct Refusal {
    pub frame: u64,
    pub cause: String,
}
