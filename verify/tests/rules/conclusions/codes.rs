//! What the report shows of each erasure code.

use crate::lab::*;
use sinckit_verify::{CodeProof, Report};

/// One stripe of zeros, whose parities are zeros too, for each group, k, m and chunk length.
fn encoded(stripes: &[(u32, u8, u8, usize)]) -> Report {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for (&(group, k, m, length), seq) in stripes.iter().zip(0..) {
        let chunk = |index| [vec![m, index, 0, 0], vec![0; length]].concat();
        let sent = |index: u8| {
            request(0, 0x2100, index.into(), seq, chunk(index))
                .with(|it| (it.header.group, it.header.sources) = (group, k.into()))
        };
        inputs.extend((0..k).map(sent));
        outputs.extend((k..k + m).map(|index| sent(0).result(chunk(index))));
    }
    Lab::new("").verdict_on(&inputs, &outputs)
}

#[test]
fn each_code_is_proved_once_for_all_its_stripes() {
    let (wide, narrow) = (|group| (group, 6, 3, 1024), |group| (group, 2, 1, 8));
    let report = encoded(&[wide(0), wide(0), wide(1), wide(1), wide(1), narrow(1)]);
    report.passes();
    let figures = report.codes.iter().map(|it| (it.k, it.m, it.stripes, it.choices, it.rebuilt));
    assert_eq!(Vec::from_iter(figures), [(2, 1, 1, 3, 3), (6, 3, 5, 84, 84)]);
    assert_eq!(
        report.notes[1],
        "RS(6,3): 5 stripes had the profile's parities; the first was rebuilt from all 84 choices \
         of 6 of its 9 chunks (the bound on the work allows 12681)"
    );
}

#[test]
fn a_code_with_one_parity_has_one_choice_for_each_chunk() {
    assert_eq!(encoded(&[(0, 67, 1, 1)]).codes[0].choices, 68);
}

#[test]
fn a_code_that_was_only_sampled_says_from_how_many_choices() {
    for (choices, words) in [(9000, "9000"), (u64::MAX, "over 10^19")] {
        let json = serde_json::json!({
            "k": 100, "m": 60, "stripes": 1, "choices": choices, "rebuilt": 70, "bound": 70
        });
        let note = serde_json::from_value::<CodeProof>(json).unwrap().to_string();
        assert!(note.contains(&format!("70 of the {words} choices of 100 of its 160 chunks")));
    }
}
