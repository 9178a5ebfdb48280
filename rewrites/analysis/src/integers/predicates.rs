//! The relations between the predicates of `icmp`.

use wavefold_dialects::prelude::ICmp::{self, *};

/// The predicate that holds where this one does not.
pub(crate) fn opposite(predicate: ICmp) -> ICmp {
    match predicate {
        EQ => NE,
        NE => EQ,
        ULT => UGE,
        ULE => UGT,
        UGT => ULE,
        UGE => ULT,
        SLT => SGE,
        SLE => SGT,
        SGT => SLE,
        SGE => SLT,
    }
}

/// The predicate that holds of the swapped operands.
pub(crate) fn swapped(predicate: ICmp) -> ICmp {
    match predicate {
        EQ | NE => predicate,
        ULT => UGT,
        ULE => UGE,
        UGT => ULT,
        UGE => ULE,
        SLT => SGT,
        SLE => SGE,
        SGT => SLT,
        SGE => SLE,
    }
}
