//! Kernels as CubeCL's users write them.

use std::sync::Arc;

use cubecl_core::{self as cubecl, ir, prelude::*};
use cubecl_runtime::kernel::CubeKernel;
use half::{bf16, f16};

/// A kernel's name, and what defines it for a device.
pub type Kernel = (&'static str, fn(KernelSettings, Arc<ir::DeviceProperties>) -> KernelDefinition);

macro_rules! kernel {
    ($name:literal, $kernel:ty, $($buffer:ident)+) => {
        ($name, |settings, device| {
            $(let $buffer = BufferCompilationArg { inplace: None };)+
            <$kernel>::new(settings, device, Arc::default(), $($buffer),+).define()
        })
    };
}

pub const KERNELS: &[Kernel] = &[
    kernel!("histogram", histogram::Histogram, a b),
    kernel!("compact", compact::Compact, a b c),
    kernel!("fadd", fadd::Fadd, a b),
    kernel!("fadd_loop", fadd_loop::FaddLoop, a b),
    kernel!("lds_max", lds_max::LdsMax, a b),
    kernel!("add_for", add_for::AddFor, a b),
    kernel!("cas_while", cas_while::CasWhile, a b),
    kernel!("sum_atomic", sum_atomic::SumAtomic, a b),
    kernel!("sum_elect", sum_elect::SumElect, a b),
    kernel!("sum_unit0", sum_unit0::SumUnit0, a b),
    kernel!("cas_add", cas_add::CasAdd, a b),
    kernel!("psum_f32", psum::Psum<f32>, a b),
    kernel!("psum_u32", psum::Psum<u32>, a b),
    kernel!("psum_f16", psum::Psum<f16>, a b),
    kernel!("psum_bf16", psum::Psum<bf16>, a b),
    kernel!("psum_u64", psum::Psum<u64>, a b),
    kernel!("pmax", pmax::Pmax, a b),
    kernel!("pscan_f32", pscan::Pscan<f32>, a b),
    kernel!("pscan_u32", pscan::Pscan<u32>, a b),
    kernel!("pexcl", pexcl::Pexcl, a b),
    kernel!("psum4", psum4::Psum4, a b),
    kernel!("psum_div", psum_div::PsumDiv, a b),
    kernel!("butterfly", butterfly::Butterfly, a b),
    kernel!("butterfly_loop", butterfly_loop::ButterflyLoop, a b),
    kernel!("softmax", softmax::Softmax, a b),
    kernel!("tile", tile::Tile, a b c),
    kernel!("racy", racy::Racy, a b),
    kernel!("wmma", wmma::Wmma, a b c),
];

#[cube(launch)]
fn histogram(input: &[u32], bins: &[Atomic<u32>]) {
    let local = Shared::<[Atomic<u32>]>::new_slice(256usize);
    local[UNIT_POS as usize].store(0u32);
    sync_cube();
    if ABSOLUTE_POS < input.len() {
        local[(input[ABSOLUTE_POS] & 255u32) as usize].fetch_add(1u32);
    }
    sync_cube();
    bins[UNIT_POS as usize].fetch_add(local[UNIT_POS as usize].load());
}

#[cube(launch)]
fn compact(input: &[u32], out: &mut [u32], count: &[Atomic<u32>]) {
    let v = input[ABSOLUTE_POS];
    if v % 3u32 == 0u32 {
        let slot = count[0].fetch_add(1u32);
        out[slot as usize] = v;
    }
}

#[cube(launch)]
fn fadd(input: &[f32], total: &[Atomic<f32>]) {
    total[0].fetch_add(input[ABSOLUTE_POS]);
}

#[cube(launch)]
fn fadd_loop(input: &[f32], total: &[Atomic<f32>]) {
    let mut i = ABSOLUTE_POS;
    while i < input.len() {
        total[0].fetch_add(input[i]);
        i += 256usize;
    }
}

#[cube(launch)]
fn add_for(input: &[u32], total: &[Atomic<u32>]) {
    for i in 0..16usize {
        total[0].fetch_add(input[ABSOLUTE_POS * 16 + i]);
    }
}

#[cube(launch)]
fn cas_while(input: &[f32], total: &[Atomic<u32>]) {
    let v = input[ABSOLUTE_POS];
    let mut old = total[0].load();
    let mut again = true;
    while again {
        let seen = total[0].compare_exchange_weak(old, u32::reinterpret(f32::reinterpret(old) + v));
        again = seen != old;
        old = seen;
    }
}

#[cube(launch)]
fn lds_max(input: &[u32], out: &mut [u32]) {
    let best = Shared::<[Atomic<u32>]>::new_slice(1usize);
    if UNIT_POS == 0 {
        best[0].store(0u32);
    }
    sync_cube();
    best[0].fetch_max(input[ABSOLUTE_POS]);
    sync_cube();
    out[ABSOLUTE_POS] = best[0].load();
}

/// The usual two-level reduction: the atomic is already issued once per plane.
#[cube(launch)]
fn sum_atomic(input: &[f32], total: &[Atomic<f32>]) {
    let s = plane_sum(input[ABSOLUTE_POS]);
    if UNIT_POS_PLANE == 0 {
        total[0].fetch_add(s);
    }
}

#[cube(launch)]
fn sum_elect(input: &[f32], total: &[Atomic<f32>]) {
    let s = plane_sum(input[ABSOLUTE_POS]);
    if plane_elect() {
        total[0].fetch_add(s);
    }
}

#[cube(launch)]
fn sum_unit0(input: &[f32], total: &[Atomic<f32>]) {
    let s = plane_sum(input[ABSOLUTE_POS]);
    if UNIT_POS == 0 {
        total[0].fetch_add(s);
    }
}

/// A float sum through compare-exchange.
#[cube(launch)]
fn cas_add(input: &[f32], total: &[Atomic<u32>]) {
    let v = input[ABSOLUTE_POS];
    let mut old = total[0].load();
    loop {
        let seen = total[0].compare_exchange_weak(old, u32::reinterpret(f32::reinterpret(old) + v));
        if seen == old {
            break;
        }
        old = seen;
    }
}

#[cube(launch)]
fn psum<T: Numeric + PlaneNumeric>(input: &[T], out: &mut [T]) {
    out[ABSOLUTE_POS] = plane_sum(input[ABSOLUTE_POS]);
}

#[cube(launch)]
fn pmax(input: &[f32], out: &mut [f32]) {
    out[ABSOLUTE_POS] = plane_max(input[ABSOLUTE_POS]);
}

#[cube(launch)]
fn pscan<T: Numeric + PlaneNumeric>(input: &[T], out: &mut [T]) {
    out[ABSOLUTE_POS] = plane_inclusive_sum(input[ABSOLUTE_POS]);
}

#[cube(launch)]
fn pexcl(input: &[f32], out: &mut [f32]) {
    out[ABSOLUTE_POS] = plane_exclusive_sum(input[ABSOLUTE_POS]);
}

#[cube(launch)]
fn psum4(input: &[Vector<f32, Const<4>>], out: &mut [Vector<f32, Const<4>>]) {
    out[ABSOLUTE_POS] = plane_sum(input[ABSOLUTE_POS]);
}

#[cube(launch)]
fn psum_div(input: &[u32], out: &mut [u32]) {
    if UNIT_POS % 3u32 != 0u32 {
        out[ABSOLUTE_POS] = plane_sum(input[ABSOLUTE_POS]);
    }
}

#[cube(launch)]
fn butterfly(input: &[f32], out: &mut [f32]) {
    let mut v = input[ABSOLUTE_POS];
    #[unroll]
    for i in 0..4u32 {
        v += plane_shuffle_xor(v, 1u32 << i);
    }
    out[ABSOLUTE_POS] = v + plane_broadcast(v, 3u32);
}

#[cube(launch)]
fn butterfly_loop(input: &[f32], out: &mut [f32]) {
    let mut v = input[ABSOLUTE_POS];
    let mut d = 1u32;
    while d < 16u32 {
        v += plane_shuffle_xor(v, d);
        d *= 2u32;
    }
    out[ABSOLUTE_POS] = v;
}

#[cube(launch)]
fn softmax(input: &[f32], out: &mut [f32]) {
    let v = input[ABSOLUTE_POS];
    let e = (v - plane_max(v)).exp();
    out[ABSOLUTE_POS] = e / plane_sum(e);
}

#[cube(launch)]
fn tile(a: &[f32], b: &[f32], c: &mut [f32]) {
    let mut ta = Shared::<[f32]>::new_slice(256usize);
    let mut tb = Shared::<[f32]>::new_slice(256usize);
    let me = UNIT_POS as usize;
    let mut acc = 0.0f32;
    for k in 0..2usize {
        ta[me] = a[k * 256 + me];
        tb[me] = b[k * 256 + me];
        sync_cube();
        for j in 0..16usize {
            acc += ta[(me / 16) * 16 + j] * tb[j * 16 + me % 16];
        }
        sync_cube();
    }
    c[me] = acc;
}

/// The barrier is missing: a race between waves.
#[cube(launch)]
fn racy(input: &[u32], out: &mut [u32]) {
    let mut t = Shared::<[u32]>::new_slice(256usize);
    t[UNIT_POS as usize] = 0u32;
    sync_cube();
    t[UNIT_POS as usize] = input[ABSOLUTE_POS];
    out[ABSOLUTE_POS] = t[((UNIT_POS + 64u32) % 256u32) as usize];
}

#[cube(launch)]
fn wmma(a: &[f16], b: &[f16], c: &mut [f32]) {
    use cmma::{Matrix, MatrixIdent as I, MatrixLayout as L};
    let ma = Matrix::<f16>::from_slice(I::A, 16usize, 16usize, 16usize, L::RowMajor, a, 16u32);
    let mb = Matrix::<f16>::from_slice(I::B, 16usize, 16usize, 16usize, L::RowMajor, b, 16u32);
    let mc =
        Matrix::<f32>::from_value(I::Accumulator, 16usize, 16usize, 16usize, L::Undefined, 1.0f32);
    cmma::execute(&ma, &mb, &mc, &mc);
    cmma::store(c, &mc, 16u32, L::RowMajor);
}
