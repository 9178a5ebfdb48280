//! Sizes, alignments and offsets of types in memory.

use pliron::{context::Context, r#type::TypeHandle};
use rustc_hash::FxHashMap;

use crate::{TypeExt, TypeKind, memo};

/// The room that a type takes, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeLayout {
    /// The bytes that a store writes.
    pub store_size: u64,
    /// The distance between neighbours in an array.
    pub size: u64,
    /// The ABI alignment.
    pub align: u64,
}

/// Widths in bits and an alignment in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
struct PointerSpec {
    space: u32,
    bits: u32,
    align: u64,
    index_bits: u32,
}

/// A parsed `target datalayout`.
#[derive(Clone, Debug, PartialEq)]
pub struct DataLayout {
    pointers: Vec<PointerSpec>,
    /// The letter (`i`, `f` or `v`), the width in bits and the alignment in bytes.
    scalars: Vec<(char, u64, u64)>,
    alloca_space: u32,
    globals_space: u32,
    program_space: u32,
}

/// What LLVM assumes where a layout is silent.
const DEFAULTS: &str =
    "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128";

/// The offsets of each struct's fields, and its own layout.
type Memo = FxHashMap<TypeHandle, (Vec<u64>, TypeLayout)>;

/// The structs that were laid out under one data layout.
#[derive(Default)]
pub(crate) struct PlacedStructs(Option<DataLayout>, Memo);

