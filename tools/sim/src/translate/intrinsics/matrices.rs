//! MFMA and WMMA, with the layouts of AMD's matrix instruction calculator.

use wavefold_target::Generation;

use super::call::IntrinsicCall;
use crate::arithmetic::{FloatOp, Format, IntOp, ScalarOp};
use crate::program::{Action, Product, Reg};
use crate::shape::{Part, Scalar};
use crate::translate::emitter::{Emitter, Supported};

/// How the bits of a factor are read, where its type does not tell.
#[derive(Clone, Copy)]
enum Packed {
    Integers {
        width: u32,
        signed: bool,
    },
    /// Floats of 8 bits, by a function from the byte to its value.
    Floats(fn(f64) -> f64),
}

impl IntrinsicCall<'_> {
    /// The name is such as `mfma.f32.32x32x8f16` or `wmma.i32.16x16x16.iu8`.
    pub(super) fn matrix_product(&self, e: &mut Emitter) -> Supported<Vec<Part>> {
        let name = self.full_name.trim_start_matches("llvm.amdgcn.");
        let (target, is_mfma) = (&self.environment.target, name.starts_with("mfma"));
        let (generation, wave_size) = (target.generation(), target.wave_size());
        let present =
            if is_mfma { generation == Generation::Gfx9 } else { generation >= Generation::Gfx11 };
        e.require(target, present || (is_mfma && target.is_generic()), &name[..4].to_uppercase());
        let shape = name.split('.').nth(2).unwrap_or_default();
        let mut sides = shape.split(|c: char| !c.is_ascii_digit()).map(|side| side.parse().ok());
        let [Some(side @ (4 | 16 | 32)), Some(other), Some(depth)] =
            std::array::from_fn(|_| sides.next().flatten())
        else {
            return Err(self.unknown());
        };
        // The signs of integers, and gfx1250's negations, stand before each factor.
        let has_signs = self.part(0)?.scalar == Scalar::BOOL;
        let (a, b) = if has_signs { (1, 3) } else { (0, 1) };
        let c =
            b + 1 + usize::from(self.part(b + 1)?.width() == 16 && self.parts(b + 1)?.len() == 1);
        let (addends, is_float) = (self.parts(c)?, self.part(c)?.scalar != Scalar::Int(32));
        let is_set = |index| self.immediate(e, index).is_ok_and(|value| value != 0);
        let modified = match is_mfma {
            true => (3..6).any(is_set),
            false => is_float && (0..c).filter(|index| ![a, b].contains(index)).any(is_set),
        };
        let rare =
            ["xf32", "f8f6f4", "f4", "bf16f32", "f64.4x4"].iter().any(|word| name.contains(word));
        if side != other || modified || rare {
            return Err(self.unknown());
        }
        let (last_is_set, signs) = (is_set(c + 1), [0, 2].map(|index| is_mfma || is_set(index)));
        let mut floats = name.split('.').filter_map(|word| small_float(word, target.name()));
        let factors = [(a, signs[0]), (b, signs[1])].map(|(index, signed)| {
            let integers =
                Packed::Integers { width: if name.contains("iu4") { 4 } else { 8 }, signed };
            widened(e, &self.arguments[index], floats.next().map_or(integers, Packed::Floats))
        });

        // On gfx11 a result of 16 bits takes one half of each register.
        let is_spaced = generation == Generation::Gfx11 && self.part(c)?.width() == 16;
        let (first, step) = if is_spaced { (usize::from(last_is_set), 2) } else { (0, 1) };
        let used = (first..addends.len()).step_by(step);
        let signed_word = Packed::Integers { width: 32, signed: true };
        let sums: Vec<(Reg, Reg)> = (used.clone())
            .map(|index| (widened(e, &addends[index..=index], signed_word)[0], e.register()))
            .collect();
        let (count, each) = (sums.len() as u32, factors[0].len() as u32);
        let (blocks, copies) = (count * wave_size / (side * side), depth / each.max(1));
        let height = match generation {
            _ if is_mfma && self.part(c)?.width() == 32 => 4,
            Generation::Gfx12 | Generation::Gfx12_5 => count,
            _ => 1,
        };
        let fits = blocks * side * side == count * wave_size && count.is_multiple_of(height);
        if !fits || (blocks > 1 && !is_mfma) || !(1..=wave_size).contains(&(side * blocks * copies))
        {
            return Err(format!("{} with these types in waves of {wave_size}", self.unknown()));
        }
        let is_crossed = generation == Generation::Gfx12 && wave_size == 64;
        let product = Product {
            factors,
            sums,
            is_float,
            side,
            blocks,
            copies,
            wave_size,
            height,
            is_crossed,
        };
        let totals: Vec<Reg> = product.sums.iter().map(|&(_, total)| total).collect();
        e.push(Action::Matrix(product.into()));

        let mut results = addends.to_vec();
        for (index, total) in used.zip(totals) {
            let scalar = results[index].scalar;
            results[index] = Part::new(scalar, narrowed(e, total, scalar, !is_mfma && last_is_set));
        }
        Ok(results)
    }
}

