//! One run, judged by several processes that each read all of it.
//!
//! A shard judges the groups that fall to it, and follows the others as far as they bear on those.
//! What rests on all groups is not decided there: the shard hands on its books, and the merge
//! concludes from their sum just as one process concludes from its own.

mod aside;
mod books;
mod diary;
mod part;
mod terms;

pub(crate) use aside::Aside;
pub(crate) use books::Books;
pub(crate) use diary::{Diary, Entry};
pub use part::ShardReport;

use sinckit_wire::text::excerpt;
use std::fmt;
use std::str::FromStr;

/// One of several processes that share a job, written `I/N` and counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// The only one.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    pub fn new(index: u32, count: u32) -> Result<Self, String> {
        match count.checked_sub(1) {
            None => Err("there must be at least one shard".into()),
            Some(last) if index > last => {
                Err(format!("shards count from 0, so the last of {count} is {last}/{count}"))
            }
            Some(_) => Ok(Self { index, count }),
        }
    }

    pub fn index(self) -> u32 {
        self.index
    }

    pub fn count(self) -> u32 {
        self.count
    }

    /// Whether there are others.
    #[inline]
    pub fn is_part(self) -> bool {
        self.count > 1
    }

    /// Whether a Group ID, or any other number that is dealt out, falls to it.
    #[inline]
    pub fn owns(self, number: u32) -> bool {
        !self.is_part() || number % self.count == self.index
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self::WHOLE
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) => Self::new(index, count),
            _ => Err(format!("`{}` is no shard; write I/N, like 0/4", excerpt(text))),
        }
    }
}
