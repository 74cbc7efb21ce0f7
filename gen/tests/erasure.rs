//! Who sends what in the erasure workloads, and when.

mod common;

use common::{Run, run, run_under};

fn chunks(run: &Run) -> Vec<&[u8]> {
    run.packets().map(|(packet, bytes)| &packet.message(bytes).unwrap().bytes[20..]).collect()
}

#[test]
fn a_write_sends_each_data_chunk_with_its_index() {
    let run = run("erasure: {sources: [9, 5], parities: 3, values: {by_source: [[1, 2], [3, 4]]}}");
    assert_eq!(run.column("sinc.op"), [0x2100; 2]);
    assert_eq!(run.column("sinc.source"), [9, 5]);
    assert_eq!(run.column("sinc.data"), [0x0300_0000_0102, 0x0301_0000_0304]);
}

#[test]
fn a_read_sends_the_chunks_that_were_written() {
    let written = run("erasure: {stripes: 3, chunk: 100}");
    let read = run(
        "erasure: {task: read, group: 2, lost: 1, first_stripe: 2, chunk: 100, per_packet: 33}",
    );
    assert_eq!(read.column("sinc.source")[..4], [0, 2, 3, 4]);
    let (written, read) = (chunks(&written), chunks(&read));
    for (sender, index) in [(0, 0), (1, 2), (2, 3)] {
        let pieces = Vec::from_iter(read.iter().skip(sender).step_by(4).copied());
        assert_eq!(pieces.concat(), written[2 * 4 + index]);
    }
    assert_eq!(std::collections::BTreeSet::from_iter(&written).len(), 12);
}

#[test]
fn the_hops_of_a_repair_overlap() {
    let run = run("erasure: {task: repair, group: 7, sources: 5, stripes: 2, loopback: true}");
    let sent = run.headers().into_iter().map(|one| (one.group, one.seq, one.source, one.sources));
    #[rustfmt::skip]
    let expected = [
        (7, 0, 1, 2), (7, 0, 2, 2),
        (7, 1, 1, 2), (7, 1, 2, 2), (8, 0, 3, 2), (8, 0, 4, 2),
        (8, 1, 3, 2), (8, 1, 4, 2), (9, 0, 5, 1),
        (9, 1, 5, 1),
    ];
    assert_eq!(Vec::from_iter(sent), expected);
    let (src, dst, loopback) =
        (run.column("ip.src"), run.column("ip.dst"), run.column("sinc.loopback"));
    assert_eq!([dst[0], dst[4], dst[8]], [src[4], src[8], 0xC613_FFFE]);
    assert_eq!([loopback[0], loopback[4], loopback[8]], [0, 0, 1]);
}

#[test]
fn no_other_entry_takes_the_names_of_a_later_hop() {
    let run = run("erasure: {task: repair, stripes: 3}, packet: {group: 2, start: 1s}");
    assert_eq!(run.names().last(), Some(&(0, 3)));
}

#[test]
fn chunks_are_split_to_suit_the_limits() {
    let run = run_under("limits: {elements: 64, sources: 2}", "traffic: [erasure: {chunk: 100}]");
    assert_eq!(Vec::from_iter(chunks(&run).iter().map(|chunk| chunk.len())), [64, 64, 36, 36]);
}

#[test]
fn a_seed_gives_the_same_stripes_in_every_release() {
    let first = |seed| {
        let scenario =
            format!("{{seed: {seed}, traffic: [erasure: {{chunk: 8, first_stripe: 5}}]}}");
        run_under("{}", &scenario).column("sinc.chunk")[1]
    };
    assert_eq!(first(1), 3_683_473_500_935_345_944);
    assert_ne!(first(2), first(1));
}
