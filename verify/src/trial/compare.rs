//! What any output must keep of its input, and the field in which it does not.

use super::Trial;
use super::variant::Variant;
use crate::Rule;
use crate::edges::Doubt;
use crate::episode::Seen;
use crate::finding::{Detail, Mismatch};
use crate::ledger::{Charge, Unjudged};
use crate::placement::{Heading, Integrity};
use sinckit_ops::erasure::PARAMETERS_LEN;
use sinckit_ops::{Operation, Operator};
use sinckit_wire::sinc::{HEADER_LEN, Header, Message, Operand};
use sinckit_wire::{Carrier, Endpoints, SincProfile, text};

/// Whether two runs of bytes are equal as far as both were captured.
#[inline]
pub(super) fn agree(a: &[u8], b: &[u8]) -> bool {
    let len = a.len().min(b.len());
    a[..len] == b[..len]
}

/// Of the header, gap and data, by the field that gives it where one does.
pub(super) fn lengths(carrier: Carrier, sent: usize, came: usize) -> Mismatch {
    match carrier {
        Carrier::Udp => Mismatch::new("udp.length", sent + 8, came + 8),
        Carrier::Ethernet => Mismatch::new("sinc.length", sent, came),
        Carrier::Ip | Carrier::Rocev2 => Mismatch::new("the SINC message's length", sent, came),
    }
}

/// The first field in which two messages of one name differ.
pub(crate) fn messages(
    carrier: Carrier,
    sent: Message<'_>,
    came: Message<'_>,
    profile: &SincProfile,
) -> Option<Mismatch> {
    let header = sent.header();
    if let Some(mismatch) = Mismatch::of_headers(&header, &came.header()) {
        return Some(mismatch);
    }
    if sent.wire_len != came.wire_len {
        return Some(lengths(carrier, sent.wire_len, came.wire_len));
    }
    let at = sent.bytes.iter().zip(came.bytes).position(|(a, b)| a != b)?;
    let layout = sent.layout(&header, profile).ok();
    let start = layout.map_or(HEADER_LEN, |layout| layout.data_start);
    let bytes = |field: &str, from: usize| {
        let byte = |message: Message<'_>| text::hex(&message.bytes[at..=at]);
        Mismatch::new(format_args!("{field}[{}]", at - from), byte(sent), byte(came))
    };
    if at < start {
        return Some(bytes("sinc.gap", HEADER_LEN.min(at)));
    }
    let typed = layout.and_then(|layout| layout.operation).and_then(|operation| {
        element(operation, profile, at - start, &sent.bytes[start..], &came.bytes[start..])
    });
    Some(typed.unwrap_or_else(|| bytes("sinc.data", start)))
}

/// The operand or element of the data that byte `at` belongs to.
pub(super) fn element(
    operation: Operation,
    profile: &SincProfile,
    at: usize,
    expected: &[u8],
    actual: &[u8],
) -> Option<Mismatch> {
    if operation.operator().is_erasure_code() {
        let number = |field| Some(Mismatch::new(field, expected.get(at)?, actual.get(at)?));
        return match (operation.operator(), at) {
            (Operator::GfSum, 0) => number("sinc.coefficient"),
            (Operator::RsEncode, 0) => number("sinc.parities"),
            (Operator::RsEncode, 1) => number("sinc.index"),
            (_, ..PARAMETERS_LEN) => number("sinc.zero"),
            _ => {
                let [expected, actual] = [expected, actual].map(|data| text::hex(&data[at..=at]));
                Some(Mismatch::new(
                    format_args!("sinc.chunk[{}]", at - PARAMETERS_LEN),
                    expected,
                    actual,
                ))
            }
        };
    }
    let (element, order) = (operation.element()?, profile.byte_order);
    let operands = profile.operands_of(operation);
    let holds =
        |&operand: &Operand| operands.range(operand).is_some_and(|range| range.contains(&at));
    if let Some(operand) = Operand::ALL.into_iter().find(holds) {
        let read = |data| operands.read(operand, data);
        return Some(Mismatch::new(operand.field_name(), read(expected)?, read(actual)?));
    }
    if operands.data_len().is_some() {
        let byte = |data: &[u8]| data.get(at..=at).map(text::hex);
        return Some(Mismatch::new(
            format_args!("sinc.data[{at}]"),
            byte(expected)?,
            byte(actual)?,
        ));
    }
    let (size, index) = (element.size(), at / element.size());
    let read =
        |data: &[u8]| Some(element.format(order.read(data.get(index * size..)?.get(..size)?)));
    Some(Mismatch::new(format_args!("sinc.value[{index}]"), read(expected)?, read(actual)?))
}

