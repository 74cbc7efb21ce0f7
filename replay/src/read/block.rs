//! The framing that all pcapng blocks share.

use super::Problem;
use super::input::{Input, LONGEST_RECORD, Order};
use crate::format::pcapng::{BYTE_ORDER_MAGIC, OPT_END, SECTION_HEADER};

/// The type and the length.
pub const HEAD: usize = 8;
/// The head, and the length again at the end.
const FRAMING: usize = HEAD + 4;

pub struct Block<'a> {
    pub kind: u32,
    pub order: Order,
    pub body: &'a [u8],
}

impl<'a> Block<'a> {
    /// The next block, which stays unread. A section header brings its own `order`.
    #[inline(always)]
    pub fn peek(input: &'a mut Input, mut order: Order) -> Result<Self, Problem> {
        let head = input.peek(FRAMING)?;
        let kind = order.u32(head, 0);
        if kind == SECTION_HEADER {
            order = Order::of_magic(&head[HEAD..], BYTE_ORDER_MAGIC).ok_or_else(|| {
                Problem::corrupt(format_args!("a section header has no byte-order mark"))
            })?;
        }
        let claimed = order.u32(head, 4) as usize;
        if !(FRAMING..=LONGEST_RECORD).contains(&claimed) {
            return Err(Problem::corrupt(format_args!(
                "a block claims {claimed} bytes, outside {FRAMING} to {LONGEST_RECORD}"
            )));
        }
        // Some writers leave the padding out of the count, and Wireshark bears with them.
        let length = claimed.next_multiple_of(4);
        let bytes = input.peek(length)?;
        let repeated = order.u32(bytes, length - 4) as usize;
        if repeated != claimed && repeated != length {
            return Err(Problem::corrupt(format_args!(
                "a block's length is {claimed} at its start but {repeated} at its end"
            )));
        }
        Ok(Self { kind, order, body: &bytes[HEAD..length - 4] })
    }

    #[inline]
    pub fn length(&self) -> usize {
        self.body.len() + FRAMING
    }

    /// The fields that every block of its kind starts with.
    #[inline]
    pub fn fixed<const LENGTH: usize>(&self) -> Result<&'a [u8; LENGTH], Problem> {
        self.body.first_chunk().ok_or_else(|| {
            let (kind, length, least) = (self.kind, self.length(), LENGTH + FRAMING);
            Problem::corrupt(format_args!(
                "a block of type {kind:#x} has {length} bytes, but needs at least {least}"
            ))
        })
    }

    /// Visits the code and value of each option from byte `start` of the body on.
    #[inline(always)]
    pub fn options(
        &self,
        start: usize,
        mut visit: impl FnMut(u16, &'a [u8]),
    ) -> Result<(), Problem> {
        let mut rest = self.body.get(start..).unwrap_or_default();
        while let Some((head, tail)) = rest.split_first_chunk::<4>() {
            let (code, length) = (self.order.u16(head, 0), usize::from(self.order.u16(head, 2)));
            if code == OPT_END {
                break;
            }
            let Some((padded, next)) = tail.split_at_checked(length.next_multiple_of(4)) else {
                let left = tail.len();
                return Err(Problem::corrupt(format_args!(
                    "option {code} claims {length} bytes, but its block leaves {left}"
                )));
            };
            visit(code, &padded[..length]);
            rest = next;
        }
        Ok(())
    }
}
