//! The data of batches: what each source sends, what must come of it, and how a host computes it.

use crate::control::task::Task;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::Rng;
use sinckit_ops::erasure::{Code, PARAMETERS_LEN, Parameters, multiply_add};
use sinckit_ops::{Arithmetic, ElementType, Operation, Operator};

pub(super) struct Recipe {
    operation: Operation,
    arithmetic: Arithmetic,
    sources: usize,
    elements: usize,
    code: Option<Code>,
    random: ChaCha8Rng,
}

impl Recipe {
    pub fn new(task: &Task, parities: u8, arithmetic: Arithmetic, random: ChaCha8Rng) -> Self {
        let (operation, sources) = (task.operation, task.sources.len());
        let code = operation
            .operator()
            .is_erasure_code()
            .then(|| Code::new(sources, parities.into()).expect("a scenario's codes are checked"));
        Self { operation, arithmetic, sources, elements: task.elements(), code, random }
    }

    pub fn contribution(&self, rank: usize, seq: u32) -> Vec<u8> {
        match (&self.code, self.operation.element()) {
            (Some(code), _) => {
                let (stripe, parity) = self.stripe(code, seq);
                let (parities, index) = (code.parities() as u8, rank as u8);
                let parameters =
                    parity.map_or(Parameters::RsEncode { parities, index }, |parity| {
                        let coefficient = code.coefficient((self.sources + parity) as u8, index);
                        Parameters::GfSum { coefficient }
                    });
                coded(parameters, &self.bytes(rank, stripe))
            }
            (None, Some(element)) => self.encode(element, self.numbers(element, rank, seq)),
            (None, None) => self.bytes(rank, seq),
        }
    }

    /// Worked out from the sources' own numbers and chunks, not from any packet.
    pub fn expected(&self, seq: u32) -> Vec<Vec<u8>> {
        let ranks = 0..self.sources;
        if let Some(code) = &self.code {
            let (stripe, parity) = self.stripe(code, seq);
            let chunks: Vec<Vec<u8>> = ranks.map(|rank| self.bytes(rank, stripe)).collect();
            let all = self.parities(code, &chunks.iter().map(Vec::as_slice).collect::<Vec<_>>());
            let Some(parity) = parity else { return all };
            return vec![coded(
                Parameters::GfSum { coefficient: 1 },
                &all[parity][PARAMETERS_LEN..],
            )];
        }
        let Some(element) = self.operation.element() else {
            return vec![fold(ranks.map(|rank| self.bytes(rank, seq)), |a, b| a ^ b)];
        };
        let step: fn(i128, i128) -> i128 = match self.operation.operator() {
            Operator::Min => i128::min,
            Operator::Max => i128::max,
            _ => |a, b| a + b,
        };
        vec![self.encode(element, fold(ranks.map(|rank| self.numbers(element, rank, seq)), step))]
    }

    /// The results of contributions and partials that stand for each source once. Those of
    /// `rs-encode` come by rank.
    pub fn compute(&self, pieces: &[&[u8]]) -> Vec<Vec<u8>> {
        let chunks = pieces.iter().map(|piece| &piece[PARAMETERS_LEN..]);
        match (&self.code, self.operation.operator()) {
            (Some(code), Operator::RsEncode) => self.parities(code, &chunks.collect::<Vec<_>>()),
            (Some(_), _) => {
                let mut total = vec![0; self.elements];
                for (piece, chunk) in pieces.iter().zip(chunks) {
                    multiply_add(&mut total, piece[0], chunk);
                }
                vec![coded(Parameters::GfSum { coefficient: 1 }, &total)]
            }
            (None, _) => {
                let mut total = pieces[0].to_vec();
                for piece in &pieces[1..] {
                    self.arithmetic.accumulate(self.operation, &mut total, piece);
                }
                vec![total]
            }
        }
    }

    /// Which of a batch's results this one claims to be.
    pub fn part(&self, result: &[u8]) -> Option<usize> {
        match (&self.code, self.operation.operator()) {
            (Some(code), Operator::RsEncode) => {
                let parity = usize::from(*result.get(1)?).checked_sub(self.sources);
                parity.filter(|&parity| parity < code.parities())
            }
            _ => Some(0),
        }
    }

    /// With `gf-sum`, each parity of a stripe is a batch of its own.
    fn stripe(&self, code: &Code, seq: u32) -> (u32, Option<usize>) {
        let parities = code.parities() as u32;
        match self.operation.operator() {
            Operator::GfSum => ((seq - 1) / parities, Some(((seq - 1) % parities) as usize)),
            _ => (seq - 1, None),
        }
    }

    /// As the results of `rs-encode`.
    fn parities(&self, code: &Code, chunks: &[&[u8]]) -> Vec<Vec<u8>> {
        let (mut all, parities) = (vec![0; code.parities() * self.elements], code.parities() as u8);
        code.encode(chunks, &mut all);
        let result = |(chunk, index): (&[u8], usize)| {
            coded(Parameters::RsEncode { parities, index: index as u8 }, chunk)
        };
        all.chunks(self.elements).zip(self.sources..).map(result).collect()
    }

    fn stream(&self, rank: usize, round: u32) -> ChaCha8Rng {
        let mut random = self.random.clone();
        random.set_stream((rank as u64) << 32 | u64::from(round));
        random
    }

    fn bytes(&self, rank: usize, round: u32) -> Vec<u8> {
        let mut bytes = vec![0; self.elements];
        self.stream(rank, round).fill_bytes(&mut bytes);
        bytes
    }

    /// Whole numbers, so small that no sum in any order overflows or is rounded.
    fn numbers(&self, element: ElementType, rank: usize, seq: u32) -> Vec<i128> {
        let (is_signed, exact) = match element.float() {
            Some(format) => (true, 2 << format.fraction_bits()),
            None => (element.bounds().0 < 0, element.bounds().1),
        };
        let most = if (rank as i128) < exact { (exact / self.sources as i128).max(1) } else { 0 };
        let (least, mut random) = (if is_signed { -most } else { 0 }, self.stream(rank, seq));
        let number = |_| least + i128::from(random.next_u64()) % (most - least + 1);
        (0..self.elements).map(number).collect()
    }

    fn encode(&self, element: ElementType, numbers: Vec<i128>) -> Vec<u8> {
        let mut data = vec![0; numbers.len() * element.size()];
        for (bytes, number) in data.chunks_mut(element.size()).zip(numbers) {
            let float = element.float().map(|format| format.nearest(number as f64));
            self.arithmetic.byte_order.write(bytes, float.unwrap_or(element.wrap(number)));
        }
        data
    }
}

fn coded(parameters: Parameters, chunk: &[u8]) -> Vec<u8> {
    [&parameters.to_bytes(), chunk].concat()
}

/// Element by element.
fn fold<T: Copy>(rows: impl Iterator<Item = Vec<T>>, step: fn(T, T) -> T) -> Vec<T> {
    let join = |a: Vec<T>, b: Vec<T>| a.into_iter().zip(b).map(|(a, b)| step(a, b)).collect();
    rows.reduce(join).unwrap_or_default()
}
