//! A line of text that the user types.

use super::App;
use crate::theme::{ACCENT, PLAIN, span};
use crate::{Extent, Request, Target};
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sinckit_monitor::Selector;
use sinckit_wire::text;
use sinckit_wire::units::{Span, parse_float};

pub struct Prompt {
    purpose: Purpose,
    text: Vec<char>,
    cursor: usize,
}

pub enum Purpose {
    /// For the rows of this pane.
    Words(&'static str),
    Filter,
    Save(Selector),
    Seek(Extent),
}

impl Prompt {
    pub fn new(purpose: Purpose, text: &str) -> Self {
        Self { purpose, text: text.chars().collect(), cursor: text.chars().count() }
    }

    /// It offers a file that is named after the row.
    pub fn to_save(row: &str, selector: Selector) -> Self {
        let words = row.split(|it: char| !it.is_ascii_alphanumeric() && it != '.');
        let stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        let stem = if stem.is_empty() { "packets" } else { &stem[..stem.len().min(60)] };
        Self::new(Purpose::Save(selector), &format!("{stem}.pcapng"))
    }

    pub fn to_filter(selector: &Selector) -> Self {
        let is_all = *selector == Selector::default();
        Self::new(Purpose::Filter, &if is_all { String::new() } else { selector.filter() })
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer) {
        let label = match self.purpose {
            Purpose::Words(_) => "Rows with: ",
            Purpose::Filter => "Display filter: ",
            Purpose::Save(_) => "Save as: ",
            Purpose::Seek(_) => "Go to (812, 1.5ms, 50%): ",
        };
        let widths = [Constraint::Length(label.len() as u16), Constraint::Fill(1)];
        let [left, right] = Layout::horizontal(widths).areas(area);
        span(label, ACCENT.bold()).render(left, buffer);
        let first = (self.cursor + 1).saturating_sub(right.width.into()).min(self.cursor);
        let (before, rest) = self.text[first..].split_at(self.cursor - first);
        let (under, after) = rest.split_first().unwrap_or((&' ', &[]));
        let parts = [
            span(String::from_iter(before), PLAIN),
            span(under.to_string(), PLAIN.reversed()),
            span(String::from_iter(after), PLAIN),
        ];
        Line::from_iter(parts).render(right, buffer);
    }

    fn edit(&mut self, key: KeyEvent) {
        let Self { text, cursor, .. } = self;
        // AltGr, which types brackets on many keyboards, arrives as Ctrl with Alt.
        let is_control = key.modifiers - KeyModifiers::SHIFT == KeyModifiers::CONTROL;
        match key.code {
            KeyCode::Char('u') if is_control => drop(text.drain(..std::mem::take(cursor))),
            KeyCode::Char(typed) if !is_control => {
                text.insert(*cursor, typed);
                *cursor += 1;
            }
            KeyCode::Backspace if *cursor > 0 => {
                *cursor -= 1;
                text.remove(*cursor);
            }
            KeyCode::Delete if *cursor < text.len() => _ = text.remove(*cursor),
            KeyCode::Left => *cursor = cursor.saturating_sub(1),
            KeyCode::Right => *cursor = text.len().min(*cursor + 1),
            KeyCode::Home => *cursor = 0,
            KeyCode::End => *cursor = text.len(),
            _ => {}
        }
    }
}

impl App {
    /// What cannot be used stays in the prompt, to be mended.
    pub(super) fn type_into(&mut self, mut prompt: Prompt, key: KeyEvent) {
        prompt.edit(key);
        let text = String::from_iter(&prompt.text);
        if let Purpose::Words(pane) = prompt.purpose {
            self.states.of(pane).filter = if key.code == KeyCode::Esc { "" } else { &text }.into();
        }
        match key.code {
            KeyCode::Esc => return,
            KeyCode::Enter => match self.submit(&prompt.purpose, text.trim()) {
                Ok(()) => return,
                Err(error) => self.outcome = Some(Err(error)),
            },
            _ => {}
        }
        self.prompt = Some(prompt);
    }

    fn submit(&mut self, purpose: &Purpose, text: &str) -> Result<(), String> {
        match purpose {
            Purpose::Words(_) => {}
            Purpose::Filter => {
                self.show_packets(text.into(), Selector::parse(text, &self.profile)?)
            }
            Purpose::Save(_) if text.is_empty() => return Err("Give the file a name.".into()),
            Purpose::Save(selector) => {
                self.requests.push(Request::Save(selector.clone(), text.into()))
            }
            Purpose::Seek(extent) => {
                self.requests.extend([Request::Pause(true), Request::Seek(target(text, *extent)?)]);
            }
        }
        Ok(())
    }
}

fn target(given: &str, extent: Extent) -> Result<Target, String> {
    let percent = given.strip_suffix('%').and_then(|number| parse_float(number.trim()));
    match (percent, given.replace([',', '_'], "").parse(), given.parse()) {
        (Some(percent @ 0.0..=100.0), ..) => {
            Ok(Target::Time((extent.length as f64 * percent / 100.0) as i64))
        }
        (_, Ok(frame), _) => Ok(Target::Frame(frame)),
        (.., Ok(Span(time))) => Ok(Target::Time(time)),
        _ => Err(format!("`{}` is no frame number, time or percentage.", text::excerpt(given))),
    }
}
