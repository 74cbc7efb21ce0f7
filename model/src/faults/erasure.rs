//! Faults in `gf-sum` and `rs-encode`.

use super::WRONG_VALUE;
use crate::Fault;
use crate::design::Design;
use crate::switch::Term;
use sinckit_ops::erasure::multiply;

/// The low bits of 0x11B, the polynomial of AES.
const AES_POLYNOMIAL: u8 = 0x1B;
/// What a vector unit takes at once.
const BLOCK_LEN: usize = 16;

pub(super) const FAULTS: &[Fault] = &[
    Fault {
        name: "gf-polynomial",
        summary: "`gf-sum` and `rs-encode` multiply under the polynomial 0x11B, not 0x11D",
        rules: WRONG_VALUE,
        install: |design| {
            design.multiply_add = |total, weight, chunk| {
                for (total, &byte) in total.iter_mut().zip(chunk) {
                    *total ^= multiply_as_aes(weight, byte);
                }
            };
        },
    },
    Fault {
        name: "gf-tail",
        summary: "the bytes of a chunk past the last multiple of 16 are added unmultiplied",
        rules: WRONG_VALUE,
        install: |design| {
            design.multiply_add = |total, weight, chunk| {
                let blocks = chunk.len() - chunk.len() % BLOCK_LEN;
                for (at, (total, &byte)) in total.iter_mut().zip(chunk).enumerate() {
                    *total ^= if at < blocks { multiply(weight, byte) } else { byte };
                }
            };
        },
    },
    Fault {
        name: "gf-zero-as-one",
        summary: "the coefficient 0, which has no logarithm, acts as 1 in `gf-sum`",
        rules: WRONG_VALUE,
        install: |design| design.on_weight(|_, weight| *weight = (*weight).max(1)),
    },
    Fault {
        name: "coefficient-kept",
        summary: "the result of a `gf-sum` keeps the coefficient of the packet it is built from",
        rules: WRONG_VALUE,
        install: |design| {
            let (read, edit) =
                (design.reader("sinc.coefficient"), design.mender("sinc.coefficient"));
            design.on_results(move |output| {
                if let Some(own) = read(output.cause) {
                    edit(output, &|_| own);
                }
            });
        },
    },
    Fault {
        name: "vandermonde",
        summary: "`rs-encode` uses a Vandermonde matrix, so its first parity is the XOR of the chunks",
        rules: WRONG_VALUE,
        install: |design| {
            reweigh(design, |term, parity| {
                let row = usize::from(parity).saturating_sub(term.chunks);
                (0..row * usize::from(term.index) % 255).fold(1, |power, _| multiply(power, 2))
            });
        },
    },
    Fault {
        name: "index-ignored",
        summary: "`rs-encode` takes the chunks in the order of their arrival, not of their indices",
        rules: WRONG_VALUE,
        install: |design| {
            reweigh(design, |term, parity| {
                let divisor = parity ^ term.arrival as u8;
                (1..=u8::MAX).find(|&inverse| multiply(inverse, divisor) == 1).unwrap_or(0)
            });
        },
    },
    Fault {
        name: "parity-missing",
        summary: "of three or more parities, the last is not sent",
        rules: &["sinc.lost", "sinc.loopback"],
        install: |design| {
            let [parities, index] = ["sinc.parities", "sinc.index"].map(|name| design.reader(name));
            design.on_results(move |output| {
                let (header, frame) = (output.header(), output.frame.frame());
                if let (Some(parities @ 3..), Some(index)) = (parities(&frame), index(&frame))
                    && index + 1 == u128::from(header.sources) + parities
                {
                    output.discard();
                }
            });
        },
    },
];

/// Gives `rs-encode` another matrix. `weight` is also given the index of the parity.
fn reweigh(design: &mut Design, weight: fn(&Term, u8) -> u8) {
    design.on_weight(move |term, right| {
        if let Some(parity) = term.parity {
            *right = weight(term, parity);
        }
    });
}

fn multiply_as_aes(a: u8, b: u8) -> u8 {
    (0..8).rev().fold(0, |product: u8, bit| {
        let doubled = (product << 1) ^ ((product >> 7) * AES_POLYNOMIAL);
        doubled ^ ((b >> bit & 1) * a)
    })
}
