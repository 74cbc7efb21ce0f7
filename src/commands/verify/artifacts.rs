//! For each finding, a capture of just the frames that show it, and the command that repeats it.

use super::captures::Captures;
use super::fetch::{Fetched, fetch};
use super::single::judge_excerpt;
use crate::{Lab, files, tell};
use anyhow::Context;
use sinckit_replay::{Marks, Output, Writer};
use sinckit_verify::{Finding, Options, Rule, Side, Waivers};
use sinckit_wire::text::{count, printable, shell_word};
use sinckit_wire::{Direction, FrameBuf, Origin, Port, Role};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const PROFILE: &str = "finding-profile.yaml";
const SETUP: &str = "finding-setup.yaml";

pub struct Artifacts<'a> {
    folder: &'a Path,
    lab: &'a Lab,
    /// The files that the user gave, none of which may be replaced.
    given: &'a [&'a Path],
}

impl<'a> Artifacts<'a> {
    pub fn create(folder: &'a Path, lab: &'a Lab, given: &'a [&'a Path]) -> anyhow::Result<Self> {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        Ok(Self { folder, lab, given })
    }

    /// The frames are fetched in a second pass, so a pipe is first copied into the folder.
    pub fn spool_streams(&self, captures: &mut Captures) -> anyhow::Result<()> {
        for (index, path) in captures.paths.iter_mut().enumerate() {
            if files::is_stream(path) && !path.is_dir() {
                let copy = self.path(&format!("piped-{}.cap", index + 1))?;
                spool(path, &copy).with_context(|| {
                    format!("cannot copy {} to {}", files::name(path), copy.display())
                })?;
                *path = copy;
            }
        }
        Ok(())
    }

    pub fn save(
        &self,
        findings: &[Finding],
        captures: &Captures,
        options: &Options,
    ) -> anyhow::Result<()> {
        let named = findings.iter().flat_map(|finding| &finding.frames);
        let wanted = named.map(|frame| Origin { file: frame.file_index, number: frame.number });
        let frames = fetch(&wanted.collect(), captures)?;
        let lab_flags = if findings.is_empty() { String::new() } else { self.save_lab()? };
        let mut stems = BTreeSet::new();
        for (finding, number) in findings.iter().zip(1..) {
            let stem = format!("{number:03}-{}", finding.rule);
            let capture = format!("{stem}.pcapng");
            let excerpt = excerpt(finding, &frames);
            let command = match self.repeats(finding, &excerpt, options) {
                Some(options) => format!("verify{lab_flags}{} {capture}", flags(&options)),
                None => {
                    let (lab_flags, files) =
                        (self.with_dialects(&lab_flags)?, originals(captures)?);
                    format!("verify{lab_flags}{}{} {files}", flags(options), captures.flags)
                }
            };
            write_excerpt(&self.path(&capture)?, finding, &excerpt, &command, options)?;
            self.write_script(&format!("{stem}.sh"), finding, &command)?;
            stems.insert(stem);
        }
        self.warn_of_older(&stems);
        Ok(())
    }

    fn path(&self, name: &str) -> anyhow::Result<PathBuf> {
        let path = self.folder.join(name);
        files::check_distinct(self.lab, self.given, &[&path])?;
        Ok(path)
    }

    /// Copies the profile and the setup, so that the folder can be passed on.
    fn save_lab(&self) -> anyhow::Result<String> {
        let Lab { profile, setup, profile_file, setup_file, .. } = self.lab;
        // An excerpt is all in the dialect of the profile.
        let mut setup = setup.clone();
        setup.ports.iter_mut().for_each(|port| (port.profile, port.lossy) = (None, false));
        let mut flags = String::new();
        for (flag, given, name, text) in [
            ("profile", profile_file, PROFILE, profile.to_yaml()),
            ("setup", setup_file, SETUP, setup.to_yaml()),
        ] {
            let Some(given) = given else { continue };
            if !files::is_same_file(given, &self.folder.join(name)) {
                files::write_text(&self.path(name)?, &text)?;
            }
            flags += &format!(" --{flag} {name}");
        }
        Ok(flags)
    }

    /// The original captures need the setup that gives their ports a profile.
    fn with_dialects(&self, lab_flags: &str) -> io::Result<String> {
        let file = self.lab.setup_file.as_ref().filter(|_| !self.lab.dialects.is_empty());
        let Some(file) = file else { return Ok(lab_flags.into()) };
        Ok(lab_flags.replace(SETUP, &shell_word(&std::path::absolute(file)?.to_string_lossy())))
    }

    /// The options under which the excerpt alone gives the same finding. Some findings, such as a
    /// rate, need the whole captures.
    fn repeats(
        &self,
        finding: &Finding,
        excerpt: &[FrameBuf],
        options: &Options,
    ) -> Option<Options> {
        // What a fabric's node should have done rests on all of its links.
        if finding.node.is_some() || finding.rule.is_of_a_fabric() {
            return None;
        }
        let same = |other: &Finding| {
            (other.rule, &other.expected, &other.actual)
                == (finding.rule, &finding.expected, &finding.actual)
        };
        let mut options = options.clone();
        (options.waivers, options.max_loss, options.one_clock) =
            (Waivers::default(), Default::default(), false);
        [false, true].into_iter().filter(|_| finding.rule != Rule::Fallback).find_map(|complete| {
            options.complete = complete;
            let findings =
                judge_excerpt(excerpt, &self.lab.profile, &self.lab.setup, &options).findings;
            // Without `complete` a register's first value is free, so only a first one may need it.
            let is_fair = !complete || finding.frames.len() <= 2;
            (is_fair && findings.iter().any(same)).then(|| options.clone())
        })
    }

    fn write_script(&self, name: &str, finding: &Finding, command: &str) -> anyhow::Result<()> {
        let about = printable(&about(finding));
        let script = format!(
            "#!/bin/sh\n# {about}\ncd -- \"$(dirname -- \"$0\")\" || exit 2\nexec \"${{SINCKIT:-sinckit}}\" {command}\n"
        );
        let path = self.path(name)?;
        files::write_text(&path, &script)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let mode = fs::metadata(&path)?.permissions().mode();
            // Some file systems have no modes, and `sh FILE` works there too.
            let _ =
                fs::set_permissions(&path, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2));
        }
        Ok(())
    }

    fn warn_of_older(&self, stems: &BTreeSet<String>) {
        let is_older = |name: &String| {
            name.strip_suffix(".pcapng").is_some_and(|stem| {
                let rule = stem.split_once('-').map(|(_, rule)| rule.parse::<Rule>());
                rule.is_some_and(|rule| rule.is_ok()) && !stems.contains(stem)
            })
        };
        let entries = fs::read_dir(self.folder).into_iter().flatten().flatten();
        let older = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(is_older)
            .count();
        if older > 0 {
            let (folder, older) = (self.folder.display(), count(older as u64, "finding"));
            tell(format_args!("warning: {folder} also holds {older} of an earlier run"));
        }
    }
}

