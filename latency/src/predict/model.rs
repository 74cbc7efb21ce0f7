//! A neural network of one hidden layer, and its file.

use super::features::{self, Features, INPUTS};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use schemars::{JsonSchema, json_schema};
use serde::Deserialize;
use sinckit_wire::yaml::{self, Document, Path, Version};
use sinckit_wire::{json_schema_of, text};
use std::collections::BTreeMap;
use std::fmt::Write;

const HIDDEN: usize = 32;
/// No weight leaves this range, so no sum overflows.
const MOST_WEIGHT: f32 = 100.0;

type Layer = [f32; HIDDEN];

/// The default is built in, and was trained on simulated traffic.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[schemars(with = "File")]
pub struct Model {
    inputs: Box<[Layer; INPUTS]>,
    hidden_bias: Layer,
    output: Layer,
    bias: f32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, rename = "version")]
    _version: Version<1>,
    #[schemars(with = "Weight")]
    bias: f32,
    #[schemars(with = "Inputs")]
    inputs: BTreeMap<String, Vec<f32>>,
    #[schemars(with = "[Weight; HIDDEN]")]
    hidden_bias: Vec<f32>,
    #[schemars(with = "[Weight; HIDDEN]")]
    output: Vec<f32>,
}

struct Weight;

json_schema_of!(
    Weight,
    "A weight.",
    json_schema!({"type": "number", "minimum": -MOST_WEIGHT, "maximum": MOST_WEIGHT})
);

struct Inputs;

json_schema_of!(Inputs, "Each input's weights, by its name.", |generator| json_schema!({
    "type": "object",
    "propertyNames": {"enum": features::names()},
    "additionalProperties": generator.subschema_for::<[Weight; HIDDEN]>(),
}));

impl Default for Model {
    fn default() -> Self {
        Self::parse("the built-in model", include_bytes!("built-in.yaml")).expect("a test reads it")
    }
}

impl Model {
    /// One that knows nothing yet.
    pub fn blank() -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut layer =
            || [(); HIDDEN].map(|()| (random.next_u32() as f32 / 2f32.powi(32) - 0.5) / 2.0);
        let inputs = Box::new([(); INPUTS].map(|()| layer()));
        Self { inputs, hidden_bias: layer(), output: layer(), bias: 0.0 }
    }

    /// `file` names the text in errors.
    pub fn parse(file: &str, text: &[u8]) -> Result<Self, yaml::Error> {
        let document = Document::parse(file, text)?;
        let (mut file, root): (File, _) = (document.read()?, Path::root());
        let spelt_as_ours =
            |(name, weights): (String, _)| (name.to_lowercase().replace('-', "_"), weights);
        file.inputs = file.inputs.into_iter().map(spelt_as_ours).collect();
        let check = |weight: f32, path: &Path| match weight.abs() <= MOST_WEIGHT {
            true => Ok(weight),
            false => Err(document.error(path, "a weight is a number from -100 to 100")),
        };
        let layer = |weights: &[f32], path: Path| {
            for (index, &weight) in weights.iter().enumerate() {
                check(weight, &path.index(index))?;
            }
            Layer::try_from(weights).map_err(|_| {
                document
                    .error(&path, format!("it needs {HIDDEN} weights, and has {}", weights.len()))
            })
        };
        let (mut inputs, at) = (Box::new([[0.0; HIDDEN]; INPUTS]), root.key("inputs"));
        let names = features::names();
        if let Some(name) = file.inputs.keys().find(|name| !names.contains(name)) {
            return Err(document.error(
                &at.key(name),
                text::unknown("input", name, names.iter().map(String::as_str)),
            ));
        }
        for (input, name) in inputs.iter_mut().zip(&names) {
            let missing = || document.error(&at, format!("the input `{name}` is missing"));
            *input = layer(file.inputs.get(name).ok_or_else(missing)?, at.key(name))?;
        }
        Ok(Self {
            inputs,
            hidden_bias: layer(&file.hidden_bias, root.key("hidden_bias"))?,
            output: layer(&file.output, root.key("output"))?,
            bias: check(file.bias, &root.key("bias"))?,
        })
    }

    /// A list comes last, so that a file that was cut short is never valid.
    pub fn to_yaml(&self) -> String {
        let mut text = format!("# A latency model for sinckit.\nversion: 1\nbias: {}\n", self.bias);
        text += "inputs:\n";
        for (name, weights) in features::names().iter().zip(&*self.inputs) {
            let _ = writeln!(text, "  {name}: {weights:?}");
        }
        let _ = writeln!(text, "hidden_bias: {:?}\noutput: {:?}", self.hidden_bias, self.output);
        text
    }

    pub(crate) fn probability(&self, features: &Features) -> f32 {
        self.conclude(&self.hidden(features))
    }

    /// One step of gradient descent on the log loss.
    pub(crate) fn learn(&mut self, features: &Features, exceeded: bool, rate: f32) {
        let hidden = self.hidden(features);
        let step = rate * (f32::from(exceeded) - self.conclude(&hidden));
        let mut blame = self.output;
        for (blame, activity) in blame.iter_mut().zip(hidden) {
            *blame = if activity > 0.0 { *blame * step } else { 0.0 };
        }
        for (weights, &feature) in self.inputs.iter_mut().zip(features) {
            if feature != 0.0 {
                shift(weights, &blame, feature);
            }
        }
        shift(&mut self.hidden_bias, &blame, 1.0);
        shift(&mut self.output, &hidden, step);
        self.bias = (self.bias + step).clamp(-MOST_WEIGHT, MOST_WEIGHT);
    }

    fn hidden(&self, features: &Features) -> Layer {
        let mut sums = self.hidden_bias;
        for (weights, &feature) in self.inputs.iter().zip(features) {
            if feature != 0.0 {
                sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * feature);
            }
        }
        sums.map(|sum| sum.max(0.0))
    }

    fn conclude(&self, hidden: &Layer) -> f32 {
        let sum: f32 = hidden.iter().zip(&self.output).map(|(one, weight)| one * weight).sum();
        1.0 / (1.0 + (-self.bias - sum).exp())
    }
}

fn shift(weights: &mut Layer, direction: &Layer, by: f32) {
    for (weight, direction) in weights.iter_mut().zip(direction) {
        *weight = (*weight + direction * by).clamp(-MOST_WEIGHT, MOST_WEIGHT);
    }
}
