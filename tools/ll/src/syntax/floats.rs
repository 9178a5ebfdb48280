//! The spellings of floating-point constants.

use std::fmt::Write;

use wavefold_dialects::FloatKind;

/// The widths of a format's exponent and of its stored fraction.
#[derive(Clone, Copy)]
struct Format {
    exponent: u32,
    fraction: u32,
}

const DOUBLE: Format = Format { exponent: 11, fraction: 52 };

impl Format {
    /// `None` for the two formats that are not plain IEEE ones.
    fn of(kind: FloatKind) -> Option<Self> {
        let exponent = match kind {
            FloatKind::Half => 5,
            FloatKind::BFloat | FloatKind::Float => 8,
            FloatKind::Double => 11,
            FloatKind::Fp128 => 15,
            FloatKind::X86Fp80 | FloatKind::PpcFp128 => return None,
        };
        Some(Self { exponent, fraction: kind.bits() - 1 - exponent })
    }

    fn infinity(self) -> u128 {
        ((1 << self.exponent) - 1) << self.fraction
    }

    fn sign(self, negative: bool) -> u128 {
        u128::from(negative) << (self.exponent + self.fraction)
    }

    /// The power of two that a subnormal's fraction counts.
    fn least_power(self) -> i64 {
        2 - (1 << (self.exponent - 1)) - i64::from(self.fraction)
    }

    /// The bits nearest to `mantissa * 2^power`, and whether they are exact. `None` on overflow.
    fn round(self, mantissa: u128, power: i64) -> Option<(u128, bool)> {
        let Some(top) = mantissa.checked_ilog2() else { return Some((0, true)) };
        let unit = (power + i64::from(top) - i64::from(self.fraction)).max(self.least_power());
        let (kept, lost) = match unit - power {
            shift @ ..=0 => (mantissa << -shift, 0),
            shift @ ..128 => (mantissa >> shift, mantissa << (128 - shift)),
            _ => (0, 1),
        };
        let rounds_up = lost > 1 << 127 || (lost == 1 << 127 && kept & 1 == 1);
        let steps = (unit - self.least_power()).min(1 << self.exponent) as u128;
        let bits = (steps << self.fraction) + kept + u128::from(rounds_up);
        (bits < self.infinity()).then_some((bits, lost == 0))
    }

    /// The same value in another format, and whether it is exact. A NaN keeps its payload.
    fn convert(self, bits: u128, to: Self) -> Option<(u128, bool)> {
        let negative = bits & self.sign(true) != 0;
        let (hidden, field) = (1 << self.fraction, (bits & self.infinity()) >> self.fraction);
        let fraction = bits & (hidden - 1);
        let (magnitude, exact) = if bits & self.infinity() == self.infinity() {
            let payload = fraction << (128 - self.fraction);
            (to.infinity() | payload >> (128 - to.fraction), payload << to.fraction == 0)
        } else if field == 0 {
            to.round(fraction, self.least_power())?
        } else {
            to.round(hidden | fraction, self.least_power() + field as i64 - 1)?
        };
        Some((to.sign(negative) | magnitude, exact))
    }

    /// `1.8p3`, without its sign and `0x`.
    fn hexadecimal(self, text: &str) -> Option<u128> {
        let (digits, power) = text.split_once(['p', 'P'])?;
        let (whole, fraction) = digits.split_once('.')?;
        let fraction = fraction.trim_end_matches('0');
        let power = i64::from(power.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
        let (bits, exact) = self.round(hex(&format!("{whole}{fraction}"))?, power)?;
        exact.then_some(bits)
    }
}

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

/// A decimal number, rounded to the nearest value of the kind.
fn decimal(kind: FloatKind, format: Format, text: &str) -> Option<u128> {
    let value = text.parse::<f64>().ok().filter(|value| value.is_finite() && text.contains('.'))?;
    let (bits, exact) = DOUBLE.convert(value.to_bits().into(), format)?;
    let is_zero = text.split(['e', 'E']).next()?.trim_matches(['0', '.']).is_empty();
    match kind {
        _ if bits == 0 && !is_zero => None,
        // Rounding twice could miss the nearest value.
        FloatKind::Float if !exact => Some(text.parse::<f32>().ok()?.to_bits().into()),
        _ => Some(bits),
    }
}

/// The bits of a constant, in a spelling of any LLVM from 15 to 23. `payload` is what stands in
/// the parentheses of `+nan(0x1)`.
pub fn parse(kind: FloatKind, text: &str, payload: Option<&str>) -> Option<u128> {
    let fits = |bits: &u128| bits.checked_shr(kind.bits()).unwrap_or(0) == 0;
    if let Some(digits) = text.strip_prefix("f0x") {
        return hex(digits).filter(|_| digits.len() as u32 == kind.bits() / 4);
    }
    if let Some(digits) = letter(kind).and_then(|mark| text.strip_prefix("0x")?.strip_prefix(mark))
    {
        let bits =
            hex(digits).filter(|_| kind.bits() < 80 || digits.len() as u32 == kind.bits() / 4);
        return bits.map(|bits| swap_halves(kind, bits)).filter(fits);
    }
    let format = Format::of(kind)?;
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let quiet = 1 << (format.fraction - 1);
    let payload = || hex(payload?.strip_prefix("0x")?).filter(|payload| *payload < quiet);
    let magnitude = match (unsigned, unsigned.strip_prefix("0x")) {
        ("inf", _) => format.infinity(),
        ("qnan", _) => format.infinity() | quiet,
        ("nan", _) => format.infinity() | quiet | payload()?,
        ("snan", _) => format.infinity() | payload().filter(|payload| *payload != 0)?,
        (_, Some(digits)) if digits.contains('.') => format.hexadecimal(digits)?,
        (_, Some(digits)) if unsigned == text => {
            let double = u64::try_from(hex(digits)?).ok()?;
            return DOUBLE
                .convert(double.into(), format)
                .filter(|found| found.1)
                .map(|found| found.0);
        }
        _ if unsigned.starts_with(|c: char| c.is_ascii_digit()) => decimal(kind, format, unsigned)?,
        _ => return None,
    };
    Some(format.sign(text.starts_with('-')) | magnitude)
}

/// Appends a constant as LLVM 22 writes it: six decimals where they are exact, else its bits.
pub fn push(out: &mut String, kind: FloatKind, bits: u128) {
    let _ = match (letter(kind), Format::of(kind).and_then(|format| format.convert(bits, DOUBLE))) {
        (None, Some((double, _))) => {
            let value = f64::from_bits(double as u64);
            let short =
                Some(value).filter(|value| value.is_finite()).map(|value| format!("{value:.6e}"));
            match short
                .as_ref()
                .filter(|short| short.parse() == Ok(value))
                .and_then(|short| short.split_once('e'))
            {
                Some((digits, power)) => write!(out, "{digits}e{:+03}", power.parse().unwrap_or(0)),
                None => write!(out, "0x{double:X}"),
            }
        }
        (mark, _) => {
            let (bits, width) = (swap_halves(kind, bits), kind.bits() as usize / 4);
            write!(out, "0x{}{bits:0width$X}", mark.unwrap_or('0'))
        }
    };
}
