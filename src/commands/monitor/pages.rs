//! What each path of the server answers.

use super::metrics;
use super::overview::Overview;
use serde::Serialize;
use sinckit_latency::CostTable;
use sinckit_wire::Nanos;
use ureq::http::StatusCode;

const INDEX: &str = "\
/metrics           Prometheus metrics
/state             the whole state, as --json writes it
/costs             the cost table
/advice            where to place a job, and which jobs to move
/advice?network=N  the same for one virtual network
";

pub struct Page {
    pub status: StatusCode,
    pub content_type: &'static str,
    pub body: String,
}

#[derive(Serialize)]
struct Stamped<T> {
    schema: u32,
    now: Nanos,
    #[serde(flatten)]
    content: T,
}

#[derive(Serialize)]
struct Costs<'a> {
    costs: &'a CostTable,
}

impl Page {
    pub fn error(status: StatusCode, why: &str) -> Self {
        Self { status, ..Self::json(&serde_json::json!({ "error": why })) }
    }

    fn json(value: &impl Serialize) -> Self {
        Self::found("application/json", sinckit_report::json(value))
    }

    fn stamped(overview: &Overview, content: impl Serialize) -> Self {
        let (schema, now) = (overview.snapshot.schema, overview.snapshot.now);
        Self::json(&Stamped { schema, now, content })
    }

    fn found(content_type: &'static str, body: String) -> Self {
        Self { status: StatusCode::OK, content_type, body }
    }
}

pub fn page(target: &str, overview: &Overview) -> Page {
    match target.split_once('?').unwrap_or((target, "")) {
        ("/", _) => Page::found("text/plain; charset=utf-8", INDEX.into()),
        ("/metrics", _) => Page::found(metrics::CONTENT_TYPE, metrics::text(overview)),
        ("/state", _) => Page::json(overview),
        ("/costs", _) => Page::stamped(overview, Costs { costs: &overview.placement.costs }),
        ("/advice", query) => advice(query, overview),
        _ => Page::error(StatusCode::NOT_FOUND, "there are /metrics, /state, /costs and /advice"),
    }
}

fn advice(query: &str, overview: &Overview) -> Page {
    let network = query.strip_prefix("network=").and_then(|id| id.parse().ok());
    if network.is_none() && !query.is_empty() {
        return Page::error(StatusCode::BAD_REQUEST, "write it like /advice?network=1");
    }
    let advice = overview.placement.advice(network);
    match network.filter(|_| advice.networks.is_empty()) {
        Some(id) => {
            Page::error(StatusCode::NOT_FOUND, &format!("no node of network {id} is known"))
        }
        None => Page::stamped(overview, advice),
    }
}
