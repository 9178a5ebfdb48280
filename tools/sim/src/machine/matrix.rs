//! The product of two matrices whose elements are spread over a wave.

use super::registers::Registers;
use crate::arithmetic::Word;
use crate::lanes::Lanes;
use crate::program::{Product, Reg};

pub(super) fn multiply(regs: Registers, lanes: Lanes, product: &Product) {
    let Product { side, blocks, copies, is_float, .. } = *product;
    // The whole of each row of the left factor, and of each column of the right, block by block.
    let [rows, columns] = product.factors.each_ref().map(|elements| {
        let line = |first: u32| -> Option<Vec<u64>> {
            let lanes = (0..copies).map(|copy| first + copy * side * blocks);
            let element = |lane| elements.iter().map(move |&reg| regs.at(reg).get(lane).known());
            lanes.flat_map(element).collect()
        };
        (0..side * blocks).map(line).collect::<Vec<_>>()
    });
    let add_product = |sum: u64, (&a, &b): (&u64, &u64)| match is_float {
        true => (f64::from_bits(sum) + f64::from_bits(a) * f64::from_bits(b)).to_bits(),
        false => sum.wrapping_add(a.wrapping_mul(b)),
    };
    for (element, &(addend, result)) in (0..).zip(&product.sums) {
        regs.define(result, lanes, |lane| {
            let row = product.row(lane, element);
            let column = row / side * side + lane % side;
            match (
                regs.at(addend).get(lane).known(),
                &rows[row as usize],
                &columns[column as usize],
            ) {
                (Some(sum), Some(row), Some(column)) => {
                    Word::new(row.iter().zip(column).fold(sum, add_product))
                }
                _ => Word::partial(0, u64::MAX),
            }
        });
        if !regs.at(result).unknown_in(lanes).is_empty() {
            let sources = product.factors.iter().flatten().chain([&addend]);
            regs.at(result).inherit(lanes, sources.map(|&reg: &Reg| regs.at(reg)));
        }
    }
}
