//! SINC on every carrier and in every tunnel.

use crate::lab::*;
use crate::wrapped::*;
use sinckit_verify::{Level, Report};

fn everywhere() -> impl Iterator<Item = &'static str> {
    [IP, ETHERNET, ROCE].into_iter().chain(TUNNELS)
}

fn ticket(headers: &'static str) -> Pkt {
    fetch_add(0, 1, 1, 1).with(|packet| packet.header.loopback = true).over(headers)
}

/// A batch, whose right result is then changed.
fn summed(headers: &'static str, change: impl FnOnce(Pkt) -> Pkt) -> Report {
    let sent = all_over(&batch(0, 1), headers);
    judge(&sent, &[change(total(&sent))])
}

fn answered(lab: &Lab, headers: &'static str, change: impl FnOnce(Pkt) -> Pkt) -> Report {
    lab.judge(&[ticket(headers)], &[change(ticket(headers).gets(0))])
}

/// A lone contribution, which has to come out as it went in.
fn forwarded(headers: &'static str, change: impl FnOnce(Pkt) -> Pkt) -> Report {
    let sent = batch(0, 1)[0].over(headers);
    judge(std::slice::from_ref(&sent), &[change(sent.after(10 * MS))])
}

#[test]
fn values_losses_and_directions_are_judged_everywhere() {
    let lab = Lab::new("");
    for headers in everywhere() {
        summed(headers, |result| result).passes();
        forwarded(headers, |packet| packet).passes();
        answered(&lab, headers, |result| result).passes();
        summed(headers, |result| result.with(|it| it.body[3] = 3))
            .fails("batch.value", "sinc.value[0] is 3, expected 7");
        judge(&[ticket(headers)], &[]).fails("sinc.lost", "neither answered");
        answered(&lab, headers, |result| result.rewrap(|it| it.goes_back = false))
            .fails("sinc.loopback", "it went on to the destination");
        summed(headers, |result| result.rewrap(|it| it.goes_back = true))
            .fails("sinc.loopback", "it went back to the source");
    }
}

#[test]
fn one_batch_may_come_on_several_carriers() {
    let sent: Vec<Pkt> =
        batch(0, 1).iter().zip([ROCE, NSH, IP]).map(|(it, on)| it.over(on)).collect();
    for from in &sent {
        judge(&sent, &[from.result(words(&[7, 70])).after(5)]).passes();
    }
    let rewrapped = total(&sent).over(LISP);
    judge(&sent, &[rewrapped]).fails("sinc.header", "the tunnel is lisp, expected none");
}

#[test]
fn the_copy_counts_and_the_inner_header_stays() {
    let overwritten = summed(NSH, |result| result.rewrap(|it| it.inner = None));
    assert_eq!(overwritten.fails("sinc.header", "inner header was changed").level, Level::Profile);
    let swap = |result: Pkt| {
        let done = result.header;
        result.rewrap(|it| it.inner = Some(done)).with(|it| it.header.done = false)
    };
    summed(NSH, swap).fails("sinc.done", "D is set in the inner header");
    let unchanged_data = cas(0, 1, 1, 5, 6).over(MPLS);
    judge(std::slice::from_ref(&unchanged_data), &[swap(unchanged_data.gets(0))])
        .fails("sinc.done", "sinc.copy.done is 0");
    forwarded(GENEVE, |packet| packet.set("sinc.seq", 0, 9))
        .fails("sinc.unchanged", "its inner header changed: sinc.seq is 9");

    // The inner headers name three batches, and one of them is done.
    let sent: Vec<Pkt> = (all_over(&batch(0, 1), NSH).iter().zip(5..))
        .map(|(packet, seq)| packet.set("sinc.seq", 0, seq).set("sinc.done", 0, seq & 1))
        .collect();
    judge(&sent, &[total(&sent)]).passes();
}

