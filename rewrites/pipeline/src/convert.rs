//! `convert-to-llvm`: the last `gpu` and `amdgpu` ops become LLVM's instructions and intrinsics.

use pliron::result::Result;
use wavefold_dialects::{AtomicForm, Intrinsic, OpcodeSet, amdgpu, prelude::*};
use wavefold_pass::{Facts, FunctionScope, OptionInfo, Pass, PassInfo};
use wavefold_rewrite::{
    Builder, Legality, Match, Mode, Pattern, PatternSet, convert, matchers::op, require, rule,
};

use crate::raise::{NONNULL_CAST, change_form, replace_cast};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "convert-to-llvm",
    "Turns the remaining gpu and amdgpu ops into LLVM's instructions and intrinsics. One that is left is an error.",
    &[OptionInfo::new(
        "foreign",
        &["refuse", "keep"],
        "What becomes of the ops of other dialects.",
    )],
    |options| {
        Box::new(Convert(if options.get("foreign") == "keep" { Mode::Partial } else { Mode::Full }))
    },
);

/// The opcodes that only our dialects have.
const OURS: OpcodeSet = OpcodeSet::GPU.union(OpcodeSet::AMDGPU);

/// The opcodes whose ops may be something other than LLVM's.
const SUSPECTS: OpcodeSet =
    OURS.union(Atomic::OPCODES).union(OpcodeSet::of(&[Opcode::AddrSpaceCast, Opcode::Other]));

struct Convert(Mode);

fn is_llvm(ctx: &Context, op: OpPtr) -> Option<bool> {
    match op.opcode(ctx) {
        Opcode::Other => None,
        Opcode::AddrSpaceCast => Some(!op.is::<amdgpu::CastOp>(ctx)),
        opcode if opcode.is_atomic() => {
            Atomic::of(ctx, op).map(|atomic| atomic.form(ctx) == AtomicForm::Llvm)
        }
        opcode => Some(!OURS.contains(opcode)),
    }
}

impl Pass for Convert {
    fn opcodes(&self) -> Option<OpcodeSet> {
        Some(SUSPECTS)
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        let patterns = convert_patterns(scope.facts);
        let legality = Legality::new()
            .plainly_legal(|op_type| !SUSPECTS.contains(Opcode::of_type(op_type)))
            .rule(is_llvm);
        convert(scope.ctx, scope.function.0, &patterns, &legality, self.0, scope.remarks)
    }
}

/// The patterns of the `convert-to-llvm` pass.
pub fn convert_patterns(facts: &Facts) -> PatternSet<'_> {
    let patterns =
        PatternSet::new().with(ExportAtomic).with(rule("export-cast", op(), export_cast));
    if facts.spir_spaces { patterns } else { patterns.and(wavefold_wave::to_intrinsics(facts)) }
}

/// `gpu.atomic_rmw` and its kin  =>  `atomicrmw` and its kin, with the hints as metadata.
struct ExportAtomic;

impl Pattern for ExportAtomic {
    const NAME: &'static str = "export-atomic";
    type Root = Atomic;
    type Plan = ();

    fn check(&self, ctx: &Context, atomic: Atomic) -> Match<()> {
        require!(atomic.form(ctx) == AtomicForm::Gpu);
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, atomic: Atomic, (): ()) {
        let mut access = atomic.access(b.ctx);
        // Stock ops cannot state an alignment here, and the natural one needs no stating.
        if matches!(atomic.opcode, Opcode::AtomicRmw | Opcode::AtomicCmpxchg) {
            let bits = atomic.value_type(b.ctx).bits(b.ctx);
            access.align.take_if(|align| bits == Some(u64::from(*align) * 8));
        }
        change_form(b, atomic, AtomicForm::Llvm, access);
    }
}

/// `amdgpu.cast`  =>  `addrspacecast`, or the intrinsic that skips the test for null.
fn export_cast(b: &mut Builder, cast: amdgpu::CastOp) {
    let op = cast.get_operation();
    let (pointer, to) = (op.operand(b.ctx, 0), op.result_type(b.ctx));
    let from = b.type_of(pointer);
    let between_flat_and_segment = matches!(
        (from.kind(b.ctx), to.kind(b.ctx)),
        (TypeKind::Pointer(0), TypeKind::Pointer(3 | 5))
            | (TypeKind::Pointer(3 | 5), TypeKind::Pointer(0))
    );
    let skips_test =
        between_flat_and_segment && op.props::<amdgpu::Cast>(b.ctx) == amdgpu::Cast::NonNull;
    let twin = if skips_test && !op.flags(b.ctx).contains(Flags::CONSTANT_EXPR) {
        let name = Intrinsic::named(NONNULL_CAST).name_for(b.ctx, to, &[from]);
        let name = name.expect("it takes and gives a pointer");
        b.intrinsic(&name, to, &[pointer])
    } else {
        b.cast(Opcode::AddrSpaceCast, pointer, to)
    };
    replace_cast(b, op, twin);
}
