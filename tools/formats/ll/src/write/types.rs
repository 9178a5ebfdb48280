//! Types.

use pliron::{context::Context, r#type::TypeHandle};
use rustc_hash::FxHashSet;
use wavefold_dialects::{Module, TypeExt, TypeKind};

use super::printer::Printer;
use crate::type_parts;

/// The types that some others reach, each once and in a fixed order.
#[derive(Default)]
pub struct Reached {
    seen: FxHashSet<TypeHandle>,
    pub types: Vec<TypeHandle>,
}

impl Reached {
    fn add(&mut self, ty: TypeHandle) {
        if self.seen.insert(ty) {
            self.types.push(ty);
        }
    }

    /// Adds the parts of each type for which `opens` holds, and so on.
    fn close(mut self, ctx: &Context, opens: impl Fn(TypeHandle) -> bool) -> Vec<TypeHandle> {
        let mut next = 0;
        while let Some(&ty) = self.types.get(next) {
            if opens(ty) {
                type_parts::of(ctx, ty).into_iter().for_each(|part| self.add(part));
            }
            next += 1;
        }
        self.types
    }

    /// Every type in the input and in the ops of the `ModuleOp`.
    pub fn by_module(ctx: &Context, module: &Module) -> Vec<TypeHandle> {
        let mut this = Self::default();
        module.named_types.iter().for_each(|ty| this.add(*ty));
        for op in wavefold_dialects::nested_ops(ctx, module.operation()) {
            type_parts::named_by(ctx, &op.deref(ctx)).for_each(|ty| this.add(ty));
        }
        this.close(ctx, |_| true)
    }
}

/// Why a type cannot be written, if it is of another dialect.
pub fn foreign(ctx: &Context, ty: TypeHandle) -> Option<String> {
    (ty.kind(ctx) == TypeKind::Other)
        .then(|| format!("the type `{}` has no form in LLVM IR", ty.spelling(ctx)))
}

impl Printer<'_> {
    pub(super) fn ty(&mut self, ty: TypeHandle) -> &mut Self {
        match self.types.get(&ty) {
            Some(spelling) => self.out.push_str(spelling),
            None => self.new_type(ty),
        }
        self
    }

    #[cold]
    fn new_type(&mut self, ty: TypeHandle) {
        let (ctx, mut reached) = (self.ctx, Reached::default());
        reached.add(ty);
        let spelled = reached.close(ctx, |part| part.struct_name(ctx).is_none());
        if let Some(reason) = spelled.into_iter().find_map(|part| foreign(ctx, part)) {
            self.fail(reason);
        } else {
            let spelling = ty.spelling(ctx);
            self.text(&spelling).types.insert(ty, spelling.into());
        }
    }
}
