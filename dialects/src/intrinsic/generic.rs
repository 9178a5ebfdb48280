//! The rows of the intrinsics that every target has. Names follow `llvm.`.

use wavefold_target::AddressSpace::Flat;

use super::row::{Row, row};
use crate::{Conduct::*, Meaning, MemoryEffect as Effect};

const PURE: Meaning = Meaning::PURE;
const COMPUTES: Meaning = Meaning::of(Computes);
const ADVISES: Meaning = Meaning::of(Advises);
const COPIES: Meaning =
    Meaning::accesses(&[Effect::writes(Flat).through(0), Effect::reads(Flat).through(1)]);
const FILLS: Meaning = Meaning::accesses(&[Effect::writes(Flat).through(0)]);
const LOADS: Meaning = Meaning::accesses(&[Effect::reads(Flat).through(0)]);
const STORES: Meaning = Meaning::accesses(&[Effect::writes(Flat).through(1)]);

/// The row of any name that has no other. Only a GPU's own intrinsics tell lanes apart.
pub(super) const UNLISTED: Row = row("", "", Meaning::of(Unknown).convergent());

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    // Integers.
    row("bitreverse bswap ctpop", "int(=)", PURE),
    row("abs ctlz cttz", "int(= i1!)", PURE),
    row("smax smin umax umin clmul sadd.sat ssub.sat sshl.sat uadd.sat usub.sat ushl.sat", "int(= =)", PURE),
    row("fshl fshr", "int(= = =)", PURE),
    row("scmp ucmp", "int~(int $0)", PURE),
    row("sadd.with.overflow ssub.with.overflow smul.with.overflow", "pair:mask(int $0)", PURE),
    row("uadd.with.overflow usub.with.overflow umul.with.overflow", "pair:mask(int $0)", PURE),
    row("smul.fix smul.fix.sat umul.fix umul.fix.sat", "int(= = i32!)", PURE),
    row("sdiv.fix sdiv.fix.sat udiv.fix udiv.fix.sat", "int(= = i32!)", COMPUTES),

    // Floats.
    row("ceil floor nearbyint rint round roundeven trunc fabs canonicalize arithmetic.fence", "float(=)", PURE),
    row("sqrt exp exp2 exp10 log log2 log10 sin cos tan asin acos atan sinh cosh tanh", "float(=)", PURE),
    row("atan2 copysign pow maximum maximumnum maxnum minimum minimumnum minnum", "float(= =)", PURE),
    row("fma fmuladd", "float(= = =)", PURE),
    row("ldexp", "float(= int~)", PURE),
    row("powi", "float(= int)", PURE),
    row("frexp", "pair:int~(float)", PURE),
    row("modf sincos sincospi", "pair:$0(float)", PURE),
    row("fptosi.sat fptoui.sat lrint llrint lround llround", "int~(float)", PURE),
    row("is.fpclass", "mask(float i32!)", PURE),
    row("fptrunc.round", "float~(float md)", PURE),
    row("convert.from.fp16", "float(i16)", COMPUTES),
    row("convert.to.fp16", "i16(float)", COMPUTES),

    // Vectors and pointers.
    row("vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor", "element(int)", PURE),
    row("vector.reduce.smax vector.reduce.smin vector.reduce.umax vector.reduce.umin", "element(int)", PURE),
    row("vector.reduce.fmax vector.reduce.fmin vector.reduce.fmaximum vector.reduce.fminimum", "element(float)", PURE),
    row("vector.reduce.fadd vector.reduce.fmul", "element(= float)", PURE),
    row("vector.reverse", "vector(=)", PURE),
    row("vector.extract", "vector(vector i64!)", PURE),
    row("vector.insert", "vector(= vector i64!)", PURE),
    row("vector.*", "", COMPUTES),
    row("ptrmask", "ptr(= int~)", PURE),
    row("strip.invariant.group", "ptr(=)", PURE),
    row("launder.invariant.group", "ptr(=)", ADVISES),
    row("objectsize", "int(ptr i1! i1! i1!)", PURE),

    // Memory. Up to LLVM 21, masked accesses take their alignment and lifetimes their size.
    row("memcpy memcpy.inline memmove", "void(ptr ptr int i1!)", COPIES).volatile_if(1),
    row("memset memset.inline", "void(ptr i8 int i1!)", FILLS).volatile_if(1),
    row("memcpy.element.unordered.atomic memmove.element.unordered.atomic", "void(ptr ptr int i32!)", COPIES.atomic()),
    row("memset.element.unordered.atomic", "void(ptr i8 int i32!)", FILLS.atomic()),
    row("masked.load masked.gather", "vector(ptr mask =) | vector(ptr i32! mask =)", LOADS),
    row("masked.store masked.scatter", "void(vector ptr mask) | void(vector ptr i32! mask)", STORES),
    row("masked.expandload", "", LOADS),
    row("masked.compressstore", "", STORES),
    row("lifetime.start lifetime.end", "void(ptr) | void(i64! ptr)", FILLS),

    // Advice.
    row("expect", "int(= =)", COMPUTES),
    row("expect.with.probability", "int(= = f64!)", COMPUTES),
    row("ssa.copy", "any(=)", COMPUTES),
    row("is.constant", "i1(any)", COMPUTES.convergent()),
    row("annotation ptr.annotation var.annotation", "", ADVISES),
    row("assume", "void(i1)", ADVISES),
    row("donothing sideeffect", "void()", ADVISES),
    row("prefetch", "void(ptr i32! i32! i32!)", ADVISES),
    row("experimental.noalias.scope.decl", "void(md)", ADVISES),
    row("dbg.* fake.use pseudoprobe invariant.start invariant.end", "", ADVISES),
    row("experimental.convergence.*", "token()", ADVISES.convergent()),
    row("readcyclecounter readsteadycounter", "i64()", Meaning::of(Observes)),

    row("nvvm.* r600.* spv.*", "", Meaning::UNKNOWN),
];
