//! What a conversion may leave.

use std::any::TypeId;

use pliron::{context::Context, op::Op, operation::Operation, r#type::TypeHandle};
use rustc_hash::FxHashMap;
use wavefold_dialects::{OpPtr, TypeExt, TypeKind, op_type};

use super::types::TypeConverter;

type Judge<'a> = Box<dyn Fn(&Context, OpPtr) -> Option<bool> + 'a>;

/// Which ops a conversion may leave. A verdict on an op type wins over rules, and a rule over a
/// verdict on the dialect.
#[derive(Default)]
pub struct Legality<'a> {
    ops: FxHashMap<TypeId, bool>,
    is_plainly_legal: Option<fn(TypeId) -> bool>,
    rules: Vec<Judge<'a>>,
    dialects: Vec<(&'a str, bool)>,
    pub(super) types: Option<TypeConverter<'a>>,
}

impl<'a> Legality<'a> {
    /// A target with no verdict on any op.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says whether ops of one type are legal.
    #[must_use]
    pub fn op<T: Op>(mut self, legal: bool) -> Self {
        self.ops.insert(TypeId::of::<T>(), legal);
        self
    }

    /// Names op types that the rules always accept, which saves asking them of each op.
    #[doc(hidden)]
    #[must_use]
    pub fn plainly_legal(mut self, is_legal: fn(TypeId) -> bool) -> Self {
        self.is_plainly_legal = Some(is_legal);
        self
    }

    /// Whether an op of this type might have to go.
    pub(super) fn suspects(&self, op_type: TypeId, mode: Mode) -> bool {
        match self.ops.get(&op_type) {
            _ if mode == Mode::Full && self.judges_types() => true,
            Some(legal) => !legal,
            None if self.is_plainly_legal.is_some_and(|is_legal| is_legal(op_type)) => false,
            None => mode == Mode::Full || !self.rules.is_empty() || !self.dialects.is_empty(),
        }
    }

    /// Says whether the ops and types of a dialect are legal.
    #[must_use]
    pub fn dialect(mut self, name: &'a str, legal: bool) -> Self {
        self.dialects.push((name, legal));
        self
    }

    /// Decides op by op. The first rule that returns a verdict wins.
    #[must_use]
    pub fn rule(mut self, rule: impl Fn(&Context, OpPtr) -> Option<bool> + 'a) -> Self {
        self.rules.push(Box::new(rule));
        self
    }

    /// Converts types as well. Patterns then see converted operands, and an op or a block argument
    /// is legal only if the converter leaves its types alone.
    #[must_use]
    pub fn types(mut self, converter: TypeConverter<'a>) -> Self {
        self.types = Some(converter);
        self
    }

    pub(super) fn judges_types(&self) -> bool {
        self.types.is_some() || !self.dialects.is_empty()
    }

    fn of_dialect(&self, dialect: &str) -> Option<bool> {
        self.dialects.iter().find(|(name, _)| *name == dialect).map(|(_, legal)| *legal)
    }

    /// Whether a full conversion may leave a value of this type.
    pub(super) fn accepts_type(&self, ctx: &Context, ty: TypeHandle) -> bool {
        let by_dialect = || {
            let dialect = ty.deref(ctx).get_type_id().dialect;
            let dialect: &str = dialect.as_ref();
            self.of_dialect(dialect).unwrap_or(self.dialects.is_empty() || dialect == "builtin")
        };
        self.types.as_ref().is_none_or(|types| types.is_legal(ctx, ty))
            && (ty.kind(ctx) != TypeKind::Other || by_dialect())
    }

    /// Whether `op` is legal, its types aside, or `None` where nothing was said of it.
    pub fn verdict(&self, ctx: &Context, op: OpPtr) -> Option<bool> {
        let by_dialect = || self.of_dialect(Operation::get_opid(op, ctx).dialect.as_ref());
        (!self.ops.is_empty())
            .then(|| self.ops.get(&op_type(ctx, op)).copied())
            .flatten()
            .or_else(|| self.rules.iter().find_map(|rule| rule(ctx, op)))
            .or_else(by_dialect)
    }
}

/// What may remain after [`convert`](crate::convert).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Anything but illegal ops.
    Partial,
    /// Only legal ops and types, and no cast.
    Full,
}
