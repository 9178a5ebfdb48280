//! The state of matching at one op, which all rules that are tried there share.

use std::{
    any::TypeId,
    cell::{Cell, OnceCell, RefCell},
    fmt::Display,
};

use pliron::{context::Context, value::Value};
use wavefold_dialects::{OpPtr, op_type};

use crate::miss::Miss;

/// A value, and the op whose first result it is. The root may lack the former.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub value: Option<Value>,
    pub op: Option<(OpPtr, TypeId)>,
}

impl Node {
    fn operand(ctx: &Context, op: OpPtr, index: usize) -> Option<Self> {
        let value = op.deref(ctx).operands().nth(index)?;
        let op = value.defining_op().filter(|op| op.deref(ctx).get_result(0) == value);
        Some(Self { value: Some(value), op: op.map(|op| (op, op_type(ctx, op))) })
    }
}

pub(crate) struct Search<'c> {
    pub ctx: &'c Context,
    pub op: OpPtr,
    op_type: TypeId,
    operands: [OnceCell<Option<Node>>; 3],
    explains: Cell<bool>,
    /// How many matchers have said yes on the way to the present one.
    progress: Cell<u32>,
    /// Why the attempt that got furthest failed.
    furthest: RefCell<Option<(u32, String)>>,
}

impl<'c> Search<'c> {
    pub fn new(ctx: &'c Context, op: OpPtr, op_type: TypeId) -> Self {
        let (operands, explains, progress, furthest) = Default::default();
        Self { ctx, op, op_type, operands, explains, progress, furthest }
    }

    /// Starts on a rule.
    pub fn root(&self, explains: bool) -> Part<'_> {
        self.explains.set(explains);
        self.furthest.take();
        let value = self.op.deref(self.ctx).results().next();
        Part { search: self, node: Node { value, op: Some((self.op, self.op_type)) }, above: None }
    }

    pub fn miss(&self) -> Miss {
        self.furthest.take().map_or_else(Miss::unrelated, |(_, reason)| Miss::new(reason))
    }
}

/// The place that a matcher looks at.
pub(crate) struct Part<'p> {
    pub search: &'p Search<'p>,
    pub node: Node,
    /// The part whose operand this is, and which.
    above: Option<(&'p Part<'p>, usize)>,
}

impl Part<'_> {
    /// Runs `look` on one operand.
    pub fn at(&self, index: usize, look: &mut dyn FnMut(&Part) -> bool) -> bool {
        let find = || Node::operand(self.search.ctx, self.node.op?.0, index);
        let node = match self.search.operands.get(index).filter(|_| self.above.is_none()) {
            Some(known) => *known.get_or_init(find),
            None => find(),
        };
        match node {
            Some(node) => look(&Part { search: self.search, node, above: Some((self, index)) }),
            None => self.fails(format_args!("has no operand {index}")),
        }
    }

    /// Goes on with the rest of the rule.
    pub fn passes(&self, rest: impl FnOnce() -> bool) -> bool {
        let progress = &self.search.progress;
        progress.set(progress.get() + 1);
        let found = rest();
        progress.set(progress.get() - 1);
        found
    }

    /// Says what is wrong with this part.
    pub fn fails(&self, complaint: impl Display) -> bool {
        self.refuses(|| format!("{} {complaint}", self.name()))
    }

    pub fn refuses(&self, reason: impl FnOnce() -> String) -> bool {
        let Search { explains, progress, furthest, .. } = self.search;
        if explains.get() && furthest.borrow().as_ref().is_none_or(|far| far.0 < progress.get()) {
            furthest.replace(Some((progress.get(), reason())));
        }
        false
    }

    fn name(&self) -> String {
        match self.above {
            None => "it".into(),
            Some((Part { above: None, .. }, index)) => format!("operand {index}"),
            Some((above, index)) => format!("operand {index} of {}", above.name()),
        }
    }
}
