//! `sinckit rewrite`

mod edits;
mod output;
mod summary;
mod translation;

use super::filter::Filter;
use crate::dialects::{Dialects, Interpreted, LOSSY_FLAG, Target, way_out};
use crate::progress::Progress;
use crate::{Lab, Status, files};
use anyhow::bail;
use output::Output;
use sinckit_gen::rewrite::{Cut, Cutter, Moment, Numbers, Rewriter};
use sinckit_replay::Reader;
use sinckit_wire::{Frame, Item, Merge, Source, sinc};
use std::path::{Path, PathBuf};
use summary::Counts;
use translation::Translation;

const CUTTING: &str = "Cutting, which keeps batches whole";

#[derive(clap::Args)]
#[command(after_help = "\
Lengths, checksums and ICRCs follow every edit. One that was wrong stays wrong, unless --fixcsum.

Examples:
  sinckit rewrite run.pcap -o lab.pcap --pnat 10.0.0.0/16:192.168.0.0/16 --portmap 62000:5000
  sinckit rewrite run.pcapng -o acme.pcapng --to-profile acme.yaml
  sinckit rewrite mirror.pcap -o inner.pcapng --decap --enet-vlan add --enet-vlan-tag 100
  sinckit rewrite run.pcapng -o part.pcapng --group 7 --from 10ms --until 20ms
  sinckit rewrite out.pcap -o bad.pcap --where 'sinc.seq == 5' --set 'sinc.value[3]+=1'")]
#[command(group = clap::ArgGroup::new("time").multiple(true))]
pub struct Args {
    /// The capture, or `-` for standard input
    #[arg(value_name = "FILE", required_unless_present = "infile")]
    input: Option<PathBuf>,

    /// The same, as tcprewrite takes it
    #[arg(short, long, value_name = "FILE", conflicts_with = "input")]
    infile: Option<PathBuf>,

    /// The new capture, as .pcap or .pcapng
    #[arg(short, long, alias = "outfile", value_name = "FILE")]
    output: PathBuf,

    /// Edit only the frames that pass this display filter, and copy the others
    #[arg(long = "where", value_name = "FILTER")]
    condition: Option<String>,

    /// Keep only the frames that pass this display filter
    #[arg(short = 'Y', long, value_name = "FILTER")]
    filter: Option<String>,

    /// Leave out a frame that an edit cannot be made on, and go on
    #[arg(long)]
    skip_soft_errors: bool,

    /// Keep only SINC packets of these groups: 7,10-19
    #[arg(long, value_name = "LIST", help_heading = CUTTING)]
    #[arg(value_parser = |text: &str| Numbers::parse(text, sinc::MAX_GROUP))]
    group: Option<Numbers>,

    /// Keep only SINC packets with these SeqNums: 100-199, or 100- for all from there on
    #[arg(long, value_name = "LIST", help_heading = CUTTING)]
    #[arg(value_parser = |text: &str| Numbers::parse(text, u32::MAX))]
    seq: Option<Numbers>,

    /// Keep what begins from this time on: 10ms after the first frame, seconds since 1970, or
    /// 2026-01-31T12:00:00Z
    #[arg(short = 'A', long, value_name = "TIME", group = "time", help_heading = CUTTING)]
    from: Option<Moment>,

    /// Keep what begins before this time
    #[arg(short = 'B', long, value_name = "TIME", group = "time", help_heading = CUTTING)]
    until: Option<Moment>,

    /// What went into the switch, on the same clock: results stay if their requests would
    #[arg(long, value_name = "FILE", requires = "time", help_heading = CUTTING)]
    requests: Option<PathBuf>,

    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    edits: edits::Edits,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    match rewrite(&args, lab) {
        Err(error) if error.downcast_ref().is_some_and(sinckit_replay::Error::is_broken_pipe) => {}
        result => result?,
    }
    Ok(Status::Done)
}

