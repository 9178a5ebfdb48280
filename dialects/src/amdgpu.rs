//! The `amdgpu` dialect: what only AMD's chips do. Its LDS ops are in [`lds`](crate::lds).
//!
//! [`OpExt::props`](crate::OpExt::props) reads the attribute that an op's page names.

use pliron::derive::pliron_attr;
use wavefold_target::{AddressSpace, Dpp, RmwKind};

use crate::macros::Words;

define_ops! {
    /// `(pointer) -> pointer`, with a `Cast`. Changes the address space, and maps null to null unless the
    /// operand is known not to be null. A cast that the hardware lacks gives poison.
    CastOp = "amdgpu.cast";
    /// `(flat pointer) -> i1`, with a `Space` that is LDS or private. Whether the pointer is in that space.
    IsSpaceOp = "amdgpu.is_space";
    /// `() -> i32`, with a `Space` that is LDS or private. The high half of that space's flat addresses.
    ApertureOp = "amdgpu.aperture";
    /// `(value, descriptor, [index,] offset, scalar offset, policy) -> old`, with a `BufferAtomic`. The
    /// descriptor is a `<4 x i32>` or a buffer resource, and a structured access has the index. Each active
    /// lane that is in bounds updates memory once.
    BufferAtomicOp = "amdgpu.buffer_atomic";
    /// `(old, value) -> value`, with a `DppMove`. Each lane reads the lane that the control names. A lane
    /// outside the masks keeps `old`. So does one whose source is inactive or absent, but it gets 0 under
    /// bound control.
    DppOp = "amdgpu.dpp";
    /// `(old, value, i32 low, i32 high) -> value`, with a `Permlane`. Each lane reads the lane of the other row
    /// of its 32 that its four bits of the selectors name. An inactive source counts as for `amdgpu.dpp`,
    /// unless inactive lanes are fetched.
    PermlaneX16Op = "amdgpu.permlanex16";
    /// `(value) -> value`. Swaps the halves of a wave of 64. Inactive sources are read as they are.
    Permlane64Op = "amdgpu.permlane64";
    /// `(value, i32 lane, old) -> value`. The uniform `value` in that lane, active or not, and `old` elsewhere.
    WriteLaneOp = "amdgpu.write_lane";
    /// `(value, fill) -> value`. `value` in active lanes and `fill` in the others, for whole-wave mode.
    SetInactiveOp = "amdgpu.set_inactive";
    /// `(value) -> value`. Ends whole-wave mode: the operand is computed with every lane on, and the active
    /// lanes get a copy.
    StrictWwmOp = "amdgpu.strict_wwm";
    /// `(i32 or i64) -> i1`. This lane's bit of a mask, which must be the same in all active lanes and
    /// have one bit for each lane of the wave.
    InverseBallotOp = "amdgpu.inverse_ballot";
    /// `() -> i1`. False in the helper lanes of a pixel shader, which are active but may not write memory.
    LiveOp = "amdgpu.live";
}

keyword_enum! {
    /// Whether the operand of a [`CastOp`] may be its space's null.
    #[pliron_attr(name = "amdgpu.cast", verifier = "succ")]
    pub enum Cast {
        MaybeNull = "maybe_null",
        NonNull = "nonnull",
    }
}

/// An address space, by name.
#[pliron_attr(name = "amdgpu.space", verifier = "succ")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Space(pub AddressSpace);

impl Words for Space {
    fn to_words(&self) -> Vec<String> {
        vec![format!("{:?}", self.0).to_lowercase()]
    }

    fn from_words(words: &[&str]) -> Option<Self> {
        AddressSpace::ALL.into_iter().map(Self).find(|space| space.to_words() == words)
    }
}

/// What a [`BufferAtomicOp`] does.
#[pliron_attr(name = "amdgpu.buffer_atomic", verifier = "succ")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferAtomic {
    /// The operation.
    pub kind: RmwKind,
    /// Whether there is an index operand.
    pub structured: bool,
}

impl BufferAtomic {
    /// The bit of the policy operand that makes the access volatile.
    pub const VOLATILE: u128 = 1 << 31;

    const INTRINSIC_KINDS: [(RmwKind, &str); 17] = [
        (RmwKind::Xchg, "swap"),
        (RmwKind::Add, "add"),
        (RmwKind::Sub, "sub"),
        (RmwKind::Min, "smin"),
        (RmwKind::UMin, "umin"),
        (RmwKind::Max, "smax"),
        (RmwKind::UMax, "umax"),
        (RmwKind::And, "and"),
        (RmwKind::Or, "or"),
        (RmwKind::Xor, "xor"),
        (RmwKind::UIncWrap, "inc"),
        (RmwKind::UDecWrap, "dec"),
        (RmwKind::USubCond, "cond.sub.u32"),
        (RmwKind::USubSat, "sub.clamp.u32"),
        (RmwKind::FAdd, "fadd"),
        (RmwKind::FMin, "fmin"),
        (RmwKind::FMax, "fmax"),
    ];

