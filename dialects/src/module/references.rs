//! Who names whom: all that a plan may know of function bodies.

use pliron::context::Context;

use crate::{
    Call, Callee, Constant, Global, Initializer, ModuleInfo, OpExt, OpPtr, Opcode, SymbolId,
    interfaces,
};

/// The symbols that one body or initializer names. Each list is sorted and has no repeats.
///
/// In a lazy module these are the input's, so they may name symbols that are erased since.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct References {
    /// Those that it calls by name. Intrinsics are left out.
    pub calls: Vec<SymbolId>,
    /// Those whose address it takes.
    pub addresses: Vec<SymbolId>,
    /// Whether it may call through a pointer. Inline assembly does not count.
    pub calls_indirectly: bool,
}

impl References {
    /// Sorts the lists and removes repeats.
    pub fn normalize(&mut self) {
        for list in [&mut self.calls, &mut self.addresses] {
            list.sort_unstable();
            list.dedup();
        }
    }

    /// What a function, variable or alias names.
    pub fn of(ctx: &Context, symbol: OpPtr, info: &ModuleInfo) -> Self {
        let mut this = Self::default();
        let mut take = |identifier: &_| this.addresses.extend(info.id(identifier));
        if let Some(Initializer::Constant(constant)) =
            Global::of(ctx, symbol).map(|global| global.initializer(ctx))
        {
            constant.for_each_symbol(&mut take);
        }
        for op in crate::nested_ops(ctx, symbol) {
            match op.opcode(ctx) {
                opcode @ (Opcode::Constant | Opcode::AddressOf) => {
                    Constant::of_op(ctx, op, opcode)
                        .iter()
                        .for_each(|constant| constant.for_each_symbol(&mut take));
                }
                Opcode::LdsAddress | Opcode::LdsLookup => {
                    crate::lds::variable_of(ctx, op).iter().for_each(&mut take)
                }
                Opcode::Call => match (Call { op }).callee(ctx) {
                    Callee::Direct(callee) => this.calls.extend(info.id(&callee)),
                    Callee::Indirect(_) => this.calls_indirectly = true,
                    Callee::Intrinsic(_) | Callee::Asm { .. } => {}
                },
                Opcode::Other => {
                    interfaces::lds_variable_of(ctx, op).iter().for_each(&mut take);
                    this.calls.extend(
                        interfaces::callees_of(ctx, op).iter().filter_map(|callee| info.id(callee)),
                    );
                }
                _ => {}
            }
        }
        this.normalize();
        this
    }
}
