//! Shares a screen among things that each want a size.

use ratatui::layout::{Constraint, Layout, Rect};

/// From this width on, more things stand side by side.
pub const WIDE: u16 = 130;

/// Rows of the wanted heights. Where room is short the tallest shrink first, and what is left over
/// goes to the row `filler`.
pub fn stack<const N: usize>(area: Rect, wanted: [u16; N], filler: usize) -> [Rect; N] {
    let total = |cap: u16| wanted.iter().map(|&height| u32::from(height.min(cap))).sum::<u32>();
    let cap = (0..=area.height).rev().find(|&cap| total(cap) <= area.height.into()).unwrap_or(0);
    let mut heights = wanted.map(|height| height.min(cap));
    let mut left = area.height - heights.iter().sum::<u16>();
    for (height, wanted) in heights.iter_mut().zip(wanted) {
        if *height < wanted && left > 0 {
            (*height, left) = (*height + 1, left - 1);
        }
    }
    heights[filler] += left;
    Layout::vertical(heights.map(Constraint::Length)).areas(area)
}

/// The left one gets this percentage.
pub fn beside(area: Rect, left: u16) -> [Rect; 2] {
    Layout::horizontal([Constraint::Percentage(left), Constraint::Fill(1)]).areas(area)
}
