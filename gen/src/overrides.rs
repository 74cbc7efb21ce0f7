//! Patterns laid over the fields of an entry's packets, and the checksums that follow.

use crate::pattern::{self, Domain, Pattern};
use crate::problem::{At, Problem, Result};
use crate::random::{Random, Streams};
use crate::script::{self, Form, Scalar};
use crate::template::Template;
use sinckit_wire::yaml::Path;
use sinckit_wire::{Derived, Field, FieldKind, FieldTable, LayerKind, Place, Slot, text};

const MOST_OVERRIDES: usize = 256;
/// A profile may narrow it.
const WIDEST_KEY: Domain = Domain::Unsigned(32);

/// Where a named field lies in each of an entry's templates.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub field: Field,
    /// The name in its one spelling.
    pub name: String,
    /// Without an index, `sinc.value` stands for every element, and a hop's field for every hop.
    pub slots: Vec<Vec<Slot>>,
}

impl Target {
    /// Takes `ip.ttl` or `sinc.value[3]`. No template may have it: see [`Self::sample`].
    pub fn find(
        name: &str,
        templates: &[Template],
        table: &FieldTable,
        path: &Path,
    ) -> Result<Self> {
        let (plain, index) =
            match name.trim().strip_suffix(']').and_then(|rest| rest.split_once('[')) {
                Some((plain, index)) => {
                    let unreadable =
                        |_| "an index is a number from 0 to 65535, as in `sinc.value[3]`";
                    (plain, Some(index.trim().parse::<u16>().map_err(unreadable).at(path)?))
                }
                None => (name.trim(), None),
            };
        let field = table.get(plain).at(path)?.clone();
        if field.is_computed() {
            return Err(Problem::new(
                path,
                format!("`{}` follows from the headers, and has no bits", field.name),
            ));
        }
        let is_every = index.is_none() && (field.place == Place::Elements || field.layer.is_hop());
        let first = usize::from(index.unwrap_or(0));
        let slots = templates.iter().map(|Template { packet, bytes, .. }| {
            let slots = (first..).map_while(|nth| table.locate(&field, nth, packet, bytes));
            let slots = slots.filter(|slot| slot.width() > 0);
            slots.take(if is_every { usize::MAX } else { 1 }).collect()
        });
        let name = index.map_or(field.name.into(), |index| format!("{}[{index}]", field.name));
        Ok(Self { slots: slots.collect(), field, name })
    }

    pub fn sample(&self, path: &Path) -> Result<Slot> {
        let hint = match (self.field.layer, self.field.place) {
            (LayerKind::Vlan, _) => {
                "; `vlan` adds tags, of which the last is `vlan` and the others `ieee8021ad`"
            }
            (LayerKind::ServiceVlan, _) => "; `vlan` with several IDs adds service tags",
            (LayerKind::Ipv4 | LayerKind::Ipv6, _) => "; `ip` sets the IP version",
            (_, Place::Gap) => "; `gap` adds one",
            (LayerKind::Ethernet | LayerKind::Udp | LayerKind::Sinc, _) => "",
            _ => "; a `packet`'s `headers` choose its layers",
        };
        let absent = || format!("the packets of this entry have no `{}`{hint}", self.name);
        self.slots.iter().flatten().next().copied().ok_or_else(absent).at(path)
    }
}

#[derive(Clone, Debug)]
enum Values {
    Numbers(Pattern),
    /// A list for a field that takes words too: a length, a checksum or a code.
    Choices(Vec<Choice>),
    Bytes(Vec<Vec<u8>>),
    RandomBytes,
}

#[derive(Clone, Copy, Debug)]
enum Choice {
    Auto,
    Bad,
    Offload,
    Given(u128),
}

#[derive(Clone, Debug)]
struct Override {
    target: Target,
    values: Values,
    stage: Stage,
    /// In each template, the layer that it lies in.
    layers: Vec<Option<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Contents,
    /// A tunnel's copy follows the inner header, and is changed only then.
    Copy,
    Checksum,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    /// In the order in which they apply: wholes before their parts, checksums last.
    list: Vec<Override>,
}

/// How far one override has come.
#[derive(Debug)]
pub(crate) struct Cursor {
    position: u64,
    random: Random,
}

impl Overrides {
    pub fn add(
        &mut self,
        target: Target,
        templates: &[Template],
        written: &script::Pattern,
        path: &Path,
    ) -> Result<()> {
        if self.list.iter().any(|earlier| earlier.target.name == target.name) {
            return Err(Problem::new(path, format!("`{}` is set twice", target.name)));
        }
        if self.list.len() == MOST_OVERRIDES {
            let message =
                format!("an entry sets at most {MOST_OVERRIDES} fields; `values` takes a list");
            return Err(Problem::new(path, message));
        }
        let slot = target.sample(path)?;
        let domain = match target.field.kind {
            FieldKind::Mac => Domain::Mac,
            FieldKind::Ipv4 => Domain::Ipv4,
            FieldKind::Ipv6 => Domain::Ipv6,
            FieldKind::Element => Domain::of(slot.element),
            _ => {
                let widths = target.slots.iter().flatten().map(Slot::width);
                Domain::Unsigned(widths.fold(128, u32::min))
            }
        };
        let field = &target.field;
        let values = match (pattern::listed(written, path)?, field.kind) {
            (Some(scalars), FieldKind::Bytes) => {
                let runs = scalars.iter().map(|scalar| whole_run(scalar, &target).at(path));
                Values::Bytes(runs.collect::<Result<_>>()?)
            }
            (None, FieldKind::Bytes) if matches!(written, Form::One(_)) => Values::RandomBytes,
            (Some(scalars), _) if field.derived.is_some() || !field.labels.is_empty() => {
                let choices = scalars.iter().map(|scalar| choice(scalar, field, domain).at(path));
                Values::Choices(choices.collect::<Result<_>>()?)
            }
            _ => Values::Numbers(Pattern::compile(written, domain, path).map_err(|problem| {
                let fits_widest = Pattern::compile(written, WIDEST_KEY, path).is_ok();
                problem.due_to_profile(field.name == "sinc.key" && fits_widest)
            })?),
        };
        let stage = match field.layer {
            _ if is_checksum(field) => Stage::Checksum,
            LayerKind::SincCopy => Stage::Copy,
            _ => Stage::Contents,
        };
        let layers = templates.iter().zip(&target.slots).map(|(template, slots)| {
            let start = slots.first()?.bytes().start;
            let mut layers = template.packet.layers().iter();
            layers.rposition(|layer| layer.kind == field.layer && layer.start() <= start)
        });
        let layers = layers.collect();
        self.list.push(Override { target, values, stage, layers });
        self.list.sort_by_key(|Override { target, stage, .. }| {
            let is_part = target.field.kind != FieldKind::Bytes;
            (*stage, is_part, target.name.ends_with(']'))
        });
        Ok(())
    }

