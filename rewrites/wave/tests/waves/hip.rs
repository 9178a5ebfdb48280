//! Kernels with shuffles as HIP leaves them, run before and after `simplify-shuffles`.

use std::fmt::Write;

use fastrand::Rng;
use wavefold_pass::Settings;
use wavefold_pipeline::{Exit, Log, Pipeline};
use wavefold_sim::{Launch, Number};
use wavefold_target::Target;

use crate::kernel::Kernel;

/// The work-items for which each result has room.
pub const ROOM: usize = 256;

/// The body of a kernel, which runs in the work-items whose input is not negative.
#[derive(Default)]
pub struct Body {
    pub text: String,
    values: usize,
    pub results: usize,
}

impl Body {
    pub fn add(&mut self, instruction: impl AsRef<str>) -> String {
        self.values += 1;
        writeln!(self.text, "  %v{} = {}", self.values, instruction.as_ref()).unwrap();
        format!("%v{}", self.values)
    }

    /// The source lane of one of HIP's shuffles.
    pub fn source(&mut self, mode: &str, number: u32, width: u32) -> String {
        let start = self.add(format!("and i32 %lane, -{width}"));
        let (opcode, from) = if mode == "index" { ("add", &*start) } else { (mode, "%lane") };
        let wanted = self.add(format!("{opcode} i32 {from}, {number}"));
        let place = self.add(format!("sub i32 {wanted}, {start}"));
        let is_inside = self.add(format!("icmp ult i32 {place}, {width}"));
        self.add(format!("select i1 {is_inside}, i32 {wanted}, i32 %lane"))
    }

    pub fn permute(&mut self, source: &str, word: &str) -> String {
        let address = self.add(format!("shl i32 {source}, 2"));
        self.add(format!("call noundef i32 @llvm.amdgcn.ds.bpermute(i32 {address}, i32 {word})"))
    }

    pub fn shuffle(&mut self, source: &str, ty: &str, value: &str) -> String {
        if matches!(ty, "i32" | "float") {
            let word = self.add(format!("bitcast {ty} {value} to i32"));
            let moved = self.permute(source, &word);
            return self.add(format!("bitcast i32 {moved} to {ty}"));
        }
        let bits = self.add(format!("bitcast {ty} {value} to i64"));
        let upper = self.add(format!("lshr i64 {bits}, 32"));
        let [low, high] = [bits, upper].map(|half| {
            let word = self.add(format!("trunc i64 {half} to i32"));
            let moved = self.permute(source, &word);
            self.add(format!("zext i32 {moved} to i64"))
        });
        let high = self.add(format!("shl i64 {high}, 32"));
        let both = self.add(format!("or disjoint i64 {high}, {low}"));
        self.add(format!("bitcast i64 {both} to {ty}"))
    }

    /// `join` has `OWN` and `OTHER` for its operands.
    pub fn ladder(
        &mut self,
        mode: &str,
        distances: &[u32],
        width: u32,
        (ty, join): (&str, &str),
    ) -> String {
        let input = match ty {
            "i32" => "%input".into(),
            "i64" => self.add("mul i64 %long, 4294967297"),
            _ => {
                let whole = self.add(format!("uitofp i32 %input to {ty}"));
                let divisor = if join.contains("reassoc") { "1.0" } else { "3.0" };
                self.add(format!("fdiv {ty} {whole}, {divisor}"))
            }
        };
        distances.iter().fold(input, |own, &distance| {
            let source = self.source(mode, distance, width);
            let other = self.shuffle(&source, ty, &own);
            let mut joined = self.add(join.replace("OWN", &own).replace("OTHER", &other));
            if join.starts_with("fcmp") {
                joined = self.add(format!("select i1 {joined}, {ty} {own}, {ty} {other}"));
            }
            if mode != "sub" {
                return joined;
            }
            let has_source = self.add(format!("icmp uge i32 %lane, {distance}"));
            self.add(format!("select i1 {has_source}, {ty} {joined}, {ty} {own}"))
        })
    }

