//! The shards of each run, as the one result that a single `verify` would have written.

use serde::Deserialize;
use serde_json::Value;
use sinckit_verify::{Report, ShardReport};
use sinckit_wire::text::count;

/// Keys beside the report's own. Shards that differ in one are of different runs.
const LABELS: [&str; 2] = ["device", "case"];
/// The bytes behind findings, of which each shard has its own.
const GATHERED: &str = "frames";
const MOST_NAMED: usize = 8;

struct Stored {
    /// The place of its file among all that were given, and its name.
    place: usize,
    name: String,
    json: Value,
    report: Report,
    part: ShardReport,
}

/// Each result comes with the name of its file. A run takes the place of its first file, and
/// results that are no shards stay as they are.
pub fn merge_shards(results: Vec<(String, Value)>) -> Result<Vec<(String, Value)>, String> {
    let (mut merged, mut runs) = (Vec::new(), Vec::<Vec<Stored>>::new());
    for (place, (name, json)) in results.into_iter().enumerate() {
        if json["shard"].is_null() {
            merged.push((place, (name, json)));
            continue;
        }
        let shard = Stored::read(place, name, json)?;
        match runs.iter_mut().find(|run| run[0].differences(&shard).is_empty()) {
            Some(run) => run.push(shard),
            None => runs.push(vec![shard]),
        }
    }
    runs.iter().try_for_each(|run| check_whole(run, &runs))?;
    for mut run in runs {
        let place = run[0].place;
        run.sort_by_key(|shard| shard.part.index);
        let (first, last) = (&run[0].name, &run[run.len() - 1].name);
        let name = format!("{} to {last}", first.trim_end_matches(".json"));
        let whole = merge(&run).map_err(|cause| format!("cannot merge {name}: {cause}"))?;
        merged.push((place, (name, whole)));
    }
    merged.sort_by_key(|&(place, _)| place);
    Ok(merged.into_iter().map(|(_, result)| result).collect())
}

impl Stored {
    fn read(place: usize, name: String, json: Value) -> Result<Self, String> {
        let unreadable = |cause| format!("{name} is no shard that this release can merge: {cause}");
        let part = ShardReport::deserialize(&json["shard"]).map_err(unreadable)?;
        let report = Report::deserialize(&json).map_err(unreadable)?;
        match part.run.get("release").filter(|&release| release != env!("CARGO_PKG_VERSION")) {
            Some(other) => Err(format!("{name} is a shard of sinckit {other}; merge it with that")),
            None if part.index >= part.count => {
                Err(format!("{name} is shard {}/{}, which cannot be", part.index, part.count))
            }
            None => Ok(Self { place, name, json, report, part }),
        }
    }

    /// What makes them shards of two runs.
    fn differences<'a>(&'a self, other: &'a Self) -> Vec<&'a str> {
        let (own, others) = (&self.part.run, &other.part.run);
        let marks = own.keys().chain(others.keys().filter(|&key| !own.contains_key(key)));
        (marks.filter(|&key| own.get(key) != others.get(key)).map(String::as_str))
            .chain(LABELS.into_iter().filter(|&key| self.json[key] != other.json[key]))
            .chain((self.part.count != other.part.count).then_some("number of shards"))
            .collect()
    }
}

fn check_whole(run: &[Stored], runs: &[Vec<Stored>]) -> Result<(), String> {
    let (first, all) = (&run[0], run[0].part.count);
    let mut by_index = std::collections::BTreeMap::new();
    for shard in run {
        if let Some(twin) = by_index.insert(shard.part.index, &shard.name) {
            let (name, index) = (&shard.name, shard.part.index);
            return Err(format!("{twin} and {name} are both shard {index}/{all} of one run"));
        }
    }
    let lacking = all as usize - run.len();
    if lacking == 0 {
        return Ok(());
    }
    let missing = (0..all).filter(|index| !by_index.contains_key(index));
    let mut named: Vec<String> = missing.take(MOST_NAMED).map(|it| format!("{it}/{all}")).collect();
    named.extend((lacking > MOST_NAMED).then(|| "…".into()));
    // One that was meant to be of this run is left in a run that is not whole either.
    let is_partial = |other: &&Vec<Stored>| other.len() < other[0].part.count as usize;
    let strays = runs.iter().filter(is_partial).map(|other| &other[0]);
    let stray = strays.filter(|other| other.place != first.place).map(|other| {
        format!("; {} differs from it in the {}", other.name, first.differences(other).join(", "))
    });
    Err(format!(
        "the run of {} lacks {} ({}), and so has no verdict{}",
        first.name,
        count(lacking as u64, "shard"),
        named.join(", "),
        stray.take(1).collect::<String>()
    ))
}

fn merge(run: &[Stored]) -> Result<Value, String> {
    let to_json = |report: &Report| serde_json::to_value(report).map_err(|it| it.to_string());
    let reports: Vec<Report> = run.iter().map(|shard| shard.report.clone()).collect();
    let concluded = to_json(&ShardReport::merge(&reports)?)?;
    let mut whole = concluded.clone();
    for shard in run {
        keep_unknown(&mut whole, &concluded, &shard.json, &to_json(&shard.report)?);
    }
    let named: Vec<&Value> = ["findings", "waived"]
        .iter()
        .flat_map(|key| items(&concluded[key]))
        .flat_map(|finding| items(&finding["frames"]))
        .collect();
    let is_named = |item: &&Value| {
        named.iter().any(|it| it["number"] == item["number"] && it["file"] == item["file"])
    };
    if let Some(list) = whole.get_mut(GATHERED).and_then(Value::as_array_mut) {
        list.clear();
        for item in run.iter().flat_map(|shard| items(&shard.json[GATHERED])).filter(is_named) {
            if !list.contains(item) {
                list.push(item.clone());
            }
        }
    }
    Ok(whole)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Copies into `whole` the keys that a shard has `stored` beyond those that are `known`, unless an
/// earlier shard had them. `concluded` is `whole` without any such key.
fn keep_unknown(whole: &mut Value, concluded: &Value, stored: &Value, known: &Value) {
    match (whole, concluded, stored, known) {
        (Value::Object(whole), _, Value::Object(stored), Value::Object(known)) => {
            for (key, stored) in stored {
                match (whole.get_mut(key), known.get(key)) {
                    (Some(whole), Some(known)) => {
                        keep_unknown(whole, &concluded[key], stored, known)
                    }
                    (None, None) => _ = whole.insert(key.clone(), stored.clone()),
                    _ => {}
                }
            }
        }
        (
            Value::Array(whole),
            Value::Array(concluded),
            Value::Array(stored),
            Value::Array(known),
        ) => {
            for (stored, known) in
                stored.iter().zip(known).filter(|(stored, known)| stored != known)
            {
                // The counts of a rule or an operation change in the merge, and a finding does not.
                let has_same =
                    |item: &Value, key: &str| known.get(key).is_some_and(|it| *it == item[key]);
                let is_it =
                    |item: &Value| item == known || has_same(item, "id") || has_same(item, "code");
                if let Some(at) = concluded.iter().position(is_it) {
                    keep_unknown(&mut whole[at], &concluded[at], stored, known);
                }
            }
        }
        _ => {}
    }
}
