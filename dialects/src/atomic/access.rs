//! The properties of an atomic, and how stock ops hold them.

use pliron::{
    builtin::attributes::StringAttr, context::Context, derive::pliron_attr, identifier::Identifier,
};
use pliron_llvm::{
    attributes::{AtomicOrderingAttr, AtomicRmwKindAttr, SyncScopeAttr},
    op_interfaces::ATTR_KEY_SYNC_SCOPE,
    ops::{
        atomic_cmpxchg_op_attr_names::{
            ATTR_KEY_LLVM_CAS_FAILURE_ORDERING, ATTR_KEY_LLVM_CAS_SUCCESS_ORDERING,
        },
        atomic_load_op_attr_names::ATTR_KEY_LLVM_LD_ORDERING,
        atomic_rmw_op_attr_names::{ATTR_KEY_LLVM_RMW_KIND, ATTR_KEY_LLVM_RMW_ORDERING},
        atomic_store_op_attr_names::ATTR_KEY_LLVM_ST_ORDERING,
        fence_op_attr_names::ATTR_KEY_LLVM_FENCE_ORDERING,
    },
};
use wavefold_target::{MemoryHints, RmwKind, Scope};

use crate::{OpExt, OpPtr, Opcode, Text, macros::Words, text};

keyword_enum! {
    /// LLVM's memory orderings. `Monotonic` is C++'s relaxed.
    pub enum Ordering {
        Unordered = "unordered",
        Monotonic = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }
}

impl Ordering {
    /// The strongest ordering that a failed compare-and-swap with this ordering may have.
    pub fn on_failure(self) -> Self {
        match self {
            Self::Release => Self::Monotonic,
            Self::AcqRel => Self::Acquire,
            other => other,
        }
    }
}

const STOCK_ORDERINGS: [(Ordering, AtomicOrderingAttr); 5] = [
    (Ordering::Monotonic, AtomicOrderingAttr::Monotonic),
    (Ordering::Acquire, AtomicOrderingAttr::Acquire),
    (Ordering::Release, AtomicOrderingAttr::Release),
    (Ordering::AcqRel, AtomicOrderingAttr::AcqRel),
    (Ordering::SeqCst, AtomicOrderingAttr::SeqCst),
];

const STOCK_KINDS: [(RmwKind, AtomicRmwKindAttr); 15] = {
    use AtomicRmwKindAttr as Stock;
    use RmwKind::*;
    [
        (Xchg, Stock::Xchg),
        (Add, Stock::Add),
        (Sub, Stock::Sub),
        (And, Stock::And),
        (Nand, Stock::Nand),
        (Or, Stock::Or),
        (Xor, Stock::Xor),
        (Max, Stock::Max),
        (Min, Stock::Min),
        (UMax, Stock::UMax),
        (UMin, Stock::UMin),
        (FAdd, Stock::FAdd),
        (FSub, Stock::FSub),
        (FMax, Stock::FMax),
        (FMin, Stock::FMin),
    ]
};

fn to_stock<A: PartialEq, B: Clone>(table: &[(A, B)], ours: A) -> Option<B> {
    table.iter().find(|pair| pair.0 == ours).map(|pair| pair.1.clone())
}

fn from_stock<A: Copy, B: PartialEq>(table: &[(A, B)], stock: B) -> Option<A> {
    table.iter().find(|pair| pair.1 == stock).map(|pair| pair.0)
}

fn ordering_key(opcode: Opcode) -> &'static Identifier {
    match opcode {
        Opcode::AtomicRmw => &ATTR_KEY_LLVM_RMW_ORDERING,
        Opcode::AtomicCmpxchg => &ATTR_KEY_LLVM_CAS_SUCCESS_ORDERING,
        Opcode::AtomicLoad => &ATTR_KEY_LLVM_LD_ORDERING,
        Opcode::AtomicStore => &ATTR_KEY_LLVM_ST_ORDERING,
        _ => &ATTR_KEY_LLVM_FENCE_ORDERING,
    }
}

/// Each hint with its metadata kind.
pub(super) fn hint_kinds(hints: &mut MemoryHints) -> [(&'static str, &mut bool); 3] {
    [
        ("amdgpu.no.fine.grained.memory", &mut hints.no_fine_grained),
        ("amdgpu.no.remote.memory", &mut hints.no_remote),
        ("amdgpu.ignore.denormal.mode", &mut hints.ignore_denormal_mode),
    ]
}

/// Everything about an atomic or a fence but its operands.
#[pliron_attr(name = "gpu.access", verifier = "succ")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Access {
    /// The operation of a read-modify-write.
    pub kind: Option<RmwKind>,
    /// The ordering; of a compare-and-swap, when it succeeds.
    pub ordering: Ordering,
    /// The ordering of a compare-and-swap that fails.
    pub failure: Option<Ordering>,
    /// LLVM's `syncscope`. Empty is the system.
    pub scope: Text,
    /// The alignment. `None` is the size of the value.
    pub align: Option<u32>,
    /// Whether each access must happen as written.
    pub volatile: bool,
    /// Whether a compare-and-swap may fail though the values match.
    pub weak: bool,
    /// What the author promises of the memory.
    pub hints: MemoryHints,
}

impl Access {
    /// A load, a store or a fence.
    pub fn new(ordering: Ordering, scope: &str) -> Self {
        let (scope, hints) = (scope.into(), MemoryHints::default());
        Self {
            kind: None,
            ordering,
            failure: None,
            scope,
            align: None,
            volatile: false,
            weak: false,
            hints,
        }
    }

