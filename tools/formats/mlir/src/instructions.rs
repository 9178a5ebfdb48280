//! The dispatch on opcodes, and the instructions that only compute.

use pliron::{operation::Operation, printable::Printable, result::Result};
use wavefold_dialects::prelude::*;

use crate::{
    intrinsics::is_only_immediate,
    metadata,
    syntax::{dictionary, fast_math, flag_names, list, when},
    writer::Writer,
};

/// The flags that MLIR's op has room for.
fn held_flags(opcode: Opcode) -> Flags {
    use Opcode::*;
    match opcode {
        Add | Sub | Mul | Shl | Trunc => Flags::NSW | Flags::NUW,
        UDiv | SDiv | LShr | AShr => Flags::EXACT,
        Or => Flags::DISJOINT,
        ZExt | UIToFP => Flags::NNEG,
        FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp | Select => Flags::FAST,
        _ => Flags::empty(),
    }
}

impl Writer<'_> {
    pub fn instruction(&mut self, op: OpPtr, opcode: Opcode) -> Result<()> {
        use Opcode::*;
        let ctx = self.ctx;
        if let Some(constant) = wavefold_dialects::Constant::of_op(ctx, op, opcode) {
            if is_only_immediate(ctx, op.result(ctx)) {
                return Ok(());
            }
            let result = self.name(op.result(ctx));
            return self.constant(result, &constant, op.result_type(ctx));
        }
        let text = match opcode {
            // The call that takes it reads it.
            Metadata => return Ok(()),
            DebugRecord => {
                self.lose_variables();
                return Ok(());
            }
            Aggregate => {
                let members: Vec<_> =
                    op.operands(ctx).into_iter().map(|member| self.name(member)).collect();
                let result = self.name(op.result(ctx));
                return self.aggregate(result, &members, op.result_type(ctx));
            }
            Call => return self.call(op),
            Alloca => self.alloca(op)?,
            Gep => self.gep(op)?,
            Load | Store | AtomicLoad | AtomicStore => self.load_or_store(op, opcode)?,
            AtomicRmw | AtomicCmpxchg => self.atomic_update(op)?,
            Fence => self.fence(op),
            _ if opcode.is_terminator() => self.terminator(op, opcode)?,
            _ => self.computation(op, opcode)?,
        };
        let result = op.value(ctx).map(|value| self.name(value));
        self.emit(result, text);
        Ok(())
    }

    fn computation(&mut self, op: OpPtr, opcode: Opcode) -> Result<String> {
        use Opcode::*;
        let ctx = self.ctx;
        let foreign = |writer: &Self| {
            let name = Operation::get_opid(op, ctx);
            writer.cannot_hold(format!("`{name}`: `convert-to-llvm` must run first"))
        };
        let (Some(result), Some(&first)) = (op.value(ctx), op.operands(ctx).first()) else {
            return Err(foreign(self));
        };
        let (all_flags, keyword) = (Flags::of(ctx, op, opcode), opcode.keyword());
        let flags = all_flags & held_flags(opcode);
        self.lose_flags(all_flags - flags, keyword);
        let mut entries = self.metadata_entries(&op.attachments(ctx), metadata::NONE);
        entries.extend(fast_math(flags));
        let attributes = dictionary(&entries);
        let overflow = format!(" overflow<{}>", flag_names(flags));
        let overflow = when(flags.intersects(Flags::NSW | Flags::NUW), &overflow);
        let qualifier = format!(" {}", flag_names(flags));
        let qualifier =
            when(flags.intersects(Flags::EXACT | Flags::DISJOINT | Flags::NNEG), &qualifier);

        let operands = op.operands(ctx);
        let names: Vec<_> = operands.iter().map(|operand| self.name(*operand)).collect();
        let (input, output) = (self.type_of(first)?, self.type_of(result)?);
        let all = list(&names);
        Ok(match (opcode, names.as_slice()) {
            _ if opcode.is_int_binary()
                || opcode.is_float_binary()
                || matches!(opcode, FNeg | Freeze) =>
            {
                format!("llvm.{keyword}{qualifier} {all}{overflow}{attributes} : {output}")
            }
            _ if opcode.is_cast() => {
                // `ptrtoint` gives the same bits, and only promises less.
                let keyword = if opcode == PtrToAddr { PtrToInt.keyword() } else { keyword };
                format!(
                    "llvm.{keyword}{qualifier} {all}{overflow}{attributes} : {input} to {output}"
                )
            }
            (ICmp, _) => {
                let predicate = op.icmp_predicate(ctx).disp(ctx).to_string().to_lowercase();
                format!("llvm.icmp \"{predicate}\" {all}{attributes} : {input}")
            }
            (FCmp, _) => {
                let predicate = op.fcmp_predicate(ctx).disp(ctx).to_string().to_lowercase();
                let escape = when(matches!(predicate.as_str(), "true" | "false"), "_");
                format!("llvm.fcmp \"{escape}{predicate}\" {all}{attributes} : {input}")
            }
            (Select, _) => format!("llvm.select {all}{attributes} : {input}, {output}"),
            (ExtractValue, [whole]) => {
                format!(
                    "llvm.extractvalue {whole}[{}]{attributes} : {input}",
                    list(op.value_indices(ctx))
                )
            }
            (InsertValue, [whole, part]) => {
                let path = list(op.value_indices(ctx));
                format!("llvm.insertvalue {part}, {whole}[{path}]{attributes} : {input}")
            }
            (ExtractElement, [vector, index]) => {
                let index_type = self.type_of(operands[1])?;
                format!(
                    "llvm.extractelement {vector}[{index} : {index_type}]{attributes} : {input}"
                )
            }
            (InsertElement, [vector, element, index]) => {
                let index_type = self.type_of(operands[2])?;
                format!(
                    "llvm.insertelement {element}, {vector}[{index} : {index_type}]{attributes} : {input}"
                )
            }
            (ShuffleVector, _) => {
                format!(
                    "llvm.shufflevector {all} [{}]{attributes} : {input}",
                    list(op.shuffle_mask(ctx))
                )
            }
            (VaArg, _) => format!("llvm.va_arg {all}{attributes} : ({input}) -> {output}"),
            _ => return Err(foreign(self)),
        })
    }
}
