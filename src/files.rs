//! Reading and writing the files that a user names, where `-` is standard input or output.

use crate::Lab;
use anyhow::{Context, bail};
use sinckit_replay::Output;
use sinckit_wire::yaml;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Something that can be read or written only once: `-`, a pipe or a device.
pub fn is_stream(path: &Path) -> bool {
    is_standard(path) || path.exists() && !path.is_file()
}

/// An input, as messages call it.
pub fn name(path: &Path) -> String {
    if is_standard(path) { "standard input".into() } else { path.to_string_lossy().into() }
}

pub fn read_yaml<T>(
    path: &Path,
    parse: impl FnOnce(&str, &[u8]) -> Result<T, yaml::Error>,
) -> anyhow::Result<T> {
    let name = name(path);
    let mut text = Vec::new();
    // One byte more than the limit lets the parser see that the file is too large.
    let limit = yaml::MAX_BYTES as u64 + 1;
    match is_standard(path) {
        true => io::stdin().take(limit).read_to_end(&mut text),
        false => File::open(path).and_then(|file| file.take(limit).read_to_end(&mut text)),
    }
    .with_context(|| format!("cannot read {name}"))?;
    Ok(parse(&name, &text)?)
}

/// The file appears under its name only once it is whole.
pub fn write_text(path: &Path, text: &str) -> anyhow::Result<()> {
    if is_standard(path) {
        return print(text);
    }
    let write = || {
        let mut output = Output::create(path)?;
        output.write_all(text.as_bytes())?;
        output.finish()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub fn create_folder(folder: &Path) -> anyhow::Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// A reader that has seen enough and left, as `head` does, is no error.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Refuses an output that would replace an input, the profile, the setup or another output, and
/// two uses of standard input or output.
pub fn check_distinct(lab: &Lab, inputs: &[&Path], outputs: &[&Path]) -> anyhow::Result<()> {
    let lab_files = [&lab.profile_file, &lab.setup_file].into_iter().flatten().map(AsRef::as_ref);
    let of_ports = lab.dialects.iter().map(|dialect| dialect.file.as_path());
    let inputs: Vec<&Path> = inputs.iter().copied().chain(lab_files).chain(of_ports).collect();
    for (paths, stream) in [(inputs.as_slice(), "input"), (outputs, "output")] {
        if paths.iter().filter(|path| is_standard(path)).count() > 1 {
            bail!("`-` is given twice, but only one file can be standard {stream}");
        }
    }
    for (index, output) in outputs.iter().enumerate() {
        if inputs.iter().any(|input| is_same_file(input, output)) {
            bail!("{} is also an input; give the output another name", output.display());
        }
        if outputs[..index].iter().any(|earlier| is_same_file(earlier, output)) {
            bail!("{} is given for two outputs", output.display());
        }
    }
    Ok(())
}

/// Finds out before a long run that its results would have nowhere to go.
pub fn check_folders(outputs: &[&Path]) -> anyhow::Result<()> {
    for output in outputs {
        let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty());
        if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
            bail!("cannot write {}: there is no folder {}", output.display(), folder.display());
        }
    }
    Ok(())
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let resolve = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    !is_stream(a) && !is_stream(b) && resolve(a) == resolve(b)
}
