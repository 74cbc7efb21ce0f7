//! Checksums are compared by what they say of their packet, since their values follow the rest.

use super::compare::Comparison;
use super::ignored::PAYLOAD_CHECKSUM;
use super::report::Change;
use super::sheet::{Role, Sheet};
use super::tally::Standing;
use sinckit_wire::{Checksum, ChecksumState, text};
use std::mem::discriminant;

impl Comparison<'_> {
    pub fn compare_checksums(&mut self, pairs: &[[usize; 2]]) {
        for layers in pairs {
            for is_behind in [false, true] {
                let [a, b] = [0, 1].map(|side| find(&self.sheets[side], layers[side], is_behind));
                match a.zip(b) {
                    Some((a, b)) => self.compare_checksum([a, b], layers[0]),
                    // The other frame has no checksum in its payload, so these are only bytes.
                    None if is_behind => {
                        for (sheet, lone) in self.sheets.iter_mut().zip([a, b]) {
                            lone.into_iter().for_each(|lone| sheet.taken[lone.bytes()].fill(0));
                        }
                    }
                    None => {}
                }
            }
        }
    }

    fn compare_checksum(&mut self, checksums: [Checksum; 2], layer: usize) {
        let stored = [0, 1].map(|side| &self.frames[side].bytes[checksums[side].bytes()]);
        let is_excused = self.context.has_excuses();
        let differs = match checksums.map(|checksum| checksum.state) {
            [a, b] if a == b => false,
            [ChecksumState::Absent | ChecksumState::Offloaded, _]
            | [_, ChecksumState::Absent | ChecksumState::Offloaded] => true,
            // It may tell of a difference in bytes that are not here, unless those are excused.
            [ChecksumState::Partial(_), _] | [_, ChecksumState::Partial(_)] => {
                stored[0] != stored[1] && !is_excused && self.is_alike_but_for_checksums()
            }
            [a, b] if discriminant(&a) != discriminant(&b) => true,
            _ => stored[0] != stored[1] && self.is_alike_but_for_checksums(),
        };
        if !differs {
            return;
        }
        let sheet = &self.sheets[0];
        let cell = sheet.cells[sheet.cells_of(layer)]
            .iter()
            .find(|cell| cell.role == Role::Checksum && cell.slot.bytes() == checksums[0].bytes());
        let name = cell.map_or(PAYLOAD_CHECKSUM, |cell| cell.name);
        let is_ignored = cell.map_or(self.context.ignored.has(name), |cell| cell.is_ignored);
        self.tally.note(name, Standing::unless_ignored(is_ignored), None, || {
            let index =
                cell.filter(|_| sheet.is_repeated(name)).map(|cell| format!("[{}]", cell.nth));
            let show = |side: usize| {
                Some(format!("0x{} ({})", text::hex(stored[side]), word(checksums[side].state)))
            };
            Change::new(name.to_owned() + &index.unwrap_or_default(), [0, 1].map(show))
        });
    }

    /// As far as both were captured.
    fn is_alike_but_for_checksums(&self) -> bool {
        let [a, b] = self.frames;
        let is_checksum =
            |at: usize| self.sheets[0].checksums.iter().any(|one| one.bytes().contains(&at));
        a.wire_len == b.wire_len
            && a.bytes.iter().zip(b.bytes).enumerate().all(|(at, (a, b))| a == b || is_checksum(at))
    }
}

/// A layer's own, or that of a header behind it that the walk does not enter.
fn find(sheet: &Sheet, layer: usize, is_behind: bool) -> Option<Checksum> {
    let payload = sheet.packet.layers()[layer].payload();
    let is_it = |one: &&Checksum| one.layer == layer && (one.bytes().start >= payload) == is_behind;
    sheet.checksums.iter().find(is_it).copied()
}

fn word(state: ChecksumState) -> &'static str {
    match state {
        ChecksumState::Right => "right",
        ChecksumState::Wrong(_) => "wrong",
        ChecksumState::Absent => "none",
        ChecksumState::Offloaded => "left to the NIC",
        _ => "covers bytes that are not here",
    }
}
