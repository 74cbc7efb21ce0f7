mod arbitrary;
mod build;
mod corpus;
mod craft;
mod fields;
mod formats;
mod int;
mod integrity;
mod layouts;
mod merge;
mod message;
mod profile;
mod report;
mod routes;
mod samples;
mod seen;
mod splice;
mod trees;
mod units;
mod walk;
mod yaml;

#[track_caller]
fn assert_says(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    let missing = parts.iter().find(|part| !message.contains(**part));
    assert_eq!(missing, None, "in {message:?}");
}
