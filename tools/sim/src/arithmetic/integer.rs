//! Integers of up to 64 bits.

/// A mask of the `width` lowest bits, for a width of 0 to 64.
#[inline]
pub(crate) fn low_bits(width: u8) -> u64 {
    u64::MAX.unbounded_shr(64 - u32::from(width))
}

#[inline]
pub(crate) fn sign_extend(bits: u64, width: u8) -> i64 {
    ((bits << (64 - width)) as i64) >> (64 - width)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IntOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Nand,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    UMin,
    UMax,
    SMin,
    SMax,
    UAddSat,
    SAddSat,
    USubSat,
    SSubSat,
    UShlSat,
    SShlSat,
    UIncWrap,
    UDecWrap,
    USubCond,
    FunnelLeft,
    FunnelRight,
    /// The second operand asks for poison at the lowest value.
    Abs,
    /// The second operand asks for poison at zero.
    LeadingZeros,
    /// The second operand asks for poison at zero.
    TrailingZeros,
    CountOnes,
    ReverseBits,
    SwapBytes,
    /// `v_perm_b32`: each byte of the third operand picks a byte of the first two.
    PermuteBytes,
    /// `v_bfe`: the second operand is the first bit of the field, and the third its width.
    UBitField,
    SBitField,
}

impl IntOp {
    /// `None` is poison.
    #[inline(always)]
    pub fn evaluate(self, width: u8, a: u64, b: u64, c: u64) -> Option<u64> {
        let bits = u64::from(width);
        let (sa, sb) = (sign_extend(a, width), sign_extend(b, width));
        let highest = (low_bits(width) >> 1) as i64;
        let lowest = -highest - 1;
        let joined = || u128::from(a) << width | u128::from(b);
        let result = match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::UDiv => a.checked_div(b)?,
            Self::URem => a.checked_rem(b)?,
            Self::SDiv | Self::SRem if sa == lowest && sb == -1 => return None,
            Self::SDiv => sa.checked_div(sb)? as u64,
            Self::SRem => sa.checked_rem(sb)? as u64,
            Self::And => a & b,
            Self::Nand => !(a & b),
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl | Self::LShr | Self::AShr if b >= bits => return None,
            Self::Shl => a << b,
            Self::LShr => a >> b,
            Self::AShr => (sa >> b) as u64,
            Self::UMin => a.min(b),
            Self::UMax => a.max(b),
            Self::SMin => sa.min(sb) as u64,
            Self::SMax => sa.max(sb) as u64,
            Self::UAddSat => a.saturating_add(b).min(low_bits(width)),
            Self::SAddSat => sa.saturating_add(sb).clamp(lowest, highest) as u64,
            Self::USubSat => a.saturating_sub(b),
            Self::SSubSat => sa.saturating_sub(sb).clamp(lowest, highest) as u64,
            Self::UShlSat | Self::SShlSat if b >= bits => return None,
            Self::UShlSat => (u128::from(a) << b).min(low_bits(width).into()) as u64,
            Self::SShlSat => (i128::from(sa) << b).clamp(lowest.into(), highest.into()) as u64,
            Self::UIncWrap if a >= b => 0,
            Self::UIncWrap => a + 1,
            Self::UDecWrap if a == 0 || a > b => b,
            Self::UDecWrap => a - 1,
            Self::USubCond => a.checked_sub(b).unwrap_or(a),
            Self::FunnelLeft => (joined() >> (bits - c % bits)) as u64,
            Self::FunnelRight => (joined() >> (c % bits)) as u64,
            Self::Abs if b != 0 && sa == lowest => return None,
            Self::Abs => sa.unsigned_abs(),
            Self::LeadingZeros | Self::TrailingZeros if b != 0 && a == 0 => return None,
            Self::LeadingZeros => u64::from(a.leading_zeros()) + bits - 64,
            Self::TrailingZeros => u64::from(a.trailing_zeros()).min(bits),
            Self::CountOnes => a.count_ones().into(),
            Self::ReverseBits => a.reverse_bits() >> (64 - width),
            Self::SwapBytes => a.swap_bytes() >> (64 - width),
            Self::UBitField | Self::SBitField if c.is_multiple_of(bits) => 0,
            Self::UBitField => a >> (b % bits) & low_bits((c % bits) as u8),
            Self::SBitField => sign_extend((sa >> (b % bits)) as u64, (c % bits) as u8) as u64,
            Self::PermuteBytes => permute_bytes(joined() as u64, c as u32).into(),
        };
        Some(result & low_bits(width))
    }
}

fn permute_bytes(source: u64, selectors: u32) -> u32 {
    let bytes = source.to_le_bytes();
    u32::from_le_bytes(selectors.to_le_bytes().map(|selector| match usize::from(selector) {
        byte @ 0..=7 => bytes[byte],
        sign @ 8..=11 => (bytes[2 * (sign - 8) + 1] as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    }))
}

/// The flags of an instruction. Breaking one gives poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Promises {
    pub no_signed_wrap: bool,
    pub no_unsigned_wrap: bool,
    /// `exact` on a shift or division, `disjoint` on an `or`.
    pub no_lost_bits: bool,
}

impl Promises {
    pub const NONE: Self =
        Self { no_signed_wrap: false, no_unsigned_wrap: false, no_lost_bits: false };

    #[inline]
    pub(super) fn kept(self, op: IntOp, width: u8, a: u64, b: u64) -> bool {
        if self == Self::NONE {
            return true;
        }
        let signed = |bits| i128::from(sign_extend(bits, width));
        let fits = |x: i128, y: i128, lowest: i128| {
            let exact = match op {
                IntOp::Add => x.checked_add(y),
                IntOp::Sub => x.checked_sub(y),
                IntOp::Mul => x.checked_mul(y),
                IntOp::Shl => x.checked_mul(1 << b.min(64)),
                _ => Some(0),
            };
            exact.is_some_and(|exact| (lowest..lowest + (1 << width)).contains(&exact))
        };
        let loses_bits = || match op {
            IntOp::Or => a & b != 0,
            IntOp::LShr | IntOp::AShr => a & low_bits(b.min(64) as u8) != 0,
            IntOp::UDiv => a.checked_rem(b) != Some(0),
            IntOp::SDiv => signed(a).checked_rem(signed(b)) != Some(0),
            _ => false,
        };
        (!self.no_unsigned_wrap || fits(a.into(), b.into(), 0))
            && (!self.no_signed_wrap || fits(signed(a), signed(b), -(1 << (width - 1))))
            && !(self.no_lost_bits && loses_bits())
    }
}
