//! The rows of AMD's intrinsics. Names follow `llvm.amdgcn.`.

use wavefold_target::AddressSpace::{
    BufferResource as Buffer, Constant, Flat, Global, Lds, Private, Region, Streamout,
};

use super::row::{Row, op, row};
use crate::{
    Conduct::*,
    Meaning, MemoryEffect as Effect, Opcode,
    amdgpu::BufferAtomic,
    form::Form::{self, Plain},
    gpu::{Barrier, Id},
};

const PURE: Meaning = Meaning::PURE;
const COMPUTES: Meaning = Meaning::of(Computes);
const OBSERVES: Meaning = Meaning::of(Observes);
const ADVISES: Meaning = Meaning::of(Advises);
const CROSS_LANE: Meaning = Meaning::CROSS_LANE;
const VOLATILE: u128 = BufferAtomic::VOLATILE;

const BUFFER_LOAD: Meaning = Meaning::accesses(&[Effect::reads(Buffer).through(0)]);
const BUFFER_STORE: Meaning = Meaning::accesses(&[Effect::writes(Buffer).through(1)]);
const BUFFER_UPDATE: Meaning = Opcode::BufferAtomic.meaning();
const BUFFER_SWAP: Meaning =
    Meaning { memory: &[Effect::updates(Buffer).through(2)], ..BUFFER_UPDATE };
const BUFFER_TO_LDS: Meaning =
    Meaning::accesses(&[Effect::reads(Buffer).through(0), Effect::writes(Lds).through(1)]);
const GLOBAL_TO_LDS: Meaning =
    Meaning::accesses(&[Effect::reads(Global).through(0), Effect::writes(Lds).through(1)]);

/// An access in which the lanes of a wave work together.
const fn together(memory: &'static [Effect]) -> Meaning {
    Meaning::accesses(memory).convergent().divergent()
}

const fn atomic(memory: &'static [Effect]) -> Meaning {
    Meaning::accesses(memory).atomic().divergent()
}

