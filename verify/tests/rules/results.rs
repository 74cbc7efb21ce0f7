//! The rules for any result, any forward, and other traffic.

use crate::lab::*;
use sinckit_verify::Level;
use sinckit_wire::units::Share;

fn tickets(count: i64) -> Vec<Pkt> {
    (0..count).map(|at| fetch_add(10 * at, 1, at as u32, 1)).collect()
}

/// Performs the requests that `performs` picks, and forwards the others.
fn serve(requests: &[Pkt], performs: impl Fn(usize) -> bool) -> Vec<Pkt> {
    let mut tickets = 0..;
    let serve = |(at, request): (usize, &Pkt)| match performs(at) {
        true => request.gets(tickets.next().unwrap()),
        false => request.after(1),
    };
    requests.iter().enumerate().map(serve).collect()
}

#[test]
fn executes() {
    let (ten, nine) = (tickets(10), tickets(9));
    judge(&ten, &serve(&ten, |_| false))
        .fails("sinc.executes", "fetch-add u32 was never performed");
    judge(&nine, &serve(&nine, |_| false)).is_inconclusive("at least 10");
    judge(&nine, &serve(&nine, |at| at == 8)).passes();
}

#[test]
fn an_operator_that_the_draft_lacks_is_not_its_demand() {
    let min: Vec<Pkt> =
        (0..4).flat_map(|seq| batch(0, seq)).map(|p| p.with(|p| p.header.op = 0x0201)).collect();
    assert_eq!(judge(&min, &min).fails("sinc.executes", "min i32").level, Level::Profile);
}

#[test]
fn fallback() {
    let requests = tickets(10);
    judge(&requests, &serve(&requests, |at| at < 4)).fails("sinc.fallback", "60% of 10");
    let half = judge(&requests, &serve(&requests, |at| at < 5));
    half.passes();
    assert_eq!((half.operations[0].performed, half.operations[0].fallback), (5, 5));
    let mut strict = Lab::new("");
    strict.options.max_fallback = Some(Share(0.0));
    strict
        .judge(&requests[..2], &serve(&requests[..2], |at| at == 0))
        .fails("sinc.fallback", "allows 0%");
}

#[test]
fn done() {
    let sent = batch(0, 1);
    judge(&sent, &[total(&sent).with(|p| p.header.done = false)])
        .fails("sinc.done", "sinc.done is 0");
    let requests = tickets(2);
    let undone = requests[1].gets(1).with(|p| p.header.done = false);
    judge(&requests, &[requests[0].gets(0), undone]).fails("sinc.done", "SeqNum 1");
    // The first ticket is 0, so without D it is the request, unchanged.
    judge(&requests, &[requests[0].after(1), requests[1].gets(0)]).passes();
}

#[test]
fn reserved_zero() {
    let sent = [
        fetch_add(0, 1, 1, 1).with(|p| p.header.reserved = 5),
        fetch_add(9, 1, 2, 1).with(|p| p.header.reserved = 5),
    ];
    let copied = sent[0].gets(0).with(|p| p.header.reserved = 5);
    judge(&sent[..1], &[copied]).fails("sinc.reserved-zero", "they are the request's");
    judge(&sent, &[sent[0].gets(0), sent[1].after(1)]).passes();
}

#[test]
fn reserved_ignored() {
    let mut requests = tickets(12);
    requests.iter_mut().step_by(3).for_each(|request| request.header.reserved = 1);
    judge(&requests, &serve(&requests, |at| at % 3 != 0))
        .fails("sinc.reserved-ignored", "4 requests");
    let mut dropped = serve(&requests, |at| at % 3 != 0);
    dropped.retain(|output| output.header.done);
    dropped.push(requests[0].with(|p| (p.time, p.ends.dst_port) = (900 * MS, 9)));
    judge(&requests, &dropped).fails("sinc.reserved-ignored", "none was performed");
    judge(&requests, &serve(&requests, |at| at % 3 != 0 || at == 6)).passes();
    judge(&requests, &serve(&requests, |at| at % 3 == 1 || at == 2 || at == 5))
        .is_inconclusive("chance");
}

#[test]
fn loopback() {
    let sent: Vec<Pkt> = batch(0, 1).iter().map(|p| p.with(|p| p.header.loopback = true)).collect();
    let back: Vec<Pkt> = sent.iter().map(|p| p.result(words(&[7, 70])).after(5)).collect();
    judge(&sent, &back).passes();
    judge(&sent, &back[..2]).fails("sinc.loopback", "source 3 got no result");
    let onward = back[2].with(|p| p.ends = sent[2].ends);
    judge(&sent, &[&back[..2], &[onward]].concat()).fails("sinc.loopback", "on to the destination");
    let own_address: Vec<Pkt> =
        back.iter().map(|p| p.with(|p| p.ends.src = [10, 5, 5, 5].into())).collect();
    judge(&sent, &own_address).passes();

    let plain = batch(0, 1);
    let returned = total(&plain).with(|p| p.ends = back[2].ends);
    judge(&plain, &[returned]).fails("sinc.loopback", "back to the source");
    judge(&plain, &[total(&plain).with(|p| p.ends.src_port = 7)]).passes();
}

