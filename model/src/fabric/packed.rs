//! A frame at rest, in a queue or on a link.

/// It covers a host's headers in any carrier, and the number at the start of its payload.
const HEAD: usize = 104;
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

    /// Replaces what `bytes` holds.
    #[inline]
    pub fn unpack(&self, bytes: &mut Vec<u8>) {
        bytes.clear();
        match &self.0 {
            Form::Whole(whole) => bytes.extend_from_slice(whole),
            Form::Hollow { len, ends } => match usize::from(*len).checked_sub(ends.len()) {
                None => bytes.extend_from_slice(&ends[..usize::from(*len)]),
                Some(zeros) => {
                    bytes.extend_from_slice(&ends[..HEAD]);
                    bytes.extend_from_slice(&ZEROS[..zeros]);
                    bytes.extend_from_slice(&ends[HEAD..]);
                }
            },
        }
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
