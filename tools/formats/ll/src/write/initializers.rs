//! Initializers that ops compute. LLVM has no constant `insertvalue`, so those are folded.

use pliron::{linked_list::ContainsLinkedList, result::Result, r#type::TypeHandle, value::Value};
use rustc_hash::FxHashMap;
use wavefold_dialects::{BlockPtr, Constant, OpExt, OpPtr, Opcode, TypeExt, ValueExt};

use super::printer::Printer;

/// An aggregate, opened up as far as something was inserted into it.
#[derive(Clone)]
enum Tree {
    Value(Value),
    Constant(Constant),
    Members(Vec<Tree>),
}

type Trees = FxHashMap<Value, Tree>;

/// The most members that a `zeroinitializer` is spelled out into.
const OPENED_MEMBERS: u64 = 1 << 24;

impl Printer<'_> {
    /// Spells every value of the block.
    pub(super) fn define_initializer(&mut self, block: BlockPtr) -> Result<()> {
        let (ctx, mut trees) = (self.ctx, Trees::default());
        for op in block.deref(ctx).iter(ctx) {
            match op.opcode(ctx) {
                Opcode::Return => {}
                Opcode::InsertValue => {
                    if self.fold_insertion(op, &mut trees).is_none() {
                        self.fail("this `insertvalue` cannot be folded into a constant".into());
                    }
                }
                opcode if self.define_if_constant(op, opcode, true) => {}
                _ => self.refuse(op),
            }
            self.check(op)?;
        }
        Ok(())
    }

    fn fold_insertion(&mut self, op: OpPtr, trees: &mut Trees) -> Option<()> {
        let ctx = self.ctx;
        let (result, ty) = (op.result(ctx), op.result_type(ctx));
        let mut tree = Tree::Value(op.operand(ctx, 0));
        let (mut place, mut reached) = (&mut tree, ty);
        for index in op.value_indices(ctx) {
            place = self.open(place, reached, trees)?.get_mut(index as usize)?;
            reached = reached.member(ctx, index.into())?;
        }
        *place = Tree::Value(op.operand(ctx, 1));
        // Spelling each link of a chain would take quadratic time.
        let extends =
            |user: OpPtr| user.opcode(ctx) == Opcode::InsertValue && user.operand(ctx, 1) != result;
        if !result.users(ctx).into_iter().all(extends) {
            self.define_constant(result, ty, |this| this.tree(ty, &tree));
        }
        trees.insert(result, tree);
        Some(())
    }

    fn open<'t>(
        &self,
        tree: &'t mut Tree,
        ty: TypeHandle,
        trees: &mut Trees,
    ) -> Option<&'t mut Vec<Tree>> {
        let ctx = self.ctx;
        if let Tree::Value(value) = *tree {
            let folded = if value.num_uses(ctx) == 1 {
                trees.remove(&value)
            } else {
                trees.get(&value).cloned()
            };
            let listed = || {
                Some(
                    value
                        .defined_by(ctx, Opcode::Aggregate)?
                        .operands(ctx)
                        .into_iter()
                        .map(Tree::Value)
                        .collect(),
                )
            };
            *tree = folded
                .or_else(|| listed().map(Tree::Members))
                .or_else(|| Constant::of(ctx, value).map(Tree::Constant))?;
        }
        if let Tree::Constant(constant) = tree {
            if ty.member(ctx, OPENED_MEMBERS).is_some() {
                return None;
            }
            let indices = (0..).take_while(|index| ty.member(ctx, *index as u64).is_some());
            *tree = Tree::Members(
                indices
                    .map(|index| constant.member(index).map(Tree::Constant))
                    .collect::<Option<_>>()?,
            );
        }
        if let Tree::Members(members) = tree { Some(members) } else { None }
    }

    fn tree(&mut self, ty: TypeHandle, tree: &Tree) {
        match tree {
            Tree::Value(value) => self.value(*value),
            Tree::Constant(constant) => self.constant(ty, constant),
            Tree::Members(members) => self.aggregate(ty, members.iter(), Self::tree),
        };
    }
}
