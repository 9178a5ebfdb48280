//! The spellings of floating-point constants.

use std::fmt::Write;

use rustc_apfloat::{Float, Round, Status, ieee, ppc};
use wavefold_dialects::FloatKind;

/// Longer than the exact decimal form of any value.
const LONGEST: usize = 20_000;

fn hex(digits: &str) -> Option<u128> {
    u128::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

/// The letter after `0x` that marks the raw bits of a kind.
fn letter(kind: FloatKind) -> Option<char> {
    match kind {
        FloatKind::Half => Some('H'),
        FloatKind::BFloat => Some('R'),
        FloatKind::X86Fp80 => Some('K'),
        FloatKind::Fp128 => Some('L'),
        FloatKind::PpcFp128 => Some('M'),
        FloatKind::Float | FloatKind::Double => None,
    }
}

/// The lettered form of a 128-bit kind gives its low half first.
fn swap_halves(kind: FloatKind, bits: u128) -> u128 {
    if kind.bits() == 128 { bits.rotate_left(64) } else { bits }
}

/// A `float` as a double. The processor's conversion would change a signalling NaN.
fn widen(bits: u32) -> u64 {
    match f32::from_bits(bits) {
        value if value.is_nan() => {
            u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29
        }
        value => f64::from(value).to_bits(),
    }
}

/// A double as a `float`, if that loses nothing.
fn narrow(bits: u64) -> Option<u32> {
    let narrowed = match f64::from_bits(bits) {
        value if value.is_nan() => {
            ((bits >> 63) << 31 | 0xff << 23 | (bits >> 29 & 0x7f_ffff)) as u32
        }
        value => (value as f32).to_bits(),
    };
    (widen(narrowed) == bits).then_some(narrowed)
}

/// `0x` and the bits of a double, which must fit the kind exactly.
fn from_double(kind: FloatKind, bits: u64) -> Option<u128> {
    let exact =
        |narrowed: u16, widened: f64| (widened.to_bits() == bits).then_some(narrowed.into());
    let (half, bfloat) = (half::f16::from_f64, half::bf16::from_f64);
    let value = f64::from_bits(bits);
    match kind {
        FloatKind::Double => Some(bits.into()),
        FloatKind::Float => narrow(bits).map(Into::into),
        FloatKind::Half => exact(half(value).to_bits(), half(value).to_f64()),
        FloatKind::BFloat => exact(bfloat(value).to_bits(), bfloat(value).to_f64()),
        _ => None,
    }
}

/// `1.5`, `0x1.8p3`, `+inf`, `-qnan`, or a NaN with a payload: the nearest value of a format.
fn nearest<F: Float>(text: &str, payload: Option<&str>) -> Option<u128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let payload = || hex(payload?.strip_prefix("0x")?);
    let magnitude = match unsigned {
        "inf" => F::INFINITY,
        "qnan" => F::qnan(None),
        "nan" => F::qnan(Some(payload()?)),
        "snan" => F::snan(Some(payload()?)),
        _ if unsigned.starts_with(|c: char| c.is_ascii_digit()) && unsigned.contains('.') => {
            let rounded = F::from_str_r(unsigned, Round::NearestTiesToEven).ok()?;
            let vanished = rounded.status.contains(Status::UNDERFLOW) && rounded.value.is_zero();
            Some(rounded.value).filter(|value| !vanished && !value.is_infinite())?
        }
        _ => return None,
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude }.to_bits())
}

