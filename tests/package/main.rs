//! What a package holds beside the program: schemas, man pages and completions.
//! `scripts/check-dist.sh` tests the packages themselves.

mod completions;
mod man;
#[allow(dead_code)]
#[path = "../manual/page.rs"]
mod page;
mod schemas;
mod validator;

use assert_cmd::cargo_bin_cmd;

/// What a run that succeeds prints.
fn sinckit(arguments: &[&str]) -> String {
    let output = cargo_bin_cmd!("sinckit").args(arguments).assert().success();
    String::from_utf8(output.get_output().stdout.clone()).unwrap()
}

/// What a run that is refused complains of.
fn refusal(arguments: &[&str]) -> String {
    let output = cargo_bin_cmd!("sinckit").args(arguments).assert().code(2).stdout("");
    String::from_utf8(output.get_output().stderr.clone()).unwrap()
}
