//! Who sends what, for each task.

use super::{Erasure, Part};
use crate::problem::{At, Problem, Result, forbid};
use crate::script::{self, Form, Numbers, Task};
use crate::template::Template;
use crate::workload::reduce::longest_list;
use crate::workload::{Batch, Plan, Site, Split, Tensor, Work};
use sinckit_ops::erasure::{Code, PARAMETERS_LEN, Parameters, multiply_add};
use sinckit_ops::{Operation, Operator};
use sinckit_wire::craft::Payload;
use sinckit_wire::sinc::{self, MAX_GROUP};
use sinckit_wire::yaml::Path;

const DEFAULT_CHUNK: u64 = 1024;

pub(crate) fn plan_erasure<'a>(keys: &script::Erasure, site: &Site<'_>) -> Result<Plan<'a>> {
    let task = keys.task.unwrap_or(Task::Write);
    forbid_foreign_keys(keys, task, site)?;
    let operator = if task == Task::Write { Operator::RsEncode } else { Operator::GfSum };
    let operation = site.operation(operator)?;
    let mut senders = site.sources(4, site.source_limit())?;
    let parities = keys.parities.map_or(2, usize::from);
    let blamed = site.path.key(if keys.parities.is_some() { "parities" } else { "sources" });
    let code = Code::new(senders.len(), parities).at(&blamed)?;
    let per_hop = match task {
        Task::Repair => keys.per_hop.map_or(2, |count| count.get().into()).min(senders.len()),
        _ => senders.len(),
    };
    let parts = if task == Task::Write {
        vec![encoding(&code)]
    } else {
        let loss = Loss::new(keys, task, &code, &site.path)?;
        if !matches!(site.keys.sources, Some(Form::List(_))) {
            senders = loss.helpers.iter().map(|&index| index.into()).collect();
        }
        loss.decoding(&code, per_hop)
    };

    let room = site.per_packet(keys.per_packet, keys.mtu, operation)?;
    let is_sized = keys.per_packet.is_some() || keys.mtu.is_some();
    let unsaid = if is_sized { room } else { room.min(DEFAULT_CHUNK) };
    let spelled_out = keys.values.as_ref().and_then(longest_list);
    let split = Split::new(keys.chunk.map(u64::from).or(spelled_out).unwrap_or(unsaid), room);
    let (stripes, rebuilt) = (keys.stripes.map_or(1, u64::from), parts.len() as u64);
    let packets = site.packets(&[stripes, rebuilt, split.pieces(), senders.len() as u64])?;
    let seqs_per_round = rebuilt * split.pieces();
    let window = site.window(keys.window, stripes * seqs_per_round)?;

    let templates =
        templates(site, operation, split, &senders.chunks(per_hop).collect::<Vec<_>>())?;
    let chunks = Tensor::new(site, operation, keys.values.as_ref(), senders.len(), split)?;
    let first_stripe = keys.first_stripe.map_or(0, u64::from);
    let work = Work::Erasure(Erasure { chunks, first_stripe, parts, per_hop });
    let batch = Some(Batch { sources: per_hop, elements: split.per_packet });
    Ok(Plan { window, seqs_per_round, batch, ..Plan::new(work, templates, senders, packets) })
}

fn forbid_foreign_keys(keys: &script::Erasure, task: Task, site: &Site<'_>) -> Result<()> {
    if task == Task::Write {
        let of_loss = [("lost", keys.lost.is_some()), ("helpers", keys.helpers.is_some())];
        forbid(&site.path, &of_loss, "is for the tasks `read` and `repair`")?;
    }
    match task {
        Task::Repair => forbid(
            &site.path,
            &[("control", site.keys.control.is_some())],
            "is for one group, and a `repair` has one for each hop; send `packet`s with `op: start`",
        ),
        _ => forbid(&site.path, &[("per_hop", keys.per_hop.is_some())], "is for the task `repair`"),
    }
}

