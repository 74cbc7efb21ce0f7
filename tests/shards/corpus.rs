//! The independent captures.

use crate::support::Folder;
use std::path::Path;

#[test]
fn the_shards_of_each_case_merge_to_one_run() {
    let Some(corpus) = std::env::var_os("SINCKIT_CORPUS") else {
        return eprintln!("skipped: SINCKIT_CORPUS is not set");
    };
    let (corpus, folder) = (Path::new(&corpus).join("independent"), Folder::new());
    for case in std::fs::read_to_string(corpus.join("cases.tsv")).unwrap().lines().skip(1) {
        let columns: Vec<&str> = case.split('\t').collect();
        let given = ["--in", "--out", "--profile"].into_iter().zip(&columns[1..4]);
        let flag = |(flag, name): (&str, &&str)| {
            std::fs::write(folder.path(name), std::fs::read(corpus.join(name)).unwrap()).unwrap();
            format!("{flag} {name} ")
        };
        let arguments: String = given.filter(|(_, name)| **name != "-").map(flag).collect();
        folder.agree(&arguments, 2);
    }
}
