//! The frames of a run, described as OTG headers.

use super::headers::{ETHERNET, Field, IPV4, IPV6, Model, STAND_IN, UDP};
use super::pattern::{Pattern, choice};
use super::runs::Run;
use serde_json::{Value, json};
use sinckit_wire::{Bits, Layer, LayerKind, text};
use std::ops::Range;

/// Every byte of the frames is in a header, so a tester has no payload to fill or to stamp.
#[derive(Default)]
pub(super) struct Layout {
    pub headers: Vec<Value>,
    /// Where the checksums lie that the tester computes.
    pub summed: Vec<usize>,
    pub longest_list: usize,
    patterns: usize,
}

/// `None` leaves a checksum to the tester.
type Fields = Vec<(&'static Field, Option<Pattern>)>;

impl Layout {
    /// `None` if more than `most_patterns` fields would vary.
    pub fn describe(run: &Run<'_>, most_patterns: usize) -> Option<Self> {
        let (mut layout, mut done) = (Self::default(), 0);
        let varying = varying_bytes(run);
        // The end of the last header, if that is one of OTG's for IP.
        let mut ip_end = None;
        for (index, layer) in run.stream.packet.layers().iter().enumerate() {
            let Some(model) = model_of(layer).filter(|_| layer.start() >= done) else { continue };
            let sees_all = layer.kind != LayerKind::Udp
                || ip_end == Some(layer.start()) && fills_frame(run, layer);
            let summed = sees_all.then(|| right_checksum(run, index, model)).flatten();
            let Some(fields) = read(run, model, layer.start(), summed.is_some()) else { continue };
            layout.add_bytes(run, done..layer.start(), &varying, most_patterns)?;
            layout.add_header(model, &fields);
            layout.summed.extend(summed);
            done = layer.payload();
            ip_end = layer.kind.is_ip().then_some(done);
        }
        layout.add_bytes(run, done..run.stream.len, &varying, most_patterns)?;
        (layout.patterns <= most_patterns).then_some(layout)
    }

    /// Adds bytes for which OTG has no header.
    fn add_bytes(
        &mut self,
        run: &Run<'_>,
        place: Range<usize>,
        varying: &[bool],
        most_patterns: usize,
    ) -> Option<()> {
        let mut done = place.start;
        for offset in place_stand_ins(&varying[place.clone()])? {
            let start = place.start + offset;
            self.add_custom(&run.frame(0)[done..start]);
            self.add_header(&STAND_IN, &read(run, &STAND_IN, start, false)?);
            done = start + STAND_IN.len();
            if self.patterns > most_patterns {
                return None;
            }
        }
        self.add_custom(&run.frame(0)[done..place.end]);
        Some(())
    }

    fn add_custom(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.headers.push(choice("custom", json!({"bytes": text::hex(bytes)})));
        }
    }

    fn add_header(&mut self, model: &Model, fields: &Fields) {
        let mut header = json!({});
        for (field, pattern) in fields {
            let written = match pattern {
                None => choice("generated", json!("good")),
                Some(Pattern::Value(value)) if field.is_checksum => {
                    choice("custom", json!(*value as u16))
                }
                Some(Pattern::Value(value)) if field.default == Some(*value) => continue,
                Some(pattern) => {
                    self.patterns += usize::from(pattern.varies());
                    self.longest_list = self.longest_list.max(pattern.listed());
                    pattern.write(field.notation)
                }
            };
            match field.path.split('.').collect::<Vec<_>>()[..] {
                [outer, chosen, name] => {
                    header[outer]["choice"] = json!(chosen);
                    header[outer][chosen][name] = written;
                }
                _ => header[field.path] = written,
            }
        }
        self.headers.push(choice(model.name, header));
    }
}

/// An inner Ethernet header has none, because testers give it an FCS of its own.
fn model_of(layer: &Layer) -> Option<&'static Model> {
    let model = match layer.kind {
        LayerKind::Ethernet if layer.start() == 0 => &ETHERNET,
        LayerKind::Ipv4 => &IPV4,
        LayerKind::Ipv6 => &IPV6,
        LayerKind::Udp => &UDP,
        _ => return None,
    };
    (!layer.is_quoted() && layer.payload() - layer.start() == model.len()).then_some(model)
}

