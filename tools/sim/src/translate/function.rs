//! Blocks, phis and terminators.

use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::prelude::*;
use wavefold_dialects::{edges, switch_cases};

use super::emitter::Supported;
use super::free_ops::is_free;
use super::harmless_loads::first_guesses;
use super::translator::Translator;
use super::whole_wave::enable_all_lanes;
use crate::fault::FaultKind;
use crate::incident::Site;
use crate::program::{self, Action, Block, Edge, Exit, Manner, Order, Reg, Stop};
use crate::shape::{Part, words};

impl Translator<'_> {
    pub(super) fn function(&mut self, function: Function) -> Result<program::Function, String> {
        let ctx = self.ctx;
        let symbol = self.module.symbol(&function.identifier(ctx));
        let name = symbol.map(|symbol| symbol.name.to_string()).unwrap_or_default();
        let sources = function.blocks(ctx);
        if sources.is_empty() {
            return Ok(program::Function { name, ..Default::default() });
        }
        let high_bits = function.attribute(ctx, "amdgpu-32bit-address-high-bits");
        self.casts.constant32_high_bits =
            high_bits.and_then(|text| parse_integer(&text)).unwrap_or(0);
        self.guesses = first_guesses(ctx, function);
        self.emitter.register_count = 0;
        self.emitter.instructions.clear();

        let numbers: FxHashMap<BlockPtr, usize> = sources.iter().copied().zip(0..).collect();
        let successors = |block: &BlockPtr| {
            let mut targets: Vec<_> = edges(ctx, block.terminator(ctx))
                .iter()
                .map(|edge| numbers[&edge.target])
                .collect();
            // A switch tries its cases before its default.
            if block.terminator(ctx).opcode(ctx) == Opcode::Switch {
                targets.rotate_left(1);
            }
            targets
        };
        let order = Order::new(&sources.iter().map(successors).collect::<Vec<_>>());
        for argument in sources.iter().flat_map(|block| block.arguments(ctx)) {
            if let Ok(shape) = self.shape(argument.get_type(ctx)) {
                self.values.insert(argument, self.emitter.fresh_parts(&shape.scalars));
            }
        }
        let parameters = function
            .parameters(ctx)
            .into_iter()
            .filter_map(|parameter| self.values.get(&parameter));
        let parameters = parameters.flat_map(|parts| words(parts)).collect();
        self.locate(function.0);
        if let Err(what) = self.copy_by_value_parameters(function) {
            self.emitter.fault(FaultKind::Unsupported(what));
        }

        // In this order each value is defined before it is used. Blocks that it lacks never run.
        sources.iter().for_each(|_| _ = self.new_block());
        for stop in &order.stops {
            if let Stop::Block(index) = *stop {
                self.open = index;
                let terminator = self.ops_before_the_last(sources[index]);
                let exit = self.exit(terminator, &numbers);
                self.close(exit.unwrap_or_else(|what| Exit::Fault(FaultKind::Unsupported(what))));
            }
        }
        let mut blocks = std::mem::take(&mut self.blocks);
        enable_all_lanes(&mut blocks);
        // Ops with regions have added blocks.
        let targets = |block: &Block| match &block.exit {
            Exit::Branch { edges, .. } => edges.iter().map(|edge| edge.target).collect(),
            _ => Vec::new(),
        };
        let order = Order::new(&blocks.iter().map(targets).collect::<Vec<_>>());
        Ok(program::Function {
            name,
            parameters,
            register_count: self.emitter.register_count as usize,
            blocks,
            order,
        })
    }

    fn copy_by_value_parameters(&mut self, function: Function) -> Supported<()> {
        let signature = function.signature(self.ctx);
        for (index, parameter) in function.parameters(self.ctx).into_iter().enumerate() {
            let Some(ty) = signature.param(index).type_of("byval") else { continue };
            let (size, align) = self.size_and_align(ty)?;
            let original = self.part(parameter)?;
            let (copy, count, length) = (
                self.emitter.fresh(original.scalar),
                self.emitter.constant(1),
                self.emitter.constant(size),
            );
            let align = signature.param(index).number("align").unwrap_or(align);
            self.emitter.push(Action::Alloca { result: copy.reg(), count, size, align });
            let (to, from) = (
                self.emitter.pointer(&copy, self.casts)?,
                self.emitter.pointer(&original, self.casts)?,
            );
            self.emitter.push(Action::CopyBytes {
                to: (to, Manner::PLAIN),
                from: (from, Manner::PLAIN),
                length,
            });
            self.values.insert(parameter, vec![copy]);
        }
        Ok(())
    }

    pub(super) fn new_block(&mut self) -> usize {
        let (instructions, exit) = (Vec::new(), Exit::Return(Vec::new()));
        self.blocks.push(Block {
            instructions,
            exit,
            exit_site: Site::default(),
            counted: Vec::new(),
        });
        self.blocks.len() - 1
    }

    /// Ends the open block, at the op that was located last.
    pub(super) fn close(&mut self, exit: Exit) {
        self.blocks[self.open] = Block {
            instructions: std::mem::take(&mut self.emitter.instructions),
            exit,
            exit_site: self.emitter.site,
            counted: std::mem::take(&mut self.counted),
        };
    }

    /// Translates them, then locates the last and gives it.
    pub(super) fn ops_before_the_last(&mut self, block: BlockPtr) -> OpPtr {
        let (ctx, mut ops) = (self.ctx, block.ops(self.ctx));
        let last = ops.pop().expect("a verified block is not empty");
        for op in ops {
            let opcode = op.opcode(ctx);
            if opcode.is_annotation() {
                continue;
            }
            self.locate(op);
            let is_constant = opcode.is_literal()
                || opcode == Opcode::Aggregate
                || op.flags(ctx).contains(Flags::CONSTANT_EXPR);
            self.emitter.is_instruction = !is_constant && !is_free(ctx, op, opcode);
            if let Err(what) = self.op(op, opcode) {
                // A constant is no instruction, and may stand far from the lanes that need it.
                if is_constant {
                    self.unsupported_constants.insert(op.result(ctx), what);
                } else {
                    self.emitter.fault(FaultKind::Unsupported(what));
                }
            }
            self.counted.extend(self.emitter.is_instruction.then_some(self.emitter.site));
        }
        self.locate(last);
        last
    }

    /// Makes `op` the source of the next instructions, and checks the operands said to be uniform.
    pub(super) fn locate(&mut self, op: OpPtr) {
        self.emitter.site = Site(self.sites.len() as u32);
        self.sites.push((op, self.current));
        for (load, unless) in self.needs.remove(&op).unwrap_or_default() {
            let unless =
                unless.and_then(|(condition, value)| match &self.values.get(&condition)?[..] {
                    [condition] => Some((condition.reg(), value)),
                    _ => None,
                });
            self.emitter.push(Action::Use { load, unless });
        }
        let Some(is_uniform) = self.uniform_uses else { return };
        for (operand, value) in op
            .operands(self.ctx)
            .into_iter()
            .enumerate()
            .filter(|&(index, _)| is_uniform(op, index))
        {
            for value in words(self.values.get(&value).map_or(&[], Vec::as_slice)) {
                if matches!(value, Reg::Local(_)) {
                    self.emitter.push(Action::RequireUniform { value, operand });
                }
            }
        }
    }

    fn exit(&mut self, op: OpPtr, numbers: &FxHashMap<BlockPtr, usize>) -> Supported<Exit> {
        let (ctx, operands) = (self.ctx, op.operands(self.ctx));
        let mut ways = Vec::new();
        for edge in edges(ctx, op) {
            let phis = self.all_parts(&edge.target.arguments(ctx))?.concat();
            let values = self.all_parts(&operands[edge.operands])?.concat();
            ways.push(self.edge(numbers[&edge.target], &phis, &values));
        }
        let (selector, cases) = match op.opcode(ctx) {
            Opcode::Br => (None, Vec::new()),
            Opcode::CondBr => (Some(self.part(operands[0])?.reg()), vec![1]),
            Opcode::Switch => {
                let selector = self.part(operands[0])?;
                let all = crate::arithmetic::low_bits(selector.narrow_width()?);
                ways.rotate_left(1);
                (
                    Some(selector.reg()),
                    switch_cases(ctx, op).iter().map(|case| case.to_u64() & all).collect(),
                )
            }
            Opcode::Return => return Ok(Exit::Return(words(&self.all_parts(&operands)?.concat()))),
            Opcode::Unreachable => {
                return Ok(Exit::Fault(FaultKind::UndefinedBehavior(
                    "`unreachable` is reached".into(),
                )));
            }
            _ => return Err(self.op_name(op)),
        };
        Ok(Exit::Branch { selector, cases, edges: ways })
    }

    /// Phis change all at once, so a source that is also a target is first set aside.
    pub(super) fn edge(&mut self, target: usize, phis: &[Part], values: &[Part]) -> Edge {
        let (targets, sources) = (words(phis), words(values));
        let overwritten: FxHashSet<Reg> = targets.iter().copied().collect();
        let (mut set_aside, mut copies) = (Vec::new(), Vec::new());
        for (to, mut from) in targets.into_iter().zip(sources).filter(|(to, from)| to != from) {
            if overwritten.contains(&from) {
                let spare = self.emitter.register();
                set_aside.push((spare, std::mem::replace(&mut from, spare)));
            }
            copies.push((to, from));
        }
        set_aside.append(&mut copies);
        Edge { target, copies: set_aside }
    }

    pub(super) fn parts(&mut self, value: Value) -> Supported<Vec<Part>> {
        if let Some(parts) = self.values.get(&value) {
            return Ok(parts.clone());
        }
        if let Some(what) = self.unsupported_constants.get(&value) {
            return Err(what.clone());
        }
        // Its op has faulted, so no lane gets here.
        let shape = self.shape(value.get_type(self.ctx))?;
        Ok(shape.scalars.iter().map(|&scalar| self.emitter.poison(scalar)).collect())
    }

    pub(super) fn part(&mut self, value: Value) -> Supported<Part> {
        self.parts(value)?.pop().ok_or_else(|| "an operand that is no scalar".into())
    }

    pub(super) fn all_parts(&mut self, values: &[Value]) -> Supported<Vec<Vec<Part>>> {
        values.iter().map(|&value| self.parts(value)).collect()
    }
}

fn parse_integer(text: &str) -> Option<u64> {
    text.strip_prefix("0x")
        .map_or(text.parse(), |digits| u32::from_str_radix(digits, 16))
        .ok()
        .map(u64::from)
}
