//! A kernel that applies wave operations in the lanes that a mask picks.

use fastrand::Rng;
use pliron::irbuild::{listener::DummyListener, rewriter::IRRewriter};
use wavefold_dialects::{Module, prelude::*, verify_module};
use wavefold_ll::Source;
use wavefold_pass::{Facts, Settings};
use wavefold_rewrite::{Builder, Remarks, apply_once};
use wavefold_sim::{Launch, Number};
use wavefold_target::Target;
use wavefold_wave::{Strategy, lower_wave, to_intrinsics};

use crate::reference::Data;

/// The most elements that a value has. Each takes a `u64` in the buffers.
const ELEMENTS: usize = 4;

/// A chip of each family in each of its wave sizes, and no chip.
pub fn targets() -> Vec<Target> {
    let chips = ["generic", "gfx803", "gfx90a", "gfx1030", "gfx1100", "gfx1200", "gfx1250"];
    let sizes = |chip| {
        [32, 64]
            .into_iter()
            .filter_map(move |lanes| Target::new(chip).unwrap().with_wave_size(lanes).ok())
    };
    chips.into_iter().flat_map(sizes).collect()
}

/// The operands of one lane.
#[derive(Clone, Debug)]
pub struct Lane {
    pub value: Vec<u64>,
    pub number: u32,
}

/// The lanes of one wave; `None` where a lane is inactive or does not exist.
pub type Wave = [Option<Lane>];

/// A full wave, a dense and a sparse one, one with a single lane, and a partial one.
pub fn random_waves(
    rng: &mut Rng,
    lanes: u32,
    mut value: impl FnMut(&mut Rng) -> Vec<u64>,
) -> Vec<Option<Lane>> {
    let dense = rng.u64(..) | rng.u64(..);
    let masks =
        [u64::MAX, dense, rng.u64(..) & rng.u64(..) & rng.u64(..), 1 << rng.u32(..lanes), dense];
    let bits = masks.into_iter().flat_map(|mask| (0..lanes).map(move |lane| mask >> lane & 1 == 1));
    let existing = (masks.len() as u32 - 1) * lanes + rng.u32(1..lanes);
    let lane = |active: bool| active.then(|| Lane { value: value(rng), number: rng.u32(..lanes) });
    bits.take(existing as usize).map(lane).collect()
}

/// The operands as the kernel has them.
pub struct Operands {
    pub value: Value,
    pub number: Value,
    /// 5 in every lane, and no constant.
    pub uniform: Value,
}

pub struct Kernel {
    pub ctx: Context,
    pub module: Module,
    pub facts: Facts,
    pub remarks: Remarks,
    results: usize,
}

const SKELETON: &str = r#"
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %numbers, ptr addrspace(1) %values, ptr addrspace(1) %results, i32 %five) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %number.at = getelementptr i32, ptr addrspace(1) %numbers, i32 %id
  %number = load i32, ptr addrspace(1) %number.at
  %value.at = getelementptr [4 x i64], ptr addrspace(1) %values, i32 %id
  %result.at = getelementptr [4 x i64], ptr addrspace(1) %results, i32 %id
  %active = icmp sge i32 %number, 0
  br i1 %active, label %body, label %end
body:
  br label %end
end:
  ret void
}"#;

/// The work-items for which each result has room.
const ROOM: usize = 5 * 64;

impl Kernel {
    pub fn parse(text: &str, target: Target) -> Self {
        let mut ctx = Context::new();
        let module =
            Source::new("test.ll", text.to_owned(), None).unwrap().read_module(&mut ctx).unwrap();
        let mut settings = Settings::default();
        settings.target = Some(target);
        let facts = Facts::of(&ctx, module.definitions(&ctx)[0], &module, &settings).unwrap();
        Self { ctx, module, facts, remarks: Remarks::tracing(), results: 0 }
    }

    /// A kernel that stores each value that `body` returns.
    pub fn new(
        target: Target,
        data: Data,
        body: impl FnOnce(&mut Builder, Operands) -> Vec<Value>,
    ) -> Self {
        let mut this = Self::parse(SKELETON, target);
        let (function, ctx) = (this.function(), &mut this.ctx);
        let named = |name| {
            function
                .ops(ctx)
                .into_iter()
                .find(|op| op.name(ctx).as_deref() == Some(name))
                .unwrap()
                .result(ctx)
        };
        let [number, value_at, result_at] = ["number", "value.at", "result.at"].map(named);
        let (end, uniform) = (function.blocks(ctx)[1].terminator(ctx), function.parameters(ctx)[3]);
        let mut rewriter = IRRewriter::<DummyListener>::default();
        let b = &mut Builder::before(ctx, &mut rewriter, end);
        let value = load(b, data, value_at);
        let results = body(b, Operands { value, number, uniform });
        for (index, result) in results.iter().enumerate() {
            let at = b.byte_offset(result_at, (index * ROOM * ELEMENTS * 8) as u32, Flags::empty());
            store(b, *result, at);
        }
        this.results = results.len();
        this
    }