impl<'t> Trial<'t, '_> {
    /// `sinc.checksum`. False if the output's length is wrong, so that its data means nothing.
    #[inline]
    pub(super) fn check_integrity(&mut self, input: &Seen, output: &Seen) -> bool {
        let was_damaged = input.integrity.is_damaged();
        let charge = Charge::new(Rule::Checksum);
        match (input.integrity, output.integrity) {
            (Integrity::Damaged(damage), Integrity::Sound)
                if !output.header.done || input.header.done =>
            {
                let doubt = self.court.edges.of_missing_input(output.time);
                self.charge(charge.doubt(doubt), output, || {
                    Detail::new(format!("a damaged packet ({damage}) left looking sound"))
                });
            }
            (sent, Integrity::Damaged(damage)) if !was_damaged => {
                // A cut input may have had the same damage, unless this is a result.
                let is_result = output.header.done && !input.header.done;
                if sent == Integrity::Unknown && !damage.is_length() && !is_result {
                    return true;
                }
                // A forward may be that of a damaged twin from before the captures.
                let is_early = !output.header.done && self.court.edges.is_near_start(output.time);
                let (inputs, wraps) = (self.inputs, self.wraps);
                self.charge(charge.doubt(Doubt::INPUT_EDGE.when(is_early)), output, || {
                    damage.detail(inputs, wraps)
                });
                self.check(&[Rule::Checksum], 1);
                return !damage.is_length() && output.surplus <= input.surplus;
            }
            (_, Integrity::Offloaded) => {
                self.court.ledger.skip(Unjudged::Offloaded, 1);
                return true;
            }
            (_, Integrity::Unknown) => return true,
            _ => {}
        }
        self.check(&[Rule::Checksum], 1);
        if output.surplus > 0 && !was_damaged && self.inputs.iter().all(|seen| seen.surplus == 0) {
            self.charge(charge, output, || {
                let surplus = text::count(output.surplus.into(), "byte");
                Detail::new(format!(
                    "an output's IP length is {surplus} more than its UDP length needs"
                ))
            });
            return false;
        }
        true
    }

    /// The rules for any result, given the request that it is built from. False if its data means
    /// nothing.
    #[inline]
    pub(super) fn check_result(&mut self, request: &Variant<'t>, result: &'t Seen) -> bool {
        self.check(&[Rule::Done, Rule::ReservedZero, Rule::Header, Rule::Loopback], 1);
        self.court.ledger.settled += 1;
        let (sent, came) = (&request.first().header, &result.header);
        if !came.done {
            let field = if result.wrap(self.wraps).inner.is_some() {
                "sinc.copy.done"
            } else {
                "sinc.done"
            };
            let why = self.is_done_inside(request, result);
            let why =
                why.then(|| "D is set in the inner header, but it is the copy that counts".into());
            let detail =
                || Detail::of("a result is not marked done", Mismatch::new(field, 1, 0)).why(why);
            self.charge(Charge::new(Rule::Done), result, detail);
        }
        if came.reserved != 0 {
            let why = (came.reserved == sent.reserved).then(|| "they are the request's".into());
            let mismatch = Mismatch::new("sinc.reserved", 0, came.reserved);
            let detail = || Detail::of("a result has reserved bits set", mismatch).why(why);
            self.charge(Charge::new(Rule::ReservedZero), result, detail);
        }
        if !self.check_integrity(request.first(), result) {
            return false;
        }
        let expected =
            Header { done: came.done, reserved: came.reserved, source: came.source, ..*sent };
        let kept = request.data_start.min(request.bytes.len()).max(HEADER_LEN);
        let bytes = self.bytes_of(result);
        if expected != *came
            || !agree(&request.bytes[HEADER_LEN..kept], &bytes[HEADER_LEN.min(bytes.len())..])
        {
            let gap =
                |bytes: &[u8]| text::excerpt(&text::hex(&bytes[HEADER_LEN..kept.min(bytes.len())]));
            self.charge(Charge::new(Rule::Header), result, || {
                let mismatch = Mismatch::of_headers(&expected, came)
                    .unwrap_or_else(|| Mismatch::new("sinc.gap", gap(request.bytes), gap(bytes)));
                Detail::of("a result differs from its request", mismatch)
            });
        }
        if request.first().is_cut() || result.is_cut() {
            self.court.ledger.skip(Unjudged::Snap, 1);
        }
        true
    }

    /// `sinc.loopback`, for a result that none of its requests' addresses accounts for.
    #[cold]
    pub(super) fn charge_wrong_way(&mut self, request: &Seen, result: &Seen) {
        let (sent, came, loopback) = (request.ends, result.ends, request.header.loopback);
        if result.header.loopback != loopback {
            return;
        }
        let right = request.result_ends();
        let expected = Endpoints { dst: right.dst, dst_port: right.dst_port, ..came };
        let expected = if expected == came {
            Endpoints { src_port: right.src_port, ..came }
        } else {
            expected
        };
        let why = match loopback {
            true if came.to() == sent.to() => Some("it went on to the destination"),
            false if came.dst == sent.src => Some("it went back to the source"),
            _ => None,
        };
        self.charge(Charge::new(Rule::Loopback), result, || {
            let lead = format!("a result for L={} went the wrong way", u8::from(loopback));
            Detail::of(lead, result.astray(&expected)).why(why.map(Into::into))
        });
    }
}

impl Variant<'_> {
    /// Whether a result went where one of its copies asked.
    #[inline]
    pub(super) fn is_served_by(&self, result: &Seen) -> bool {
        self.copies.iter().any(|copy| copy.is_served_by(result))
    }

    /// Whether an output is seen to go back to the source of one of its copies.
    #[inline]
    pub(super) fn got_back(&self, output: &Seen) -> bool {
        self.copies.iter().any(|copy| copy.heading_of(output) == Heading::Back)
    }
}
