//! The check before a module goes to pliron-llvm's converter.

use std::fmt;

use pliron::{
    attribute::AttributeDict,
    builtin::ops::ModuleOp,
    context::Context,
    dialect::DialectName,
    linked_list::ContainsLinkedList,
    location::Location,
    op::Op,
    operation::Operation,
    r#type::{TypeHandle, Typed},
};
use wavefold_rewrite::nested_ops;

/// An op, attribute or type that is neither pliron-llvm's nor built in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Foreign {
    /// Where the op that has it came from.
    pub location: Location,
    /// What it is, such as ``op `dsl.load` ``.
    pub what: String,
}

impl fmt::Display for Foreign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is not stock pliron-llvm", self.what)
    }
}

fn is_foreign(dialect: &DialectName) -> bool {
    !matches!(dialect.as_ref(), "llvm" | "builtin")
}

fn foreign_parts(
    ctx: &Context,
    attributes: &AttributeDict,
    types: impl Iterator<Item = TypeHandle>,
) -> Vec<String> {
    let attributes = attributes
        .0
        .values()
        .map(|attribute| attribute.get_attr_id())
        .filter(|id| is_foreign(&id.dialect));
    let types = types.map(|ty| ty.deref(ctx).get_type_id()).filter(|id| is_foreign(&id.dialect));
    attributes
        .map(|id| format!("attribute `{id}`"))
        .chain(types.map(|id| format!("type `{id}`")))
        .collect()
}

/// Everything in a module that pliron-llvm's `to_llvm_ir` would refuse, or drop without a word.
pub fn foreign_remains(ctx: &Context, module: ModuleOp) -> Vec<Foreign> {
    let mut remains = Vec::new();
    for pointer in
        [module.get_operation()].into_iter().chain(nested_ops(ctx, module.get_operation()))
    {
        let (op, id) = (pointer.deref(ctx), Operation::get_opid(pointer, ctx));
        let mut found = match is_foreign(&id.dialect) {
            true => vec![format!("op `{id}`")],
            false => foreign_parts(ctx, &op.attributes, op.result_types()),
        };
        for block in op.regions().flat_map(|region| region.deref(ctx).iter(ctx)) {
            let block = block.deref(ctx);
            found.extend(foreign_parts(
                ctx,
                &block.attributes,
                block.arguments().map(|argument| argument.get_type(ctx)),
            ));
        }
        remains.extend(found.into_iter().map(|what| Foreign { location: op.loc().clone(), what }));
    }
    remains
}
