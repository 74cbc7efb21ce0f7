//! What one packet with INT can get wrong, on the wire or as a report quotes it.

use super::header::{
    DESTINATION, Form, Header, MX, Shim, Signal, dscp, half_word, signals_int, source_only,
};
use super::sheet::{Hex, Sheet, ours};
use crate::Rule;
use crate::fabric::Bench;
use crate::finding::Mismatch;
use sinckit_wire::{Cause, Layer, LayerKind, Stop};

const GPE_HAS_PROTOCOL: u8 = 0x04;
/// Smaller numbers are lengths.
const FIRST_ETHER_TYPE: u16 = 0x0600;
const TCP: u8 = 6;
const UDP: u8 = 17;
const TCP_LEN: usize = 20;

/// `layers` are those of one packet, and `stop` is what ended or disturbed the walk through it.
pub(super) fn judge(
    sheet: &mut Sheet,
    bench: &mut Bench<'_>,
    (layers, frame): (&[Layer], &[u8]),
    stop: Option<Stop>,
) {
    let mut previous: Option<Shim<'_>> = None;
    for shim in Shim::all(layers, frame).filter(|shim| super::counts(bench.setup, shim)) {
        let is_second = previous.is_some_and(|other| other.host == shim.host);
        let is_misplaced = is_second && shim.int_type() != DESTINATION;
        sheet.require(
            Rule::IntType,
            !is_misplaced,
            "an MD or MX header follows another INT header",
        );
        if is_misplaced && shim.host.kind == LayerKind::Geneve {
            sheet.fail(Rule::IntGeneve, "header and stack are spread over two options".into());
        }
        previous = Some(shim);
        let header = shim.header();
        let is_delimited = judge_lengths(sheet, &shim, header, stop);
        judge_shim(sheet, bench, &shim, header.map(|header| header.form));
        let Some(header) = header else { continue };
        judge_header(sheet, bench, &header);
        match header.form {
            _ if !is_delimited => {}
            Form::Mx => judge_inserted(sheet, bench, &header),
            Form::V05 => judge_oldest(sheet, &header),
            Form::Md | Form::V1 => judge_stack(sheet, bench, &header),
        }
        if header.form != Form::Mx && is_delimited {
            judge_path(sheet, bench, &header);
        }
    }
}

/// Says whether the shim's length is possible.
fn judge_lengths(
    sheet: &mut Sheet,
    shim: &Shim<'_>,
    header: Option<Header<'_>>,
    stop: Option<Stop>,
) -> bool {
    let least = match header {
        Some(header) => header.fixed_size(),
        None if shim.int_type() == DESTINATION => 4,
        None => 12,
    };
    let (size, room, length) = (shim.size(), shim.room(), shim.length());
    let rule = Rule::IntLength;
    let is_short =
        stop.is_some_and(|it| matches!(it.cause, Cause::Short { .. }) && it.layer.is_int());
    sheet.require(
        rule,
        size <= room,
        format_args!("the shim's Length of {length} makes {size} bytes, and {room} are there"),
    );
    sheet.require(
        rule,
        size >= least && !(is_short && header.is_none()),
        format_args!("the shim's Length of {length} is too short for the INT header"),
    );
    // Version 0.5 leaves it to a node whether to update the UDP length.
    let may_be_stale = header.is_some_and(|header| header.form == Form::V05);
    if let Some(udp) = shim.transport.filter(|it| it.kind == LayerKind::Udp && !may_be_stale) {
        let declared = usize::from(half_word(udp.header(shim.frame), 4));
        let is_in_tunnel = udp != shim.host && declared <= shim.ip.end() - udp.start();
        if !is_in_tunnel {
            let flaw = sheet.expect(rule, "udp.length", [shim.ip.end() - udp.start(), declared]);
            flaw.into_iter().for_each(|flaw| flaw.because("the IP length gives the latter"));
        }
    }
    if let Some(stop) = stop.filter(|stop| stop.offset == shim.ip.start())
        && let Cause::Length { declared: 1.., .. } = stop.cause
    {
        // It is the cause of any other length that does not fit.
        sheet.forgive(super::Rules::of(&[rule]));
        sheet.fail(rule, stop.to_string());
    }
    (least..=room).contains(&size)
}

