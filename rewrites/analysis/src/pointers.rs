//! Where pointers come from, and whether two accesses may meet.
//!
//! A question solves a forward data flow over just the pointers that its own is derived from, and
//! their answers are kept. So all the questions about one function take linear time together.

mod derivation;
mod origin;
mod place;
mod sources;

use std::{cell::RefCell, sync::Arc};

use rustc_hash::FxHashMap;
use wavefold_dialects::{Gep, ModuleInfo, incoming, prelude::*};
use wavefold_pass::{Analysis, Facts, FunctionScope};

use self::sources::Sources;
pub use self::{
    derivation::{Derivation, bases},
    origin::{Memory, Object, Origin},
    place::{Place, Term},
    sources::MOST_HOST_PARAMETERS,
};
use crate::parameters::Parameters;

/// Answers where the pointers of one function come from.
///
/// It may be asked between rewrites, of new pointers too, since a sound rewrite leaves each pointer
/// what it was. Make a new one after dropping an `inbounds`, and ask of no phi that lacks an input.
pub struct Pointers<'a> {
    sources: Sources<'a>,
    solved: Arc<Solved>,
}

/// The answers so far.
#[derive(Default)]
struct Solved(RefCell<FxHashMap<Value, Origin>>);

impl Analysis for Solved {
    fn compute(_: &FunctionScope) -> Self {
        Self::default()
    }
}

impl<'a> Pointers<'a> {
    /// Looks at nothing yet.
    pub fn new(function: Function, module: &'a ModuleInfo, facts: &Facts) -> Self {
        let sources =
            Sources { module, facts: facts.clone(), parameters: Parameters::of(function) };
        Self { sources, solved: Arc::default() }
    }

    /// Shares its answers with the other passes, until the function changes.
    pub fn of(scope: &FunctionScope<'a>) -> Self {
        Self { solved: scope.analysis(), ..Self::new(scope.function, scope.module, scope.facts) }
    }

    /// Where a pointer, or a vector of them, comes from.
    pub fn origin(&self, ctx: &Context, pointer: Value) -> Origin {
        let solved = &mut *self.solved.0.borrow_mut();
        if !solved.contains_key(&pointer) {
            Flow { ctx, sources: &self.sources, solved, derived: FxHashMap::default() }
                .solve(pointer);
        }
        solved[&pointer]
    }

    /// The memory that `access` may reach through `pointer`.
    pub fn memory(&self, ctx: &Context, access: OpPtr, pointer: Value) -> Memory {
        let stated = Memory::stated(ctx, pointer, &self.sources.facts);
        if stated != Memory::FLAT {
            return stated;
        }
        let allowed = Memory::allowed_to(ctx, access, self.sources.module);
        let narrowed = self.origin(ctx, pointer).memory & allowed;
        if narrowed.is_empty() { allowed } else { narrowed }
    }

    /// Splits a pointer into a base and a constant number of bytes.
    pub fn base_and_offset(&self, ctx: &Context, pointer: Value) -> (Value, i64) {
        let mut split = (pointer, 0i64);
        for base in bases(ctx, pointer).skip(1) {
            let gep = split.0.defining_op().map(Gep);
            match gep.and_then(|gep| gep.offset(ctx, &self.sources.module.layout)) {
                Some(by) if by.scaled.is_empty() => {
                    split = (base, split.1.wrapping_add(by.constant))
                }
                _ => break,
            }
        }
        split
    }

    /// The place that `access` reaches through `pointer`. Without a type, its size is unknown.
    pub fn place(
        &self,
        ctx: &Context,
        access: OpPtr,
        pointer: Value,
        ty: Option<TypeHandle>,
    ) -> Place {
        let (base, start) = self.base_and_offset(ctx, pointer);
        // Small offsets cannot wrap around in any address space.
        let bytes = || {
            let size = self.sources.module.layout.of(ctx, ty?)?.store_size;
            let [start, size] = [i32::try_from(start).ok()?, size.try_into().ok()?].map(i64::from);
            Some(start..start + size)
        };
        Place {
            memory: self.memory(ctx, access, pointer),
            object: self.origin(ctx, pointer).object,
            extent: bytes().map(|bytes| (Term::of(ctx, base), bytes)),
            scopes: access.metadata(ctx, "alias.scope"),
            avoided: access.metadata(ctx, "noalias"),
        }
    }

