//! `sinckit top`

mod player;
mod search;

use crate::watch::{Inputs, Plan};
use crate::{Lab, Status, files, tell};
use anyhow::{Context, bail, ensure};
use player::Player;
use sinckit_replay::Interrupt;
use sinckit_tui::{App, Engine, Request, Speed, Update};
use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

const EXAMPLES: &str = "\
Examples:
  sinckit top --demo
  sinckit top run.pcapng --setup run.setup.yaml
  sinckit top in.pcapng out.pcapng --speed max
  sinckit top -i eth1 -i eth2
  sinckit top --collect 192.0.2.1:32766

Press ? for the keys. NO_COLOR turns the colours off.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,

    /// How fast a file or a simulation plays: 2, 1/1000 or max [default: real time, or what makes
    /// a very short or long one last 10 to 25 seconds]
    #[arg(short = 'x', long, visible_alias = "multiplier", value_name = "FACTOR")]
    speed: Option<Speed>,

    /// Start a file or a simulation paused
    #[arg(long)]
    paused: bool,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    files::check_distinct(lab, &args.inputs.paths(), &[])?;
    let plan = args.inputs.plan(lab)?;
    ensure!(
        plan.supply.is_recorded() || args.speed.is_none() && !args.paused,
        "--speed and --paused are for a file or a simulation; {} is shown as it comes",
        plan.title
    );
    if !io::stdout().is_terminal() {
        bail!("`top` draws on a terminal; for a pipe or a file, use `monitor` or `explain`");
    }
    let mut engine = Threads::start(plan, &args)?;
    let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let shown = sinckit_tui::run(&mut App::new(&lab.profile, has_colour), &mut engine);
    engine.finish()?;
    shown.context("cannot draw on the terminal")?;
    Ok(Status::Done)
}

/// The screen's end of the player.
struct Threads {
    requests: Sender<Request>,
    updates: Receiver<Update>,
    interrupt: Interrupt,
    player: JoinHandle<anyhow::Result<()>>,
}

impl Threads {
    /// What cannot be opened is an error here, before the screen is taken over.
    fn start(plan: Plan, args: &Args) -> anyhow::Result<Self> {
        let ((requests, asked), (told, updates)) = (mpsc::channel(), mpsc::sync_channel(4));
        let interrupt = Interrupt::catch();
        let player = Player::open(plan, (args.speed, args.paused), told, interrupt.clone())?;
        let player = thread::Builder::new().name("player".into()).spawn(|| player.run(asked))?;
        Ok(Self { requests, updates, interrupt, player })
    }

    /// Waits for files that are being saved, and gives the error that ended the reading.
    fn finish(self) -> anyhow::Result<()> {
        self.interrupt.raise();
        drop(self.requests);
        for update in self.updates {
            if let Update::Outcome(Ok(outcome) | Err(outcome)) = update {
                tell(outcome);
            }
        }
        self.player.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Engine for Threads {
    fn ask(&mut self, request: Request) {
        let _ = self.requests.send(request);
    }

    fn poll(&mut self) -> Option<Update> {
        self.updates.try_recv().ok()
    }

    fn has_stopped(&self) -> bool {
        self.interrupt.is_raised() || self.player.is_finished()
    }
}