/// Whether a UDP header's own length and the frame's agree on what its checksum covers.
fn fills_frame(run: &Run<'_>, udp: &Layer) -> bool {
    let rest = (run.stream.len - udp.start()) as u128;
    let mut lengths = UDP.placed().filter(|(_, field)| field.path == "length");
    udp.end() == run.stream.len
        && lengths.all(|(offset, field)| values(run, udp.start(), offset, field).all(|n| n == rest))
}

/// Where the checksum of a layer lies, if a tester that computes it gets that of every frame.
fn right_checksum(run: &Run<'_>, index: usize, model: &Model) -> Option<usize> {
    let packet = &run.stream.packet;
    let (offset, _) = model.placed().find(|(_, field)| field.is_checksum)?;
    let place = packet.layers()[index].start() + offset as usize / 8;
    let mut mended = Vec::new();
    let is_right = |frame: &[u8]| {
        frame.clone_into(&mut mended);
        // Spoilt first, so that one which cannot be computed does not pass for right.
        mended[place] ^= 1;
        packet.mend_layer(index, &mut mended);
        mended == frame
    };
    run.frames().all(is_right).then_some(place)
}

/// `None` if the model cannot hold what the frames have at `start`.
fn read(run: &Run<'_>, model: &Model, start: usize, is_summed: bool) -> Option<Fields> {
    let describe = |(offset, field): (u32, &'static Field)| {
        if field.is_checksum && is_summed {
            return Some((field, None));
        }
        let values: Vec<u128> = values(run, start, offset, field).collect();
        let fits = values.iter().all(|&value| value <= field.most);
        let pattern = Pattern::of(values);
        (fits && !(field.is_checksum && pattern.varies())).then_some((field, Some(pattern)))
    };
    model.placed().map(describe).collect()
}

/// Of the field at bit `offset` of the header at byte `start`.
fn values(run: &Run<'_>, start: usize, offset: u32, field: &Field) -> impl Iterator<Item = u128> {
    let bits = Bits::new(offset, field.width);
    run.frames().map(move |frame| match frame[start..][bits.bytes()].try_into() {
        Ok(address) => u128::from_be_bytes(address),
        Err(_) => bits.get(&frame[start..]).into(),
    })
}

fn varying_bytes(run: &Run<'_>) -> Vec<bool> {
    let mut varying = vec![false; run.stream.len];
    for frame in run.frames().skip(1) {
        for (varies, (byte, first)) in varying.iter_mut().zip(frame.iter().zip(run.frame(0))) {
            *varies |= byte != first;
        }
    }
    varying
}

/// Where stand-ins start that cover the varying bytes with the fewest patterns, if any do.
fn place_stand_ins(varying: &[bool]) -> Option<Vec<usize>> {
    if !varying.contains(&true) {
        return Some(Vec::new());
    }
    let len = STAND_IN.len();
    // From each byte on: the least cost, and whether a stand-in starts there.
    let mut best = vec![None; varying.len() + 1];
    best[varying.len()] = Some((0, false));
    for start in (0..varying.len()).rev() {
        let skipped = best[start + 1].filter(|_| !varying[start]).map(|(cost, _)| (cost, false));
        let covered = (best.get(start + len).copied().flatten())
            .map(|(cost, _)| (cost + cost_of(&varying[start..start + len]), true));
        best[start] = skipped.into_iter().chain(covered).min();
    }
    let (mut starts, mut next) = (Vec::new(), 0);
    while next < varying.len() {
        let (_, starts_here) = best[next]?;
        starts.extend(starts_here.then_some(next));
        next += if starts_here { len } else { 1 };
    }
    Some(starts)
}

/// Of equally many patterns, those are best that end a wide field: a counter there can be made to
/// run further.
fn cost_of(varying: &[bool]) -> usize {
    const OF_A_PATTERN: usize = 16;
    let cost =
        |(offset, field): (u32, &Field)| match &varying[Bits::new(offset, field.width).bytes()] {
            bytes if !bytes.contains(&true) => 0,
            [_, .., true] => OF_A_PATTERN,
            _ => OF_A_PATTERN + 1,
        };
    STAND_IN.placed().map(cost).sum()
}
