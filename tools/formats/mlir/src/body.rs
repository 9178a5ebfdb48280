//! Blocks and the branches between them.

use std::fmt::Write;

use pliron::result::Result;
use wavefold_dialects::{Cfg, Edge, Md, edges, prelude::*, switch_cases};

use crate::{
    constants::integer,
    locations::input_location,
    metadata,
    syntax::{dictionary, enclosed, list},
    writer::Writer,
};

impl Writer<'_> {
    /// Blocks that no path reaches are left out: they may break rules that MLIR's translation needs.
    pub fn function_body(&mut self, function: Function) -> Result<()> {
        let cfg = Cfg::new(self.ctx, function);
        let reachable =
            |block: &BlockPtr| cfg.number(*block).is_some_and(|at| cfg.dominators.is_reachable(at));
        let blocks: Vec<_> = function.blocks(self.ctx).into_iter().filter(reachable).collect();
        self.scope.blocks = blocks.iter().copied().zip(0..).collect();
        for (number, block) in blocks.into_iter().enumerate() {
            if number > 0 {
                self.block_header(block, number)?;
            }
            self.block_ops(block)?;
        }
        Ok(())
    }

    fn block_header(&mut self, block: BlockPtr, number: usize) -> Result<()> {
        let mut arguments = Vec::new();
        for (index, argument) in block.arguments(self.ctx).into_iter().enumerate() {
            let phi = block.phi(self.ctx, index);
            self.lose_flags(phi.flags, "phi");
            let mut spelling = format!("{}: {}", self.name(argument), self.type_of(argument)?);
            for (kind, node) in phi.attachments.iter() {
                match kind {
                    "dbg" => {
                        spelling.extend(self.debug_node(node).map(|alias| format!(" loc({alias})")))
                    }
                    _ => self.lose(format!("`!{kind}` metadata")),
                }
            }
            arguments.push(spelling);
        }
        _ = writeln!(self.out, "  ^bb{number}{}:", enclosed("(", &arguments, ")"));
        Ok(())
    }

    pub fn block_ops(&mut self, block: BlockPtr) -> Result<()> {
        for op in block.ops(self.ctx) {
            let opcode = op.opcode(self.ctx);
            self.origin = op.location(self.ctx);
            self.location_suffix = match opcode.is_literal() {
                true => String::new(),
                false => format!(" loc({})", self.location_of(op)),
            };
            self.instruction(op, opcode)?;
        }
        Ok(())
    }

    fn location_of(&mut self, op: OpPtr) -> String {
        if !self.scope.has_debug_info {
            return input_location(self.ctx, &self.origin);
        }
        let alias = op.debug_location(self.ctx).and_then(|node| self.debug_node(&Md::Ref(node)));
        alias.as_deref().unwrap_or("unknown").into()
    }

    fn successor(&mut self, operands: &[Value], edge: &Edge) -> Result<String> {
        let number = self.scope.blocks[&edge.target];
        Ok(match &operands[edge.operands.clone()] {
            [] => format!("^bb{number}"),
            passed => format!("^bb{number}({} : {})", self.names(passed), self.types_of(passed)?),
        })
    }

    pub fn terminator(&mut self, op: OpPtr, opcode: Opcode) -> Result<String> {
        let (ctx, operands) = (self.ctx, op.operands(self.ctx));
        let targets: Vec<_> = edges(ctx, op)
            .iter()
            .map(|edge| self.successor(&operands, edge))
            .collect::<Result<_>>()?;
        let kinds = match opcode {
            Opcode::Br => metadata::BRANCH,
            Opcode::CondBr => metadata::COND_BRANCH,
            Opcode::Switch => metadata::SWITCH,
            _ => metadata::NONE,
        };
        let attributes = dictionary(&self.metadata_entries(&op.attachments(ctx), kinds));
        Ok(match (opcode, operands.as_slice()) {
            (Opcode::Br, _) => format!("llvm.br {}{attributes}", targets[0]),
            (Opcode::CondBr, [condition, ..]) => {
                format!("llvm.cond_br {}, {}{attributes}", self.name(*condition), list(targets))
            }
            (Opcode::Switch, [selector, ..]) => {
                let ty = self.type_of(*selector)?;
                if selector.get_type(ctx).bits(ctx) > Some(64) {
                    return Err(self.cannot_hold(format!("a `switch` on `{ty}`")));
                }
                let cases = switch_cases(ctx, op).into_iter().zip(&targets[1..]);
                let cases =
                    list(cases.map(|(value, target)| format!("{}: {target}", integer(&value))));
                format!(
                    "llvm.switch {} : {ty}, {} [{cases}]{attributes}",
                    self.name(*selector),
                    targets[0]
                )
            }
            (Opcode::Return, [value]) => {
                format!("llvm.return{attributes} {} : {}", self.name(*value), self.type_of(*value)?)
            }
            (Opcode::Return, _) => format!("llvm.return{attributes}"),
            _ => format!("llvm.unreachable{attributes}"),
        })
    }
}
