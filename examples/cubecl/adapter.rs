//! Wavefold as the last of CubeCL's passes for AMD GPUs.
//!
//! Plane reductions and scans become `gpu` ops. [`lower`] then turns those, the shuffles and the
//! atomics into what suits the chip, and leaves stock pliron-llvm.

use cubecl_core::{
    ir::{amd::GfxArch, dialect::plane},
    prelude::KernelSettings,
};
use wavefold::{
    Lower, Settings, Target, foreign_remains,
    gpu::Combiner,
    ir::{BuildValues, BuildWave},
    rewrite::Builder,
    target::MemoryHints,
};

use crate::{prelude::*, shared::buffer_params::AtomicReads};

/// Lowers a kernel that CubeCL's own passes have taken to pliron-llvm.
pub(crate) fn lower(
    ctx: &mut Context,
    module: ModuleOp,
    kernel: &KernelSettings,
    arch: &GfxArch,
    atomic_reads: &AtomicReads,
) -> core::result::Result<(), String> {
    // What `codegen::finalize` goes on to state in LLVM's own words.
    let mut hints = MemoryHints::default();
    (hints.no_fine_grained, hints.no_remote, hints.ignore_denormal_mode) = (true, true, true);
    let Dim3 { x, y, z } = kernel.cube_dim;
    let settings = Settings::new(Target::new(arch.name()).map_err(|error| error.to_string())?)
        .kernel(&kernel.kernel_name)
        .group_size([x, y, z])
        .hints(hints)
        .noalias_parameters(*atomic_reads == AtomicReads::None);

    let mut pass = Lower::new(settings);
    pass.run_on(ctx, module).map_err(|error| error.disp(ctx).to_string())?;
    pass.remarks().for_each(|remark| log::debug!("{}: {remark}", kernel.kernel_name));
    foreign_remains(ctx, module).first().map_or(Ok(()), |left| Err(left.to_string()))
}

fn reduce(b: &mut Builder, combiner: Combiner, input: Value) -> Value {
    b.reduce(combiner, input)
}

fn inclusive(b: &mut Builder, combiner: Combiner, input: Value) -> Value {
    b.inclusive_scan(combiner, input).0
}

fn exclusive(b: &mut Builder, combiner: Combiner, input: Value) -> Value {
    let prefix = b.exclusive_scan(combiner, input).0;
    if combiner != Combiner::FAdd {
        return prefix;
    }
    // The empty sum is -0.0, and CubeCL promises 0.0.
    let ty = b.type_of(prefix);
    let zero = b.float(ty, 0.0);
    b.binary(wavefold::ir::Opcode::FAdd, prefix, zero)
}

macro_rules! folds {
    ($($op:ident => $fold:ident $combiner:ident),+ $(,)?) => {$(
        #[op_interface_impl]
        impl ToLLVMDialect for plane::$op {
            fn rewrite(
                &self,
                ctx: &mut Context,
                rewriter: &mut DialectConversionRewriter,
                _: &OperandsInfo,
            ) -> Result<()> {
                let (op, input) = (self.get_operation(), self.input(ctx));
                let b = &mut Builder::before(ctx, rewriter, op);
                let folded = $fold(b, Combiner::$combiner, input);
                b.replace_results(op, vec![folded]);
                Ok(())
            }
        }
    )+};
}

folds! {
    ISumOp => reduce Add,
    FSumOp => reduce FAdd,
    IProdOp => reduce Mul,
    FProdOp => reduce FMul,
    SMinOp => reduce SMin,
    UMinOp => reduce UMin,
    FMinOp => reduce FMin,
    SMaxOp => reduce SMax,
    UMaxOp => reduce UMax,
    FMaxOp => reduce FMax,
    InclusiveISumOp => inclusive Add,
    InclusiveFSumOp => inclusive FAdd,
    InclusiveIProdOp => inclusive Mul,
    InclusiveFProdOp => inclusive FMul,
    ExclusiveISumOp => exclusive Add,
    ExclusiveFSumOp => exclusive FAdd,
    ExclusiveIProdOp => exclusive Mul,
    ExclusiveFProdOp => exclusive FMul,
}