#[test]
fn header() {
    let sent = batch(0, 1);
    let changed = |change: fn(&mut Pkt)| judge(&sent, &[total(&sent).with(change)]);
    changed(|p| p.header.sources = 0).fails("sinc.header", "sinc.sources is 0, expected 3");
    changed(|p| p.header.source = 9).fails("sinc.header", "did not contribute");
    changed(|p| p.header.op = 0x0102).fails("sinc.header", "sinc.op");
    changed(|p| p.header.seq = 0x101).fails("sinc.header", "sinc.seq is 257, expected 1");
    changed(|p| p.header.source = 1).passes();
    let ticket = fetch_add(0, 1, 1, 5);
    judge(std::slice::from_ref(&ticket), &[ticket.result(words(&[1, 0, 0]))])
        .fails("sinc.header", "sinc.addend is 0, expected 5");
}

#[test]
fn a_result_keeps_the_gap_of_its_own_contribution() {
    let gapped = |packet: &Pkt, gap: u8| {
        packet.with(|p| (p.header.offset, p.body) = (2, [&[gap, gap], &p.body[..]].concat()))
    };
    let plain = batch(0, 1);
    let sent: Vec<Pkt> = plain.iter().map(|p| gapped(p, p.header.source as u8)).collect();
    judge(&sent, &[gapped(&total(&plain), 3)]).passes();
    judge(&sent, &[gapped(&total(&plain), 0)])
        .fails("sinc.header", "sinc.gap is 0000, expected 0303");
}

#[test]
fn unchanged() {
    let unknown = [request(0, 0x7777, 1, 1, words(&[1]))];
    judge(&unknown, &[unknown[0].after(1)]).passes();
    judge(&unknown, &[unknown[0].result(words(&[1]))])
        .fails("sinc.unchanged", "does not know its operation");
    judge(&unknown, &[unknown[0].with(|p| p.body[3] = 2)])
        .fails("sinc.unchanged", "sinc.data[3] is 02");
    judge(&unknown, &[unknown[0].with(|p| p.ends.dst = [10, 1, 1, 1].into())])
        .fails("sinc.unchanged", "astray");
    let done = [fetch_add(0, 1, 1, 1).gets(50)];
    judge(&done, &[done[0].after(1)]).passes();
    judge(&done, &[done[0].gets(0)]).fails("sinc.unchanged", "came with D=1");
}

#[test]
fn a_request_beyond_the_limits_is_forwarded() {
    let (lab, sent) = (Lab::new("limits: {sources: 2}"), batch(0, 1));
    lab.judge(&sent, &sent).passes();
    lab.judge(&sent, &sent[..2]).fails("sinc.lost", "beyond the profile's limits");
    let finding =
        lab.judge(&sent, &[total(&sent)]).fails("sinc.unchanged", "beyond the profile's limits");
    assert_eq!(finding.level, Level::Profile);
}

#[test]
fn integrity() {
    let sent = [fetch_add(0, 1, 1, 1), fetch_add(10, 1, 2, 5).damaged(), fetch_add(20, 1, 3, 1)];
    judge(&sent, &[sent[0].gets(0), sent[2].gets(1)]).passes();
    judge(&sent, &[sent[0].gets(0), sent[1].after(1), sent[2].gets(1)]).passes();
    judge(&sent, &[sent[0].gets(0), sent[1].gets(1), sent[2].gets(6)])
        .fails("sinc.integrity", "it is damaged");
    judge(&sent, &[sent[0].gets(0), sent[2].gets(6)])
        .fails("sinc.integrity", "was damaged, yet had an effect");

    let mut spoilt = batch(0, 1);
    spoilt[1] = spoilt[1].damaged();
    judge(&spoilt, &[total(&spoilt)]).fails("sinc.integrity", "source 2 was counted");
    let resent = [&spoilt[..], &[batch(5, 1)[1].clone()]].concat();
    judge(&resent, &[total(&spoilt).after(9)]).passes();
}

#[test]
fn a_stranger_has_no_effect() {
    let (lab, sent) = (Lab::with_setup("groups: {7: {sources: [1, 2, 4]}}"), batch(0, 1));
    lab.judge(&sent, &[total(&sent)]).fails("sinc.integrity", "outside the setup");
    lab.judge(&sent, &[sent[2].after(1), sent[0].after(10 * MS), sent[1].after(10 * MS)]).passes();
    lab.judge(&sent, &[sent[2].after(1)]).fails("sinc.lost", "source 4 never sent");
}

