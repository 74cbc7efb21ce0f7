//! `sinckit man`

use crate::{Cli, Status, files};
use anyhow::anyhow;
use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use sinckit_wire::text;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "Examples:
  sinckit man verify | man -l -
  sinckit man --dir ~/.local/share/man/man1";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The command whose page is printed, like `verify` or `profile show` [default: sinckit itself]
    #[arg(value_name = "COMMAND")]
    words: Vec<String>,

    /// Write every page into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "words")]
    dir: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    match args.dir {
        Some(folder) => {
            files::create_folder(&folder)?;
            write_pages(&root, &folder)?;
        }
        None => {
            let words = args.words.iter().flat_map(|words| words.split_whitespace());
            files::print(&page({ words }.try_fold(&root, subcommand)?)?)?;
        }
    }
    Ok(Status::Done)
}

fn subcommand<'a>(parent: &'a Command, word: &str) -> anyhow::Result<&'a Command> {
    let names = parent.get_subcommands().map(Command::get_name);
    parent.find_subcommand(word).ok_or_else(|| match parent.has_subcommands() {
        true => anyhow!(text::unknown("command", word, names)),
        false => anyhow!("`{}` has no commands under it", parent.get_name()),
    })
}

fn write_pages(command: &Command, folder: &Path) -> anyhow::Result<()> {
    files::write_text(&folder.join(Man::new(command.clone()).get_filename()), &page(command)?)?;
    let mut shown = command.get_subcommands().filter(|command| !command.is_hide_set());
    shown.try_for_each(|command| write_pages(command, folder))
}

fn page(command: &Command) -> anyhow::Result<String> {
    let after_help = command.get_after_long_help().or(command.get_after_help());
    let after_help = after_help.map(ToString::to_string).unwrap_or_default();
    // clap_mangen would run the examples together, as one paragraph.
    let bare = command.clone().after_help(None).after_long_help(None);
    let mut page = Vec::new();
    let source = concat!("sinckit ", env!("CARGO_PKG_VERSION"));
    Man::new(bare).date("\"\"").source(source).manual("sinckit manual").render(&mut page)?;

    let mut tail = Roff::new();
    add_sections(&mut tail, &after_help);
    if command.get_name() != "sinckit" {
        tail.control("SH", ["SEE ALSO"]).control("BR", ["sinckit", "(1)"]);
    }
    tail.to_writer(&mut page)?;
    Ok(String::from_utf8(page)?)
}

/// A paragraph like `Examples: …` becomes a section, and indented lines keep their breaks.
fn add_sections(page: &mut Roff, help: &str) {
    for (index, paragraph) in help.split("\n\n").filter(|text| !text.is_empty()).enumerate() {
        let is_heading = |words: &str| words.split_whitespace().count() <= 2;
        let (heading, body) = match paragraph.split_once(':') {
            Some((heading, body)) if is_heading(heading) => (Some(heading), body),
            _ => ((index == 0).then_some("Notes"), paragraph),
        };
        match heading {
            Some(heading) => page.control("SH", [heading.to_uppercase().as_str()]),
            None => page.control("PP", []),
        };
        for line in body.lines().filter(|line| !line.is_empty()) {
            match line.strip_prefix("  ") {
                Some(code) => page.control("nf", []).text([roman(code)]).control("fi", []),
                None => page.text([roman(line.trim_start())]),
            };
        }
    }
}