    /// The place that a load reads, or `None` if that never changes.
    pub fn place_read(&self, ctx: &Context, load: OpPtr) -> Option<Place> {
        let pointer = load.operand(ctx, 0);
        let never_changes = Memory::stated(ctx, pointer, &self.sources.facts) == Memory::CONSTANT
            || load.metadata(ctx, "invariant.load").is_some();
        (!never_changes).then(|| self.place(ctx, load, pointer, Some(load.result_type(ctx))))
    }
}

/// One run of the data flow.
struct Flow<'a> {
    ctx: &'a Context,
    sources: &'a Sources<'a>,
    solved: &'a mut FxHashMap<Value, Origin>,
    /// The pointers of this run that are derived from others.
    derived: FxHashMap<Value, Derivation>,
}

impl Flow<'_> {
    fn solve(mut self, pointer: Value) {
        let users = self.discover(pointer);
        self.propagate(&users, users.keys().copied().collect());

        // What is made of nothing but flat constants may be an integer in disguise.
        let mut unfounded: Vec<_> = self.derived.keys().copied().collect();
        unfounded.retain(|pointer| self.solved[pointer].memory.is_empty());
        self.solved.extend(unfounded.iter().map(|it| (*it, Origin::anywhere_in(Memory::FLAT))));
        self.propagate(&users, unfounded);
    }

    /// Gives each new pointer its least origin, and returns what is derived from each pointer.
    fn discover(&mut self, pointer: Value) -> FxHashMap<Value, Vec<Value>> {
        let ctx = self.ctx;
        let (mut users, mut pending) = (FxHashMap::<_, Vec<_>>::default(), vec![pointer]);
        while let Some(pointer) = pending.pop() {
            if self.solved.contains_key(&pointer) {
                continue;
            }
            let how = Derivation::of(ctx, pointer);
            let made: Vec<(Value, Vec<Value>)> = match (how, how.operands()) {
                (_, Some((op, operands))) => {
                    vec![(pointer, operands.iter().map(|index| op.operand(ctx, *index)).collect())]
                }
                (Derivation::Copy(original), _) => vec![(pointer, vec![original])],
                (Derivation::Phi(block), _) => pointer_phis(ctx, block),
                _ => Vec::new(),
            };
            for (pointer, inputs) in made {
                if self.solved.contains_key(&pointer) {
                    continue;
                }
                self.derived.insert(pointer, how);
                self.solved
                    .insert(pointer, self.sources.derived(ctx, pointer, how, Origin::POISON));
                for input in inputs {
                    users.entry(input).or_default().push(pointer);
                    pending.push(input);
                }
            }
            self.solved.entry(pointer).or_insert_with(|| self.sources.root(ctx, pointer));
        }
        users
    }

    fn propagate(&mut self, users: &FxHashMap<Value, Vec<Value>>, mut changed: Vec<Value>) {
        while let Some(input) = changed.pop() {
            for &user in users.get(&input).into_iter().flatten() {
                let added =
                    self.sources.derived(self.ctx, user, self.derived[&user], self.solved[&input]);
                let joined = self.solved[&user].or_else(added);
                if self.solved.insert(user, joined) != Some(joined) {
                    changed.push(user);
                }
            }
        }
    }
}

/// All the pointers among a block's arguments, each with its inputs: one search finds them all.
/// There are none if a terminator does not tell what it passes.
fn pointer_phis(ctx: &Context, block: BlockPtr) -> Vec<(Value, Vec<Value>)> {
    let (edges, arguments) = (incoming(ctx, block), block.arguments(ctx));
    if edges.iter().any(|(_, passed)| passed.len() != arguments.len()) {
        return Vec::new();
    }
    let inputs = |index| {
        edges.iter().map(|(branch, passed)| branch.operand(ctx, passed.start + index)).collect()
    };
    let pointers = (0..arguments.len())
        .filter(|&index| arguments[index].get_type(ctx).address_space(ctx).is_some());
    pointers.map(|index| (arguments[index], inputs(index))).collect()
}
