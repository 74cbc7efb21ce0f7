//! Sets any field by its name.

use super::work::{Effect, Outcome, Step, Work, field};
use crate::pattern::Domain;
use crate::script::Scalar;
use sinckit_ops::ElementType;
use sinckit_wire::{Field, FieldKind, FieldTable, Place, Slot, text, units};

pub struct Set(Vec<Setting>);

#[derive(Clone)]
struct Setting {
    field: Field,
    /// `None` for every occurrence.
    index: Option<usize>,
    operator: Operator,
    operand: Operand,
}

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Assign,
    Add,
    Subtract,
    Flip,
}

#[derive(Clone)]
enum Operand {
    Bytes(Vec<u8>),
    /// Its bits depend on the type and width that the frame gives the field; the last are kept.
    Written(Scalar, Option<(Option<ElementType>, u32, u128)>),
}

impl Set {
    pub fn new(given: &[String], table: &FieldTable) -> Result<Self, String> {
        let mut settings = Vec::new();
        for text in given {
            let setting = Setting::parse(text, table)?;
            // As in a scenario, a tunnel's copy follows the inner header.
            let copy =
                setting.field.name.strip_prefix("sinc.").map(|name| format!("sinc.copy.{name}"));
            if let Some(copy) = copy.and_then(|name| table.get(&name).ok()) {
                settings.push(Setting { field: copy.clone(), ..setting.clone() });
            }
            settings.push(setting);
        }
        Ok(Self(settings))
    }
}

impl Step for Set {
    fn apply(&mut self, work: &mut Work) -> Outcome {
        self.0.iter_mut().try_fold(Effect::Missed, |effect, one| Ok(effect.max(one.apply(work)?)))
    }
}

impl Setting {
    fn parse(given: &str, table: &FieldTable) -> Result<Self, String> {
        let (name, value) = given.split_once('=').ok_or("write FIELD=VALUE, as in `ip.ttl=9`")?;
        let signs = [('+', Operator::Add), ('-', Operator::Subtract), ('^', Operator::Flip)];
        let signed = signs.iter().find_map(|&(sign, op)| Some((name.strip_suffix(sign)?, op)));
        let (name, operator) = signed.unwrap_or((name, Operator::Assign));
        let indexed = name.trim().strip_suffix(']').and_then(|rest| rest.split_once('['));
        if name.trim().starts_with("frame.") {
            let others = "--snaplen and --time-shift change a frame's length and its time";
            return Err(format!("a `frame` field has no bits to set; {others}"));
        }
        let field = table.get(indexed.map_or(name.trim(), |(plain, _)| plain))?.clone();
        if field.is_computed() {
            return Err(format!("`{}` is worked out, and has no bits to set", field.name));
        }
        let index = match indexed.map(|(_, index)| index.trim()) {
            Some("*") => None,
            Some(index) => Some(index.parse().map_err(|_| "an index is a number from 0, or `*`")?),
            None if field.place == Place::Elements || field.layer.is_hop() => None,
            None => Some(0),
        };
        let operand = match field.kind {
            FieldKind::Bytes if operator == Operator::Assign => {
                Operand::Bytes(text::parse_hex(value)?)
            }
            FieldKind::Bytes => {
                return Err(format!("`{}` is bytes, and takes only `=`", field.name));
            }
            _ => Operand::Written(written(&field, value)?, None),
        };
        let mut setting = Self { field, index, operator, operand };
        // No frame is needed to see that a value fits nowhere.
        let widest = (setting.field.kind == FieldKind::Element).then_some(ElementType::F64);
        let widest = widest.filter(|_| operator != Operator::Flip);
        setting.operand_bits(widest, setting.field.width)?;
        Ok(setting)
    }

    fn operand_bits(&mut self, element: Option<ElementType>, width: u32) -> Result<u128, String> {
        let Operand::Written(scalar, last) = &mut self.operand else { return Ok(0) };
        if let Some((_, _, bits)) = last.filter(|last| (last.0, last.1) == (element, width)) {
            return Ok(bits);
        }
        let domain = match (self.field.kind, self.operator) {
            (_, Operator::Flip) => Domain::Unsigned(width),
            (FieldKind::Element, _) => Domain::of(element),
            (FieldKind::Mac, Operator::Assign) => Domain::Mac,
            (FieldKind::Ipv4, Operator::Assign) => Domain::Ipv4,
            (FieldKind::Ipv6, Operator::Assign) => Domain::Ipv6,
            _ => Domain::Unsigned(width),
        };
        let bits = domain.bits(scalar)?;
        *last = Some((element, width, bits));
        Ok(bits)
    }

