//! The plan of a random kernel: a tree of statements.
//!
//! A statement holds only its kind and a seed. Its details are drawn from that seed when it is
//! written, and it talks to other statements through a few fixed variables.

use fastrand::Rng;

/// What a kernel may contain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    /// Only what OpenCL has too, and nothing that depends on the size of a wave.
    pub portable: bool,
    /// The results are the same in whichever order waves and lanes run.
    pub order_independent: bool,
    /// Sums of floats are rounded, so that their order shows. Otherwise they are exact.
    pub rounded_sums: bool,
    /// It has debug information.
    pub debug_info: bool,
    /// It may load straight into LDS, which not every chip can.
    pub direct_loads: bool,
    /// No buffer atomic is out of bounds, as LLVM's atomic optimizer assumes.
    pub buffers_in_bounds: bool,
}

/// A module with one kernel to run, its helpers, and other kernels that share them.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub(crate) seed: u64,
    pub(crate) profile: Profile,
    pub(crate) groups: u32,
    pub(crate) group_size: [u32; 3],
    /// The kernel's body, then each helper's. A function calls only later ones.
    pub(crate) functions: Vec<Vec<Statement>>,
    pub(crate) other_kernels: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub kind: Kind,
    pub seed: u64,
    /// The variable that it may assign.
    pub target: usize,
    pub bodies: Vec<Vec<Statement>>,
}

/// The variables below this number start out uniform, and are assigned only from each other.
/// Divergent control flow still makes them differ between lanes.
pub(crate) const UNIFORM_VARIABLES: usize = 3;
pub(crate) const VARIABLES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Arithmetic,
    WaveValue,
    If,
    Switch,
    Loop,
    IrreducibleLoop,
    Call,
    EarlyReturn,
    Atomic,
    RetryLoop,
    OtherAtomic,
    BufferAtomic,
    Copy,
    ConstantLoad,
    PointerCast,
    Exchange,
    HandOver,
    DirectLoads,
    Shuffle,
    Ladder,
    SummingLoop,
    GuardedRetry,
}

impl Kind {
    const WEIGHTS: [(Self, u32); 22] = [
        (Self::Arithmetic, 8),
        (Self::WaveValue, 2),
        (Self::If, 12),
        (Self::Switch, 1),
        (Self::Loop, 8),
        (Self::IrreducibleLoop, 1),
        (Self::Call, 6),
        (Self::EarlyReturn, 1),
        (Self::Atomic, 26),
        (Self::RetryLoop, 6),
        (Self::OtherAtomic, 3),
        (Self::BufferAtomic, 2),
        (Self::Copy, 5),
        (Self::ConstantLoad, 2),
        (Self::PointerCast, 2),
        (Self::Exchange, 2),
        (Self::HandOver, 2),
        (Self::DirectLoads, 6),
        (Self::Shuffle, 6),
        (Self::Ladder, 4),
        (Self::SummingLoop, 5),
        (Self::GuardedRetry, 5),
    ];

    fn body_count(self) -> usize {
        match self {
            Self::Switch => 3,
            Self::If | Self::Loop | Self::IrreducibleLoop => 2,
            _ => 0,
        }
    }
}

const GROUP_SIZES: [[u32; 3]; 12] = [
    [64, 1, 1],
    [64, 1, 1],
    [32, 1, 1],
    [1, 1, 1],
    [7, 1, 1],
    [45, 1, 1],
    [70, 1, 1],
    [100, 1, 1],
    [8, 9, 1],
    [32, 2, 1],
    [1, 40, 1],
    [4, 4, 5],
];
const MAX_DEPTH: u32 = 3;

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Place {
    profile: Profile,
    depth: u32,
    in_helper: bool,
    can_call: bool,
    in_irreducible_loop: bool,
}

impl Place {
    fn allows(self, kind: Kind) -> bool {
        let Profile { portable, order_independent, direct_loads, .. } = self.profile;
        let all_reach_it = !self.in_helper && self.depth == 0;
        match kind {
            _ if kind.body_count() > 0 && self.depth == MAX_DEPTH => false,
            // LLVM leaves open which lanes meet there, and its optimizer chooses otherwise than we do.
            Kind::Shuffle | Kind::Ladder | Kind::WaveValue | Kind::Call
                if order_independent && self.in_irreducible_loop =>
            {
                false
            }
            Kind::IrreducibleLoop | Kind::BufferAtomic | Kind::PointerCast | Kind::WaveValue => {
                !portable
            }
            Kind::Shuffle | Kind::SummingLoop | Kind::GuardedRetry => !portable,
            Kind::Ladder => !portable && (!order_independent || all_reach_it),
            Kind::OtherAtomic => !order_independent,
            Kind::Call => self.can_call,
            Kind::EarlyReturn => self.in_helper,
            Kind::Exchange => all_reach_it,
            Kind::HandOver => all_reach_it && !portable,
            Kind::DirectLoads => all_reach_it && direct_loads,
            _ => true,
        }
    }
}

impl Kernel {
    /// The same seed and profile always give the same kernel.
    pub fn generate(seed: u64, profile: Profile) -> Self {
        let mut random = Rng::with_seed(seed ^ 0x5eed_5eed_5eed_5eed);
        let count = random.usize(1..=4);
        let functions = (0..count).map(|index| {
            let place = Place {
                profile,
                depth: 0,
                in_helper: index > 0,
                can_call: index + 1 < count,
                in_irreducible_loop: false,
            };
            let length = if index == 0 { random.usize(2..=6) } else { random.usize(1..=3) };
            statements(&mut random, place, length)
        });
        Self {
            functions: functions.collect(),
            seed,
            profile,
            groups: random.u32(1..=2),
            group_size: GROUP_SIZES[random.usize(..GROUP_SIZES.len())],
            other_kernels: random.u32(..4),
        }
    }

    pub(crate) fn group_items(&self) -> u32 {
        self.group_size.iter().product()
    }
}

fn statements(random: &mut Rng, place: Place, length: usize) -> Vec<Statement> {
    let kinds: Vec<Kind> = (Kind::WEIGHTS.into_iter())
        .filter(|&(kind, _)| place.allows(kind))
        .flat_map(|(kind, weight)| (0..weight).map(move |_| kind))
        .collect();
    let statement = |_| {
        let kind = kinds[random.usize(..kinds.len())];
        let in_irreducible_loop = place.in_irreducible_loop || kind == Kind::IrreducibleLoop;
        let inner = Place { depth: place.depth + 1, in_irreducible_loop, ..place };
        let body = |index| {
            let length = if index == 0 { random.usize(1..=2) } else { random.usize(..=1) };
            statements(random, inner, length)
        };
        let bodies = (0..kind.body_count()).map(body).collect();
        Statement { kind, bodies, seed: random.u64(..), target: random.usize(..VARIABLES) }
    };
    (0..length).map(statement).collect()
}

impl Statement {
    pub fn may_assign(&self, variable: usize) -> bool {
        match self.kind {
            Kind::Arithmetic
            | Kind::WaveValue
            | Kind::Call
            | Kind::Atomic
            | Kind::ConstantLoad
            | Kind::Loop
                if self.target == variable =>
            {
                true
            }
            _ => self.bodies.iter().flatten().any(|inner| inner.may_assign(variable)),
        }
    }
}