impl DataLayout {
    /// Parses a layout string. The error is the entry that makes no sense.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (pointers, scalars) = (Vec::new(), Vec::new());
        let mut layout =
            Self { pointers, scalars, alloca_space: 0, globals_space: 0, program_space: 0 };
        for entry in DEFAULTS.split('-').chain(text.split('-').filter(|_| !text.is_empty())) {
            layout.add(entry).ok_or(entry)?;
        }
        // Later entries override earlier ones.
        layout.pointers.reverse();
        layout.scalars.reverse();
        Ok(layout)
    }

    fn add(&mut self, entry: &str) -> Option<()> {
        let letter = entry.chars().next()?;
        let fields: Vec<_> = entry[letter.len_utf8()..].split(':').collect();
        let number = |index: usize| fields.get(index)?.parse::<u32>().ok().filter(|n| *n < 1 << 24);
        let align = |index| {
            number(index).filter(|n| n.is_power_of_two() && *n >= 8).map(|n| u64::from(n / 8))
        };
        match letter {
            'p' => {
                let digits = fields[0].trim_start_matches(['u', 'e']);
                let space = if digits.is_empty() { 0 } else { digits.parse().ok()? };
                let bits = number(1).filter(|bits| *bits > 0)?;
                let index_bits =
                    if fields.len() > 4 { number(4).filter(|n| *n > 0)? } else { bits };
                self.pointers.push(PointerSpec { space, bits, align: align(2)?, index_bits });
            }
            'i' | 'f' | 'v' => self.scalars.push((letter, number(0)?.into(), align(1)?)),
            'A' => self.alloca_space = number(0)?,
            'G' => self.globals_space = number(0)?,
            'P' => self.program_space = number(0)?,
            'e' | 'E' | 'm' | 'n' | 'S' | 'a' | 'F' | 's' => {}
            _ => return None,
        }
        Some(())
    }

    fn pointer(&self, space: u32) -> &PointerSpec {
        let find = |space| self.pointers.iter().find(|spec| spec.space == space);
        find(space).or_else(|| find(0)).expect("the defaults cover space 0")
    }

    /// The width of a pointer.
    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.pointer(space).bits
    }

    /// The width of offsets added to a pointer.
    pub fn index_bits(&self, space: u32) -> u32 {
        self.pointer(space).index_bits
    }

    /// The address space of stack slots.
    pub fn alloca_space(&self) -> u32 {
        self.alloca_space
    }

    /// The address space of globals that a compiler makes.
    pub fn globals_space(&self) -> u32 {
        self.globals_space
    }

    /// The address space of functions.
    pub fn program_space(&self) -> u32 {
        self.program_space
    }

    /// The width of an integer, float or pointer, or of a vector of them.
    pub fn bits(&self, ctx: &Context, ty: TypeHandle) -> Option<u64> {
        match ty.shape(ctx) {
            (TypeKind::Pointer(space), length) => {
                Some(u64::from(self.pointer_bits(space)) * u64::from(length.unwrap_or(1)))
            }
            _ => ty.bits(ctx),
        }
    }

    /// The layout of a type, or `None` if it has no size or that overflows.
    pub fn of(&self, ctx: &Context, ty: TypeHandle) -> Option<TypeLayout> {
        match ty.kind(ctx) {
            TypeKind::Struct | TypeKind::Array(..) => {
                self.with_memo(ctx, |memo| self.memoised(ctx, ty, memo))
            }
            _ => self.memoised(ctx, ty, &mut Memo::default()),
        }
    }

    /// The offset of each field of a struct.
    pub fn field_offsets(&self, ctx: &Context, ty: TypeHandle) -> Option<Vec<u64>> {
        self.with_memo(ctx, |memo| Some(self.placed(ctx, ty, memo)?.0.clone()))
    }

    /// The offset of one field of a struct.
    pub fn field_offset(&self, ctx: &Context, ty: TypeHandle, field: usize) -> Option<u64> {
        self.with_memo(ctx, |memo| self.placed(ctx, ty, memo)?.0.get(field).copied())
    }

    fn with_memo<R>(&self, ctx: &Context, ask: impl FnOnce(&mut Memo) -> R) -> R {
        let Some(placed) = memo::find::<PlacedStructs>(ctx) else {
            return ask(&mut Memo::default());
        };
        let placed = &mut *placed.borrow_mut();
        if placed.0.as_ref() != Some(self) {
            *placed = PlacedStructs(Some(self.clone()), Memo::default());
        }
        ask(&mut placed.1)
    }

    fn placed<'m>(
        &self,
        ctx: &Context,
        ty: TypeHandle,
        memo: &'m mut Memo,
    ) -> Option<&'m (Vec<u64>, TypeLayout)> {
        if !memo.contains_key(&ty) {
            let placed = self.place_fields(ctx, ty, memo)?;
            memo.insert(ty, placed);
        }
        memo.get(&ty)
    }

    fn memoised(&self, ctx: &Context, ty: TypeHandle, memo: &mut Memo) -> Option<TypeLayout> {
        let listed = |letter, bits| {
            let spec = self.scalars.iter().find(|spec| (spec.0, spec.1) == (letter, bits));
            spec.map(|spec| spec.2)
        };
        let kind = ty.kind(ctx);
        let (store_size, align) = match kind {
            TypeKind::Pointer(space) => {
                (self.bits(ctx, ty)?.div_ceil(8), self.pointer(space).align)
            }
            TypeKind::Int(bits) => {
                // An unlisted width aligns like the next wider one, or else like the widest.
                let widths = self.scalars.iter().filter(|spec| spec.0 == 'i').map(|spec| spec.1);
                let wider = widths.clone().filter(|width| *width >= bits.into()).min();
                (bits.div_ceil(8).into(), listed('i', wider.or(widths.max())?)?)
            }
            TypeKind::Float(_) | TypeKind::Vector(..) => {
                let bits = self.bits(ctx, ty)?;
                let letter = if matches!(kind, TypeKind::Float(_)) { 'f' } else { 'v' };
                let bytes = bits.div_ceil(8);
                (bytes, listed(letter, bits).or(bytes.checked_next_power_of_two())?)
            }
            TypeKind::Array(element, length) => {
                let element = self.memoised(ctx, element, memo)?;
                (element.size.checked_mul(length)?, element.align)
            }
            TypeKind::Struct => return Some(self.placed(ctx, ty, memo)?.1),
            TypeKind::Target => {
                let name = ty.as_target(ctx)?.name;
                let stand_in = match &*name {
                    "amdgcn.named.barrier" => crate::ty::vector(ctx, crate::ty::int(ctx, 32), 4),
                    _ if name.starts_with("spirv.") => crate::ty::pointer(ctx, 0),
                    _ => return None,
                };
                return self.memoised(ctx, stand_in, memo);
            }
            _ => return None,
        };
        Some(TypeLayout { store_size, size: store_size.checked_next_multiple_of(align)?, align })
    }

    fn place_fields(
        &self,
        ctx: &Context,
        ty: TypeHandle,
        memo: &mut Memo,
    ) -> Option<(Vec<u64>, TypeLayout)> {
        let (fields, packed) = ty.fields(ctx)?;
        let (mut offsets, mut end, mut align) = (Vec::new(), 0u64, 1);
        for field in fields {
            let field = self.memoised(ctx, field, memo)?;
            let field_align = if packed { 1 } else { field.align };
            let offset = end.checked_next_multiple_of(field_align)?;
            offsets.push(offset);
            end = offset.checked_add(field.size)?;
            align = align.max(field_align);
        }
        let size = end.checked_next_multiple_of(align)?;
        Some((offsets, TypeLayout { store_size: size, size, align }))
    }
}