fn judge_shim(sheet: &mut Sheet, bench: &Bench<'_>, shim: &Shim<'_>, form: Option<Form>) {
    let int = &bench.profile.int;
    let reserved = match form {
        Some(Form::V1) => Rule::IntV1Reserved.into(),
        Some(Form::V05) => ours(Rule::IntShimReserved),
        _ => Rule::IntShimReserved.into(),
    };
    let bits = shim.reserved();
    sheet.require(reserved, bits == 0, format_args!("the shim has the reserved bits {bits:#010x}"));
    let (signal, has_dscp) = (shim.signal(), signals_int(dscp(shim.ip, shim.frame), int));
    if let Some(npt) = shim.npt() {
        let fits = match signal {
            // The packet's own port may happen to be INT's.
            Signal::Port => matches!(npt, 1 | 2) || npt == 0 && has_dscp,
            Signal::Structure => npt != 3,
            _ => npt == 0,
        };
        let by = signal.name();
        sheet.require(
            Rule::IntNpt,
            fits,
            format_args!("NPT is {npt}, and INT is signalled by {by}"),
        );
    }
    if shim.npt() == Some(2) && shim.host.kind == LayerKind::Udp {
        let checksum = Hex(half_word(shim.host.header(shim.frame), 6));
        let flaw = sheet.expect(Rule::IntUdpHeader, "udp.checksum", [Hex(0), checksum]);
        flaw.into_iter().for_each(|flaw| flaw.because("the source added this UDP header"));
    }
    match shim.host.kind {
        LayerKind::Udp | LayerKind::Tcp => {
            let is_doubled = signal == Signal::Probe && has_dscp;
            sheet.require(Rule::IntOneSignal, !is_doubled, "it has INT's DSCP and a probe marker");
            judge_place_in_tcp(sheet, bench, shim);
        }
        LayerKind::VxlanGpe => {
            let flags = shim.host.header(shim.frame)[0];
            let text = format_args!("the VXLAN-GPE flags are {flags:#04x}, without P");
            sheet.require(Rule::IntGpe, flags & GPE_HAS_PROTOCOL != 0, text);
            let is_seen = shim.layer.bytes(shim.frame).len() >= shim.room().min(shim.size() + 8);
            let next = shim.bytes[3];
            let is_loose = next == 0 && form.is_none_or(|form| form != Form::V05)
                || next == int.gpe_protocol && is_seen && !shim.has_successor();
            let text = format_args!("the last shim's next protocol is {next}, which is no payload");
            sheet.require(Rule::IntGpe, !is_loose, text);
        }
        LayerKind::Gre => {
            let next = half_word(shim.bytes, 2);
            let text =
                format_args!("the GRE shim's next protocol is {next}, which is no EtherType");
            sheet.require(Rule::IntGreProtocol, next >= FIRST_ETHER_TYPE, text);
        }
        _ => {}
    }
}

fn judge_place_in_tcp(sheet: &mut Sheet, bench: &Bench<'_>, shim: &Shim<'_>) {
    let header = shim.host.header(shim.frame);
    if shim.host.kind == LayerKind::Tcp && header[12] >> 4 > 5 && bench.setup.int.is_some() {
        let is_early = header.len() == TCP_LEN;
        let [found, wanted] = if is_early { ["before", "behind"] } else { ["behind", "before"] };
        sheet.require(
            Rule::IntSignal,
            is_early == bench.profile.int.before_tcp_options,
            format_args!("INT lies {found} the TCP options, and the profile puts it {wanted} them"),
        );
    }
}

fn judge_header(sheet: &mut Sheet, bench: &Bench<'_>, header: &Header<'_>) {
    let Header { form, shim, .. } = *header;
    if shim.int_type() == MX && form != Form::Mx {
        let name = form.name();
        sheet.fail(Rule::IntType, format!("the shim's type is 3, MX, before a header of {name}"));
    }
    sheet.expect(
        Rule::IntVersion,
        "p4int.version",
        [[2, 2, 1, 0][form as usize], header.version()],
    );
    let reserved = match form {
        Form::V1 => Rule::IntV1Reserved.into(),
        Form::V05 => ours(Rule::IntReserved),
        Form::Md | Form::Mx => Rule::IntReserved.into(),
    };
    let (bits, unknown) = (header.reserved(), header.bitmap() & form.reserved_instructions());
    sheet.require(reserved, bits == 0, format_args!("the header has the reserved bits {bits:#x}"));
    let text = format_args!("the bitmap has the reserved instructions {unknown:#06x}");
    sheet.require(reserved, unknown == 0, text);
    let (domain, asked) = (header.domain(), header.ds_instruction());
    let text = format_args!("DS Instruction is {asked:#06x} in domain 0, which defines none");
    sheet.require(reserved, domain != 0 || asked == 0, text);
    if form == Form::Mx {
        return;
    }
    let (left, hop) = (header.hops_left(), header.hop_words());
    let text = format_args!("E is set, although the hop count allows {left} more");
    sheet.require(Rule::IntExceeded, !header.e() || left == 0, text);
    if shim.layer.kind == LayerKind::IntShimGeneve && form != Form::V05 {
        let words = shim.length() + usize::from(left) * hop;
        let text =
            format_args!("{left} more hops would make {words} words, and an option holds 31");
        sheet.require(Rule::IntGeneve, words <= shim.most_length(), text);
    }
    let wanted = form.words(header.bitmap());
    let is_exact = source_only(&bench.profile.int, domain, asked).is_some_and(|(_, all)| all);
    if form == Form::V05 {
        sheet.expect(Rule::IntV05Counts, "p4int.instruction_count", [wanted, hop]);
    } else if is_exact || hop < wanted {
        let flaw = sheet.expect(Rule::IntHopLength, "p4int.hop_ml", [wanted, hop]);
        flaw.into_iter().for_each(|flaw| flaw.because("the bitmap asks for so many words"));
    } else {
        sheet.check(&[Rule::IntHopLength]);
    }
}

