//! How the results of intrinsics and inline assembly relate across lanes.

use wavefold_dialects::interfaces::Lanes;

/// Names after `llvm.amdgcn.` whose result lands in a scalar register.
#[rustfmt::skip]
const UNIFORM: &[&str] = &[
    "ballot", "cluster.id", "cluster.workgroup", "fcmp", "icmp", "if.break", "readfirstlane", "readlane",
    "s.getpc", "s.getreg", "s.memrealtime", "s.memtime", "wave.reduce", "workgroup.id",
];

/// Names after `llvm.amdgcn.` that give equal lanes equal results.
#[rustfmt::skip]
const LANE_WISE: &[&str] = &[
    // Inputs of the wave.
    "dispatch", "groupstaticsize", "implicit.buffer.ptr", "implicitarg.ptr", "kernarg.segment.ptr",
    "lds.kernel.id", "pops", "queue.ptr", "reloc.constant", "s", "wave.id", "wavefrontsize",
    // Arithmetic.
    "add", "alignbyte", "ashr", "bitop3", "class", "cos", "cubeid", "cubema", "cubesc", "cubetc", "cvt", "div",
    "dot4", "exp2", "fdiv", "fdot2", "fdot2c", "fma", "fmad", "fmed3", "fmul", "fract", "frexp", "lerp", "log",
    "mqsad", "msad", "mul", "mulhi", "perm", "pk", "prng", "qsad", "rcp", "rsq", "sad", "sat", "sbfe", "sdot2",
    "sdot4", "sdot8", "sffbh", "sin", "sqrt", "sudot4", "sudot8", "tanh", "trig", "ubfe", "udot2", "udot4", "udot8",
    // Pointers and loads.
    "addrspacecast", "is", "make.buffer.rsrc", "atomic.buffer.load", "buffer.load", "tbuffer.load", "image.gather4",
    "image.getlod", "image.getresinfo", "image.load", "image.msaa", "image.sample",
    // Copies that only change which lanes compute their operand.
    "set.inactive", "softwqm", "strict", "wqm", "wwm",
];

fn is_among(name: &str, stems: &[&str]) -> bool {
    let mut rests = stems.iter().filter_map(|stem| name.strip_prefix(stem));
    rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// An intrinsic of a GPU that is not listed counts as divergent, so a new one is safe.
pub(super) fn of_intrinsic(name: &str) -> Lanes {
    let Some(name) = name.strip_prefix("llvm.amdgcn.") else {
        // `llvm.read_register` is not here: `llc` lets it read only scalar registers.
        let other_gpus = ["llvm.nvvm", "llvm.r600", "llvm.spv"];
        return if is_among(name, &other_gpus) { Lanes::Divergent } else { Lanes::FollowOperands };
    };
    let name = ["raw.", "struct.", "ptr."]
        .iter()
        .fold(name, |name, form| name.strip_prefix(form).unwrap_or(name));
    if is_among(name, UNIFORM) {
        Lanes::Uniform
    } else if is_among(name, LANE_WISE) {
        Lanes::FollowOperands
    } else {
        Lanes::Divergent
    }
}

/// Whether a generic intrinsic reads memory through its pointer arguments.
pub(super) fn is_load(name: &str) -> bool {
    is_among(name, &["llvm.masked", "llvm.vp", "llvm.experimental.vp", "llvm.matrix", "llvm.load"])
}

/// Whether the intrinsic gives a lane's condition and then the wave's saved mask.
pub(super) fn gives_saved_mask(name: &str) -> bool {
    is_among(name, &["llvm.amdgcn.if", "llvm.amdgcn.else"])
}

/// For each output of inline assembly, whether it is in a scalar register.
pub(super) fn scalar_outputs(constraints: &str) -> impl Iterator<Item = bool> {
    let outputs = constraints.split(',').filter_map(|constraint| constraint.strip_prefix('='));
    outputs.filter(|output| !output.starts_with('*')).map(|output| {
        let output = output.trim_start_matches('&');
        output == "s"
            || ["{s", "{vcc", "{exec", "{m0", "{ttmp"]
                .iter()
                .any(|register| output.starts_with(register))
    })
}
