//! The text of one function, and the SSA values that its variables have at the end of it.

use std::fmt::Write;

use fastrand::Rng;

use super::Module;
use super::debug_info::RECORD;
use crate::kernel::{Kind, Profile, Statement, UNIFORM_VARIABLES, VARIABLES};

/// Appends an instruction that has no result.
macro_rules! emit {
    ($function:expr, $($text:tt)*) => { { let text = format!($($text)*); $function.push(&text) } };
}

/// Appends an instruction and gives the name of its result.
macro_rules! value {
    ($function:expr, $($text:tt)*) => { { let text = format!($($text)*); $function.define(&text) } };
}

pub(super) use {emit, value};

/// The hash is kept like one more variable.
pub(super) const HASH: usize = VARIABLES;

/// The end of a block: its label, and the values that the variables have there.
#[derive(Clone)]
pub(super) struct State {
    pub block: String,
    pub variables: [String; VARIABLES + 1],
}

pub(super) struct Function<'a, 'k> {
    pub module: &'a mut Module<'k>,
    pub profile: Profile,
    /// Its place in [`Kernel::functions`](crate::Kernel).
    pub index: usize,
    /// Seeded anew by each statement.
    pub random: Rng,
    pub text: String,
    pub state: State,
    /// The counters of the loops around the current statement.
    pub counters: Vec<String>,
    pub uses_stack: bool,
    names: u32,
}

impl<'a, 'k> Function<'a, 'k> {
    pub fn new(module: &'a mut Module<'k>, index: usize) -> Self {
        Self {
            profile: module.kernel.profile,
            module,
            index,
            random: Rng::with_seed(0),
            text: String::new(),
            state: State { block: "%entry".into(), variables: Default::default() },
            counters: Vec::new(),
            uses_stack: false,
            names: 0,
        }
    }

    pub fn finish(self, header: &str) {
        let stack = if self.uses_stack {
            "  %stack = alloca [16 x i32], align 16, addrspace(5)\n"
        } else {
            ""
        };
        _ = writeln!(self.module.text, "define {header} {{\nentry:\n{stack}{}}}\n", self.text);
    }

    pub fn push(&mut self, instruction: &str) {
        _ = writeln!(self.text, "  {instruction}");
    }

    pub fn define(&mut self, instruction: &str) -> String {
        let name = self.name("v");
        emit!(self, "{name} = {instruction}");
        name
    }

