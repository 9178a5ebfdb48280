//! Where each flat pointer comes from: a forward data flow over casts, offsets, selects and phis.

use rustc_hash::FxHashMap;
use wavefold_dialects::{Convention, ModuleInfo, amdgpu, edges, prelude::*};
use wavefold_pass::Facts;
use wavefold_target::AddressSpace;

use crate::pointers::{NullTest, SEARCH_LIMIT, space};

/// What is known of a flat pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Origin {
    /// The one space that it points into, or `Flat` if there may be several.
    pub space: AddressSpace,
    pub may_be_null: bool,
    /// An offset that is not `inbounds` may have taken it out of its space's window.
    may_stray: bool,
}

impl Origin {
    const ANYWHERE: Self = Self { space: AddressSpace::Flat, may_be_null: true, may_stray: true };

    fn join(self, other: Self) -> Self {
        let (may_be_null, may_stray) =
            (self.may_be_null || other.may_be_null, self.may_stray || other.may_stray);
        if self.space == other.space {
            Self { space: self.space, may_be_null, may_stray }
        } else {
            Self::ANYWHERE
        }
    }

    /// Whether a cast of the twin gives the flat pointer back, bit for bit. An access needs less,
    /// since it is undefined unless the pointer is in its object.
    pub fn is_exact(self) -> bool {
        !(self.space.is_segment() && self.may_stray)
    }
}

/// How a flat pointer is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Making {
    /// By a cast from its space.
    Cast,
    /// It comes from the host, which has only global pointers.
    Given,
    /// From other flat pointers.
    Derived,
}

pub(super) struct Node {
    pub value: Value,
    pub making: Making,
    /// `None` while no source reaches it.
    pub origin: Option<Origin>,
    strays: bool,
    /// The nodes that are derived from this one.
    feeds: Vec<usize>,
}

/// The flat pointers of one function.
#[derive(Default)]
pub(super) struct Origins {
    pub nodes: Vec<Node>,
    index: FxHashMap<Value, usize>,
}

fn is_flat(ctx: &Context, value: Value) -> bool {
    value.type_kind(ctx) == TypeKind::Pointer(0)
}

/// The flat pointer that `value` is a copy of, through `bitcast` or a round trip through an `i64`.
fn original(ctx: &Context, value: Value) -> Value {
    let copied = |value: &Value| {
        let pointer = match value.definition(ctx)? {
            (Opcode::Bitcast, op) => op.operand(ctx, 0),
            (Opcode::IntToPtr, op) if op.operand(ctx, 0).type_kind(ctx) == TypeKind::Int(64) => {
                op.operand(ctx, 0).defined_by(ctx, Opcode::PtrToInt)?.operand(ctx, 0)
            }
            _ => return None,
        };
        is_flat(ctx, pointer).then_some(pointer)
    };
    std::iter::successors(Some(value), copied).take(SEARCH_LIMIT).last().unwrap_or(value)
}

/// The operands of `op` from which its flat result is derived.
pub(super) fn derived_from(ctx: &Context, op: OpPtr) -> &'static [usize] {
    match op.opcode(ctx) {
        Opcode::Gep => &[0],
        Opcode::Select => &[1, 2],
        Opcode::Call if masks_low_half(ctx, op) => &[0],
        _ => &[],
    }
}

fn masks_low_half(ctx: &Context, op: OpPtr) -> bool {
    Call::of(ctx, op).is_some_and(|call| {
        call.is_intrinsic(ctx, "llvm.ptrmask")
            && matches!(op.operands(ctx)[..], [pointer, mask] if is_flat(ctx, pointer) && mask.as_int(ctx).is_some_and(|mask| mask >> 32 == -1))
    })
}

impl Origins {
    /// Analyses a function; `None` if no flat pointer in it has a known space.
    pub fn find(
        ctx: &Context,
        function: Function,
        module: &ModuleInfo,
        facts: &Facts,
    ) -> Option<Self> {
        let mut origins = Self::default();
        if facts.convention == Convention::Kernel {
            origins.add_kernel_parameters(ctx, function);
        }
        let nulls = NullTest { function, module };
        let flat = ty::pointer(ctx, AddressSpace::Flat.number());
        let makes_flat = |op: &OpPtr| op.deref(ctx).result_types().next() == Some(flat);
        let makers: Vec<_> = function.ops(ctx).into_iter().filter(makes_flat).collect();
        for &op in &makers {
            origins.add_source(ctx, op, &nulls);
        }
        if origins.nodes.is_empty() {
            return None;
        }
        let sources = origins.nodes.len();
        let flows = origins.add_derived(ctx, function, &makers);
        origins.solve(ctx, sources, &flows);
        Some(origins)
    }

    /// The place in `nodes` of the pointer that `value` is or copies.
    pub fn place(&self, ctx: &Context, value: Value) -> Option<usize> {
        is_flat(ctx, value).then(|| self.index.get(&original(ctx, value)).copied())?
    }

    /// What is known of a flat pointer that some source reaches.
    pub fn of(&self, ctx: &Context, value: Value) -> Option<Origin> {
        self.nodes[self.place(ctx, value)?].origin
    }

