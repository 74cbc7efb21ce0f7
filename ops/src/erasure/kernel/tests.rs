//! Every kernel that this processor has, against the portable one.

use super::{Kernel, Products};
use crate::erasure::multiply;

/// The widest register, in bytes.
const WIDEST: usize = 64;

fn noise(len: usize, seed: usize) -> Vec<u8> {
    let mix = |at: usize| ((at + 7919 * seed) as u32).wrapping_mul(0x9E37_79B9);
    (0..len).map(|at| ((mix(at) ^ (mix(at) >> 15)).wrapping_mul(0x85EB_CA6B) >> 24) as u8).collect()
}

/// Bytes around the totals are compared too, since no kernel may touch them.
fn assert_kernels_agree(rows: usize, columns: usize, len: usize, shift: usize) {
    let matrix = noise(rows * columns, len);
    let buffers: Vec<_> = (0..columns).map(|column| noise(WIDEST + len, column + len)).collect();
    let chunks: Vec<&[u8]> = (buffers.iter().enumerate())
        .map(|(column, buffer)| &buffer[(3 * shift + column) % WIDEST..][..len])
        .collect();
    let before = noise(3 * WIDEST + rows * len, shift);
    for keeps_totals in [false, true] {
        let run = |kernel: Kernel| {
            let mut buffer = before.clone();
            let start = buffer.as_ptr().align_offset(WIDEST) + shift;
            let totals = &mut buffer[start..][..rows * len];
            totals.copy_from_slice(&before[..rows * len]);
            kernel.run(Products { keeps_totals, ..Products::written_to(totals, &matrix, &chunks) });
            let end = start + rows * len;
            assert!(buffer[..start] == before[..start] && buffer[end..] == before[end..]);
            buffer[start..end].to_vec()
        };
        let expected = run(Kernel::PORTABLE);
        for kernel in Kernel::available() {
            let name = kernel.name;
            assert!(run(kernel) == expected, "{name}: {rows}x{columns}, {len} bytes at {shift}");
        }
    }
}

#[test]
fn every_kernel_gives_every_product() {
    let elements: Vec<u8> = (0..=255).collect();
    for kernel in Kernel::available() {
        let mut table = vec![0xAA; 256 * 256];
        kernel.run(Products::written_to(&mut table, &elements, &[&elements]));
        for (at, &product) in table.iter().enumerate() {
            assert_eq!(product, multiply((at / 256) as u8, at as u8), "{}: {at:#x}", kernel.name);
        }
    }
}

#[test]
fn kernels_agree_at_every_length_and_alignment() {
    for len in 0..=6 * WIDEST + 1 {
        for shift in 0..WIDEST {
            assert_kernels_agree(1 + (len + shift) % 4, 2, len, shift);
        }
    }
}

#[test]
fn kernels_agree_on_every_shape_of_matrix() {
    for rows in 1..=9 {
        for columns in [1, 2, 3, 6, 17, 255] {
            for len in [1, 32, 100, 128, 1024, 1461] {
                assert_kernels_agree(rows, columns, len, rows);
            }
        }
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_kernel_is_offered_just_where_the_processor_has_its_instructions() {
    let names = Vec::from_iter(Kernel::available().map(|kernel| kernel.name));
    let has = |name| names.contains(&name);
    assert_eq!(has("ssse3"), is_x86_feature_detected!("ssse3"));
    assert_eq!(has("avx2"), is_x86_feature_detected!("avx2"));
    assert_eq!(has("avx512"), is_x86_feature_detected!("avx512bw"));
    assert_eq!(has("avx2-gfni"), has("avx2") && is_x86_feature_detected!("gfni"));
    assert_eq!(has("avx512-gfni"), has("avx512") && has("avx2-gfni"));
    assert_eq!(names.last(), Some(&"portable"));
    assert_eq!(crate::erasure::instruction_set(), names[0]);
}