#[test]
fn a_router_may_touch_outer_and_inner_headers() {
    let remark = |packet: Pkt| {
        let fields = ["ip.ttl", "ip.dsfield.dscp", "ip.dsfield.ecn", "ip.id"];
        let both = fields.iter().fold(packet, |it, field| it.set(field, 0, 3).set(field, 1, 3));
        let hopped = both.set("nsh.ttl", 0, 9).set("nsh.si", 0, 254).set("eth.dst", 0, 0xAA);
        hopped.force("udp.checksum", 0, 0).force("udp.checksum", 1, 0)
    };
    summed(NSH, remark).passes();
    forwarded(NSH, remark).passes();
    summed(NSH, |it| it.set("ip.src", 0, 1).set("ip.src", 1, 2).set("udp.srcport", 0, 77)).passes();
    forwarded(MPLS, |it| it.set("mpls.label", 0, 300).set("mpls.ttl", 1, 2).set("mpls.exp", 1, 5))
        .passes();
    forwarded(ROCE, |it| it.set("roce.fecn", 0, 1).set("ip.dsfield.ecn", 0, 3)).passes();
    forwarded(LISP, |it| it.set("lisp-data.nonce", 0, 99)).passes();
    summed(ETHERNET, |it| it.set("eth.dst", 0, 0xAA).set("eth.src", 0, 0xBB)).passes();
    answered(&Lab::new(""), ETHERNET, |it| it.set("eth.dst", 0, 0xAA)).passes();
}

#[test]
fn the_tunnel_and_the_bth_are_kept() {
    summed(NSH, |it| it.set("ip.dst", 0, 0x0A00_0001))
        .fails("sinc.loopback", "the outer ip.dst is 10.0.0.1");
    forwarded(LISP, |it| it.set("ip.dst", 0, 1))
        .fails("sinc.unchanged", "astray: the outer ip.dst");
    forwarded(LISP, |it| it.set("ip.src", 0, 1)).fails("sinc.unchanged", "the outer ip.src");
    forwarded(LISP, |it| it.set("lisp-data.iid", 0, 8))
        .fails("sinc.unchanged", "lisp-data.iid is 8");
    summed(GENEVE, |it| it.set("geneve.vni", 0, 8))
        .fails("sinc.header", "geneve.vni is 8, expected 1");
    forwarded(NSH, |it| it.over("ip, udp"))
        .fails("sinc.unchanged", "the tunnel is none, expected nsh");
    summed(ROCE, |it| it.set("infiniband.bth.psn", 0, 8)).fails("sinc.header", "bth.psn is 8");
    let inner_only = |it: Pkt| it.set("ip.src", 0, 0xC000_0203).set("ip.dst", 0, 0xC000_0204);
    answered(&Lab::new(""), NSH, inner_only)
        .fails("sinc.loopback", "the outer ip.dst is 192.0.2.4");

    let first = ticket(ROCE);
    let again = first.after(5).set("infiniband.bth.psn", 0, 8);
    judge(&[first.clone(), again.clone()], &[first.gets(0), again.gets(0)]).passes();
}

#[test]
fn a_result_on_ethernet_must_not_go_to_another_source() {
    let sent: Vec<Pkt> =
        batch(0, 1).iter().map(|it| it.with(|it| it.header.loopback = true)).collect();
    let sent = all_over(&sent, ETHERNET);
    let mut results: Vec<Pkt> = sent.iter().map(|it| it.result(words(&[7, 70])).after(5)).collect();
    judge(&sent, &results).passes();
    results[0] = results[0].set("eth.dst", 0, 0x0202_0202_0203);
    judge(&sent, &results).fails("sinc.loopback", "eth.dst is 02:02:02:02:02:03");
}

#[test]
fn the_setup_gives_the_way_back() {
    let lab = Lab::with_setup("way_back: {queue_pair: 7, mpls_label: 700, nsh_spi: 70}");
    let ways = [
        (ROCE, "infiniband.bth.destqp", 0, 7),
        (MPLS, "mpls.label", 1, 700),
        (NSH, "nsh.spi", 0, 70),
    ];
    for (headers, field, occurrence, value) in ways {
        answered(&lab, headers, |result| result.set(field, occurrence, value)).passes();
        answered(&lab, headers, |result| result)
            .fails("sinc.loopback", &format!("{field} is 62000"));
        let sent = all_over(&batch(0, 1), headers);
        lab.judge(&sent, &[total(&sent)]).passes();
        lab.judge(&sent, &[total(&sent).set(field, occurrence, value)])
            .fails("sinc.loopback", "expected 62000");
    }
}

#[test]
fn an_answer_in_a_tunnel_may_go_to_a_low_port() {
    let request = ticket(NSH).with(|it| it.ends.src_port = 80);
    judge(std::slice::from_ref(&request), &[request.gets(0)]).passes();
}

