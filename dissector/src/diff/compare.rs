//! Compares one pair of frames: first every field, then every bit that is left.

use super::align::align;
use super::extras::Extras;
use super::ignored;
use super::report::Change;
use super::sheet::{self, Cell, Context, Role, Sheet};
use super::tally::{Standing, Tally};
use super::tolerance::Gap;
use sinckit_wire::{Direction, Frame, Layer, LayerKind};

pub struct Comparison<'a> {
    pub frames: [Frame<'a>; 2],
    pub sheets: &'a mut [Sheet; 2],
    pub context: &'a Context,
    pub tally: &'a mut Tally,
    extras: Extras,
}

impl<'a> Comparison<'a> {
    pub fn run(
        frames: [Frame<'a>; 2],
        sheets: &'a mut [Sheet; 2],
        context: &'a Context,
        tally: &'a mut Tally,
    ) {
        // Cut alike, the two frames are walked alike.
        let kept =
            frames.iter().filter(|frame| frame.is_cut()).map(|frame| frame.bytes.len()).min();
        let frames = frames.map(|frame| Frame {
            bytes: kept.and_then(|kept| frame.bytes.get(..kept)).unwrap_or(frame.bytes),
            ..frame
        });
        let mut this = Self { frames, sheets, context, tally, extras: Extras::default() };
        this.compare_facts();
        if frames[0].bytes == frames[1].bytes {
            return;
        }
        Sheet::load_pair(this.sheets, &frames, context);
        let pairs = align(this.sheets[0].packet.layers(), this.sheets[1].packet.layers());
        if context.ignored.has_patterns() {
            this.extras = Extras::find(this.sheets, &pairs, context);
        }
        pairs.iter().for_each(|&layers| this.compare_fields(layers));
        this.compare_checksums(&pairs);
        (0..2).for_each(|side| this.note_lone_layers(side, &pairs));
        pairs.iter().for_each(|&layers| this.compare_other_bits(layers));
        if !this.ends_in_doubt(&pairs) {
            let ends = [0, 1].map(|side| this.sheets[side].packet_end(&frames[side]));
            this.compare_run(ignored::PAYLOAD, ends.map(|end| 0..end));
            this.compare_run(
                ignored::TRAILER,
                [0, 1].map(|side| ends[side]..sheet::wire_len(&frames[side])),
            );
        }
    }

    pub fn differs(&mut self, name: &str, values: impl FnOnce() -> [String; 2]) {
        let standing = Standing::unless_ignored(self.context.ignored.has(name));
        self.tally.note(name, standing, None, || Change::new(name.into(), values().map(Some)));
    }

    /// What the file says of a frame.
    fn compare_facts(&mut self) {
        let [a, b] = self.frames;
        if a.link != b.link {
            self.differs(ignored::LINK, || [a, b].map(|frame| frame.link.0.to_string()));
        }
        if a.port != b.port && !self.context.ignored.has(ignored::PORT) {
            self.differs(ignored::PORT, || [a, b].map(|frame| frame.port.to_string()));
        }
        if a.direction != b.direction && ![a.direction, b.direction].contains(&Direction::Unknown) {
            let name =
                |frame: Frame<'_>| if frame.direction == Direction::In { "in" } else { "out" };
            self.differs(ignored::DIRECTION, || [a, b].map(|frame| name(frame).into()));
        }
        // Of whole frames, the bytes tell more.
        if a.wire_len != b.wire_len && (a.is_cut() || b.is_cut()) {
            self.differs(ignored::LENGTH, || [a, b].map(|frame| frame.wire_len.to_string()));
        }
    }

    /// Values go before runs of bytes, so that a difference has its most exact name.
    fn compare_fields(&mut self, layers: [usize; 2]) {
        let [left, right] = [0, 1].map(|side| self.sheets[side].cells_of(layers[side]));
        let (mut next, mut runs, mut lone) = (right.start, Vec::new(), Vec::new());
        for index in left {
            let a = self.sheets[0].cells[index];
            let is_partner = |b: &Cell| {
                a.name == b.name
                    && (a.slot.element, a.role) == (b.slot.element, b.role)
                    && (a.role != Role::Operand || a.slot.width() == b.slot.width())
            };
            let Some(skipped) = self.sheets[1].cells[next..right.end].iter().position(is_partner)
            else {
                lone.push((0, a));
                continue;
            };
            lone.extend(self.sheets[1].cells[next..next + skipped].iter().map(|&b| (1, b)));
            let b = self.sheets[1].cells[next + skipped];
            next += skipped + 1;
            match a.role {
                Role::Value | Role::Operand => self.compare_values([a, b]),
                Role::Bytes | Role::Chunk => runs.push([a, b]),
                Role::Data | Role::Checksum => {}
            }
        }
        lone.extend(self.sheets[1].cells[next..right.end].iter().map(|&b| (1, b)));
        for cells in runs {
            if cells[0].is_ignored && self.run_of(0, &cells[0]) != self.run_of(1, &cells[1]) {
                self.note_cells(cells.map(Some), Standing::Ignored, None);
            }
            self.compare_run(cells[0].name, cells.map(|cell| cell.slot.bytes()));
        }
        // In the SINC data, the bytes say it all.
        for (side, cell) in lone.into_iter().filter(|(_, cell)| cell.is_in_header()) {
            let standing = Standing::unless_ignored(cell.is_ignored);
            let is_missing =
                self.layer(1 - side, layers).payload() > self.frames[1 - side].bytes.len();
            if !is_missing {
                self.note_cells([0, 1].map(|of| (of == side).then_some(cell)), standing, None);
            }
            sheet::take(&mut self.sheets[side].taken, &cell.slot);
        }
    }

    fn compare_values(&mut self, cells: [Cell; 2]) {
        let values = [0, 1].map(|side| cells[side].slot.get(self.frames[side].bytes));
        let taken = [0, 1].map(|side| cells[side].slot.get(&self.sheets[side].taken));
        (0..2).for_each(|side| sheet::take(&mut self.sheets[side].taken, &cells[side].slot));
        if values[0] == values[1] {
            return;
        }
        let (element, bits) = (cells[0].slot.element, values.map(|value| value as u64));
        let standing = match element {
            _ if (values[0] ^ values[1]) & !(taken[0] | taken[1]) == 0 => Standing::Ignored,
            _ if self.extras.explain(cells, self.sheets) => Standing::Ignored,
            Some(element) if self.context.tolerance.allows(element, bits) => Standing::Tolerated,
            _ => Standing::Differs,
        };
        let is_seen_before = standing == Standing::Ignored
            && cells[0].role == Role::Value
            && !cells.iter().any(|cell| cell.is_ignored);
        if !is_seen_before {
            let gap = element.and_then(|element| Gap::between(element, bits));
            self.note_cells(cells.map(Some), standing, gap);
        }
    }

    fn note_cells(&mut self, cells: [Option<Cell>; 2], standing: Standing, gap: Option<Gap>) {
        let Some(cell) = cells[0].or(cells[1]) else { return };
        let Self { frames, sheets, context, tally, .. } = self;
        tally.note(cell.name, standing, gap, || {
            let is_indexed = cell.slot.element.is_some()
                || sheets.iter().any(|sheet| sheet.is_repeated(cell.name));
            let name =
                if is_indexed { format!("{}[{}]", cell.name, cell.nth) } else { cell.name.into() };
            let values = [0, 1]
                .map(|side| Some(sheets[side].show(&cells[side]?, frames[side].bytes, context)));
            Change::new(name, values)
        });
    }

    fn note_lone_layers(&mut self, side: usize, pairs: &[[usize; 2]]) {
        let last_pair = pairs.last().map(|pair| pair[side]);
        for index in 0..self.sheets[side].packet.layers().len() {
            let layer = self.sheets[side].packet.layers()[index];
            let is_past_the_cut = Some(index) > last_pair
                && (self.sheets[1 - side].is_cut_in_header()
                    || self.frames[1 - side].is_cut() && layer.kind == LayerKind::Icrc);
            if is_past_the_cut || pairs.iter().any(|pair| pair[side] == index) {
                continue;
            }
            let name = layer.kind.protocol();
            let standing = Standing::unless_ignored(self.extras.has(side, index));
            let values = || [0, 1].map(|of| (of == side).then(|| layer.kind.title().into()));
            self.tally.note(name, standing, None, || Change::new(name.into(), values()));
            self.sheets[side].take_bytes(layer.start()..layer.payload());
        }
    }

    pub fn layer(&self, side: usize, layers: [usize; 2]) -> Layer {
        self.sheets[side].packet.layers()[layers[side]]
    }

    fn run_of(&self, side: usize, cell: &Cell) -> &[u8] {
        &self.frames[side].bytes[cell.slot.bytes()]
    }
}
