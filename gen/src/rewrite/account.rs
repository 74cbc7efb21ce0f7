//! What a rewrite did.

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Account {
    /// In the order in which they were added.
    pub edits: Vec<Touched>,
    pub remarks: Vec<Remark>,
    /// An edit removed a frame, or cut one short.
    pub has_lost_bytes: bool,
    /// The gaps in ERSPAN's sequence numbers.
    pub mirror_drops: u64,
}

/// The frames that one edit touched.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Touched {
    pub label: String,
    /// They had something for it to work on.
    pub matched: u64,
    pub changed: u64,
    /// The pairs of a map that matched nothing.
    pub idle_parts: Vec<String>,
}

/// Frames that an edit could not do justice to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remark {
    /// It follows "3 frames".
    pub text: &'static str,
    pub frames: u64,
    pub first: u64,
}

impl Touched {
    pub(super) fn new(label: &str) -> Self {
        Self { label: label.into(), matched: 0, changed: 0, idle_parts: Vec::new() }
    }
}

impl Account {
    pub(super) fn remark(&mut self, text: &'static str, number: u64) {
        Remark::count(&mut self.remarks, text, number);
    }
}

impl Remark {
    pub(super) fn count(remarks: &mut Vec<Self>, text: &'static str, number: u64) {
        match remarks.iter_mut().find(|remark| remark.text == text) {
            Some(remark) => remark.frames += 1,
            None => remarks.push(Self { text, frames: 1, first: number }),
        }
    }
}
