//! What each key does.

use super::App;
use super::prompt::{Prompt, Purpose};
use crate::pane::Pane;
use crate::views::View;
use crate::{Phase, Request, Target};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use sinckit_monitor::Selector;

impl App {
    pub fn key(&mut self, key: KeyEvent) {
        (self.is_touched, self.outcome) = (true, None);
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        if has_control && key.code == KeyCode::Char('c') {
            self.has_quit = true;
        } else if let Some(prompt) = self.prompt.take() {
            self.type_into(prompt, key);
        } else if !std::mem::take(&mut self.shows_help) && !has_control {
            self.command(key.code);
        }
    }

    fn command(&mut self, key: KeyCode) {
        let views = View::ALL.len();
        match key {
            KeyCode::Char('q') => self.has_quit = true,
            KeyCode::Char('?') | KeyCode::F(1) => self.shows_help = true,
            KeyCode::Char(digit @ '1'..='5') => self.show(digit as usize - '1' as usize),
            KeyCode::Right | KeyCode::Char('l') => self.show((self.view as usize + 1) % views),
            KeyCode::Left | KeyCode::Char('h') => {
                self.show((self.view as usize + views - 1) % views);
            }
            KeyCode::Char('z') => self.is_zoomed = !self.is_zoomed,
            KeyCode::Char('m') => self.heat = self.heat.other(),
            KeyCode::Char(' ' | 'p') => self.pause(),
            KeyCode::Char(key @ ('+' | '=' | '-' | ',' | '.' | '[' | ']' | 'g' | 'r' | 'e')) => {
                self.steer(key);
            }
            _ => {
                let (panes, focus) = self.panes();
                self.act_on(&panes, focus, key);
            }
        }
    }

    fn show(&mut self, view: usize) {
        (self.view, self.is_zoomed) = (View::ALL[view], false);
    }

    fn pause(&mut self) {
        match (self.playback.extent, &self.playback.phase) {
            (None, _) => match self.withheld.take() {
                Some(latest) => self.snapshot = latest,
                None => self.withheld = Some(self.snapshot.clone()),
            },
            (Some(_), Phase::Ended) => {
                self.outcome = Some(Ok("This is the end; r starts again.".into()))
            }
            (Some(_), phase) => {
                let pauses = *phase != Phase::Paused;
                // A second key may come before the engine has answered.
                self.playback.phase = if pauses { Phase::Paused } else { Phase::Running };
                self.requests.push(Request::Pause(pauses));
            }
        }
    }

    fn steer(&mut self, key: char) {
        let Some(extent) = self.playback.extent else {
            self.outcome =
                Some(Err("Only a file or a simulation has speed, step and seek.".into()));
            return;
        };
        let (speed, stride) = (&mut self.playback.speed, (extent.length / 20).max(1));
        let target = match key {
            'g' => return self.prompt = Some(Prompt::new(Purpose::Seek(extent), "")),
            '+' | '=' | '-' => {
                *speed = if key == '-' { speed.slower() } else { speed.faster() };
                return self.requests.push(Request::Speed(*speed));
            }
            ',' | '.' => {
                self.requests.push(Request::Pause(true));
                Target::Step(if key == '.' { 1 } else { -1 })
            }
            '[' => Target::Skip(-stride),
            ']' => Target::Skip(stride),
            'r' => Target::Frame(0),
            _ => Target::End,
        };
        self.requests.push(Request::Seek(target));
    }

    fn act_on(&mut self, panes: &[Pane], focus: usize, key: KeyCode) {
        let pane = &panes[focus];
        let state = self.states.of(pane.id);
        let page = state.page.max(1) as isize;
        match key {
            KeyCode::Tab | KeyCode::BackTab => {
                let step = if key == KeyCode::Tab { 1 } else { panes.len() - 1 };
                self.focus[self.view as usize] = panes[(focus + step) % panes.len()].id;
            }
            KeyCode::Down | KeyCode::Char('j') => state.move_by(pane, 1),
            KeyCode::Up | KeyCode::Char('k') => state.move_by(pane, -1),
            KeyCode::PageDown => state.move_by(pane, page),
            KeyCode::PageUp => state.move_by(pane, -page),
            KeyCode::Home => state.move_by(pane, isize::MIN),
            KeyCode::End => state.move_to_end(pane),
            KeyCode::Char('s') => state.sort_by_next(pane),
            KeyCode::Char('S') => state.reverse(),
            KeyCode::Char('/') => {
                self.prompt = Some(Prompt::new(Purpose::Words(pane.id), &state.filter));
            }
            KeyCode::Esc if !state.filter.is_empty() => state.filter.clear(),
            KeyCode::Esc => self.go_back(),
            KeyCode::Enter if self.view == View::Packets => {
                self.focus[self.view as usize] = panes[panes.len() - 1].id;
            }
            KeyCode::Enter | KeyCode::Char('w' | 'f') => match self.behind(pane) {
                None => {
                    self.outcome = Some(Err("There is no row here to take packets from.".into()))
                }
                Some((name, selector)) if key == KeyCode::Enter => {
                    self.show_packets(name, selector)
                }
                Some((name, selector)) if key == KeyCode::Char('w') => {
                    self.prompt = Some(Prompt::to_save(&name, selector));
                }
                Some((_, selector)) => self.prompt = Some(Prompt::to_filter(&selector)),
            },
            _ => {}
        }
    }

    fn behind(&self, pane: &Pane) -> Option<(String, Selector)> {
        match self.view {
            View::Packets => Some((self.packets.name.clone(), self.packets.selector.clone())),
            _ => pane.current().and_then(|row| Some((row.name.clone(), row.selector.clone()?))),
        }
    }

    fn go_back(&mut self) {
        if !std::mem::take(&mut self.is_zoomed) && self.view == View::Packets {
            self.show_packets(String::new(), Selector::default());
            self.view = self.came_from.take().unwrap_or(View::Packets);
        }
    }
}
