//! The JSON of `verify`, `test` and `bench`, as any release of schema 1 wrote it.
//!
//! A rule is text here, since a later release may know more of them.

use crate::exhibit::Exhibit;
use crate::{Latency, OperationLatency, Outcome};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sinckit_verify::Level;
use sinckit_wire::text::printable;

pub(crate) const SCHEMA: u64 = 1;

/// One run of one command on one device.
pub(crate) struct Run {
    pub about: About,
    pub body: Body,
    /// Those of `test`, the operations of `bench`, or the whole of `verify`.
    pub cases: Vec<Case>,
}

#[derive(Deserialize)]
pub(crate) struct About {
    pub verdict: Outcome,
    pub device: Option<String>,
    pub profile: Option<String>,
    pub version: Option<String>,
    pub seed: Option<u64>,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default)]
    pub latency: Vec<OperationLatency>,
}

pub(crate) enum Body {
    Verify(Box<Verified>),
    Test,
    Bench(Benched),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Verified {
    case: Option<String>,
    pub role: Option<String>,
    pub captures: Vec<String>,
    pub translated: bool,
    pub nodes: Vec<String>,
    pub traffic: Option<Traffic>,
    pub operations: Vec<OperationCounts>,
    pub rules: Vec<RuleResult>,
    findings: Vec<Finding>,
    waived: Vec<Finding>,
    frames: Vec<Exhibit>,
    pub waivers: Vec<Waiver>,
    pub not_judged: Vec<Limit>,
    inconclusive: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct Traffic {
    pub frames_in: u64,
    pub frames_out: u64,
    pub sinc_in: u64,
    pub sinc_out: u64,
}

#[derive(Deserialize)]
pub(crate) struct OperationCounts {
    pub operation: String,
    pub executable: u64,
    pub performed: u64,
    pub fallback: u64,
}

#[derive(Deserialize)]
pub(crate) struct RuleResult {
    pub id: String,
    pub level: Level,
    pub verdict: Outcome,
    pub checked: u64,
    pub violations: u64,
    #[serde(default)]
    pub waived: u64,
    #[serde(default)]
    pub unchecked: u64,
}

#[derive(Deserialize)]
pub(crate) struct Waiver {
    pub rule: String,
    pub reason: String,
    pub used: u64,
}

#[derive(Deserialize)]
pub(crate) struct Limit {
    pub rules: Vec<String>,
    pub reason: String,
}

#[derive(Deserialize)]
pub(crate) struct Finding {
    pub rule: String,
    pub level: Level,
    pub node: Option<String>,
    pub message: String,
    pub field: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub frames: Vec<FrameRef>,
    pub waived: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct FrameRef {
    pub file: String,
    pub number: u64,
    pub side: Option<String>,
}

#[derive(Deserialize)]
struct Tested {
    cases: Vec<Case>,
}

#[derive(Deserialize)]
pub(crate) struct Case {
    pub id: String,
    pub verdict: Outcome,
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub rules: Vec<String>,
    pub section: Option<String>,
    pub level: Option<Level>,
    pub reason: Option<String>,
    pub repeat: Option<String>,
    pub artifacts: Option<String>,
    #[serde(default)]
    pub findings: Vec<Finding>,
    #[serde(default)]
    pub waived: Vec<Finding>,
    #[serde(default)]
    pub frames: Vec<Exhibit>,
}

#[derive(Deserialize)]
pub(crate) struct Benched {
    pub load: Option<Load>,
    pub operations: Vec<Measurement>,
}

#[derive(Deserialize)]
pub(crate) struct Load {
    pub sources: u64,
    pub elements: u64,
    pub loopback: bool,
    pub duration: String,
}

#[derive(Deserialize)]
pub(crate) struct Measurement {
    pub operation: String,
    pub verdict: Outcome,
    pub frame_bytes: usize,
    pub rate: Option<f64>,
    pub latency_ns: Option<Latency>,
    pub limit: Option<String>,
    pub reason: Option<String>,
    pub trials: Vec<Trial>,
}

#[derive(Deserialize)]
pub(crate) struct Trial {
    pub offered: f64,
    /// JSON has no number for the rate of a trial that took no time.
    pub reached: Option<f64>,
    pub requests: u64,
    pub limit: Option<String>,
    pub reason: Option<String>,
    pub latency_ns: Option<Latency>,
}

impl Run {
    /// The error goes behind the name of the file.
    pub fn read(value: &Value) -> Result<Self, String> {
        check_schema(value)?;
        let value = &made_printable(value.clone());
        let has = |key: &str| value.get(key).is_some() && value.get("verdict").is_some();
        let (body, cases) = if has("rules") {
            let mut verified: Verified = typed(value)?;
            let case = verified.take_case(typed::<About>(value)?.verdict);
            (Body::Verify(verified.into()), vec![case])
        } else if has("cases") {
            (Body::Test, typed::<Tested>(value)?.cases)
        } else if has("operations") {
            let benched: Benched = typed(value)?;
            let cases = benched.operations.iter().map(Measurement::case).collect();
            (Body::Bench(benched), cases)
        } else {
            return Err(format!(
                "{NO_RESULT}: it has no `verdict` with `rules`, `cases` or `operations`"
            ));
        };
        if cases.is_empty() {
            return Err("holds nothing that was run".into());
        }
        Ok(Self { about: typed(value)?, body, cases })
    }

    pub fn command(&self) -> &'static str {
        match self.body {
            Body::Verify(_) => "verify",
            Body::Test => "test",
            Body::Bench(_) => "bench",
        }
    }
}

const NO_RESULT: &str = "is no result of verify, test or bench";

pub(crate) fn check_schema(value: &Value) -> Result<(), String> {
    match value.get("schema").and_then(Value::as_u64) {
        Some(SCHEMA) => Ok(()),
        None if value.get("schema").is_some() => {
            Err("is damaged: `schema` is not a whole number without quotes".into())
        }
        None | Some(0) => Err(format!("{NO_RESULT}: it has no `schema`")),
        Some(newer) => Err(format!(
            "has schema {newer}, and this release reads schema {SCHEMA}; use a newer sinckit"
        )),
    }
}

fn typed<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| format!("is damaged: {error}"))
}

