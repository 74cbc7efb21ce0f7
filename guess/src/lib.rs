//! A profile inferred from captures.
//!
//! Every payload that could be a SINC message is gathered with the others of its name. Each result
//! is then tried under every reading of its data, and the tallies of what fitted are all that is
//! kept. At the end, the dialects that explain the most results decide each key.

mod conclusion;
mod dialect;
mod episode;
mod evidence;
mod feed;
mod key;
mod known;
mod registers;
mod search;
mod sighting;
mod spot;
mod yaml;

pub use key::{Key, Mark};
pub use known::Known;

use episode::Window;
use evidence::Evidence;
use serde::Serialize;
use sighting::Lookout;
use sinckit_wire::Source;

/// The keys of a profile, each with what speaks for it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Guess {
    /// Whether the captures have anything like SINC. If not, no key is observed.
    pub found: bool,
    pub frames: u64,
    /// The results that were seen together with a request.
    pub results: u64,
    pub keys: Vec<Key>,
    /// What the profile does not explain, and what it excuses.
    pub warnings: Vec<String>,
}

impl Guess {
    /// From what went into a switch and what came out. Without `outputs`, `inputs` has both.
    /// `files` names those that the frames' origins count, for the warnings.
    pub fn read<S: Source>(
        inputs: S,
        outputs: Option<S>,
        known: &Known,
        files: &[String],
    ) -> Result<Self, S::Error> {
        let mut evidence = Evidence::new(known, outputs.is_some());
        let (mut lookout, mut window) = (Lookout::new(known), Window::default());
        feed::read(inputs, outputs, &mut lookout, |sighting| {
            evidence.places.see(&sighting);
            window.add(sighting, |episode| evidence.weigh(episode));
        })?;
        window.finish(|episode| evidence.weigh(episode));
        Ok(conclusion::draw(&evidence, &lookout.counts, known, files))
    }

    /// The profile, with each key's mark in a comment.
    pub fn to_yaml(&self) -> String {
        yaml::write(self)
    }
}
