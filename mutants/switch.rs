//! Added to the woven copy of a crate: says which mutant is alive in this process.

use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

const UNREAD: u32 = u32::MAX;
const SURVEYING: u32 = u32::MAX - 1;

/// The site in the upper bits, and its variant in the lowest eight.
static CHOSEN: AtomicU32 = AtomicU32::new(UNREAD);
static REACHED: [AtomicBool; 1 << 16] = [const { AtomicBool::new(false) }; 1 << 16];

/// The variant to run at a site. The code as written is variant 0.
#[inline(never)]
pub(crate) fn at(site: u32) -> u32 {
    match CHOSEN.load(Relaxed) {
        UNREAD => {
            let chosen = std::env::var("SINCKIT_MUTANT").map_or(0, |it| it.parse().unwrap());
            let is_survey = std::env::var_os("SINCKIT_REACHED").is_some();
            CHOSEN.store(if is_survey { SURVEYING } else { chosen }, Relaxed);
            at(site)
        }
        SURVEYING => {
            if !REACHED[site as usize].load(Relaxed) {
                note(site);
            }
            0
        }
        chosen if chosen >> 8 == site => chosen & 0xFF,
        _ => 0,
    }
}

#[cold]
fn note(site: u32) {
    REACHED[site as usize].store(true, Relaxed);
    let path = std::env::var_os("SINCKIT_REACHED").unwrap();
    let mut file = std::fs::File::options().append(true).open(path).unwrap();
    file.write_all(format!("{site}\n").as_bytes()).unwrap();
}