    pub fn is_given(&self, ctx: &Context, value: Value) -> bool {
        self.place(ctx, value).is_some_and(|place| self.nodes[place].making == Making::Given)
    }

    fn add(&mut self, value: Value, making: Making, origin: Option<Origin>, strays: bool) -> usize {
        self.index.insert(value, self.nodes.len());
        self.nodes.push(Node { value, making, origin, strays, feeds: Vec::new() });
        self.nodes.len() - 1
    }

    fn add_given(&mut self, value: Value) {
        let origin = Origin { space: AddressSpace::Global, may_be_null: true, may_stray: false };
        self.add(value, Making::Given, Some(origin), false);
    }

    fn add_kernel_parameters(&mut self, ctx: &Context, function: Function) {
        let parameters = function.parameters(ctx);
        if parameters.iter().any(|parameter| is_flat(ctx, *parameter)) {
            let signature = function.signature(ctx);
            for (index, parameter) in parameters.into_iter().enumerate() {
                // One with a type, such as `byref`, points at the argument itself.
                if is_flat(ctx, parameter) && signature.param(index).ty.is_none() {
                    self.add_given(parameter);
                }
            }
        }
    }

    fn add_source(&mut self, ctx: &Context, op: OpPtr, nulls: &NullTest) {
        use AddressSpace::*;
        let operand_space = || {
            op.operand(ctx, 0).get_type(ctx).address_space(ctx).and_then(AddressSpace::from_number)
        };
        match op.opcode(ctx) {
            Opcode::AddrSpaceCast
                if matches!(operand_space(), Some(Global | Lds | Constant | Private)) =>
            {
                let pointer = op.operand(ctx, 0);
                let is_marked = op.try_props(ctx) == Some(amdgpu::Cast::NonNull);
                let may_be_null = !is_marked && !nulls.is_never_null(ctx, pointer);
                let origin = Origin { space: space(ctx, pointer), may_be_null, may_stray: false };
                self.add(op.result(ctx), Making::Cast, Some(origin), false);
            }
            // Only the host writes constant memory.
            Opcode::Load if operand_space() == Some(Constant) => self.add_given(op.result(ctx)),
            _ => {}
        }
    }

    /// Adds the derived pointers, and returns each input with the node that it flows into.
    fn add_derived(
        &mut self,
        ctx: &Context,
        function: Function,
        makers: &[OpPtr],
    ) -> Vec<(Value, usize)> {
        let mut flows = Vec::new();
        for &op in makers {
            let inputs = derived_from(ctx, op);
            if !inputs.is_empty() {
                let strays =
                    op.opcode(ctx) != Opcode::Select && !op.flags(ctx).contains(Flags::INBOUNDS);
                let node = self.add(op.result(ctx), Making::Derived, None, strays);
                flows.extend(inputs.iter().map(|&input| (op.operand(ctx, input), node)));
            }
        }
        let blocks = function.blocks(ctx);
        for argument in blocks[1..].iter().flat_map(|block| block.arguments(ctx)) {
            if is_flat(ctx, argument) {
                self.add(argument, Making::Derived, None, false);
            }
        }
        for branch in blocks.iter().map(|block| block.terminator(ctx)) {
            for edge in edges(ctx, branch) {
                let passed = edge.operands.zip(edge.target.arguments(ctx));
                flows.extend(passed.filter_map(|(operand, argument)| {
                    Some((branch.operand(ctx, operand), *self.index.get(&argument)?))
                }));
            }
        }
        flows
    }

    fn solve(&mut self, ctx: &Context, sources: usize, flows: &[(Value, usize)]) {
        for &(input, node) in flows {
            if let Some(place) = self.place(ctx, input) {
                self.nodes[place].feeds.push(node);
            }
        }
        self.propagate((0..sources).collect());

        // Only now is it known which inputs no source reaches.
        let mut weakened = Vec::new();
        for &(input, node) in flows {
            let (Some(origin), None) = (self.nodes[node].origin, self.of(ctx, input)) else {
                continue;
            };
            weakened.push((
                node,
                match Constant::of(ctx, input) {
                    Some(Constant::Poison) => origin,
                    Some(Constant::Zero | Constant::Undef) => {
                        Origin { may_be_null: true, ..origin }
                    }
                    _ => Origin::ANYWHERE,
                },
            ));
        }
        let changed = weakened
            .into_iter()
            .filter(|&(node, origin)| self.meet(node, origin))
            .map(|(node, _)| node)
            .collect();
        self.propagate(changed);
    }

    fn propagate(&mut self, mut changed: Vec<usize>) {
        while let Some(node) = changed.pop() {
            let origin = self.nodes[node].origin.expect("a node that changed has an origin");
            for fed in self.nodes[node].feeds.clone() {
                if self.meet(fed, origin) {
                    changed.push(fed);
                }
            }
        }
    }

    /// Lets `input` flow into a node, and says whether that changed it.
    fn meet(&mut self, node: usize, mut input: Origin) -> bool {
        let node = &mut self.nodes[node];
        input.may_stray |= node.strays;
        let joined = node.origin.map_or(input, |origin| origin.join(input));
        node.origin.replace(joined) != Some(joined)
    }
}