/// The format of a scalar that holds one float. Older intrinsics pass bfloats as integers.
fn format_of(scalar: Scalar) -> Option<Format> {
    match scalar {
        Scalar::Float(format) => Some(format),
        Scalar::Int(16) => Some(Format::BFloat),
        _ => None,
    }
}

/// Each element as a double or a 64-bit integer.
fn widened(e: &mut Emitter, parts: &[Part], packed: Packed) -> Vec<Reg> {
    let to = Format::Double;
    if let Some(from) = parts.first().and_then(|part| format_of(part.scalar)) {
        return parts
            .iter()
            .map(|part| e.scalar(ScalarOp::FloatToFloat { from, to }, &[part.reg()]))
            .collect();
    }
    let width = if let Packed::Integers { width, .. } = packed { width } else { 8 };
    let count = parts.iter().map(Part::width).sum::<u32>() / width;
    let elements = e.bitcast(parts, &vec![Scalar::Int(width); count as usize]).into_iter();
    let widen = |element| match packed {
        Packed::Integers { signed, .. } => e.resize(&element, Scalar::Int(64), signed).reg(),
        Packed::Floats(value) => {
            let byte = e.int_to_float(&element, to, false);
            e.scalar(ScalarOp::Float(FloatOp::Function(value), to), &[byte.reg()])
        }
    };
    elements.map(widen).collect()
}

fn narrowed(e: &mut Emitter, mut total: Reg, scalar: Scalar, clamps: bool) -> Reg {
    if let Some(to) = format_of(scalar) {
        return e.scalar(ScalarOp::FloatToFloat { from: Format::Double, to }, &[total]);
    }
    if clamps {
        total = e.int_with(IntOp::SMax, 64, total, i64::from(i32::MIN) as u64);
        total = e.int_with(IntOp::SMin, 64, total, i32::MAX as u64);
    }
    e.int_with(IntOp::And, 64, total, u32::MAX.into())
}

/// The gfx94x chips have formats of their own, with no infinity and one zero.
fn small_float(word: &str, chip: &str) -> Option<fn(f64) -> f64> {
    fn finite(byte: f64, fraction_bits: i32, bias: i32) -> f64 {
        let (byte, unit) = (byte as i32, 1 << fraction_bits);
        let (exponent, fraction) = ((byte & 0x7f) / unit, byte % unit);
        let digits = if exponent == 0 { fraction } else { fraction + unit };
        let magnitude = libm::scalbn(digits.into(), exponent.max(1) - bias - fraction_bits);
        if byte < 0x80 { magnitude } else { -magnitude }
    }
    Some(match (word, chip.starts_with("gfx94")) {
        ("fp8", true) => |byte| if byte == 128.0 { f64::NAN } else { finite(byte, 3, 8) },
        ("bf8", true) => |byte| if byte == 128.0 { f64::NAN } else { finite(byte, 2, 16) },
        ("fp8", false) => |byte| if byte % 128.0 == 127.0 { f64::NAN } else { finite(byte, 3, 7) },
        ("bf8", false) => |byte| Format::Half.decode((byte as u64) << 8),
        _ => return None,
    })
}