    /// Builds at the end of a block.
    pub fn build_in(&mut self, block: BlockPtr, build: impl FnOnce(&mut Builder)) {
        let (end, rewriter) =
            (block.terminator(&self.ctx), &mut IRRewriter::<DummyListener>::default());
        build(&mut Builder::before(&mut self.ctx, rewriter, end));
    }

    pub fn function(&self) -> Function {
        self.module.definitions(&self.ctx)[0]
    }

    /// Lowers all the way to stock calls.
    pub fn lower(&mut self, strategy: Strategy) -> &mut Self {
        let function = self.function();
        lower_wave(&mut self.ctx, function, &self.facts, strategy, &mut self.remarks);
        apply_once(&mut self.ctx, function.0, &to_intrinsics(&self.facts), &mut self.remarks);
        verify_module(&self.ctx, &self.module).unwrap();
        self
    }

    pub fn text(&self) -> String {
        wavefold_ll::write_module(&self.ctx, &self.module).unwrap()
    }

    /// Compares each result in each active lane with `expected(result, wave, lane)`, where that
    /// specifies one.
    pub fn check(
        &self,
        label: &str,
        lanes: &[Option<Lane>],
        expected: impl Fn(usize, &Wave, usize) -> Option<Vec<u64>>,
    ) {
        let target = self.facts.target;
        let numbers: Vec<_> =
            lanes.iter().map(|lane| lane.as_ref().map_or(-1, |lane| lane.number as i32)).collect();
        let padded = |lane: &Option<Lane>| {
            let elements = lane.iter().flat_map(|lane| lane.value.clone());
            elements.chain(std::iter::repeat(0)).take(ELEMENTS).collect::<Vec<_>>()
        };
        let outcome = Launch::new("k")
            .target(target)
            .group_size([lanes.len() as u32, 1, 1])
            .arg(numbers)
            .arg(lanes.iter().flat_map(padded).collect::<Vec<_>>())
            .arg(vec![0u64; self.results * ROOM * ELEMENTS])
            .arg(5u32)
            .allow_undefined_results()
            .run(&self.ctx, &self.module)
            .unwrap_or_else(|error| panic!("{label} on {target:?}: {error}"));
        let stored: Vec<_> = outcome.buffer(2).unwrap().numbers().collect();

        let size = target.wave_size() as usize;
        let mut compared = 0;
        for (result, stored) in stored.chunks(ROOM * ELEMENTS).enumerate() {
            for (wave, stored) in lanes.chunks(size).zip(stored.chunks(size * ELEMENTS)) {
                let active = (0..wave.len()).filter(|lane| wave[*lane].is_some());
                for (lane, expected) in
                    active.filter_map(|lane| Some((lane, expected(result, wave, lane)?)))
                {
                    let expected: Vec<_> =
                        expected.into_iter().map(|bits| Number::Int(bits.into())).collect();
                    let found = &stored[lane * ELEMENTS..][..expected.len()];
                    assert_eq!(
                        found, expected,
                        "{label} on {target:?}: result {result} in lane {lane} of {wave:?}"
                    );
                    compared += 1;
                }
            }
        }
        assert!(compared >= self.results, "{label}: too few results are specified");
    }
}

fn load(b: &mut Builder, data: Data, at: Value) -> Value {
    let (ty, long, exact) = (data.ty(b.ctx), b.int_type(64), b.int_type(data.bits()));
    let element = |b: &mut Builder, index: u32| {
        let at = b.byte_offset(at, index * 8, Flags::empty());
        let bits = b.load(long, at, 8);
        let bits = b.resize(bits, exact);
        let opcode =
            if ty.address_space(b.ctx).is_some() { Opcode::IntToPtr } else { Opcode::Bitcast };
        b.cast(opcode, bits, ty.scalar(b.ctx))
    };
    let Some(length) = data.length else { return element(b, 0) };
    let empty = b.poison(ty);
    (0..length).fold(empty, |vector, index| {
        let element = element(b, index);
        b.insert_element(vector, element, index)
    })
}

/// Stores the bits of each element; all ones for any NaN.
fn store(b: &mut Builder, value: Value, at: Value) {
    let (long, length) = (b.int_type(64), b.type_of(value).shape(b.ctx).1);
    for index in 0..length.unwrap_or(1) {
        let element = if length.is_some() { b.extract_element(value, index) } else { value };
        let bits = match element.type_kind(b.ctx) {
            TypeKind::Pointer(_) => b.cast(Opcode::PtrToInt, element, long),
            TypeKind::Float(kind) => {
                let exact = b.int_type(kind.bits());
                let (bits, nan) = (b.bitcast(element, exact), b.int(exact, -1));
                let is_nan = b.fcmp(FCmp::UNO, element, element);
                let bits = b.select(is_nan, nan, bits);
                b.resize(bits, long)
            }
            _ => b.resize(element, long),
        };
        let at = b.byte_offset(at, index * 8, Flags::empty());
        b.store(bits, at, 8);
    }
}