/// Each hop is a group of its own. All but the last address the first helper of the next.
fn templates(
    site: &Site<'_>,
    operation: Operation,
    split: Split,
    hops: &[&[u16]],
) -> Result<Vec<Template>> {
    let mut templates = Vec::new();
    for (hop, group) in (0..hops.len()).zip(site.group()?..) {
        if group > MAX_GROUP {
            let message = format!("{} hops would take Group IDs above 0xFFFFFF", hops.len());
            return Err(Problem::new(&site.path.key("group"), message));
        }
        let mut front = site.front(site.code(operation)?, hops[hop].len())?;
        sinc::GROUP.set(&mut front, group.into());
        let relay = hops.get(hop + 1).map(|next| site.wrapping.towards(next[0]));
        if relay.is_some() {
            sinc::LOOPBACK.set(&mut front, 0);
        }
        for len in split.lengths() {
            let message = [&front[..], &vec![0; PARAMETERS_LEN + len]].concat();
            let wrapping = relay.as_ref().unwrap_or(&site.wrapping);
            templates.push(site.template(wrapping, Payload::Sinc(&message))?);
        }
    }
    Ok(templates)
}

/// The weights that make chunk `index`.
fn stored(code: &Code, index: u8) -> Vec<u8> {
    (0..code.data_chunks()).map(|column| code.coefficient(index, column as u8)).collect()
}

fn encoding(code: &Code) -> Vec<Part> {
    let parities = code.parities() as u8;
    let part = |index| Part {
        parameters: Parameters::RsEncode { parities, index },
        weights: stored(code, index),
    };
    (0..code.data_chunks() as u8).map(part).collect()
}

/// Indices of chunks.
struct Loss {
    wanted: Vec<u8>,
    helpers: Vec<u8>,
}

impl Loss {
    fn new(keys: &script::Erasure, task: Task, code: &Code, path: &Path) -> Result<Self> {
        let (k, m) = (code.data_chunks(), code.parities());
        let (lost_path, helpers_path) = (path.key("lost"), path.key("helpers"));
        let lost = indices(keys.lost.as_ref(), k + m).at(&lost_path)?.unwrap_or(vec![0]);
        if lost.len() > m {
            let message = format!("{} chunks are lost, and `parities` is only {m}", lost.len());
            return Err(Problem::new(&lost_path, message));
        }
        let survivors = (0..=u8::MAX).filter(|index| !lost.contains(index));
        let helpers = indices(keys.helpers.as_ref(), k + m).at(&helpers_path)?;
        let helpers = helpers.unwrap_or_else(|| survivors.take(k).collect());
        if helpers.len() != k {
            let message = format!("it takes {k} chunks to rebuild one, not {}", helpers.len());
            return Err(Problem::new(&helpers_path, message));
        }
        if let Some(index) = helpers.iter().find(|index| lost.contains(index)) {
            return Err(Problem::new(&helpers_path, format!("chunk {index} is `lost`")));
        }
        let mut wanted = lost;
        wanted.retain(|&index| task == Task::Repair || usize::from(index) < k);
        if wanted.is_empty() {
            let message = "no data chunk is lost, so a `read` has nothing to decode";
            return Err(Problem::new(&lost_path, message));
        }
        Ok(Self { wanted, helpers })
    }

    fn decoding(&self, code: &Code, per_hop: usize) -> Vec<Vec<Part>> {
        let decoder = code.decoder(&self.helpers).expect("any k chunks rebuild the stripe");
        let parts = |&wanted: &u8| {
            let mut partial = vec![0; code.data_chunks()];
            let helpers = self.helpers.iter().zip(decoder.coefficients(wanted)).enumerate();
            let part = |(sender, (&index, coefficient)): (usize, (&u8, u8))| {
                let own = stored(code, index);
                multiply_add(&mut partial, coefficient, &own);
                // A later hop's first helper adds its chunk to the last result, and sends that on.
                let is_relay = sender > 0 && sender % per_hop == 0;
                let (coefficient, weights) =
                    if is_relay { (1, partial.clone()) } else { (coefficient, own) };
                Part { parameters: Parameters::GfSum { coefficient }, weights }
            };
            helpers.map(part).collect()
        };
        self.wanted.iter().map(parts).collect()
    }
}

fn indices(given: Option<&Numbers>, chunks: usize) -> std::result::Result<Option<Vec<u8>>, String> {
    let Some(Numbers(given)) = given else { return Ok(None) };
    let mut indices = Vec::new();
    for &index in given {
        if index >= chunks as u64 {
            return Err(format!("there is no chunk {index}: they count from 0 to {}", chunks - 1));
        }
        if indices.contains(&(index as u8)) {
            return Err(format!("chunk {index} is listed twice"));
        }
        indices.push(index as u8);
    }
    Ok(Some(indices))
}