fn judge_stack(sheet: &mut Sheet, bench: &mut Bench<'_>, header: &Header<'_>) {
    let (words, hop) = (header.stack_words(), header.hop_words());
    let Some(own) = header.source_words(&bench.profile.int) else {
        return lacks_domain(bench, Rule::IntStack, header);
    };
    let is_whole = |words: usize| words.is_multiple_of(hop);
    if words == 0 || words.checked_sub(own).is_some_and(is_whole) {
        return sheet.check(&[Rule::IntStack]);
    }
    let text = format!("a stack of {words} words is no whole number of hops of {hop}");
    let why = match header.form {
        Form::Md if words > own && is_whole(words - own - 1) => {
            "Length is one too many, as if it counted the shim, which it does not since version 2"
        }
        _ if words > own && is_whole(words - own - 1) => "Length is one too many",
        Form::V1 if words >= own && is_whole(words - own + 1) => {
            "Length is one too few, as if it left out the shim, which version 1.0 counts"
        }
        _ => {
            sheet.fail(Rule::IntStack, text);
            return;
        }
    };
    sheet.fail(Rule::IntStack, text).into_iter().for_each(|flaw| flaw.because(why));
}

fn judge_inserted(sheet: &mut Sheet, bench: &mut Bench<'_>, header: &Header<'_>) {
    match source_only(&bench.profile.int, header.domain(), header.ds_instruction()) {
        Some((words, is_exact)) if is_exact || header.stack_words() < words => {
            let lengths = [3 + words, header.shim.length()];
            let flaw = sheet.expect(Rule::IntMxLength, "p4int.shim.length", lengths);
            flaw.into_iter().for_each(|flaw| flaw.because("MX carries no metadata of the hops"));
        }
        Some(_) => sheet.check(&[Rule::IntMxLength]),
        None => lacks_domain(bench, Rule::IntMxLength, header),
    }
}

pub(super) fn lacks_domain(bench: &mut Bench<'_>, rule: Rule, header: &Header<'_>) {
    let domain = header.domain();
    if domain != 0 {
        let reason =
            format!("give the words of domain {domain:#06x} in the profile's `int.domains`");
        bench.not_judged(&[rule], reason);
    }
}

/// The counts and the tail of version 0.5.
fn judge_oldest(sheet: &mut Sheet, header: &Header<'_>) {
    let (most, total) = (header.bytes[2], usize::from(header.bytes[3]));
    let (words, hop, shim) = (header.stack_words(), header.hop_words(), header.shim);
    let text = format_args!("Total Hop Count is {total}, above the Max Hop Count of {most}");
    sheet.require(Rule::IntV05Counts, total <= most.into(), text);
    // Host INT, which has this type, keeps a number of its own behind the stack.
    if shim.int_type() == MX {
        return;
    }
    let text = format_args!("{total} hops of {hop} words are counted, and the stack has {words}");
    sheet.require(Rule::IntV05Counts, words == total * hop, text);
    let Some(tail) = header.tail().filter(|_| words == total * hop) else { return };
    let protocol = if shim.host.kind == LayerKind::Tcp { TCP } else { UDP };
    sheet.expect(Rule::IntV05Tail, "p4int.tail.proto", [protocol, tail[0]]);
    let ports = [half_word(shim.host.header(shim.frame), 2), half_word(tail, 1)];
    if shim.signal() == Signal::Dscp && ports[0] != ports[1] {
        sheet.differ(Rule::IntV05Tail, Mismatch::new("p4int.tail.port", ports[0], ports[1]));
    }
}

/// A node that comes twice in a row cannot be a loop.
fn judge_path(sheet: &mut Sheet, bench: &mut Bench<'_>, header: &Header<'_>) {
    let all = header.node_ids(&bench.profile.int).enumerate().filter(|&(_, id)| id != u32::MAX);
    let ids = || all.clone();
    let mut looped = None;
    for (at, id) in ids() {
        let earlier = ids().take_while(|&(other, _)| other < at).filter(|&(_, it)| it == id).last();
        let is_doubled = earlier.is_some_and(|(other, _)| other + 1 == at);
        let text = format_args!("two hops in a row have the node ID {id}");
        sheet.require(Rule::IntNodeId, !is_doubled, text);
        looped = looped.or(earlier.filter(|_| !is_doubled));
    }
    if let Some((_, id)) = looped {
        bench.note(format!("node ID {id} is twice in a stack: a loop, or two nodes with one ID"));
    }
}
