//! What pliron's text can say and LLVM's cannot. The `.ll` reader's grammar rules these out, so
//! the verifier does not look for them.

use pliron::{
    attribute::attr_cast,
    builtin::attr_interfaces::TypedAttrInterface,
    context::Context,
    input_err, input_error,
    linked_list::ContainsLinkedList,
    result::Result,
    r#type::{TypeHandle, Typed},
};
use rustc_hash::FxHashMap;
use wavefold_dialects::nested_ops;
use wavefold_dialects::{
    Constant, Global, Initializer, Md, Module, OpExt, OpPtr, Opcode, TypeExt, TypeKind,
};

use crate::{limits, type_parts};

type Verdict<T> = std::result::Result<T, &'static str>;

/// The levels within each type that was found sound.
struct Heights<'a>(&'a Context, FxHashMap<TypeHandle, u32>);

impl Heights<'_> {
    fn check(&mut self, ty: TypeHandle, depth: u32) -> Verdict<u32> {
        const TOO_DEEP: &str = "a type here contains itself, or is nested over the limit";
        let ctx = self.0;
        if depth > limits::NESTING {
            return Err(TOO_DEEP);
        }
        if let Some(&height) = self.1.get(&ty) {
            return if depth + height > limits::NESTING { Err(TOO_DEEP) } else { Ok(height) };
        }
        let is_member = |part: &TypeHandle| {
            !matches!(
                part.kind(ctx),
                TypeKind::Void | TypeKind::Function | TypeKind::Metadata | TypeKind::Token
            )
        };
        let parts = type_parts::of(ctx, ty);
        let is_sound = match ty.kind(ctx) {
            TypeKind::Int(bits) => bits > 0,
            TypeKind::Pointer(space) => space < 1 << 24,
            TypeKind::Vector(element, length) => {
                (1..=limits::VECTOR_LENGTH).contains(&length)
                    && matches!(
                        element.kind(ctx),
                        TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_)
                    )
            }
            TypeKind::Array(..) | TypeKind::Struct => parts.iter().all(is_member),
            TypeKind::Function => parts[1..]
                .iter()
                .all(|param| !matches!(param.kind(ctx), TypeKind::Void | TypeKind::Function)),
            _ => true,
        };
        if !is_sound {
            return Err("a type here is not one that LLVM allows");
        }
        let height = parts
            .into_iter()
            .try_fold(0, |height, part| Ok(height.max(1 + self.check(part, depth + 1)?)))?;
        self.1.insert(ty, height);
        Ok(height)
    }
}

fn fits(ctx: &Context, constant: &Constant, ty: TypeHandle) -> bool {
    match (constant, ty.kind(ctx)) {
        (_, TypeKind::Void | TypeKind::Function | TypeKind::Metadata) => false,
        (Constant::Zero | Constant::Undef | Constant::Poison, _)
        | (Constant::Symbol(_), TypeKind::Pointer(_)) => true,
        (Constant::Int(value), TypeKind::Int(bits)) => value.bw() == bits as usize,
        (Constant::Float(bits), TypeKind::Float(kind)) => {
            bits.checked_shr(kind.bits()).unwrap_or(0) == 0
        }
        (Constant::Bytes(bytes), TypeKind::Array(element, length)) => {
            bytes.len() as u64 == length && element.kind(ctx) == TypeKind::Int(8)
        }
        (Constant::Splat(member), TypeKind::Vector(element, _)) => fits(ctx, member, element),
        (
            Constant::Aggregate(members),
            TypeKind::Array(..) | TypeKind::Vector(..) | TypeKind::Struct,
        ) => {
            let fits_at =
                |(index, member)| ty.member(ctx, index).is_some_and(|ty| fits(ctx, member, ty));
            (0..).zip(members).all(fits_at) && ty.member(ctx, members.len() as u64).is_none()
        }
        _ => false,
    }
}

fn check_op(heights: &mut Heights, op: OpPtr) -> Verdict<()> {
    let (ctx, this) = (heights.0, op.deref(heights.0));
    let blocks = this.regions().flat_map(|region| region.deref(ctx).iter(ctx));
    let arguments = blocks
        .flat_map(|block| block.deref(ctx).arguments().collect::<Vec<_>>())
        .map(|argument| argument.get_type(ctx));
    for ty in type_parts::named_by(ctx, &this).chain(arguments) {
        heights.check(ty, 0)?;
    }
    let opcode = op.opcode(ctx);
    if this.num_regions() > 0
        && !matches!(opcode, Opcode::Function | Opcode::Global | Opcode::Alias | Opcode::Other)
    {
        return Err("this op cannot have a region");
    }
    let typed = this
        .attributes
        .0
        .values()
        .filter_map(|attribute| attr_cast::<dyn TypedAttrInterface>(&**attribute));
    let stated: Vec<_> = typed.map(|attribute| attribute.get_type(ctx)).collect();
    let misfits = match (opcode, this.result_types().next()) {
        (Opcode::Global, _) => match Global(op).initializer(ctx) {
            Initializer::Constant(constant) => !stated.iter().all(|ty| fits(ctx, &constant, *ty)),
            _ => false,
        },
        (Opcode::Constant | Opcode::Zero | Opcode::Undef | Opcode::Poison, Some(ty)) => {
            stated.iter().any(|stated| *stated != ty)
                || Constant::of_op(ctx, op, opcode)
                    .is_some_and(|constant| !fits(ctx, &constant, ty))
        }
        _ => false,
    };
    if misfits { Err("this constant does not fit its type") } else { Ok(()) }
}

/// Checks the types, the constants and the regions.
pub fn check(ctx: &Context, module: OpPtr) -> Result<()> {
    let regions: Vec<_> = module.deref(ctx).regions().collect();
    if !matches!(regions[..], [region] if region.deref(ctx).iter(ctx).count() == 1) {
        return input_err!(module.location(ctx), "a module has exactly one block");
    }
    let mut heights = Heights(ctx, FxHashMap::default());
    for op in nested_ops(ctx, module) {
        check_op(&mut heights, op)
            .map_err(|reason| input_error!(op.location(ctx), "{}", reason))?;
    }
    Ok(())
}

/// Checks that the nodes which ops name are defined.
pub fn check_metadata(ctx: &Context, module: &Module) -> Result<()> {
    for op in nested_ops(ctx, module.operation()) {
        let attachments = op.attachments(ctx);
        let named = attachments
            .iter()
            .filter_map(|(_, node)| if let Md::Ref(number) = node { Some(*number) } else { None });
        if let Some(number) = named
            .chain(op.debug_location(ctx))
            .find(|number| module.metadata.text(*number).is_none())
        {
            return input_err!(op.location(ctx), "the metadata `!{}` is not defined", number);
        }
    }
    Ok(())
}