    /// A new name for a value or a block, with its `%`.
    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("%{stem}{}", self.names)
    }

    pub fn start_block(&mut self, label: &str) {
        _ = writeln!(self.text, "{}:", &label[1..]);
        self.state.block = label.into();
    }

    /// Calls and declares `@llvm.NAME`, given its arguments as `(type, value)`.
    pub fn intrinsic(&mut self, result: &str, name: &str, arguments: &[(&str, &str)]) -> String {
        let types: Vec<_> = arguments.iter().map(|&(ty, _)| ty).collect();
        self.module.declarations.insert(format!("{result} @llvm.{name}({})", types.join(", ")));
        let arguments: Vec<_> =
            arguments.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        let call = format!("call {result} @llvm.{name}({})", arguments.join(", "));
        if result == "void" {
            emit!(self, "{call}");
            return String::new();
        }
        value!(self, "{call}")
    }

    pub fn id(&mut self, of: &str, axis: &str) -> String {
        self.intrinsic("i32", &format!("amdgcn.{of}.id.{axis}"), &[])
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// True once in `times`.
    pub fn chance(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    pub fn start_variables(&mut self, varying: &str) {
        let (first, second) = (self.input_word("%uniform"), self.input_word(varying));
        let scrambled = value!(self, "mul i32 {varying}, -1640531535");
        let scrambled = value!(self, "lshr i32 {scrambled}, 11");
        let group = self.id("workgroup", "x");
        self.state.variables =
            ["%uniform".into(), first, group, "%item".into(), second, scrambled, "0".into()];
    }

    pub fn input_word(&mut self, index: &str) -> String {
        let index = value!(self, "and i32 {index}, {}", super::INPUT_WORDS - 1);
        let address = value!(self, "getelementptr i32, ptr addrspace(1) %in, i32 {index}");
        value!(self, "load i32, ptr addrspace(1) {address}, align 4")
    }

    /// An `i32` that is uniform unless control flow has made it differ.
    pub fn uniform(&mut self) -> String {
        match self.counters.last() {
            Some(counter) if self.random.u8(..4) == 0 => counter.clone(),
            _ => self.state.variables[self.random.usize(..UNIFORM_VARIABLES)].clone(),
        }
    }

    pub fn varying(&mut self) -> String {
        self.state.variables[self.random.usize(UNIFORM_VARIABLES..VARIABLES)].clone()
    }

    pub fn any_value(&mut self) -> String {
        if self.random.bool() { self.uniform() } else { self.varying() }
    }

    /// Makes an `i32` count towards the results.
    pub fn observe(&mut self, word: &str) {
        let hash = self.state.variables[HASH].clone();
        let scaled = value!(self, "mul i32 {hash}, 1000003");
        self.state.variables[HASH] = value!(self, "add i32 {scaled}, {word}");
    }

    /// Tells a debugger of a uniform and a varying value.
    pub fn record_values(&mut self) {
        for variable in [1, UNIFORM_VARIABLES]
            .into_iter()
            .filter(|_| self.profile.debug_info)
            .collect::<Vec<_>>()
        {
            emit!(self, "{RECORD}{}", self.state.variables[variable].clone());
        }
    }

    pub fn final_hash(&mut self) -> String {
        for variable in 0..VARIABLES {
            self.observe(&self.state.variables[variable].clone());
        }
        self.state.variables[HASH].clone()
    }

    /// Starts a block that the given ones branch to.
    pub fn join(&mut self, label: &str, incoming: &[State]) {
        self.start_block(label);
        for variable in 0..=HASH {
            let first = &incoming[0].variables[variable];
            self.state.variables[variable] =
                if incoming.iter().all(|state| state.variables[variable] == *first) {
                    first.clone()
                } else {
                    value!(self, "{}", phi(incoming, variable))
                };
        }
    }

    pub fn statements(&mut self, statements: &[Statement]) {
        let outer = self.random.clone();
        for statement in statements {
            self.random = Rng::with_seed(statement.seed);
            self.record_values();
            match statement.kind {
                Kind::Arithmetic => self.arithmetic(statement.target),
                Kind::WaveValue => self.wave_value(statement.target),
                Kind::If => self.if_else(statement),
                Kind::Switch => self.switch(statement),
                Kind::Loop => self.counted_loop(statement),
                Kind::IrreducibleLoop => self.irreducible_loop(statement),
                Kind::Call => self.call(statement.target),
                Kind::EarlyReturn => self.early_return(),
                Kind::Atomic => self.atomic(statement),
                Kind::RetryLoop => self.retry_loop(),
                Kind::OtherAtomic => self.other_atomic(),
                Kind::BufferAtomic => self.buffer_atomic(),
                Kind::Copy => self.copy(),
                Kind::ConstantLoad => self.constant_load(statement.target),
                Kind::PointerCast => self.pointer_cast(),
                Kind::Exchange => self.exchange(),
                Kind::HandOver => self.hand_over(),
                Kind::DirectLoads => self.direct_loads(),
                Kind::Shuffle => self.shuffle(),
                Kind::Ladder => self.ladder(),
                Kind::SummingLoop => self.summing_loop(),
                Kind::GuardedRetry => self.guarded_retry(),
            }
        }
        self.random = outer;
    }
}

pub(super) fn phi(incoming: &[State], variable: usize) -> String {
    let edges: Vec<_> = incoming
        .iter()
        .map(|state| format!("[ {}, {} ]", state.variables[variable], state.block))
        .collect();
    format!("phi i32 {}", edges.join(", "))
}
