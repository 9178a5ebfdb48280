//! One round of a small loop as a tree of paths, with the branches on its flags decided.

use rustc_hash::FxHashMap;
use wavefold_dialects::{edges, prelude::*};

/// The most blocks that all paths together visit.
const MOST_VISITS: u32 = 64;

/// A value on one path, by its place in [`Round::nodes`].
pub(super) type NodeId = usize;

pub(super) enum Node {
    Outside(Value),
    /// The header's argument with this index, as the round began.
    Carried(usize),
    Op(OpPtr, Vec<NodeId>),
}

pub(super) struct Path {
    /// The ops that must run here. The others run where they are first needed.
    pub effects: Vec<NodeId>,
    pub end: End,
}

pub(super) enum End {
    /// With a value for each of the header's arguments.
    Repeat(Vec<NodeId>),
    /// With a value for each of those that are used after the loop.
    Leave(Vec<NodeId>),
    Fork(NodeId, Box<[Path; 2]>),
}

/// What one path knows so far.
#[derive(Clone, Default)]
struct State {
    values: FxHashMap<Value, NodeId>,
    decided: Vec<(NodeId, bool)>,
}

pub(super) struct Round<'a> {
    ctx: &'a Context,
    blocks: &'a [BlockPtr],
    live_out: &'a [Value],
    /// By argument of the header: the constant that a flag has when the loop begins.
    flags: Vec<Option<bool>>,
    pub nodes: Vec<Node>,
    /// The known constant of each node.
    constants: Vec<Option<u128>>,
    visits: u32,
}

impl<'a> Round<'a> {
    /// `blocks` begins with the header, which gets `first` from outside. `None` if it is too large.
    pub fn unfold(
        ctx: &'a Context,
        blocks: &'a [BlockPtr],
        first: &[Value],
        live_out: &'a [Value],
    ) -> Option<(Vec<Node>, Path)> {
        let flag = |value: &Value| {
            value
                .as_uint(ctx)
                .filter(|_| value.type_kind(ctx) == TypeKind::Int(1))
                .map(|it| it == 1)
        };
        let (flags, (nodes, constants)) = (first.iter().map(flag).collect(), Default::default());
        let mut round = Self { ctx, blocks, live_out, flags, nodes, constants, visits: 0 };
        let start = |(index, value): (usize, &Value)| match round.flags[index] {
            Some(_) => round.add(Node::Outside(*value), value.as_uint(ctx)),
            None => round.add(Node::Carried(index), None),
        };
        let carried: Vec<_> = first.iter().enumerate().map(start).collect();
        let path = round.enter(State::default(), blocks[0], carried)?;
        Some((round.nodes, path))
    }

    fn add(&mut self, node: Node, constant: Option<u128>) -> NodeId {
        self.nodes.push(node);
        self.constants.push(constant);
        self.nodes.len() - 1
    }

    fn nodes_of(&mut self, state: &State, values: &[Value]) -> Vec<NodeId> {
        let node = |value: &Value| match state.values.get(value) {
            Some(node) => *node,
            None => self.add(Node::Outside(*value), value.as_uint(self.ctx)),
        };
        values.iter().map(node).collect()
    }

    fn constant(&self, state: &State, node: NodeId) -> Option<u128> {
        let decided = state.decided.iter().find(|it| it.0 == node);
        self.constants[node].or(decided.map(|it| it.1.into()))
    }

    /// What the ops give that front ends put between a flag and its branch.
    fn fold(&self, state: &State, op: OpPtr, operands: &[NodeId]) -> Option<u128> {
        let ctx = self.ctx;
        let operand = |index: usize| self.constant(state, operands[index]);
        let is_flag = op.result_type(ctx).kind(ctx) == TypeKind::Int(1);
        let either =
            |value| (operand(0) == Some(value) || operand(1) == Some(value)).then_some(value);
        match op.opcode(ctx) {
            Opcode::And => either(0).or_else(|| Some(operand(0)? & operand(1)?)),
            Opcode::Or if is_flag => either(1).or_else(|| Some(operand(0)? | operand(1)?)),
            Opcode::Xor => Some(operand(0)? ^ operand(1)?),
            Opcode::ZExt => operand(0),
            Opcode::Trunc if is_flag => Some(operand(0)? & 1),
            Opcode::Select => operand(if operand(0)? == 1 { 1 } else { 2 }),
            Opcode::ICmp => match op.icmp_predicate(ctx) {
                ICmp::EQ => Some((operand(0)? == operand(1)?).into()),
                ICmp::NE => Some((operand(0)? != operand(1)?).into()),
                _ => None,
            },
            _ => op.result(ctx).as_uint(ctx),
        }
    }

    fn enter(&mut self, mut state: State, block: BlockPtr, arguments: Vec<NodeId>) -> Option<Path> {
        self.visits = Some(self.visits + 1).filter(|visits| *visits <= MOST_VISITS)?;
        let (ctx, branch, mut effects) = (self.ctx, block.terminator(self.ctx), Vec::new());
        state.values.extend(block.arguments(ctx).into_iter().zip(arguments));
        for op in block.ops(ctx).into_iter().filter(|op| *op != branch && !op.is_debug(ctx)) {
            let operands = self.nodes_of(&state, &op.operands(ctx));
            let constant = self.fold(&state, op, &operands);
            let node = self.add(Node::Op(op, operands), constant);
            state.values.insert(op.result(ctx), node);
            effects.extend((!op.meaning(ctx).is_pure()).then_some(node));
        }
        let (operands, edges) = (self.nodes_of(&state, &branch.operands(ctx)), edges(ctx, branch));
        let take = |this: &mut Self, state: State, is_first: bool| {
            let edge = &edges[usize::from(!is_first)];
            this.arrive(state, edge.target, operands[edge.operands.clone()].to_vec())
        };
        let rest = match edges.len() {
            1 => take(self, state, true)?,
            _ => self.decide(state, operands[0], take)?,
        };
        effects.extend(rest.effects);
        Some(Path { effects, end: rest.end })
    }

    /// Goes on for each outcome that `condition` may have.
    fn decide(
        &mut self,
        state: State,
        condition: NodeId,
        go_on: impl Fn(&mut Self, State, bool) -> Option<Path>,
    ) -> Option<Path> {
        if let Some(constant) = self.constant(&state, condition) {
            return go_on(self, state, constant == 1);
        }
        let mut side = |outcome| {
            let mut state = state.clone();
            state.decided.push((condition, outcome));
            go_on(self, state, outcome)
        };
        let sides = Box::new([side(true)?, side(false)?]);
        Some(Path { effects: Vec::new(), end: End::Fork(condition, sides) })
    }

    /// A round ends at the header only with its flags as they began. With others, it is on its way out.
    fn arrive(&mut self, state: State, block: BlockPtr, passed: Vec<NodeId>) -> Option<Path> {
        let stop = |end| Some(Path { effects: Vec::new(), end });
        if !self.blocks.contains(&block) {
            return stop(End::Leave(self.nodes_of(&state, self.live_out)));
        }
        if block != self.blocks[0] {
            return self.enter(state, block, passed);
        }
        let mut flags =
            self.flags.iter().zip(&passed).filter_map(|(it, node)| Some(((*it)?, *node)));
        match flags.find(|(first, node)| self.constant(&state, *node) != Some((*first).into())) {
            None => stop(End::Repeat(passed)),
            Some((_, node)) if self.constant(&state, node).is_some() => {
                self.enter(state, block, passed)
            }
            Some((_, node)) => {
                self.decide(state, node, |this, state, _| this.arrive(state, block, passed.clone()))
            }
        }
    }
}
