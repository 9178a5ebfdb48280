//! Where the elements of a matrix instruction lie in a wave.

use super::reg::Reg;

/// `D = A × B + C` for several square blocks. All elements are doubles, or 64-bit integers.
///
/// Lane `block * side + i` holds the start of row `i` of A and of column `i` of B, and each further
/// copy of those lanes holds the next part. A lane holds elements of one column of C and D.
#[derive(Hash)]
pub(crate) struct Product {
    pub factors: [Vec<Reg>; 2],
    /// Each element of C, and of D.
    pub sums: Vec<(Reg, Reg)>,
    pub is_float: bool,
    pub side: u32,
    pub blocks: u32,
    pub copies: u32,
    pub wave_size: u32,
    /// How many neighbouring rows of D stand in one lane, before the next lanes take over.
    pub height: u32,
    /// Whether the second and third sixteen lanes have each other's rows.
    pub is_crossed: bool,
}

impl Product {
    /// The row of an element of D, counted through all blocks.
    pub fn row(&self, lane: u32, element: u32) -> u32 {
        let band = match lane / self.side {
            band @ (1 | 2) if self.is_crossed => 3 - band,
            band => band,
        };
        let bands = self.wave_size / self.side;
        (element / self.height * bands + band) * self.height + element % self.height
    }
}