    fn new_value(&mut self, slot: &Slot, old: u128) -> Result<u128, String> {
        let operand = self.operand_bits(slot.element, slot.width())?;
        let new = match (self.operator, slot.element.and_then(ElementType::float)) {
            (Operator::Assign, _) => operand,
            (Operator::Flip, _) => old ^ operand,
            (Operator::Add, None) => old.wrapping_add(operand),
            (Operator::Subtract, None) => old.wrapping_sub(operand),
            (operator, Some(float)) => {
                let sign = if operator == Operator::Add { 1.0 } else { -1.0 };
                float.nearest(float.value(old as u64) + sign * float.value(operand as u64)).into()
            }
        };
        Ok(new & u128::MAX >> (128 - slot.width()))
    }

    fn chosen(&self, work: &Work) -> Vec<Slot> {
        let (packet, bytes) = work.deepest();
        match self.index {
            Some(nth) => work.table.locate(&self.field, nth, packet, bytes).into_iter().collect(),
            None => work.slots(&self.field).collect(),
        }
    }

    fn apply(&mut self, work: &mut Work) -> Outcome {
        let (packet, bytes) = work.deepest();
        let is_in_data =
            !matches!(self.field.place, Place::Header(_)) && self.field.layer.protocol() == "sinc";
        if is_in_data && packet.message(bytes).is_some_and(|message| message.is_cut()) {
            work.remark("held only a part of the SINC data, and the rest could not be set");
        }
        let slots = self.chosen(work);
        if let Operand::Bytes(run) = &self.operand {
            let mut effect = Effect::Missed;
            for slot in slots {
                effect = effect.max(self.write_run(work, slot, run)?);
            }
            return Ok(effect);
        }
        let mut changes = Vec::new();
        for slot in &slots {
            let old = slot.get(&work.frame.bytes);
            let new = self.new_value(slot, old)?;
            changes.extend((new != old).then_some((slot, new)));
        }
        if !changes.is_empty() {
            work.edit(|bytes| changes.iter().for_each(|(slot, new)| slot.set(bytes, *new)));
        }
        Ok(if slots.is_empty() { Effect::Missed } else { Effect::changed_if(!changes.is_empty()) })
    }

    fn write_run(&self, work: &mut Work, slot: Slot, run: &[u8]) -> Outcome {
        let (place, message) = (slot.bytes(), work.packet.sinc().copied());
        let ends_message = matches!(self.field.place, Place::Data | Place::Chunk);
        let resized = match message.filter(|message| ends_message && message.end() == place.end) {
            _ if place.len() == run.len() => Effect::Same,
            Some(message) if !message.is_quoted() => {
                let len = place.start - message.start() + run.len();
                work.resize_in_place(|packet, bytes| packet.splice_message(bytes, len))?
            }
            _ => {
                let here = text::count(place.len() as u64, "byte");
                return Err(format!("`{}` has {here} here, not {}", self.field.name, run.len()));
            }
        };
        Ok(resized.max(work.write(place.start, run)))
    }
}

/// A label stands for its code.
fn written(field: &Field, value: &str) -> Result<Scalar, String> {
    let scalar = Scalar { text: value.trim().into(), was_number: false };
    let is_number = scalar.integer().is_some() || scalar.is("min") || scalar.is("max");
    if is_number || field.labels.is_empty() {
        return Ok(scalar);
    }
    let labels = || field.labels.iter().map(|(_, label)| label.as_str());
    let found = field.labels.iter().find(|(_, label)| scalar.is(label));
    let (code, _) = found.ok_or_else(|| text::unknown("value", value, labels()))?;
    Ok(Scalar { text: code.to_string(), was_number: true })
}

/// The outermost TTL or hop limit.
pub struct Hops {
    fields: [Field; 2],
    is_relative: bool,
    amount: i128,
}

impl Hops {
    pub fn new(given: &str, table: &FieldTable) -> Result<Self, String> {
        let amount = units::parse_integer(given.strip_prefix('+').unwrap_or(given))
            .filter(|amount| (-255..=255).contains(amount))
            .ok_or("give 0 to 255, or such a number with `+` or `-` before it")?;
        let fields = ["ip.ttl", "ipv6.hlim"].map(|name| field(table, name));
        Ok(Self { fields, is_relative: given.starts_with(['+', '-']), amount })
    }
}

impl Step for Hops {
    fn apply(&mut self, work: &mut Work) -> Outcome {
        let first = self.fields.iter().filter_map(|field| work.slots(field).next());
        let Some(at) = first.map(|slot| slot.bytes().start).min() else {
            return Ok(Effect::Missed);
        };
        let moved = (i128::from(work.frame.bytes[at]) + self.amount).clamp(1, 255);
        Ok(work.write(at, &[if self.is_relative { moved } else { self.amount } as u8]))
    }

    fn seeks_headers(&self) -> bool {
        false
    }
}