#[test]
fn damage_is_seen_at_every_depth() {
    let spoil = |it: Pkt, field, occurrence| match (field, occurrence) {
        ("udp.checksum", 0) => it.force(field, 0, 1),
        _ => it.force("udp.checksum", 0, 0).force(field, occurrence, 1),
    };
    let cases = [
        (NSH, "udp.checksum", 0, "the outer udp.checksum is 0x0001"),
        (NSH, "udp.checksum", 1, ": udp.checksum is 0x0001"),
        (NSH, "ip.checksum", 0, "the outer ip.checksum"),
        (LISP, "ip.checksum", 1, ": ip.checksum"),
        (ROCE, "infiniband.invariant.crc", 0, "crc is 0x00000001"),
    ];
    for (headers, field, occurrence, words) in cases {
        summed(headers, |it| spoil(it, field, occurrence)).fails("sinc.checksum", words);
        let (sound, damaged) = (ticket(headers), spoil(ticket(headers), field, occurrence));
        let sent = std::slice::from_ref(&damaged);
        judge(sent, &[]).passes();
        judge(sent, &[damaged.after(1)]).passes();
        judge(sent, &[sound.after(1)]).fails("sinc.checksum", "left looking sound");
        judge(sent, &[sound.gets(0)]).fails("sinc.integrity", "although it is damaged");
    }
    summed(GENEVE, |it| it.force("udp.checksum", 0, 0)).fails("sinc.checksum", "over IPv6");
    summed(NSH, |it| it.set("udp.length", 1, 900)).fails("sinc.checksum", "udp.length is 900");
    summed(ETHERNET, |it| it.set("sinc.length", 0, 900))
        .fails("sinc.checksum", "sinc.length is 900");
}

#[test]
fn what_the_limits_exclude_must_be_forwarded() {
    let lab = Lab::new("limits: {carriers: [udp, ip], tunnels: [lisp]}");
    answered(&lab, LISP, |result| result).passes();
    for headers in [ROCE, NSH] {
        let sent = all_over(&batch(0, 1), headers);
        lab.judge(&sent, &sent.iter().map(|it| it.after(1)).collect::<Vec<_>>()).passes();
        let finding = lab
            .judge(&sent, &[total(&sent)])
            .fails("sinc.unchanged", "beyond the profile's limits");
        assert_eq!(finding.level, Level::Profile);
    }
}

#[test]
fn sinc_in_a_foreign_tunnel_is_other_traffic() {
    let (sent, foreign) = (batch(0, 1), ticket("ip, udp, vxlan, ethernet, ip, udp"));
    let inputs = [&sent[..], std::slice::from_ref(&foreign)].concat();
    let report = judge(&inputs, &[total(&sent), foreign.after(1)]);
    report.passes();
    assert_eq!(report.traffic.sinc_in, 3);
    let tagged = ticket("tag, ip, udp");
    judge(std::slice::from_ref(&tagged), &[tagged.after(1)]).is_inconclusive("behind a C-tag");
}

#[test]
fn a_cut_anywhere_is_inconclusive() {
    for headers in everywhere() {
        let sent = all_over(&batch(0, 1), headers);
        let result = total(&sent);
        for snap in 14..sent[0].frame().bytes.len().min(190) - 24 {
            let cut = |packet: &Pkt| packet.with(|it| it.snap = snap);
            judge(&sent.iter().map(cut).collect::<Vec<_>>(), &[cut(&result)]).is_inconclusive("");
            judge(&sent, &[cut(&result)]).is_inconclusive("");
        }
    }
}

#[test]
fn another_label_spi_or_ether_type_must_not_be_served() {
    let sent = batch(0, 1);
    let others =
        [(MPLS, "mpls.label", 1), ("nsh, copy, ip, udp", "nsh.spi", 0), (ETHERNET, "eth.type", 0)];
    for (headers, field, occurrence) in others {
        let long = request(0, SUM, 1, 9, words(&[1; 16])).over(headers);
        let foreign = |packet: &Pkt| packet.set(field, occurrence, 0x88B7);
        let run = |output: Pkt| {
            judge(&[&sent[..], &[foreign(&long)]].concat(), &[total(&sent), foreign(&output)])
        };
        run(long.after(1).set("eth.src", 0, 2)).passes();
        run(long.result(words(&[2; 16]))).fails("transit.unchanged", "was altered");
    }
    let labelled = ticket(MPLS).set("mpls.label", 1, 99);
    let swapped = labelled.after(1).set("mpls.label", 1, 98).set("mpls.ttl", 0, 3);
    let report = judge(&[&sent[..], &[labelled]].concat(), &[total(&sent), swapped]);
    report.passes();
    assert_eq!(report.rule(sinckit_verify::Rule::TransitUnchanged).checked, 1);
}