fn rewrite(args: &Args, lab: &Lab) -> anyhow::Result<()> {
    // At equal times the requests go first.
    let paths = [&args.requests, &args.input, &args.infile].into_iter().flatten();
    let paths: Vec<&Path> = paths.map(PathBuf::as_path).collect();
    let own = paths.len() - 1;
    let inputs: Vec<&Path> =
        paths.iter().copied().chain(args.target.to_profile.as_deref()).collect();
    files::check_distinct(lab, &inputs, &[&args.output])?;
    let target = args.target.profile(lab)?;
    let translation = target.as_ref().map(|to| Translation::new(lab, to, args));
    // Without a translation every port keeps its dialect.
    let dialects = if target.is_some() { lab.dialects.clone() } else { Dialects::default() };
    let rewriter = args.edits.rewriter(&lab.profile)?;
    let cutter = args.cut()?.map(|cut| Cutter::new(cut, &lab.profile));
    let condition = Filter::new("--where", args.condition.as_deref(), lab)?;
    let filter = Filter::new("-Y", args.filter.as_deref(), lab)?;
    let readers = paths.iter().map(|path| Interpreted::open(path, 0, &dialects));
    let mut input = Merge::new(readers.collect::<Result<_, _>>()?);
    let (name, output) =
        (files::name(paths[own]), Output::create(&args.output, args.edits.link())?);
    let counts = Counts::default();
    let mut run =
        Run { args, name, rewriter, translation, cutter, condition, filter, output, counts };

    let progress = Progress::start("rewriting", input.lanes().iter().map(|lane| lane.gauge()));
    while input.advance()? {
        match (input.item(), &mut run.cutter) {
            (Item::Frame(frame), _) if input.lane() == own => {
                run.frame(frame, &input.lanes()[own])?
            }
            (Item::Frame(request), Some(cutter)) => cutter.observe(&request),
            (Item::Drops { port, count }, _) if input.lane() == own => {
                run.output.drops(port, count, &input.lanes()[own])
            }
            _ => {}
        }
        if input.lanes()[own].may_wait() {
            run.output.flush()?;
        }
    }
    drop(progress);

    let (account, read) = (run.rewriter.finish(), input.lanes()[own].summary());
    let left_out = run.counts.cut + run.counts.filtered + run.counts.failed;
    let is_whole = left_out + account.mirror_drops == 0 && !account.has_lost_bytes;
    let losses = run.output.finish(read, is_whole)?;
    let cut_short = input.lanes().iter().filter_map(|reader| reader.summary().cut.clone());
    run.counts.read = read.frames;
    run.translation.iter().for_each(Translation::tell);
    summary::tell_all(args, &run.counts, run.cutter.as_ref(), &account, cut_short.chain(losses));
    Ok(())
}

impl Args {
    fn cut(&self) -> anyhow::Result<Option<Cut>> {
        if let (Some(Moment::At(from)), Some(Moment::At(until)))
        | (Some(Moment::AfterStart(from)), Some(Moment::AfterStart(until))) =
            (self.from, self.until)
            && until <= from
        {
            bail!("--until is not later than --from, so nothing would be kept");
        }
        let mut cut = Cut::default();
        (cut.groups, cut.seqs) = (self.group.clone(), self.seq.clone());
        (cut.from, cut.until) = (self.from, self.until);
        cut.has_separate_requests = self.requests.is_some();
        Ok((cut != Cut::default()).then_some(cut))
    }
}

struct Run<'a> {
    args: &'a Args,
    name: String,
    rewriter: Rewriter,
    /// It comes after every edit.
    translation: Option<Translation<'a>>,
    cutter: Option<Cutter>,
    condition: Filter,
    filter: Filter,
    output: Output,
    counts: Counts,
}

impl Run<'_> {
    /// Filters and the cut see a frame as it was read.
    fn frame(&mut self, frame: Frame<'_>, reader: &Reader) -> anyhow::Result<()> {
        self.output.drops(frame.port, self.rewriter.lost_before(&frame), reader);
        let is_in_cut = self.cutter.as_mut().is_none_or(|cutter| cutter.keeps(&frame));
        let passes = self.filter.passes(frame, reader);
        let is_to_edit = self.condition.passes(frame, reader);
        self.counts.cut += u64::from(!is_in_cut);
        self.counts.filtered += u64::from(is_in_cut && !passes);
        if !is_in_cut || !passes {
            return Ok(());
        }
        self.counts.chosen += u64::from(is_to_edit);
        // `frame` is in the dialect of --profile, whatever its port's.
        let captured = if let Item::Frame(captured) = reader.item() { captured } else { frame };
        if !is_to_edit {
            self.counts.written += 1;
            return self.output.write(&captured, reader);
        }
        match self.rewriter.rewrite(&frame) {
            Ok(made) => made.iter().try_for_each(|made| {
                let made = made.frame();
                let translation = self.translation.as_mut();
                match translation.map_or(Ok(made), |it| it.translate([&captured, &frame, &made])) {
                    Ok(made) => {
                        self.counts.written += 1;
                        self.output.write(&made, reader)
                    }
                    Err(refusal) if self.args.skip_soft_errors => {
                        self.counts.fail(refusal);
                        Ok(())
                    }
                    Err(refusal) => bail!("{}, {refusal} ({})", self.name, way_out(LOSSY_FLAG)),
                }
            }),
            Err(error) if self.args.skip_soft_errors => {
                self.counts.fail(error);
                Ok(())
            }
            Err(error) => {
                bail!("{}, {error} (--skip-soft-errors leaves such frames out)", self.name)
            }
        }
    }
}