    pub fn store_if(&mut self, condition: &str, ty: &str, value: &str) {
        let (n, at) = (
            self.results,
            self.add(format!(
                "getelementptr i64, ptr addrspace(1) %out, i32 {}",
                self.results * ROOM
            )),
        );
        let store = format!("store {ty} {value}, ptr addrspace(1) {at}");
        writeln!(self.text, "  br i1 {condition}, label %s{n}, label %e{n}\ns{n}:\n  {store}\n  br label %e{n}\ne{n}:").unwrap();
        self.results += 1;
    }

    /// Whether the lane's bit is set.
    pub fn among(&mut self, lanes: u64) -> String {
        let lane = self.add("zext i32 %lane to i64");
        let shifted = self.add(format!("lshr i64 {lanes}, {lane}"));
        self.add(format!("trunc i64 {shifted} to i1"))
    }

    /// Runs before and after the pass in each shape of workgroup, and returns the lowered text.
    pub fn check(&self, target: Target, setting: Setting, shapes: &[[u32; 3]]) -> String {
        let enters = if setting.has_holes { "%active" } else { "true" };
        let text = format!(
            r#"target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %inputs, ptr addrspace(1) %results, i32 %row, i32 %five) "uniform-work-group-size"="true" {{
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %above = mul i32 %y, %row
  %flat = add i32 %above, %x
  %in = getelementptr i32, ptr addrspace(1) %inputs, i32 %flat
  %out = getelementptr i64, ptr addrspace(1) %results, i32 %flat
  %input = load i32, ptr addrspace(1) %in
  %long = zext i32 %input to i64
  %active = icmp sge i32 %input, 0
  br i1 {enters}, label %body, label %end
body:
{}  br label %end
end:
  ret void
}}"#,
            self.text
        );
        let [before, mut after] = [(); 2].map(|()| Kernel::parse(&text, target));
        let mut settings = Settings::new(target);
        settings.group_size = setting.states_size.then_some(shapes[0]);
        let pipeline = Pipeline::parse("simplify-shuffles").unwrap().completed(Exit::Llvm, false);
        pipeline.run(&mut after.ctx, &mut after.module, &settings, &mut Log::default()).unwrap();
        wavefold_dialects::verify_module(&after.ctx, &after.module).unwrap();

        let rng = &mut Rng::with_seed(self.values as u64);
        for &shape in shapes {
            let mut input = |item: usize| {
                let is_hole = setting.has_holes && item >= 64 && rng.usize(..4) < item / 64;
                if is_hole { -1 } else { rng.i32(1..10_000) }
            };
            let inputs: Vec<_> = (0..ROOM).map(&mut input).collect();
            let [before, after] = [&before, &after].map(|kernel| -> Vec<Number> {
                let launch = Launch::new("k").target(target).group_size(shape).arg(inputs.clone());
                let launch = launch.arg(vec![0u64; self.results * ROOM]).arg(shape[0]).arg(5u32);
                launch
                    .run(&kernel.ctx, &kernel.module)
                    .unwrap()
                    .buffer(1)
                    .unwrap()
                    .numbers()
                    .collect()
            });
            assert!(before.iter().any(|number| *number != Number::Int(0)));
            let wrong = before.iter().zip(&after).position(|(before, after)| before != after);
            assert_eq!(
                wrong.map(|at| (at / ROOM, at % ROOM)),
                None,
                "(result, work-item) in {shape:?} on {target:?}"
            );
        }
        after.text()
    }
}

#[derive(Clone, Copy)]
pub struct Setting {
    pub has_holes: bool,
    pub states_size: bool,
}

pub const HOLES: Setting = Setting { has_holes: true, states_size: false };
pub const PARTIAL: Setting = Setting { has_holes: false, states_size: false };
pub const FULL: Setting = Setting { has_holes: false, states_size: true };
