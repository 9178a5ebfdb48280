//! LDS ops become LLVM's.

use pliron_llvm::ops::GepIndex;
use wavefold_dialects::{Md, ModuleInfo, lds, llx, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, Rule, matchers::op, rule};
use wavefold_target::AddressSpace;

use super::symbols::Symbols;
use super::table::Table;
use crate::constants::{Addresses, assemble};
use crate::symbols::{LDS, constant_expression};

/// `inttoptr (i32 address)`.
fn constant_address(b: &mut Builder, module: &ModuleInfo, address: u32) -> Value {
    let (number, pointer) = (b.i32(address as i32), ty::pointer(b.ctx, LDS));
    let value = b.cast(Opcode::IntToPtr, number, pointer);
    value.defining_op().inspect(|op| op.set_flags(b.ctx, constant_expression(module)));
    value
}

/// `base` plus `offset`, written as a field of a struct. `llc` would move a plain number of bytes
/// past the indices that follow, and then derive one variable's address from another's, which
/// keeps more registers alive.
fn field_at(b: &mut Builder, module: &ModuleInfo, base: Value, offset: u32) -> Value {
    if offset == 0 {
        return base;
    }
    let byte = b.int_type(8);
    let fields = ty::structure(b.ctx, vec![ty::array(b.ctx, byte, offset.into()), byte], false);
    let indices = [GepIndex::Constant(0), GepIndex::Constant(1)];
    b.gep(fields, base, &indices, Flags::INBOUNDS | constant_expression(module))
}

/// `lds_address`  =>  an offset into the struct that holds the variable, or a plain number.
pub(super) struct LowerAddress<'a> {
    pub symbols: &'a Symbols,
    pub module: &'a ModuleInfo,
    pub function: &'a Identifier,
}

impl Pattern for LowerAddress<'_> {
    const NAME: &'static str = "lower-lds-address";
    type Root = lds::LdsAddressOp;
    /// The global to count from, if any, and the bytes to add.
    type Plan = (Option<Identifier>, u32);

    fn check(&self, ctx: &Context, op: Self::Root) -> Match<Self::Plan> {
        let lds::Slot { variable, offset, frame } = op.get_operation().props(ctx);
        let kernel = frame.as_ref().and_then(|kernel| self.symbols.kernels.get(kernel));
        if self.symbols.is_constant {
            return Ok((None, offset));
        }
        if self.symbols.is_dynamic(&variable) {
            // `llc` resolves the symbol of dynamic LDS only in the kernel's own body.
            let own = kernel.filter(|it| it.frame.kernel == *self.function && !it.frame.exposed);
            let symbol = own.and_then(|it| it.dynamic.clone());
            return Ok(symbol.map_or((None, offset), |symbol| (Some(symbol), 0)));
        }
        let block = match frame {
            Some(_) => kernel.and_then(|it| it.block.as_ref()),
            None => self.symbols.module_block.as_ref(),
        };
        let block = block.filter(|it| it.start <= offset).ok_or("no frame holds this slot")?;
        Ok((Some(block.symbol.clone()), offset - block.start))
    }

    fn rewrite(&self, b: &mut Builder, op: Self::Root, (symbol, offset): Self::Plan) {
        let address = match symbol {
            Some(symbol) => {
                let base = b.address_of(symbol, LDS);
                field_at(b, self.module, base, offset)
            }
            None => constant_address(b, self.module, offset),
        };
        b.replace(op.get_operation(), address);
    }
}

/// `lds_lookup %id`  =>  `inttoptr (load @table[%id][column])`.
pub(super) struct LowerLookup<'a>(pub &'a Symbols);

