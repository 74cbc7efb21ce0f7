//! Puts the outputs on the inputs' clock.

use sinckit_wire::Nanos;
use sinckit_wire::units::MICROSECOND;

#[derive(Debug, Default)]
pub(crate) struct Clock {
    /// Some output has a time finer than a microsecond.
    is_fine: bool,
}

impl Clock {
    /// The most that [`Self::output_time`] adds.
    pub const BLUR: Nanos = MICROSECOND;

    /// A file in microseconds rounds down, which could put a result before its request.
    #[inline]
    pub fn output_time(&mut self, recorded: Nanos) -> Nanos {
        self.is_fine = self.is_fine || recorded % MICROSECOND != 0;
        if self.is_fine { recorded } else { recorded + MICROSECOND - 1 }
    }
}
