//! The loop between the terminal and the engine.

use crate::{App, Engine};
use ratatui::crossterm::event::{self, Event, KeyEventKind};
use std::io;
use std::time::Duration;

const FRAME: Duration = Duration::from_millis(30);

/// Returns when the user quits or the engine stops. The terminal is restored then, and also after
/// an error or a panic.
pub fn run(app: &mut App, engine: &mut dyn Engine) -> io::Result<()> {
    struct Restore;
    impl Drop for Restore {
        fn drop(&mut self) {
            let _ = ratatui::try_restore();
        }
    }
    let _restore = Restore;
    let mut terminal = ratatui::try_init()?;
    let mut is_stale = true;
    while !app.has_quit() && !engine.has_stopped() {
        while let Some(update) = engine.poll() {
            app.update(update);
            is_stale = true;
        }
        app.requests().into_iter().for_each(|request| engine.ask(request));
        if std::mem::take(&mut is_stale) {
            terminal.draw(|frame| app.draw(frame.buffer_mut()))?;
        }
        let mut patience = FRAME;
        while !app.has_quit() && event::poll(std::mem::take(&mut patience))? {
            if let Event::Key(key) = event::read()?
                && key.kind != KeyEventKind::Release
            {
                app.key(key);
            }
            is_stale = true;
        }
    }
    Ok(())
}