/// Spells out what would reorder or hide text. Line ends stay.
fn made_printable(value: Value) -> Value {
    match value {
        Value::String(text) => {
            text.split('\n').map(printable).collect::<Vec<_>>().join("\n").into()
        }
        Value::Array(items) => items.into_iter().map(made_printable).collect(),
        Value::Object(keys) => {
            keys.into_iter().map(|(key, one)| (key, made_printable(one))).collect()
        }
        other => other,
    }
}

impl Verified {
    fn take_case(&mut self, verdict: Outcome) -> Case {
        let id = self.case.take().unwrap_or_else(|| self.role.clone().unwrap_or("switch".into()));
        let reason = Some(self.inconclusive.join("\n")).filter(|reason| !reason.is_empty());
        Case {
            title: self.role.iter().map(|role| format!("Judged in the role {role}")).collect(),
            findings: std::mem::take(&mut self.findings),
            waived: std::mem::take(&mut self.waived),
            frames: std::mem::take(&mut self.frames),
            ..Case::bare(id, verdict, reason)
        }
    }
}

impl Measurement {
    fn case(&self) -> Case {
        Case::bare(self.operation.clone(), self.verdict, self.reason.clone())
    }
}

impl Case {
    fn bare(id: String, verdict: Outcome, reason: Option<String>) -> Self {
        Self {
            id,
            verdict,
            reason,
            title: String::new(),
            rules: Vec::new(),
            section: None,
            level: None,
            repeat: None,
            artifacts: None,
            findings: Vec::new(),
            waived: Vec::new(),
            frames: Vec::new(),
        }
    }

    pub fn outcome(&self) -> Outcome {
        match self.verdict {
            Outcome::Fail => failure(&self.findings),
            Outcome::Pass if !self.waived.is_empty() => Outcome::Waived,
            other => other,
        }
    }
}

/// Whether these findings are a violation, or only a difference of dialect.
pub(crate) fn failure<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Outcome {
    let each = findings.into_iter().map(|finding| match finding.level {
        Level::Profile => Outcome::Dialect,
        _ => Outcome::Fail,
    });
    each.max().unwrap_or(Outcome::Fail)
}
