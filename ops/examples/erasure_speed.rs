//! Our side of `make bench ONLY=erasure`; bench/erasure.c is ISA-L's, and has the same interface.
//!
//! Usage: erasure_speed K M REPEATS < DATA. It encodes the k chunks so many times, and prints the
//! seconds taken, the parities in hex, and the instructions used.

use sinckit_ops::erasure::{self, Code};
use std::error::Error;
use std::hint::black_box;
use std::io::Read;
use std::time::Instant;

const CACHE_LINE: usize = 64;

fn main() -> Result<(), Box<dyn Error>> {
    let counts = std::env::args().skip(1).map(|count| count.parse());
    let [k, m, repeats] = counts.collect::<Result<Vec<usize>, _>>()?[..] else {
        return Err("usage: erasure_speed K M REPEATS < DATA".into());
    };
    let (code, mut input) = (Code::new(k, m)?, Vec::new());
    let len = std::io::stdin().read_to_end(&mut input)? / k;
    if len == 0 || input.len() != k * len {
        return Err("the input is not k chunks of one length".into());
    }
    let mut buffer = vec![0u8; CACHE_LINE + (k + m) * len];
    let start = buffer.as_ptr().align_offset(CACHE_LINE);
    let (data, parities) = buffer[start..][..(k + m) * len].split_at_mut(k * len);
    data.copy_from_slice(&input);
    let chunks: Vec<&[u8]> = data.chunks(len).collect();

    let began = Instant::now();
    for _ in 0..repeats {
        code.encode(black_box(&chunks), black_box(parities));
    }
    let seconds = began.elapsed().as_secs_f64();
    let hex: String = parities.iter().map(|byte| format!("{byte:02x}")).collect();
    println!("{seconds} {hex} {}", erasure::instruction_set());
    Ok(())
}