    pub fn cursors(&self, streams: Streams<'_>) -> Vec<Cursor> {
        let open = |one: &Override| Cursor { position: 0, random: streams.open(&one.target.name) };
        self.list.iter().map(open).collect()
    }

    /// Finishes a frame that was stamped from `templates[shape]`.
    #[inline]
    pub fn apply(
        &self,
        cursors: &mut [Cursor],
        templates: &[Template],
        shape: usize,
        frame: &mut [u8],
    ) {
        let template = &templates[shape];
        let mut apply = |frame: &mut [u8], stage: Stage, layer: Option<usize>| {
            for (one, cursor) in self.list.iter().zip(&mut *cursors) {
                if one.stage == stage && (layer.is_none() || layer == one.layers[shape]) {
                    one.apply(cursor, template, shape, frame);
                }
            }
        };
        apply(frame, Stage::Contents, None);
        template.refresh_copy(frame);
        apply(frame, Stage::Copy, None);
        let is_changed =
            !template.is_raw || self.list.first().is_some_and(|one| one.stage != Stage::Checksum);
        // From the inside out, so that an outer checksum is right about a wrong inner one.
        for layer in (0..template.packet.layers().len()).rev() {
            if is_changed {
                template.packet.mend_layer(layer, frame);
            }
            apply(frame, Stage::Checksum, Some(layer));
        }
    }
}

impl Override {
    fn apply(&self, cursor: &mut Cursor, template: &Template, shape: usize, frame: &mut [u8]) {
        for slot in &self.target.slots[shape] {
            let nth = |len: usize| (cursor.position % len as u64) as usize;
            match &self.values {
                Values::Numbers(pattern) => {
                    slot.set(frame, pattern.value(cursor.position, &mut cursor.random));
                }
                Values::Bytes(runs) => frame[slot.bytes()].copy_from_slice(&runs[nth(runs.len())]),
                Values::RandomBytes => cursor.random.fill(&mut frame[slot.bytes()]),
                Values::Choices(choices) => match choices[nth(choices.len())] {
                    Choice::Auto => {}
                    Choice::Given(value) => slot.set(frame, value),
                    Choice::Offload => self.offload(template, shape, frame),
                    Choice::Bad => self.spoil(slot, template, shape, frame),
                },
            }
            cursor.position += 1;
        }
    }

    fn offload(&self, template: &Template, shape: usize, frame: &mut [u8]) {
        if let Some(layer) = self.layers[shape] {
            template.packet.offload_layer(layer, frame);
        }
    }

    /// Avoids the two wrong values that count as right: zero, and that of an offloaded checksum.
    fn spoil(&self, slot: &Slot, template: &Template, shape: usize, frame: &mut [u8]) {
        let right = slot.get(frame);
        self.offload(template, shape, frame);
        let excused = [0, slot.get(frame)];
        let mut wrong = [0x0101, 0x0202, 0x0404].into_iter().map(|flip| right ^ flip);
        slot.set(frame, wrong.find(|value| !excused.contains(value)).expect("three against two"));
    }
}

fn is_checksum(field: &Field) -> bool {
    field.derived == Some(Derived::Checksum)
}

fn choice(scalar: &Scalar, field: &Field, domain: Domain) -> std::result::Result<Choice, String> {
    if scalar.integer().is_some() || scalar.is("min") || scalar.is("max") {
        return domain.bits(scalar).map(Choice::Given);
    }
    let mut words = vec![("auto", Choice::Auto)];
    words.extend(is_checksum(field).then_some(("bad", Choice::Bad)));
    let offloads = is_checksum(field) && matches!(field.layer, LayerKind::Udp | LayerKind::Tcp);
    words.extend(offloads.then_some(("offload", Choice::Offload)));
    let labels = field.labels.iter();
    words.extend(labels.map(|(code, label)| (label.as_str(), Choice::Given((*code).into()))));
    let found = words.iter().find(|(word, _)| scalar.is(word)).map(|&(_, choice)| choice);
    found.ok_or_else(|| text::unknown("value", &scalar.text, words.iter().map(|(word, _)| *word)))
}

fn whole_run(scalar: &Scalar, target: &Target) -> std::result::Result<Vec<u8>, String> {
    let run = scalar.hex()?;
    match target.slots.iter().flatten().find(|slot| slot.bytes().len() != run.len()) {
        None => Ok(run),
        Some(slot) => Err(format!(
            "`{}` has {} here, not {}; the entry's own keys set its length",
            target.name,
            text::count(slot.bytes().len() as u64, "byte"),
            run.len()
        )),
    }
}
