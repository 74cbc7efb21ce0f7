//! GF(2^8), in which adding is XOR.

/// x^8 + x^4 + x^3 + x^2 + 1, without its top bit.
const POLYNOMIAL: u8 = 0x1D;

/// The product in GF(2^8) with the polynomial 0x11D.
pub const fn multiply(mut a: u8, mut b: u8) -> u8 {
    let mut product = 0;
    while b != 0 {
        if b & 1 != 0 {
            product ^= a;
        }
        a = (a << 1) ^ if a & 0x80 != 0 { POLYNOMIAL } else { 0 };
        b >>= 1;
    }
    product
}

/// Zero has no inverse, and gives zero.
pub(super) fn inverse(a: u8) -> u8 {
    INVERSES[usize::from(a)]
}

static INVERSES: [u8; 256] = {
    // The powers of 2 run through every element but zero, and 0x8E is a half.
    let mut inverses = [0; 256];
    let (mut power, mut reciprocal) = (1, 1);
    while inverses[power as usize] == 0 {
        inverses[power as usize] = reciprocal;
        power = multiply(power, 2);
        reciprocal = multiply(reciprocal, 0x8E);
    }
    inverses
};

/// For each coefficient, its products with every low nibble and with every high nibble.
pub(super) static NIBBLE_PRODUCTS: [[[u8; 16]; 2]; 256] = {
    let mut tables = [[[0; 16]; 2]; 256];
    let mut entry = 0;
    while entry < 256 * 16 {
        let (coefficient, nibble) = (entry / 16, entry % 16);
        tables[coefficient][0][nibble] = multiply(coefficient as u8, nibble as u8);
        tables[coefficient][1][nibble] = multiply(coefficient as u8, (nibble as u8) << 4);
        entry += 1;
    }
    tables
};