    /// What an intrinsic such as `llvm.amdgcn.raw.ptr.buffer.atomic.add.i32` does.
    pub fn of_intrinsic(name: &str) -> Option<Self> {
        let (layout, rest) = name.strip_prefix("llvm.amdgcn.")?.split_once('.')?;
        let operation = rest.strip_prefix("ptr.").unwrap_or(rest).strip_prefix("buffer.atomic.")?;
        // Only a type may follow: `sub.clamp.u32` is no `sub`.
        let word = operation.rsplit_once('.').map_or(operation, |(word, _)| word);
        let kind = Self::INTRINSIC_KINDS.iter().find(|pair| pair.1 == word)?.0;
        matches!(layout, "raw" | "struct").then_some(Self { kind, structured: layout == "struct" })
    }

    /// The intrinsic's name without its type, if the kind has one.
    pub fn intrinsic(self, resource_pointer: bool) -> Option<String> {
        let word = Self::INTRINSIC_KINDS.iter().find(|pair| pair.0 == self.kind)?.1;
        let layout = if self.structured { "struct" } else { "raw" };
        let pointer = if resource_pointer { "ptr." } else { "" };
        Some(format!("llvm.amdgcn.{layout}.{pointer}buffer.atomic.{word}"))
    }
}

impl Words for BufferAtomic {
    fn to_words(&self) -> Vec<String> {
        vec![self.kind.keyword().into(), if self.structured { "struct" } else { "raw" }.into()]
    }

    fn from_words(words: &[&str]) -> Option<Self> {
        let [kind, layout @ ("raw" | "struct")] = words else { return None };
        Some(Self { kind: RmwKind::from_keyword(kind)?, structured: *layout == "struct" })
    }
}

/// The operands of a [`DppOp`] that are part of the instruction.
#[pliron_attr(name = "amdgpu.dpp", verifier = "succ")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DppMove {
    /// Which lane each lane reads.
    pub control: Dpp,
    /// The rows of 16 lanes that are written, a bit each.
    pub row_mask: u8,
    /// The banks of 4 lanes in each row that are written, a bit each.
    pub bank_mask: u8,
    /// Whether a lane with no source gets 0.
    pub bound_control: bool,
}

impl From<Dpp> for DppMove {
    /// Writes every row and bank, without bound control.
    fn from(control: Dpp) -> Self {
        Self { control, row_mask: 0xf, bank_mask: 0xf, bound_control: false }
    }
}

/// The control as AMD's assembler spells it.
fn control_word(control: Dpp) -> String {
    match control {
        Dpp::QuadPerm([a, b, c, d]) => format!("quad_perm:[{a},{b},{c},{d}]"),
        Dpp::RowShl(lanes) => format!("row_shl:{lanes}"),
        Dpp::RowShr(lanes) => format!("row_shr:{lanes}"),
        Dpp::RowRor(lanes) => format!("row_ror:{lanes}"),
        Dpp::WaveShl => "wave_shl:1".into(),
        Dpp::WaveRol => "wave_rol:1".into(),
        Dpp::WaveShr => "wave_shr:1".into(),
        Dpp::WaveRor => "wave_ror:1".into(),
        Dpp::RowMirror => "row_mirror".into(),
        Dpp::RowHalfMirror => "row_half_mirror".into(),
        Dpp::RowBcast15 => "row_bcast:15".into(),
        Dpp::RowBcast31 => "row_bcast:31".into(),
        Dpp::RowShare(lane) => format!("row_share:{lane}"),
        Dpp::RowXmask(mask) => format!("row_xmask:{mask}"),
    }
}

impl Words for DppMove {
    fn to_words(&self) -> Vec<String> {
        let masks =
            [format!("row_mask:{:#x}", self.row_mask), format!("bank_mask:{:#x}", self.bank_mask)];
        let bound = self.bound_control.then(|| "bound_ctrl".into());
        [control_word(self.control)].into_iter().chain(masks).chain(bound).collect()
    }

    fn from_words(words: &[&str]) -> Option<Self> {
        const CONTROLS: u32 = 0x200;
        let ([control, rows, banks] | [control, rows, banks, "bound_ctrl"]) = words else {
            return None;
        };
        let mask = |word: &str, prefix| {
            u8::from_str_radix(word.strip_prefix(prefix)?, 16).ok().filter(|mask| *mask < 16)
        };
        Some(Self {
            control: (0..CONTROLS)
                .filter_map(Dpp::decode)
                .find(|known| control_word(*known) == *control)?,
            row_mask: mask(rows, "row_mask:0x")?,
            bank_mask: mask(banks, "bank_mask:0x")?,
            bound_control: words.len() == 4,
        })
    }
}

/// How a [`PermlaneX16Op`] treats inactive sources.
#[pliron_attr(name = "amdgpu.permlane", verifier = "succ")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Permlane {
    /// Whether they are read all the same.
    pub fetch_inactive: bool,
    /// Whether they give 0 in place of `old`.
    pub bound_control: bool,
}

impl Words for Permlane {
    fn to_words(&self) -> Vec<String> {
        let words = [(self.fetch_inactive, "fetch_inactive"), (self.bound_control, "bound_ctrl")];
        words.iter().filter(|pair| pair.0).map(|pair| pair.1.into()).collect()
    }

    fn from_words(words: &[&str]) -> Option<Self> {
        let this = Self {
            fetch_inactive: words.contains(&"fetch_inactive"),
            bound_control: words.contains(&"bound_ctrl"),
        };
        (this.to_words().len() == words.len()).then_some(this)
    }
}

words_syntax!(Cast, Space, BufferAtomic, DppMove, Permlane);