    /// A read-modify-write.
    pub fn rmw(kind: RmwKind, ordering: Ordering, scope: &str) -> Self {
        Self { kind: Some(kind), ..Self::new(ordering, scope) }
    }

    /// The same access as a read-modify-write with this operation.
    #[must_use]
    pub fn with_kind(&self, kind: RmwKind) -> Self {
        Self { kind: Some(kind), failure: None, weak: false, ..self.clone() }
    }

    /// The same access as a compare-and-swap.
    #[must_use]
    pub fn as_cmpxchg(&self) -> Self {
        Self {
            kind: None,
            failure: self.failure.or(Some(self.ordering.on_failure())),
            ..self.clone()
        }
    }

    /// The scope, unless it is one that AMD does not define.
    pub fn known_scope(&self) -> Option<Scope> {
        Scope::of_name(&self.scope)
    }

    /// The ordering and scope of a fence.
    pub fn of_fence(ctx: &Context, op: OpPtr) -> Self {
        Self::of_stock(ctx, op, Opcode::Fence).expect("a verified fence")
    }

    /// A fence, in no block, with this ordering and scope.
    pub fn to_fence(&self, ctx: &mut Context) -> OpPtr {
        let op = Opcode::Fence.create(ctx, Vec::new(), Vec::new());
        self.store_stock(ctx, op, Opcode::Fence);
        op
    }

    pub(crate) fn of_stock(ctx: &Context, op: OpPtr, opcode: Opcode) -> Option<Self> {
        let ordering = |key| from_stock(&STOCK_ORDERINGS, op.attr(ctx, key)?);
        let scope = op.attr::<SyncScopeAttr>(ctx, &ATTR_KEY_SYNC_SCOPE)?.to_name();
        Some(Self {
            kind: op
                .attr(ctx, &ATTR_KEY_LLVM_RMW_KIND)
                .and_then(|kind| from_stock(&STOCK_KINDS, kind)),
            failure: ordering(&ATTR_KEY_LLVM_CAS_FAILURE_ORDERING),
            align: op.alignment(ctx),
            ..Self::new(ordering(ordering_key(opcode))?, &scope)
        })
    }

    pub(super) fn fits_stock(&self, opcode: Opcode) -> bool {
        let has_alignment = matches!(opcode, Opcode::AtomicLoad | Opcode::AtomicStore);
        !self.volatile
            && !self.weak
            && (has_alignment || self.align.is_none())
            && ![Some(self.ordering), self.failure].contains(&Some(Ordering::Unordered))
            && self.kind.is_none_or(|kind| to_stock(&STOCK_KINDS, kind).is_some())
    }

    /// Sets the attributes of a stock op, which the access must fit.
    pub(super) fn store_stock(&self, ctx: &Context, op: OpPtr, opcode: Opcode) {
        let scope = match &*self.scope {
            "" => SyncScopeAttr::System,
            "singlethread" => SyncScopeAttr::SingleThread,
            name => SyncScopeAttr::NamedScope(StringAttr::new(name.into())),
        };
        op.set_attr(ctx, &ATTR_KEY_SYNC_SCOPE, scope);
        let orderings = [
            (ordering_key(opcode), Some(self.ordering)),
            (&ATTR_KEY_LLVM_CAS_FAILURE_ORDERING, self.failure),
        ];
        for (key, ordering) in orderings {
            if let Some(ordering) =
                ordering.and_then(|ordering| to_stock(&STOCK_ORDERINGS, ordering))
            {
                op.set_attr(ctx, key, ordering);
            }
        }
        if let Some(kind) = self.kind.and_then(|kind| to_stock(&STOCK_KINDS, kind)) {
            op.set_attr(ctx, &ATTR_KEY_LLVM_RMW_KIND, kind);
        }
        if let Some(align) = self.align {
            op.set_alignment(ctx, align);
        }
    }
}

impl Words for Access {
    fn to_words(&self) -> Vec<String> {
        let mut words: Vec<String> = self.kind.iter().map(|kind| kind.keyword().into()).collect();
        words.push(self.ordering.keyword().into());
        words.extend(self.failure.map(|ordering| format!("failure={}", ordering.keyword())));
        words.extend(
            (!self.scope.is_empty()).then(|| format!("scope={}", text::encode_word(&self.scope))),
        );
        words.extend(self.align.map(|align| format!("align={align}")));
        let mut hints = self.hints;
        let switches = hint_kinds(&mut hints).map(|(kind, on)| (kind, *on));
        let switches =
            [("volatile", self.volatile), ("weak", self.weak)].into_iter().chain(switches);
        words.extend(switches.filter(|switch| switch.1).map(|switch| switch.0.into()));
        words
    }

    fn from_words(words: &[&str]) -> Option<Self> {
        let kind = RmwKind::from_keyword(words.first()?);
        let (ordering, words) = words[usize::from(kind.is_some())..].split_first()?;
        let mut access = Self { kind, ..Self::new(Ordering::from_keyword(ordering)?, "") };
        for word in words {
            match word.split_once('=').unwrap_or((word, "")) {
                ("failure", ordering) => access.failure = Some(Ordering::from_keyword(ordering)?),
                ("scope", scope) => access.scope = text::decode_word(scope),
                ("align", align) => access.align = Some(align.parse().ok()?),
                ("volatile", "") => access.volatile = true,
                ("weak", "") => access.weak = true,
                _ => {
                    *hint_kinds(&mut access.hints).into_iter().find(|hint| hint.0 == *word)?.1 =
                        true
                }
            }
        }
        Some(access)
    }
}

words_syntax!(Access);
