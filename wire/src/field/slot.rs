//! One occurrence of a field in one frame.

use crate::Bits;
use sinckit_ops::{ByteOrder, ElementType};
use std::ops::Range;

/// It holds for every frame of the same shape, so a sender finds it once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// From the start of the frame.
    bits: Bits,
    order: ByteOrder,
    /// The type of an element of `sinc.value`.
    pub element: Option<ElementType>,
}

impl Slot {
    pub(super) fn in_header(start: usize, bits: Bits) -> Self {
        let bits = Bits::new(8 * start as u32 + bits.offset, bits.width);
        Self { bits, order: ByteOrder::Big, element: None }
    }

    pub(super) fn in_data(
        bytes: Range<usize>,
        order: ByteOrder,
        element: Option<ElementType>,
    ) -> Self {
        Self { bits: Bits::new(8 * bytes.start as u32, 8 * bytes.len() as u32), order, element }
    }

    pub(super) fn of_bytes(bytes: Range<usize>) -> Self {
        Self::in_data(bytes, ByteOrder::Big, None)
    }

    /// The slot of the same size that lies `index` places further on.
    #[inline]
    pub(super) fn nth(self, index: usize) -> Self {
        let Bits { offset, width } = self.bits;
        Self { bits: Bits::new(offset + index as u32 * width, width), ..self }
    }

    /// From the start of the frame.
    #[inline]
    pub fn bits(&self) -> Bits {
        self.bits
    }

    /// The bytes of the frame that it touches.
    #[inline]
    pub fn bytes(&self) -> Range<usize> {
        self.bits.bytes()
    }

    /// In bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.bits.width
    }

    /// The value; of a slot wider than 128 bits, that of its last 16 bytes.
    #[inline]
    pub fn get(&self, frame: &[u8]) -> u128 {
        let bytes = &frame[self.bytes()];
        match (self.order, self.bits.width) {
            (ByteOrder::Little, _) => self.order.read(bytes).into(),
            (ByteOrder::Big, 1..=64) => self.bits.get(frame).into(),
            (ByteOrder::Big, _) => bytes.iter().fold(0, |all, &byte| all << 8 | u128::from(byte)),
        }
    }

    /// Writes the low bits of `value`.
    #[inline]
    pub fn set(&self, frame: &mut [u8], mut value: u128) {
        match (self.order, self.bits.width) {
            (ByteOrder::Little, _) => self.order.write(&mut frame[self.bytes()], value as u64),
            (ByteOrder::Big, 1..=64) => self.bits.set(frame, value as u64),
            (ByteOrder::Big, _) => {
                for byte in frame[self.bytes()].iter_mut().rev() {
                    *byte = value as u8;
                    value >>= 8;
                }
            }
        }
    }
}
