//! Who names whom: all that a plan may know of function bodies.

use pliron::{context::Context, identifier::Identifier};

use crate::{
    Call, Callee, Constant, Global, Initializer, ModuleInfo, OpExt, OpPtr, Opcode, OpcodeSet,
    References, interfaces,
    lds::{Slot, Variable},
};

const NAMING: OpcodeSet =
    OpcodeSet::LITERALS.union(OpcodeSet::LDS).union(OpcodeSet::of(&[Opcode::Call, Opcode::Other]));

impl References {
    /// What a function, variable or alias names.
    pub fn of(ctx: &Context, symbol: OpPtr, info: &ModuleInfo) -> Self {
        let mut this = Self::default();
        let mut take = |identifier: &_| this.addresses.extend(info.id(identifier));
        if let Some(Initializer::Constant(constant)) =
            Global::of(ctx, symbol).map(|global| global.initializer(ctx))
        {
            constant.for_each_symbol(&mut take);
        }
        let may_name = &mut |op_type| NAMING.contains(Opcode::of_type(op_type));
        for op in crate::nested_ops_by_type(ctx, symbol, may_name) {
            match op.opcode(ctx) {
                opcode @ (Opcode::Constant | Opcode::AddressOf) => {
                    Constant::of_op(ctx, op, opcode)
                        .iter()
                        .for_each(|constant| constant.for_each_symbol(&mut take));
                }
                Opcode::LdsAddress | Opcode::LdsLookup => {
                    variable_of(ctx, op).iter().for_each(&mut take)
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

/// The variable whose address an op gives.
fn variable_of(ctx: &Context, op: OpPtr) -> Option<Identifier> {
    let slot = op.try_props(ctx).map(|slot: Slot| slot.variable);
    slot.or_else(|| op.try_props(ctx).map(|Variable(variable)| variable))
}
