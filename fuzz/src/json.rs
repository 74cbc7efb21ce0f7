//! Stored results as `sinckit report` reads them. An input is its files, one after the other.

use crate::assert_printable;
use serde_json::{Deserializer, Value};
use sinckit_report::{Matrix, merge_shards};

pub fn run(input: &[u8]) {
    report(input).unwrap_or_else(|cause| assert_printable(&cause));
}

fn report(input: &[u8]) -> Result<(), String> {
    let mut results = Vec::new();
    let files = Deserializer::from_slice(input).into_iter::<Value>().map_while(Result::ok);
    for (index, file) in files.enumerate() {
        results.extend(Matrix::results_in(&format!("{index}.json"), file)?);
    }
    if results.is_empty() {
        return Ok(());
    }
    let matrix = Matrix::new(merge_shards(results)?)?;
    assert_printable(&matrix.text());
    matrix.verdict();
    matrix.json();
    matrix.html();
    Ok(())
}
