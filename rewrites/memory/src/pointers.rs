//! What the passes ask of a pointer, and the casts that they build.

use pliron::operation::Operation;
use wavefold_dialects::{ModuleInfo, amdgpu, incoming, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::{AddressSpace, CastKind};

/// How many definitions a question about one pointer looks at, which keeps each pass linear.
pub(crate) const SEARCH_LIMIT: usize = 32;

/// The space of a pointer or a vector of them. As in LLVM, a number that AMD has not assigned
/// stands for global memory.
pub(crate) fn space_of(ctx: &Context, ty: TypeHandle) -> Option<AddressSpace> {
    let number = ty.address_space(ctx)?;
    Some(AddressSpace::from_number(number).unwrap_or(AddressSpace::Global))
}

/// The space of a value that is known to be a pointer.
pub(crate) fn space(ctx: &Context, pointer: Value) -> AddressSpace {
    space_of(ctx, pointer.get_type(ctx)).expect("a pointer")
}

/// The spaces that a cast goes from and to.
pub(crate) fn cast_spaces(ctx: &Context, cast: OpPtr) -> (AddressSpace, AddressSpace) {
    (space(ctx, cast.operand(ctx, 0)), space(ctx, cast.result(ctx)))
}

/// The pointer, then the base of each `getelementptr` that it comes from.
pub(crate) fn bases(ctx: &Context, pointer: Value) -> impl Iterator<Item = Value> {
    let base = |pointer: &Value| Some(pointer.defined_by(ctx, Opcode::Gep)?.operand(ctx, 0));
    std::iter::successors(Some(pointer), base).take(SEARCH_LIMIT)
}

/// Whether the pointer is poison, as the result of an impossible cast is.
pub(crate) fn is_poison(ctx: &Context, pointer: Value) -> bool {
    bases(ctx, pointer).any(|base| match base.definition(ctx) {
        Some((Opcode::AddrSpaceCast, cast)) => {
            let (from, to) = cast_spaces(ctx, cast);
            CastKind::of(from, to) == CastKind::Impossible
        }
        definition => matches!(definition, Some((Opcode::Poison, _))),
    })
}

/// `amdgpu.cast`.
pub(crate) fn cast(
    b: &mut Builder,
    pointer: Value,
    to: AddressSpace,
    nullness: amdgpu::Cast,
) -> Value {
    let (info, ty) = (amdgpu::CastOp::get_concrete_op_info(), ty::pointer(b.ctx, to.number()));
    let op = Operation::new(b.ctx, info, vec![ty], vec![pointer], Vec::new(), 0);
    op.set_props(b.ctx, nullness);
    b.append_value(op)
}

/// The place of a value among the parameters of its function.
pub(crate) fn parameter_index(ctx: &Context, function: Function, value: Value) -> Option<usize> {
    (value.defining_block()? == function.entry(ctx)?).then(|| value.find_index(ctx))
}

/// Proves that pointers of one function are not the null of their space.
pub(crate) struct NullTest<'a> {
    pub function: Function,
    pub module: &'a ModuleInfo,
}

impl NullTest<'_> {
    pub fn is_never_null(&self, ctx: &Context, pointer: Value) -> bool {
        let (mut seen, mut next) = (vec![pointer], 0);
        while let Some(&value) = seen.get(next) {
            next += 1;
            let Some(inputs) = self.null_only_if(ctx, value) else { return false };
            for input in inputs {
                if !seen.contains(&input) {
                    seen.push(input);
                }
                if seen.len() > SEARCH_LIMIT {
                    return false;
                }
            }
        }
        true
    }

    /// The values of which one is null whenever `pointer` is, or `None` if it may be null anyway.
    fn null_only_if(&self, ctx: &Context, pointer: Value) -> Option<Vec<Value>> {
        let null_is_zero = space(ctx, pointer).null_value() == 0;
        let never_if = |condition: bool| condition.then(Vec::new);
        // `nonnull` says only that the bits are not 0.
        if let Some(index) = parameter_index(ctx, self.function, pointer) {
            return never_if(
                null_is_zero && self.function.signature(ctx).param(index).has("nonnull"),
            );
        }
        let Some((opcode, op)) = pointer.definition(ctx) else {
            let (block, index) = (pointer.defining_block()?, pointer.find_index(ctx));
            let edges = (block.num_preds(ctx) <= SEARCH_LIMIT).then(|| incoming(ctx, block))?;
            return Some(
                edges
                    .into_iter()
                    .map(|(branch, passed)| branch.operand(ctx, passed.start + index))
                    .collect(),
            );
        };
        match opcode {
            Opcode::Alloca | Opcode::LdsAddress | Opcode::LdsLookup | Opcode::Poison => {
                Some(Vec::new())
            }
            Opcode::Zero => never_if(!null_is_zero),
            // A declaration may be weak, and then its address may be 0.
            Opcode::AddressOf => {
                never_if(!null_is_zero || self.module.symbol(&op.symbol(ctx))?.is_definition)
            }
            Opcode::Gep if op.flags(ctx).contains(Flags::INBOUNDS) => {
                Some(vec![op.operand(ctx, 0)])
            }
            Opcode::Select => Some(vec![op.operand(ctx, 1), op.operand(ctx, 2)]),
            Opcode::AddrSpaceCast if op.try_props(ctx) == Some(amdgpu::Cast::NonNull) => {
                Some(Vec::new())
            }
            Opcode::AddrSpaceCast => {
                let (from, to) = cast_spaces(ctx, op);
                let keeps_null = matches!(
                    CastKind::of(from, to),
                    CastKind::NoOp | CastKind::SegmentToFlat | CastKind::FlatToSegment
                );
                keeps_null.then(|| vec![op.operand(ctx, 0)])
            }
            _ => None,
        }
    }
}