/// An access whose order among others matters, as that of a lock does.
const fn ordered(memory: &'static [Effect]) -> Meaning {
    Meaning { conduct: Synchronizes, ..together(memory) }
}

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    // Our ops. Their operands are the first of the arguments.
    op("workitem.id.x", "i32()", Form::Id(Id::WorkItemX)),
    op("workitem.id.y", "i32()", Form::Id(Id::WorkItemY)),
    op("workitem.id.z", "i32()", Form::Id(Id::WorkItemZ)),
    op("workgroup.id.x", "i32()", Form::Id(Id::WorkgroupX)),
    op("workgroup.id.y", "i32()", Form::Id(Id::WorkgroupY)),
    op("workgroup.id.z", "i32()", Form::Id(Id::WorkgroupZ)),
    op("wavefrontsize", "i32()", Form::Id(Id::WaveSize)),
    op("s.barrier", "void()", Form::Barrier(Barrier::Workgroup)),
    op("wave.barrier", "void()", Form::Barrier(Barrier::Wave)),
    op("is.shared", "i1(p0)", Form::IsSpace(Lds)),
    op("is.private", "i1(p0)", Form::IsSpace(Private)),
    op("ballot", "int(i1)", Plain(Opcode::Ballot)),
    op("inverse.ballot", "i1(int)", Plain(Opcode::InverseBallot)),
    op("readlane", "any(= i32)", Plain(Opcode::ReadLane)),
    op("readfirstlane", "any(=)", Plain(Opcode::ReadFirstLane)),
    op("update.dpp", "any(= = i32! i32! i32! i1!)", Plain(Opcode::Dpp)),
    op("permlanex16", "any(= = i32 i32 i1! i1!)", Plain(Opcode::PermlaneX16)),
    op("permlane64", "any(=)", Plain(Opcode::Permlane64)),
    op("writelane", "any(= i32 =)", Plain(Opcode::WriteLane)),
    op("set.inactive", "any(= =)", Plain(Opcode::SetInactive)),
    op("strict.wwm", "any(=)", Plain(Opcode::StrictWwm)),
    op("ps.live", "i1()", Plain(Opcode::Live)),

    // Inputs of the wave.
    row("dispatch.ptr", "p4()", PURE.needs("dispatch-ptr")),
    row("queue.ptr", "p4()", PURE.needs("queue-ptr")),
    row("implicitarg.ptr", "p4()", PURE.needs("implicitarg-ptr")),
    row("dispatch.id", "i64()", PURE.needs("dispatch-id")),
    row("lds.kernel.id", "i32()", Opcode::KernelId.meaning()),
    row("kernarg.segment.ptr implicit.buffer.ptr", "p4()", PURE),
    row("groupstaticsize wave.id", "i32()", PURE),
    row("cluster.id.+ cluster.workgroup.+", "i32()", PURE.uniform()),
    row("reloc.constant", "i32(md)", PURE),
    row("s.getpc s.memtime s.memrealtime", "i64()", OBSERVES.uniform()),
    row("s.getreg", "i32(i32!)", OBSERVES.uniform()),
    row("s.get.waveid.in.workgroup pops.exiting.wave.id", "i32()", OBSERVES),
    row("live.mask", "i1()", OBSERVES.divergent()),
    row("mbcnt.lo mbcnt.hi", "i32(i32 i32)", COMPUTES.divergent()),

    // Arithmetic.
    row("cos sin tanh exp2 log log.clamp fract frexp.mant rcp rsq rsq.clamp sqrt", "float(=)", PURE),
    row("div.fixup fmad.ftz fmed3", "float(= = =)", PURE),
    row("div.fmas", "float(= = = i1)", PURE),
    row("div.scale", "pair:i1(float $0 i1!)", PURE),
    row("trig.preop", "float(= i32)", PURE),
    row("class", "i1(float i32)", PURE),
    row("frexp.exp", "int(float)", PURE),
    row("rcp.legacy rsq.legacy", "f32(f32)", PURE),
    row("fdiv.fast fmul.legacy", "f32(f32 f32)", PURE),
    row("cubeid cubema cubesc cubetc fma.legacy", "f32(f32 f32 f32)", PURE),
    row("alignbyte lerp perm msad.u8 sad.u8 sad.u16 sad.hi.u8", "i32(i32 i32 i32)", PURE),
    row("sdot4 sdot8 udot4 udot8 add.+", "i32(i32 i32 i32 i1!)", PURE),
    row("sdot2 udot2", "i32(v2i16 v2i16 i32 i1!)", PURE),
    row("sudot4 sudot8", "i32(i1! i32 i1! i32 i32 i1!)", PURE),
    row("fdot2", "f32(v2f16 v2f16 f32 i1!)", PURE),
    row("mul.i24 mul.u24", "int(i32 i32)", PURE),
    row("mulhi.i24 mulhi.u24", "i32(i32 i32)", PURE),
    row("sbfe ubfe", "int(= i32 i32)", PURE),
    row("sffbh", "int(=)", PURE),
    row("bitop3", "int(= = = i32!)", PURE),
    row("cvt.pkrtz", "v2f16(f32 f32)", PURE),
    row("fdot2.f16.f16 fdot2.bf16.bf16 fdot2.f32.bf16 fdot2c.+ dot4.+", "", PURE),
    row("ashr.+ mqsad.+ qsad.+ perm.pk16.+ pk.+ sat.+ make.buffer.rsrc", "", PURE),
    row("cvt.+ prng.+", "", COMPUTES),
    row("addrspacecast.nonnull", "ptr(ptr)", PURE),
    row("interp.+ dead", "", COMPUTES.divergent()),

    // Across lanes.
    row("icmp", "int(int $0 i32!)", CROSS_LANE.uniform()),
    row("fcmp", "int(float $0 i32!)", CROSS_LANE.uniform()),
    row("wave.reduce.*", "any(= i32!)", CROSS_LANE.uniform()),
    row("ds.bpermute ds.bpermute.fi.b32 ds.permute", "i32(i32 i32)", CROSS_LANE),
    row("ds.swizzle", "i32(i32 i32!)", CROSS_LANE),
    row("mov.dpp", "any(= i32! i32! i32! i1!)", CROSS_LANE),
    row("mov.dpp8", "any(= i32!)", CROSS_LANE),
    row("wave.shuffle", "any(= i32)", CROSS_LANE),
    row("permlane16", "any(= = i32 i32 i1! i1!)", CROSS_LANE),
    row("permlane16.var permlanex16.var", "i32(i32 i32 i32 i1! i1!)", CROSS_LANE),
    row("permlane16.swap permlane32.swap", "pair:i32(i32 i32 i1! i1!)", CROSS_LANE),
    row("permlane.* mfma.+ mfma.scale.* smfmac.+ wmma.* swmmac.* cvt.scale.+", "", CROSS_LANE),
    row("wqm.vote", "i1(i1)", CROSS_LANE),
    row("wwm", "any(=)", Opcode::StrictWwm.meaning()),
    row("wqm softwqm strict.wqm", "any(=)", COMPUTES.convergent()),
    row("s.bitreplicate", "i64(i32)", COMPUTES.convergent()),
    row("set.inactive.chain.arg s.quadmask s.wqm", "", COMPUTES.convergent()),
    row("if.break", "", CROSS_LANE.uniform()),

    // Buffers. A structured access has an index before its offsets, and a typed one a format after them.
    row("raw.buffer.load.* raw.ptr.buffer.load.*", "any(buffer i32 i32 i32!)", BUFFER_LOAD).volatile_if(VOLATILE),
    row("struct.buffer.load.* struct.ptr.buffer.load.*", "any(buffer i32 i32 i32 i32!)", BUFFER_LOAD).volatile_if(VOLATILE),
    row("raw.buffer.store.* raw.ptr.buffer.store.*", "void(any buffer i32 i32 i32!)", BUFFER_STORE).volatile_if(VOLATILE),
    row("struct.buffer.store.* struct.ptr.buffer.store.*", "void(any buffer i32 i32 i32 i32!)", BUFFER_STORE).volatile_if(VOLATILE),
    row("raw.buffer.atomic.* raw.ptr.buffer.atomic.*", "any(= buffer i32 i32 i32!)", BUFFER_UPDATE).volatile_if(VOLATILE),
    row("struct.buffer.atomic.* struct.ptr.buffer.atomic.*", "any(= buffer i32 i32 i32 i32!)", BUFFER_UPDATE).volatile_if(VOLATILE),
    row("raw.buffer.atomic.cmpswap raw.ptr.buffer.atomic.cmpswap", "int(= = buffer i32 i32 i32!)", BUFFER_SWAP).volatile_if(VOLATILE),
    row("struct.buffer.atomic.cmpswap struct.ptr.buffer.atomic.cmpswap", "int(= = buffer i32 i32 i32 i32!)", BUFFER_SWAP).volatile_if(VOLATILE),
    row("raw.atomic.buffer.load raw.ptr.atomic.buffer.load", "any(buffer i32 i32 i32!)", BUFFER_LOAD.atomic()).volatile_if(VOLATILE),
    row("struct.atomic.buffer.load struct.ptr.atomic.buffer.load", "any(buffer i32 i32 i32 i32!)", BUFFER_LOAD.atomic()).volatile_if(VOLATILE),
    row("raw.tbuffer.load raw.ptr.tbuffer.load struct.tbuffer.load struct.ptr.tbuffer.load", "", BUFFER_LOAD).volatile_if(VOLATILE),
    row("raw.tbuffer.store raw.ptr.tbuffer.store struct.tbuffer.store struct.ptr.tbuffer.store", "", BUFFER_STORE).volatile_if(VOLATILE),
    row("s.buffer.load", "", Meaning::accesses(&[Effect::reads(Constant).through(0)])),

    // Straight into LDS, and out of it. The `async` names of buffers and `load` are LLVM 23's.
    row("raw.buffer.load.lds raw.ptr.buffer.load.lds raw.buffer.load.async.lds raw.ptr.buffer.load.async.lds",
        "void(buffer p3 i32! i32 i32 i32! i32!)", BUFFER_TO_LDS).volatile_if(VOLATILE),
    row("struct.buffer.load.lds struct.ptr.buffer.load.lds struct.buffer.load.async.lds struct.ptr.buffer.load.async.lds",
        "void(buffer p3 i32! i32 i32 i32 i32! i32!)", BUFFER_TO_LDS).volatile_if(VOLATILE),
    row("load.to.lds load.async.to.lds", "void(ptr p3 i32! i32! i32!)", GLOBAL_TO_LDS).volatile_if(VOLATILE),
    row("global.load.lds global.load.async.lds", "void(p1 p3 i32! i32! i32!)", GLOBAL_TO_LDS).volatile_if(VOLATILE),
    row("global.load.async.to.lds.+ cluster.load.async.to.lds.+", "", GLOBAL_TO_LDS),
    row("global.store.async.from.lds.+", "", Meaning::accesses(&[Effect::writes(Global).through(0), Effect::reads(Lds).through(1)])),
    row("tensor.load.*", "", together(&[Effect::reads(Global), Effect::writes(Lds)])),
    row("tensor.store.*", "", together(&[Effect::writes(Global), Effect::reads(Lds)])),

    // Other memory.
    row("global.load.* cluster.load.*", "", together(&[Effect::reads(Global).through(0)])),
    row("global.load.monitor.*", "", ordered(&[Effect::reads(Global).through(0)])),
    row("flat.load.* cooperative.atomic.load.*", "", ordered(&[Effect::reads(Flat).through(0)])),
    row("cooperative.atomic.store.*", "", ordered(&[Effect::writes(Flat).through(0)])),
    row("global.atomic.*", "", atomic(&[Effect::updates(Global).through(0)])),
    row("flat.atomic.*", "", atomic(&[Effect::updates(Flat).through(0)])),
    row("ds.append ds.consume", "i32(ptr i1!)", atomic(&[Effect::updates(Lds).through(0), Effect::updates(Region).through(0)]).convergent()).volatile_if(1),
    row("ds.load.* ds.read.*", "", together(&[Effect::reads(Lds).through(0)])),
    row("ds.atomic.*", "", ordered(&[Effect::updates(Lds).through(0)])),
    row("ds.bvh.stack.*", "", together(&[Effect::updates(Lds)])),
    row("ds.ordered.+", "", ordered(&[Effect::updates(Region).through(0)])),
    row("ds.gws.+", "", ordered(&[Effect::updates(Region)])),
    row("ds.add.gs.reg.rtn ds.sub.gs.reg.rtn", "", ordered(&[Effect::updates(Streamout)])),
    row("lds.direct.load lds.param.load", "", together(&[Effect::reads(Lds)])),
    row("image.getlod.* image.getresinfo.*", "", COMPUTES.convergent()),
    row("image.gather4.* image.load.* image.msaa.* image.sample.*", "", Meaning::accesses(&[Effect::reads(Global)]).convergent()),
    row("image.store.*", "", Meaning::accesses(&[Effect::writes(Global)])),
    row("image.atomic.*", "", atomic(&[Effect::updates(Global)])),
    row("image.*", "", together(&[Effect::reads(Global)])),

    // Waiting and advice.
    row("s.barrier.* s.cluster.barrier s.wakeup.barrier s.get.barrier.state s.get.named.barrier.state", "", Meaning::of(Synchronizes).convergent()),
    row("s.waitcnt s.wait.+ wait.+ asyncmark s.dcache.+ buffer.wbinvl1.+ s.sleep.+ s.monitor.sleep", "", Meaning::of(Synchronizes)),
    row("sched.+ iglp.opt", "", ADVISES.convergent()),
    row("s.nop s.setprio.+ s.incperflevel s.decperflevel s.ttracedata.+", "", ADVISES),
    row("s.prefetch.* s.buffer.prefetch.* global.prefetch flat.prefetch", "", ADVISES),
    row("s.*", "", Meaning::of(Unknown).convergent()),
];

/// The row of any other name under `amdgcn`, so that a new intrinsic is safe.
pub(super) const UNLISTED: Row = row("", "", Meaning::UNKNOWN);
