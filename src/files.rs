//! Reading and writing the files that a user names, where `-` is standard input or output.

use crate::{Lab, tell, terminal};
use anyhow::{Context, bail};
use sinckit_replay::Output;
use sinckit_wire::yaml;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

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
        output.write_all(terminal::harmless(text, output.is_terminal()).as_bytes())?;
        output.finish()
    };
    unless_unread(write()).with_context(|| format!("cannot write {}", path.display()))
}

/// For steps that were all tried, so that one which failed cost no other. It tells every error but
/// the last, which it returns.
pub fn all_of<const N: usize>(steps: [anyhow::Result<()>; N]) -> anyhow::Result<()> {
    let last = steps.into_iter().filter_map(Result::err).reduce(|earlier, later| {
        tell(format_args!("error: {earlier:#}"));
        later
    });
    last.map_or(Ok(()), Err)
}

pub fn create_folder(folder: &Path) -> anyhow::Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

pub fn print(text: &str) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    let text = terminal::harmless(text, stdout.is_terminal());
    printed(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

/// What an attempt to write to standard output comes to.
pub fn printed(written: io::Result<()>) -> anyhow::Result<()> {
    unless_unread(written).context("cannot write to standard output")
}

/// A reader that has seen enough and left, as `head` does, is no error.
fn unless_unread(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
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
    // The shell may have opened a file for either.
    let (stdin, stdout) = (Path::new("/dev/stdin"), Path::new("/dev/stdout"));
    let inputs: Vec<&Path> =
        inputs.into_iter().map(|input| if is_standard(input) { stdin } else { input }).collect();
    if let Some(input) = inputs.iter().find(|input| is_same_file(input, stdout)) {
        bail!("{} is an input, and also standard output; send that elsewhere", input.display());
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
        if !is_standard(output) && output.is_dir() {
            bail!("cannot write {}: it is a folder, not a file", output.display());
        }
        let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty());
        if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
            bail!("cannot write {}: there is no folder {}", output.display(), folder.display());
        }
    }
    Ok(())
}

/// Also through a symbolic or a hard link. Neither need exist.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    if is_stream(a) || is_stream(b) {
        return false;
    }
    #[cfg(unix)]
    if let (Ok(a), Ok(b)) = (a.metadata(), b.metadata()) {
        use std::os::unix::fs::MetadataExt;
        return (a.dev(), a.ino()) == (b.dev(), b.ino());
    }
    resolve(a) == resolve(b)
}

fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let in_its_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_its_folder).unwrap_or(path)
}