/// The bits of a constant. `payload` is what stands in the parentheses of `+nan(0x1)`.
pub fn parse(kind: FloatKind, text: &str, payload: Option<&str>) -> Option<u128> {
    let is_whole = |digits: &str| digits.len() == kind.bits() as usize / 4;
    if let Some(digits) = text.strip_prefix("f0x") {
        return hex(digits).filter(|_| is_whole(digits));
    }
    if let Some(digits) = text.strip_prefix("0x").filter(|digits| !digits.contains('.')) {
        return match letter(kind).and_then(|mark| digits.strip_prefix(mark)) {
            Some(digits) if kind.bits() == 16 => hex(digits).filter(|bits| *bits <= 0xffff),
            Some(digits) => {
                hex(digits).filter(|_| is_whole(digits)).map(|bits| swap_halves(kind, bits))
            }
            None => from_double(kind, hex(digits)?.try_into().ok()?),
        };
    }
    // The standard library is much faster, for the common cases that it covers.
    let is_decimal = text.contains('.') && !text.trim_start_matches(['+', '-']).starts_with('.');
    let is_plain = |is_normal: bool| is_decimal && (is_normal || text == "0.000000e+00");
    match kind {
        _ if text.len() > LONGEST => None,
        FloatKind::Float
            if let Ok(value) = text.parse::<f32>()
                && is_plain(value.is_normal()) =>
        {
            Some(value.to_bits().into())
        }
        FloatKind::Double
            if let Ok(value) = text.parse::<f64>()
                && is_plain(value.is_normal()) =>
        {
            Some(value.to_bits().into())
        }
        FloatKind::Half => nearest::<ieee::Half>(text, payload),
        FloatKind::BFloat => nearest::<ieee::BFloat>(text, payload),
        FloatKind::Float => nearest::<ieee::Single>(text, payload),
        FloatKind::Double => nearest::<ieee::Double>(text, payload),
        FloatKind::X86Fp80 => nearest::<ieee::X87DoubleExtended>(text, payload),
        FloatKind::Fp128 => nearest::<ieee::Quad>(text, payload),
        FloatKind::PpcFp128 => nearest::<ppc::DoubleDouble>(text, payload),
    }
}

fn push_bits(out: &mut String, double: u64) {
    let digit = |place: u32| char::from(b"0123456789ABCDEF"[(double >> (4 * place)) as usize % 16]);
    out.push_str("0x");
    out.extend((0..=double.max(1).ilog2() / 4).rev().map(digit));
}

/// A quick test that spares most constants the search for their shortest form.
fn may_have_seven_digits(value: f64) -> bool {
    if !(1e-200..1e200).contains(&value.abs()) {
        return true;
    }
    // Eight digits, since the logarithm may round across a whole number.
    let digits = value * 10f64.powi(7 - value.abs().log10().floor() as i32);
    (digits - digits.round()).abs() < 1e-3
}

/// Appends a constant as LLVM 22 writes it: seven digits where they are exact, else its bits.
pub fn push(out: &mut String, kind: FloatKind, bits: u128) {
    const INFALLIBLE: &str = "a string takes any text";
    if let Some(mark) = letter(kind) {
        let (bits, width) = (swap_halves(kind, bits), kind.bits() as usize / 4);
        return write!(out, "0x{mark}{bits:0width$X}").expect(INFALLIBLE);
    }
    let double = if kind == FloatKind::Float { widen(bits as u32) } else { bits as u64 };
    let (value, start) = (f64::from_bits(double), out.len());
    if !may_have_seven_digits(value) {
        return push_bits(out, double);
    }
    // The shortest form that reads back as the same value.
    write!(out, "{value:e}").expect(INFALLIBLE);
    let short = out[start..]
        .split_once('e')
        .filter(|(digits, _)| digits.trim_start_matches('-').len() <= 8);
    let short = short.and_then(|(digits, power)| {
        Some((digits.len(), digits.contains('.'), power.parse::<i32>().ok()?))
    });
    let Some((length, has_point, power)) = short else {
        out.truncate(start);
        return push_bits(out, double);
    };
    out.truncate(start + length);
    out.push_str(if has_point { "" } else { "." });
    let end = start + 8 + usize::from(value.is_sign_negative());
    out.extend(std::iter::repeat_n('0', end - out.len()));
    write!(out, "e{power:+03}").expect(INFALLIBLE);
}
