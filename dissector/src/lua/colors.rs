//! The colours of our packets in Wireshark.

use sinckit_wire::{NoteKind, Severity};

pub(super) struct Rule {
    name: &'static str,
    pub filter: String,
    /// Which of Wireshark's ten conversation colours the plugin uses. The lowest that matches wins.
    pub slot: u8,
    /// That slot's colour, unless the user has changed it.
    background: u32,
}

pub(super) fn rules() -> [Rule; 6] {
    let errors = NoteKind::ALL.iter().filter(|note| note.severity() == Severity::Error);
    let unreadable = ["sinc.malformed", "ccm.malformed", "p4int.malformed", "p4report.malformed"];
    let broken: Vec<_> =
        errors.map(|note| note.id()).chain(unreadable).chain(["sinc.incomplete"]).collect();
    let rule = |name, filter: &str, slot, background| Rule {
        name,
        filter: filter.into(),
        slot,
        background,
    };
    [
        rule("malformed or incomplete", &broken.join(" || "), 1, 0xFFC0C0),
        rule("congestion", "ccm.notify.type || ccm.tag.cc == 1", 2, 0xFFC0FF),
        rule("telemetry report", "p4report", 4, 0xC0C0FF),
        rule("SINC result", "sinc.done == 1 || sinc.copy.done == 1", 7, 0xC0FFC0),
        rule("SINC request", "sinc", 8, 0xFFFFC0),
        rule("INT", "p4int", 9, 0xE0E0C0),
    ]
}

/// The plugin's colours as a file that Wireshark imports under View > Coloring Rules.
pub fn coloring_rules() -> String {
    let line = |rule: &Rule| {
        let [_, channels @ ..] = rule.background.to_be_bytes();
        let [red, green, blue] = channels.map(|channel| u16::from(channel) * 0x101);
        format!("@sinckit: {}@{}@[{red},{green},{blue}][0,0,0]\n", rule.name, rule.filter)
    };
    rules().iter().map(line).collect()
}