#[test]
fn checksum() {
    let sent = batch(0, 1);
    let spoilt = |spoil| judge(&sent, &[total(&sent).with(|p| p.spoil = spoil)]);
    spoilt(|bytes| bytes[41] ^= 1).fails("sinc.checksum", "udp.checksum");
    spoilt(|bytes| bytes[25] ^= 1).fails("sinc.checksum", "ip.checksum");
    spoilt(|bytes| bytes[39] += 4).fails("sinc.checksum", "udp.length is 36, expected 32");
    spoilt(|bytes| bytes[40..42].fill(0)).passes();
    spoilt(|bytes| bytes.extend([0xEE; 9])).passes();
    judge(&[sent[0].damaged()], &[sent[0].after(1)]).fails("sinc.checksum", "left looking sound");

    let offloaded =
        judge(&sent.iter().map(Pkt::offloaded).collect::<Vec<_>>(), &[total(&sent).offloaded()]);
    offloaded.passes();
    assert!(offloaded.notes[0].contains("could not be checked"));
}

#[test]
fn lost() {
    let requests = tickets(20);
    let mut outputs = serve(&requests, |_| true);
    outputs.remove(7);
    let finding = judge(&requests, &outputs).fails("sinc.lost", "SeqNum 7, source 1");
    assert_eq!((finding.frames[0].file.as_str(), finding.frames[0].number), ("in", 8));
    let mut lossy = Lab::new("");
    lossy.options.max_loss = Share(0.05);
    lossy.judge(&requests, &outputs).passes();
    outputs.remove(9);
    assert_eq!(lossy.judge(&requests, &outputs).findings.len(), 2);

    let malformed = [request(0, SUM, 1, 1, vec![1, 2, 3])];
    judge(&malformed, &[]).passes();
    let twice = [requests[0].clone(), requests[0].after(MS)];
    judge(&twice, &[twice[0].gets(0)]).fails("sinc.lost", "a repeated request");
}

#[test]
fn spurious() {
    let sent = batch(0, 1);
    let result = total(&sent);
    judge(&sent, &[result.clone(), result.after(MS)])
        .fails("sinc.spurious", "more results came out (2)");
    judge(&sent, &[result.clone(), result.after(300 * MS)])
        .fails("sinc.spurious", "came out again");
    judge(&sent, &[result.clone(), total(&batch(9, 2))])
        .fails("sinc.spurious", "no request behind it");
    judge(&sent, &[result.clone(), result.with(|p| p.port = 1), result.with(|p| p.port = 2)])
        .passes();
}

#[test]
fn transit() {
    let sent = batch(0, 1);
    let other = request(9, 0, 1, 0, vec![5; 20]).with(|p| p.ends.dst_port = 9000);
    let run = |outputs: &[Pkt], other: &Pkt| {
        judge(
            &[&sent[..], std::slice::from_ref(other)].concat(),
            &[&[total(&sent)], outputs].concat(),
        )
    };
    run(&[other.after(1)], &other).passes();
    run(&[other.with(|p| p.spoil = |bytes| bytes[40..42].fill(0))], &other).passes();
    run(&[other.with(|p| p.header.done = true)], &other).fails("transit.unchanged", "byte 8");
    run(&[other.with(|p| p.ends.dst_port = 9001)], &other)
        .fails("transit.unchanged", "udp.dstport is 9001");
    run(&[other.damaged()], &other).fails("transit.unchanged", "damaged");
    run(&[], &other).fails("transit.lost", "10.0.0.1 and 10.0.9.9");
    run(&[], &other.damaged()).passes();
    run(&[], &other.with(|p| p.ends.dst = [10, 7, 7, 7].into())).passes();
    let own = other.with(|p| (p.ends.src, p.body) = ([10, 5, 5, 5].into(), vec![6; 30]));
    run(&[other.after(1), own], &other).passes();
}

#[test]
fn a_result_may_go_back_to_any_port() {
    for port in [53, 4789, 33122] {
        let sent =
            [fetch_add(0, 1, 1, 1).with(|p| (p.header.loopback, p.ends.src_port) = (true, port))];
        judge(&sent, &[sent[0].gets(0)]).passes();
    }
}

#[test]
fn with_loopback_each_result_is_built_from_its_own_contribution() {
    let sent: Vec<Pkt> =
        batch(0, 1).iter().map(|p| p.with(|p| (p.header.loopback, p.time) = (true, 0))).collect();
    let alike: Vec<Pkt> =
        sent.iter().map(|p| p.result(words(&[7, 70])).with(|p| p.header.source = 3)).collect();
    judge(&sent, &alike).fails("sinc.header", "another source's contribution");
}

#[test]
fn lost_requests_do_not_excuse_an_operation_that_is_never_performed() {
    let mut lab = Lab::new("");
    lab.options.max_loss = Share(1.0);
    let late = batch(900 * MS, 99);
    let early = batch(-MS, 98);
    let inputs = [&early[..], &tickets(10), &late].concat();
    lab.judge(&inputs, &[total(&early), total(&late)]).fails("sinc.executes", "10 never came out");
}