fn about(finding: &Finding) -> String {
    let place = finding.node.as_ref().map(|node| format!(" at {node}")).unwrap_or_default();
    format!("{}{place}: {}", finding.rule, finding.message)
}

fn spool(from: &Path, to: &Path) -> io::Result<()> {
    let mut input: Box<dyn Read> =
        if files::is_standard(from) { Box::new(io::stdin()) } else { Box::new(File::open(from)?) };
    let mut output = Output::create(to)?;
    io::copy(&mut input, &mut output)?;
    output.finish()
}

/// A finding's frames in order of time, with their directions and a port for each interface.
fn excerpt(finding: &Finding, frames: &BTreeMap<Origin, Fetched>) -> Vec<FrameBuf> {
    let mut ports: BTreeMap<(u32, Port), Port> = BTreeMap::new();
    let named = finding.frames.iter().filter_map(|named| {
        let found = frames.get(&Origin { file: named.file_index, number: named.number })?;
        let direction = if named.side == Side::In { Direction::In } else { Direction::Out };
        Some(FrameBuf { direction, ..found.frame.clone() })
    });
    let mut excerpt: Vec<FrameBuf> = named.collect();
    excerpt.sort_by_key(|frame| (frame.time, frame.direction == Direction::Out, frame.origin));
    for frame in &mut excerpt {
        let next = ports.len() as Port;
        frame.port = *ports.entry((frame.origin.file, frame.port)).or_insert(next);
    }
    excerpt
}

fn write_excerpt(
    path: &Path,
    finding: &Finding,
    excerpt: &[FrameBuf],
    command: &str,
    options: &Options,
) -> anyhow::Result<()> {
    let culprit =
        finding.frames.first().map(|frame| Origin { file: frame.file_index, number: frame.number });
    let mut writer = Writer::create(path)?;
    for frame in excerpt {
        let way = if frame.direction == Direction::In { "went in" } else { "came out" };
        let place = format!(
            "frame {} of {}",
            frame.origin.number, options.files[frame.origin.file as usize]
        );
        let comment = match Some(frame.origin) == culprit {
            true => format!("{} [{place}, {way}; to repeat: sinckit {command}]", about(finding)),
            false => format!("{}: evidence [{place}, {way}]", finding.rule),
        };
        writer.write_commented(&frame.frame(), &printable(&comment))?;
    }
    Ok(writer.finish(Marks { excerpt: true, switch_directions: true, ..Marks::default() })?)
}

/// Each starts with a space.
fn flags(options: &Options) -> String {
    let given = [
        (options.role != Role::Switch).then(|| format!(" --role {}", options.role)),
        options.used_registers.then(|| " --used-registers".into()),
        options.complete.then(|| " --complete".into()),
        options.one_clock.then(|| " --one-clock".into()),
        options.max_fallback.map(|share| format!(" --max-fallback {}", share.0)),
        (options.max_loss.0 > 0.0).then(|| format!(" --max-loss {}", options.max_loss.0)),
    ];
    given.into_iter().flatten().collect()
}

fn originals(captures: &Captures) -> io::Result<String> {
    let first_output = captures.first_output;
    let word = |(index, path): (usize, &PathBuf)| {
        let flag = first_output.map_or("", |first| if index < first { "--in " } else { "--out " });
        Ok(format!("{flag}{}", shell_word(&std::path::absolute(path)?.to_string_lossy())))
    };
    Ok(captures.paths.iter().enumerate().map(word).collect::<io::Result<Vec<_>>>()?.join(" "))
}
