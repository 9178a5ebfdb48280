//! The place where a rewrite puts new ops.

use pliron::{
    attribute::AttrObj,
    context::{Context, Ptr},
    dict_key,
    irbuild::{inserter::OpInsertionPoint, rewriter::Rewriter},
    location::Location,
    operation::Operation,
    r#type::Typed,
    value::Value,
};
use rustc_hash::FxHashSet;

dict_key!(
    /// The attribute that, like the location, passes from a root to the ops that replace it.
    ATTR_KEY_DEBUG_LOCATION,
    "wavefold_debug_location"
);

/// A context, a rewriter, and the location that new ops get.
///
/// Dialects add helpers that return values as extension traits.
#[non_exhaustive]
pub struct Builder<'a> {
    /// The context that owns the IR.
    pub ctx: &'a mut Context,
    /// The rewriter, which tells the driver of every change made through it.
    pub rewriter: &'a mut dyn Rewriter,
    location: Location,
    debug_location: Option<AttrObj>,
}

impl<'a> Builder<'a> {
    /// Builds at the rewriter's insertion point, with an unknown location.
    pub fn new(ctx: &'a mut Context, rewriter: &'a mut dyn Rewriter) -> Self {
        Self { ctx, rewriter, location: Location::Unknown, debug_location: None }
    }

    /// Builds just before `op`, with its location.
    pub fn before(
        ctx: &'a mut Context,
        rewriter: &'a mut dyn Rewriter,
        op: Ptr<Operation>,
    ) -> Self {
        let mut builder = Self::new(ctx, rewriter);
        builder.move_to(OpInsertionPoint::BeforeOperation(op));
        builder.locate_as(op);
        builder
    }

    /// Moves the insertion point, and keeps the location.
    pub fn move_to(&mut self, point: OpInsertionPoint) {
        self.rewriter.set_insertion_point(point);
    }

    /// Gives later ops the location of `op`.
    pub fn locate_as(&mut self, op: Ptr<Operation>) {
        let op = op.deref(self.ctx);
        self.location = op.loc().clone();
        self.debug_location = op.attributes.0.get(&ATTR_KEY_DEBUG_LOCATION).cloned();
    }

    /// Gives later ops this location.
    pub fn locate_at(&mut self, location: Location) {
        self.location = location;
        self.debug_location = None;
    }

    /// The location that new ops get.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Locates a new op and inserts it after those built so far.
    pub fn append(&mut self, op: Ptr<Operation>) -> Ptr<Operation> {
        {
            let mut op = op.deref_mut(self.ctx);
            op.set_loc(self.location.clone());
            if let Some(debug_location) = &self.debug_location {
                op.attributes.0.insert(ATTR_KEY_DEBUG_LOCATION.clone(), debug_location.clone());
            }
        }
        self.rewriter.append_operation(self.ctx, op);
        op
    }

    /// Appends an op with one result, and returns that.
    pub fn append_value(&mut self, op: Ptr<Operation>) -> Value {
        self.append(op).deref(self.ctx).get_result(0)
    }

    /// Erases an op whose results are unused.
    pub fn erase(&mut self, op: Ptr<Operation>) {
        self.step_off(op);
        self.rewriter.erase_operation(self.ctx, op);
    }

    /// Replaces the results of `op` and erases it.
    pub fn replace_results(&mut self, op: Ptr<Operation>, values: Vec<Value>) {
        self.step_off(op);
        for (index, new) in values.iter().enumerate() {
            // The rewriter replaces the use that is left, and so tells the driver of the user.
            let old = op.deref(self.ctx).get_result(index);
            replace_repeated_uses(self.ctx, old, *new);
        }
        self.rewriter.replace_operation_with_values(self.ctx, op, values);
    }

    /// Keeps the insertion point valid when the op that anchors it goes.
    fn step_off(&mut self, op: Ptr<Operation>) {
        use OpInsertionPoint::{AfterOperation, AtBlockStart, BeforeOperation, Unset};
        use pliron::linked_list::LinkedList;

        if let BeforeOperation(anchor) | AfterOperation(anchor) =
            self.rewriter.get_insertion_point()
            && anchor == op
        {
            let point = {
                let op = op.deref(self.ctx);
                let start = op.get_parent_block().map_or(Unset, AtBlockStart);
                op.get_prev().map_or(start, AfterOperation)
            };
            self.move_to(point);
        }
    }
}

/// Gives `new` all but one of the uses that each wide op makes of `old`. pliron would search the
/// operands for each of them, and a `switch` may have thousands.
pub(crate) fn replace_repeated_uses(ctx: &Context, old: Value, new: Value) {
    const MANY: usize = 64;
    if old.num_uses(ctx) < MANY || old.get_type(ctx) != new.get_type(ctx) {
        return;
    }
    let mut seen = FxHashSet::default();
    for user in old.uses(ctx).into_iter().map(|r#use| r#use.user_op()) {
        if user.deref(ctx).get_num_operands() >= MANY && seen.insert(user) {
            let places = Vec::from_iter(user.deref(ctx).operands())
                .into_iter()
                .enumerate()
                .filter(|it| it.1 == old);
            places.skip(1).for_each(|(place, _)| Operation::replace_operand(user, ctx, place, new));
        }
    }
}
