//! What a run changes in its scenario.

use sinckit_wire::CongestionMode;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    pub seed: Option<u64>,
    pub mode: Option<CongestionMode>,
    /// Nodes, by name or pattern, each with the name of a fault. They add to the scenario's.
    pub faults: Vec<(String, String)>,
    /// The links to record, by name or pattern. An empty list records none.
    pub links: Option<Vec<String>>,
    /// How many bytes of a frame are recorded.
    pub snap: Option<u32>,
}

impl Options {
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    pub fn mode(self, mode: CongestionMode) -> Self {
        Self { mode: Some(mode), ..self }
    }

    pub fn fault(mut self, node: &str, name: &str) -> Self {
        self.faults.push((node.into(), name.into()));
        self
    }

    pub fn links(self, links: &[&str]) -> Self {
        Self { links: Some(links.iter().map(|&link| link.into()).collect()), ..self }
    }
}