impl<'a> Pattern for LowerLookup<'a> {
    const NAME: &'static str = "lower-lds-lookup";
    type Root = lds::LdsLookupOp;
    type Plan = (&'a Table, u32);

    fn check(&self, ctx: &Context, op: Self::Root) -> Match<Self::Plan> {
        let lds::Variable(variable) = op.get_operation().props(ctx);
        let found = self.0.table.as_ref().and_then(|it| Some((it, *it.columns.get(&variable)?)));
        found.ok_or("no frame lists this variable in its table".into())
    }

    fn rewrite(&self, b: &mut Builder, op: Self::Root, (table, column): Self::Plan) {
        let op = op.get_operation();
        let base = b.address_of(table.symbol.clone(), AddressSpace::Constant.number());
        let row = GepIndex::Value(op.operand(b.ctx, 0));
        let indices = [GepIndex::Constant(0), row, GepIndex::Constant(column)];
        let table_type = Table::type_of(b.ctx, table.rows, table.width);
        let cell = b.gep(table_type, base, &indices, Flags::INBOUNDS);
        let i32 = b.int_type(32);
        let offset = b.load(i32, cell, 4);
        if let Some(load) = offset.defining_op() {
            load.set_metadata(b.ctx, "invariant.load", Md::Tuple(Vec::new()));
        }
        let pointer = op.result_type(b.ctx);
        let address = b.cast(Opcode::IntToPtr, offset, pointer);
        b.replace(op, address);
    }
}

/// `kernel_id`  =>  the intrinsic that reads it.
pub(super) fn lower_kernel_id() -> Rule<'static> {
    rule("lower-kernel-id", op::<lds::KernelIdOp>(), |b, _| {
        b.intrinsic("llvm.amdgcn.lds.kernel.id", ty::int(b.ctx, 32), &[])
    })
}

/// A constant aggregate that holds a looked-up address  =>  instructions that build it.
pub(super) struct AssembleAggregate;

impl Pattern for AssembleAggregate {
    const NAME: &'static str = "assemble-lds-aggregate";
    type Root = llx::AggregateOp;
    type Plan = ();

    fn check(&self, ctx: &Context, op: Self::Root) -> Match<()> {
        let mut parts = op.get_operation().operands(ctx);
        while let Some(part) = parts.pop() {
            match part.definition(ctx) {
                Some((opcode, op)) if opcode.is_pure() => parts.extend(op.operands(ctx)),
                _ => return Ok(()),
            }
        }
        Err(Miss::unrelated())
    }

    fn rewrite(&self, b: &mut Builder, op: Self::Root, (): ()) {
        let op = op.get_operation();
        let (ty, members) = (op.result_type(b.ctx), op.operands(b.ctx));
        let value = assemble(b, ty, members);
        b.replace(op, value);
    }
}

impl Symbols {
    fn absolute(&self, symbol: &Identifier) -> Option<u32> {
        self.variables.get(symbol)?.address
    }
}

/// `addressof @variable`, which has an absolute address  =>  that number.
#[derive(Clone, Copy)]
pub(super) struct FoldAbsoluteAddress<'a>(pub &'a Symbols, pub &'a ModuleInfo);

impl Pattern for FoldAbsoluteAddress<'_> {
    const NAME: &'static str = "fold-absolute-address";
    type Root = pliron_llvm::ops::AddressOfOp;
    type Plan = u32;

    fn check(&self, ctx: &Context, op: Self::Root) -> Match<u32> {
        self.0.absolute(&op.get_operation().symbol(ctx)).ok_or_else(Miss::unrelated)
    }

    fn rewrite(&self, b: &mut Builder, op: Self::Root, address: u32) {
        let address = constant_address(b, self.1, address);
        b.replace(op.get_operation(), address);
    }
}

impl Addresses for FoldAbsoluteAddress<'_> {
    fn replaces(&self, symbol: &Identifier) -> bool {
        self.0.absolute(symbol).is_some()
    }

    fn build(&self, b: &mut Builder, symbol: &Identifier) -> Option<Value> {
        Some(constant_address(b, self.1, self.0.absolute(symbol)?))
    }
}
