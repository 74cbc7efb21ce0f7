//! A frame at rest, in a queue or on a link.

use sinckit_wire::Frame;

/// It covers a host's headers in any carrier, and the number at the start of its payload.
pub(super) const HEAD: usize = 104;
/// An ICRC.
const TAIL: usize = 4;
static ZEROS: [u8; 1 << 14] = [0; 1 << 14];

/// Any bytes. The zeros that fill a host's payload take no room, so that the frames of a large
/// fabric stay in the processor's cache.
#[derive(Clone, Debug)]
pub struct Packed(Form);

#[derive(Clone, Debug)]
enum Form {
    /// All between the head and the tail is zero.
    Hollow {
        len: u16,
        ends: [u8; HEAD + TAIL],
    },
    Whole(Box<[u8]>),
}

impl Packed {
    #[inline]
    pub fn new(bytes: &[u8]) -> Self {
        let (len, mut ends) = (bytes.len(), [0; HEAD + TAIL]);
        if len <= ends.len() {
            ends[..len].copy_from_slice(bytes);
        } else if ZEROS.get(..len - ends.len()) == Some(&bytes[HEAD..len - TAIL]) {
            ends[..HEAD].copy_from_slice(&bytes[..HEAD]);
            ends[HEAD..].copy_from_slice(&bytes[len - TAIL..]);
        } else {
            return Self(Form::Whole(bytes.into()));
        }
        Self(Form::Hollow { len: len as u16, ends })
    }

    /// Packs a whole frame, or an outline that [`super::Switch::receive_packed`] has passed on.
    #[inline]
    pub fn of(frame: &Frame<'_>) -> Self {
        match frame.bytes.try_into() {
            Ok(ends) => Self(Form::Hollow { len: frame.wire_len as u16, ends }),
            Err(_) => Self::new(frame.bytes),
        }
    }

    /// Its outline, which lacks the zeros that are not stored, and its whole length.
    #[inline]
    pub(super) fn outline(&self) -> (&[u8], usize) {
        match &self.0 {
            Form::Whole(whole) => (whole, whole.len()),
            Form::Hollow { len, ends } => (&ends[..ends.len().min((*len).into())], (*len).into()),
        }
    }

    #[inline]
    pub(super) fn outline_mut(&mut self) -> &mut [u8] {
        match &mut self.0 {
            Form::Whole(whole) => whole,
            Form::Hollow { len, ends } => &mut ends[..(HEAD + TAIL).min((*len).into())],
        }
    }

    /// Replaces what `bytes` holds.
    #[inline]
    pub fn unpack(&self, bytes: &mut Vec<u8>) {
        bytes.clear();
        let (outline, len) = self.outline();
        if outline.len() == len {
            return bytes.extend_from_slice(outline);
        }
        bytes.extend_from_slice(&outline[..HEAD]);
        bytes.resize(len - TAIL, 0);
        bytes.extend_from_slice(&outline[HEAD..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_comes_back_wherever_it_lies() {
        let longest = HEAD + ZEROS.len() + TAIL;
        let mut back = vec![7; 50];
        for len in (0..130).chain([1090, longest, longest + 1, 70_000]) {
            for at in (0..130).chain(len.saturating_sub(8)..len) {
                let mut bytes = vec![0; len];
                bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte = 0xA5);
                Packed::new(&bytes).unpack(&mut back);
                assert!(back == bytes, "byte {at} of {len}");
            }
        }
    }
}
