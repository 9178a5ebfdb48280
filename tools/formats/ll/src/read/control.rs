//! Phis and terminators. A phi's inputs are operands of branches, so those are made last.

use pliron::{
    basic_block::BasicBlock, builtin::attributes::IntegerAttr, op::Op, r#type::TypedHandle,
    value::Value,
};
use pliron_llvm::ops::{BrOp, CondBrOp, SwitchCase, SwitchOp};
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::{
    BlockExt, BlockPtr, Constant, Flags, OpPtr, Opcode, Phi, TypeExt, TypeKind,
};

use super::{
    locals::given_name,
    parser::Parser,
    state::{Operand, PhiInputs, Simple, Terminator},
};
use crate::{
    error::{Parsed, Position},
    syntax::{Kind, Token},
};

/// All the edges from one block to another.
#[derive(Default)]
struct Edges {
    count: usize,
    /// The inputs that the latest phi has for them.
    inputs: usize,
    arguments: Vec<Value>,
}

type EdgeMap = FxHashMap<(BlockPtr, BlockPtr), Edges>;

impl<'a> Parser<'a> {
    pub(super) fn phi(&mut self, block: BlockPtr, first: Token<'a>) -> Parsed<()> {
        let (flags, ty, mut inputs) = (self.flags(Flags::FAST), self.value_type()?, Vec::new());
        while if inputs.is_empty() { self.at(b'[') } else { self.more_operands() } {
            self.expect(b'[')?;
            let value = self.value(ty)?;
            self.expect(b',')?;
            let (name, from) = self.block_name()?;
            self.expect(b']')?;
            inputs.push((value, name, from));
        }
        let name =
            given_name(Some(first).filter(|first| first.kind == Kind::Local)).unwrap_or_default();
        let phi = Phi { name, flags, attachments: self.trailing_attachments()? };
        let index = BasicBlock::push_argument(block, self.ctx, ty);
        block.set_phi(self.ctx, index, phi);
        self.flow.phis.push(PhiInputs { block, index, position: first.position, inputs });
        let value = block.deref(self.ctx).get_argument(index);
        self.define_value(first, Operand { value, ty })
    }

    fn target(&mut self) -> Parsed<BlockPtr> {
        self.expect_word("label")?;
        Ok(self.block_name()?.1)
    }

    pub(super) fn terminator(
        &mut self,
        block: BlockPtr,
        opcode: Opcode,
        position: Position,
    ) -> Parsed<()> {
        let (targets, cases, attachments) = Default::default();
        let mut end =
            Terminator { block, opcode, position, operand: None, targets, cases, attachments };
        match opcode {
            Opcode::Return => {
                let result = self.flow.result.expect("the header is read");
                self.expect_type(result)?;
                if result.kind(self.ctx) != TypeKind::Void {
                    end.operand = Some(self.value(result)?);
                }
            }
            Opcode::Br if self.at_word("label") => end.targets.push(self.target()?),
            Opcode::Br => {
                let boolean = self.simple(Simple::Int(1));
                self.expect_type(boolean)?;
                (end.opcode, end.operand) = (Opcode::CondBr, Some(self.value(boolean)?));
                for _ in 0..2 {
                    self.expect(b',')?;
                    end.targets.push(self.target()?);
                }
            }
            Opcode::Switch => self.switch(&mut end)?,
            _ => {}
        }
        end.attachments = self.trailing_attachments()?;
        self.flow.terminators.push(end);
        Ok(())
    }

    fn switch(&mut self, end: &mut Terminator) -> Parsed<()> {
        let (position, Operand { value, ty }) = (self.position(), self.operand()?);
        let Ok(integer) = TypedHandle::from_handle(ty, self.ctx) else {
            fail!(position, "`switch` needs an integer, not {}", self.spell(ty));
        };
        end.operand = Some(value);
        self.expect(b',')?;
        end.targets.push(self.target()?);
        self.expect(b'[')?;
        let mut seen = FxHashSet::default();
        while !self.eat(b']') {
            self.expect_type(ty)?;
            let token = self.next;
            let Constant::Int(case) = self.literal(ty)? else {
                fail!(token.position, "a case must be a number")
            };
            ensure!(seen.insert(case.clone()), token.position, "the case {token} is repeated");
            end.cases.push(IntegerAttr::new(integer, case));
            self.expect(b',')?;
            end.targets.push(self.target()?);
        }
        Ok(())
    }

    /// Ends each block with its terminator.
    pub(super) fn connect_blocks(&mut self, entry: BlockPtr) -> Parsed<()> {
        let (mut edges, mut arrivals) =
            (EdgeMap::default(), FxHashMap::<BlockPtr, usize>::default());
        for end in &self.flow.terminators {
            for &target in &end.targets {
                ensure!(target != entry, end.position, "nothing may branch to the first block");
                if target.deref(self.ctx).get_num_arguments() > 0 {
                    edges.entry((end.block, target)).or_default().count += 1;
                    *arrivals.entry(target).or_default() += 1;
                }
            }
        }
        for phi in &self.flow.phis {
            self.pass_inputs(phi, &mut edges)?;
            let (inputs, wanted) =
                (phi.inputs.len(), arrivals.get(&phi.block).copied().unwrap_or(0));
            ensure!(
                inputs == wanted,
                phi.position,
                "this phi has inputs for {inputs} of the {wanted} edges into its block"
            );
        }
        for mut end in std::mem::take(&mut self.flow.terminators) {
            let op = self.create_terminator(&mut end, &edges);
            self.locate(op, end.position);
            self.attach(op, end.attachments);
            op.insert_at_back(end.block, self.ctx);
        }
        Ok(())
    }

    fn pass_inputs(&self, phi: &PhiInputs, edges: &mut EdgeMap) -> Parsed<()> {
        for &(value, name, from) in &phi.inputs {
            let Some(edges) = edges.get_mut(&(from, phi.block)) else {
                fail!(name.position, "{name} does not branch to the block of this phi");
            };
            let value = self.locals.settled(value);
            if edges.arguments.len() == phi.index {
                edges.arguments.push(value);
                edges.inputs = 0;
            }
            edges.inputs += 1;
            ensure!(
                edges.inputs <= edges.count,
                name.position,
                "this phi has more inputs from {name} than there are edges"
            );
            ensure!(
                edges.arguments[phi.index] == value,
                name.position,
                "this phi has different inputs from {name}"
            );
        }
        Ok(())
    }

    fn create_terminator(&mut self, end: &mut Terminator, edges: &EdgeMap) -> OpPtr {
        let (from, targets, operand) =
            (end.block, &end.targets, end.operand.map(|value| self.locals.settled(value)));
        let passed = |target: BlockPtr| {
            edges.get(&(from, target)).map_or_else(Vec::new, |edges| edges.arguments.clone())
        };
        match (end.opcode, operand) {
            (Opcode::Br, _) => BrOp::new(self.ctx, targets[0], passed(targets[0])).get_operation(),
            (Opcode::CondBr, Some(condition)) => CondBrOp::new(
                self.ctx,
                condition,
                targets[0],
                passed(targets[0]),
                targets[1],
                passed(targets[1]),
            )
            .get_operation(),
            (Opcode::Switch, Some(condition)) => {
                let case = |(value, &dest)| SwitchCase { value, dest, dest_opds: passed(dest) };
                let cases = end.cases.drain(..).zip(&targets[1..]).map(case).collect();
                SwitchOp::new(self.ctx, condition, targets[0], passed(targets[0]), cases)
                    .get_operation()
            }
            _ => end.opcode.create(self.ctx, Vec::new(), operand.into_iter().collect()),
        }
    }
}
