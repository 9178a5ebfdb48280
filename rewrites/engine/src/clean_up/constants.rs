//! One op for each constant, at the start of its function.

use std::collections::hash_map::Entry;

use pliron::{
    attribute::AttrObj,
    builtin::op_interfaces::{IsolatedFromAboveInterface, SymbolOpInterface},
    context::Context,
    irbuild::rewriter::{IRRewriter, Rewriter},
    linked_list::{ContainsLinkedList, LinkedList},
    op::op_impls,
    operation::Operation,
    r#type::TypeHandle,
};
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::{BlockPtr, Constant, OpExt, OpPtr};

use super::fold::{constant_of, is_constant};
use crate::worklist::Touched;

/// Whether the op's regions cannot use the values around it.
pub(crate) fn is_isolated(ctx: &Context, op: OpPtr) -> bool {
    let op = Operation::get_op_dyn(op, ctx);
    op_impls::<dyn IsolatedFromAboveInterface>(&*op) || op_impls::<dyn SymbolOpInterface>(&*op)
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Known(Constant),
    Foreign(Option<AttrObj>),
}

pub(crate) struct Constants {
    root: OpPtr,
    /// The first blocks whose leading constants are in `pool`.
    homes: FxHashSet<BlockPtr>,
    pool: FxHashMap<(BlockPtr, TypeHandle, Key), OpPtr>,
    pooled: FxHashSet<OpPtr>,
}

impl Constants {
    pub fn new(root: OpPtr) -> Self {
        let (homes, pool, pooled) = Default::default();
        Self { root, homes, pool, pooled }
    }

    /// Moves a constant to its home, or gives its users an equal one there. Says whether it did.
    pub fn share(&mut self, ctx: &Context, op: OpPtr, rewriter: &mut IRRewriter<Touched>) -> bool {
        let home = self.home(ctx, op);
        if self.homes.insert(home) {
            let ops = home.deref(ctx).iter(ctx);
            for leading in ops.take_while(|op| is_constant(ctx, *op, op.opcode(ctx))) {
                if let Entry::Vacant(place) = self.pool.entry(key(ctx, home, leading)) {
                    self.pooled.insert(*place.insert(leading));
                }
            }
        }
        if self.pooled.contains(&op) {
            return false;
        }
        let shared = self.pool.entry(key(ctx, home, op)).or_insert(op);
        if !rewriter.get_listener().is_alive(ctx, *shared) {
            *shared = op;
        }
        self.pooled.insert(*shared);
        // Even one that was there moves, since a rewrite may have built before it.
        if shared.block(ctx) != home || shared.deref(ctx).get_prev().is_some() {
            shared.unlink(ctx);
            shared.insert_at_front(home, ctx);
        }
        rewriter.replace_value_uses_with(ctx, op.result(ctx), shared.result(ctx));
        true
    }

    fn home(&self, ctx: &Context, mut op: OpPtr) -> BlockPtr {
        loop {
            let region = op.deref(ctx).get_parent_region(ctx).expect("the op is inside the root");
            op = region.deref(ctx).get_parent_op();
            if op == self.root || op.deref(ctx).get_parent_block().is_none() || is_isolated(ctx, op)
            {
                return region.deref(ctx).get_head().expect("the region holds an op");
            }
        }
    }
}

fn key(ctx: &Context, home: BlockPtr, op: OpPtr) -> (BlockPtr, TypeHandle, Key) {
    let foreign = || Key::Foreign(constant_of(ctx, op.result(ctx)));
    let known = Constant::of_op(ctx, op, op.opcode(ctx));
    (home, op.result_type(ctx), known.map_or_else(foreign, Key::Known))
}
