//! Writes a [`Kernel`] as LLVM IR.
//!
//! Every kernel takes `%in`, random read-only words; `%out`, where each work-item has bytes of its
//! own; and `%cells`, the targets of atomics. Whatever a work-item sees is mixed into a hash that
//! ends up in `%out`.

mod atomics;
mod cells;
mod control;
mod debug_info;
mod function;
mod guarded_retries;
mod hand_overs;
mod memory;
mod shuffles;
mod summing_loops;
mod values;

use std::collections::BTreeSet;
use std::fmt::Write;

use cells::Storage;
use fastrand::Rng;
use function::{Function, emit, value};

use crate::kernel::Kernel;

/// The 32-bit words of `%in`.
const INPUT_WORDS: u32 = 64;
/// The bytes that each work-item owns in a space, for loads and stores of any shape.
const OWN_BYTES: u32 = 48;
/// A work-item's part of `%out`: its own bytes, then its hash.
const OUT_BYTES: u32 = OWN_BYTES + 16;
const HELPER_PARAMETERS: &str = "ptr addrspace(1) inreg %in, ptr addrspace(1) %own, ptr addrspace(1) inreg %cells, \
     i32 %item, i32 inreg %uniform, i32 %varying";

/// A module and how to launch its kernel.
#[derive(Clone, Debug)]
pub struct Source {
    /// LLVM IR for any AMD chip.
    pub text: String,
    /// The number of workgroups, along x.
    pub groups: u32,
    /// The size of a workgroup.
    pub group_size: [u32; 3],
    /// The bytes of dynamic LDS.
    pub dynamic_lds: u32,
    /// The kernel's arguments, as `wavefold-run` takes them.
    pub arguments: Vec<String>,
}

impl Source {
    /// The name of the kernel to launch.
    pub const KERNEL: &str = "run";

    /// The flags that make `wavefold-run` launch the kernel.
    pub fn flags(&self) -> String {
        let Self { groups, group_size: [x, y, z], dynamic_lds, .. } = self;
        let arguments: String = self.arguments.iter().flat_map(|spec| [" --arg ", spec]).collect();
        format!(
            "--kernel {} --groups {groups} --group-size {x},{y},{z} --dynamic-lds {dynamic_lds}{arguments}",
            Self::KERNEL
        )
    }
}

/// What the functions of a module share while they are written.
struct Module<'a> {
    kernel: &'a Kernel,
    storage: Storage,
    declarations: BTreeSet<String>,
    /// Finished functions.
    text: String,
}

impl Kernel {
    /// The kernel as LLVM IR.
    pub fn source(&self) -> Source {
        let mut random = Rng::with_seed(self.seed);
        let input: Vec<u32> = (0..INPUT_WORDS).map(|_| random.u32(..)).collect();
        let mut module = Module {
            kernel: self,
            storage: Storage::default(),
            declarations: BTreeSet::new(),
            text: String::new(),
        };
        for index in 1..self.functions.len() {
            module.helper(index);
        }
        let helpers = std::mem::take(&mut module.text);
        let scalars = module.main_kernel(&mut random.fork());
        let main = std::mem::take(&mut module.text);
        for index in 0..self.other_kernels {
            module.other_kernel(index, &mut random.fork());
        }

        let mut text = String::from("target triple = \"amdgcn-amd-amdhsa\"\n\n");
        let kernels =
            if self.seed.is_multiple_of(2) { [&main, &module.text] } else { [&module.text, &main] };
        text.extend(
            [&module.storage.definitions(), &helpers, kernels[0], kernels[1]].map(String::as_str),
        );
        text.extend(
            module.declarations.iter().flat_map(|declaration| ["declare ", declaration, "\n"]),
        );
        let [x, y, z] = self.group_size;
        _ = writeln!(
            text,
            "\n!0 = !{{}}\n!1 = !{{i32 5, i32 6}}\n!2 = !{{i32 {x}, i32 {y}, i32 {z}}}\n\
             !3 = distinct !{{!3, !4}}\n!4 = !{{!\"llvm.loop.mustprogress\"}}"
        );
        if self.profile.debug_info {
            text = debug_info::with_debug_info(&text);
        }

        let list = |words: &[u32]| {
            format!("u32[]:{}", words.iter().map(u32::to_string).collect::<Vec<_>>().join(","))
        };
        let out = format!("u32[{}]", self.groups * self.group_items() * OUT_BYTES / 4);
        let mut arguments = vec![list(&input), out, list(&module.storage.global_words())];
        arguments.extend(scalars);
        Source {
            text,
            groups: self.groups,
            group_size: self.group_size,
            dynamic_lds: module.storage.dynamic_bytes(),
            arguments,
        }
    }
}

impl Module<'_> {
    fn helper(&mut self, index: usize) {
        let body = &self.kernel.functions[index];
        let mut f = Function::new(self, index);
        f.start_variables("%varying");
        f.statements(body);
        let hash = f.final_hash();
        emit!(f, "ret i32 {hash}");
        f.finish(&format!("internal i32 @helper{index}({HELPER_PARAMETERS})"));
    }

    /// Writes the kernel that runs, and gives the values of its parameters after the three buffers.
    fn main_kernel(&mut self, random: &mut Rng) -> Vec<String> {
        let kernel = self.kernel;
        let (items, [width, height, depth]) = (kernel.group_items(), kernel.group_size);
        let mut f = Function::new(self, 0);
        f.random = random.fork();
        let mut parameters =
            String::from("ptr addrspace(1) noalias readonly %in, ptr addrspace(1) %out, ");
        if !kernel.profile.portable && f.chance(6) {
            parameters.push_str("ptr %flat_cells, i32 %uniform");
            emit!(f, "%cells = addrspacecast ptr %flat_cells to ptr addrspace(1)");
        } else {
            parameters.push_str(f.pick(&[
                "ptr addrspace(1) %cells, i32 %uniform",
                "ptr addrspace(1) noalias %cells, i32 %uniform",
            ]));
        }
        let mut arguments = vec![format!("u32:{}", random.u32(..))];

        let mut item = String::from("0");
        for (axis, side) in [("z", depth), ("y", height), ("x", width)] {
            if side > 1 || axis == "x" {
                let (id, scaled) = (f.id("workitem", axis), value!(f, "mul i32 {item}, {side}"));
                item = if item == "0" { id } else { value!(f, "add i32 {scaled}, {id}") };
            }
        }
        emit!(f, "%item = or i32 {item}, 0");
        let group = f.id("workgroup", "x");
        let first = value!(f, "mul i32 {group}, {items}");
        let global = value!(f, "add i32 {first}, %item");
        emit!(f, "%own = getelementptr [{OUT_BYTES} x i8], ptr addrspace(1) %out, i32 {global}");
        f.start_variables(&global);
        for index in 0..random.usize(..4) {
            let (ty, spec) = f.extra_parameter(&format!("%extra{index}"));
            _ = write!(parameters, ", {ty} %extra{index}");
            arguments.push(spec);
        }
        f.with_lds(|f| f.statements(&kernel.functions[0]));
        let hash = f.final_hash();
        let slot = value!(f, "getelementptr i8, ptr addrspace(1) %own, i32 {OWN_BYTES}");
        emit!(f, "store i32 {hash}, ptr addrspace(1) {slot}, align 4");
        emit!(f, "ret void");

        let mut facts = String::new();
        let is_bounded = random.bool();
        if random.bool() {
            facts.push_str(" \"amdgpu-no-lds-kernel-id\" \"amdgpu-no-implicitarg-ptr\" \"amdgpu-no-queue-ptr\"");
        }
        if random.u8(..3) == 0 {
            _ = write!(facts, " \"amdgpu-flat-work-group-size\"=\"{items},{items}\"");
            facts.push_str(" \"uniform-work-group-size\"=\"true\" !reqd_work_group_size !2");
        } else if is_bounded {
            _ = write!(facts, " \"amdgpu-flat-work-group-size\"=\"1,{items}\"");
        }
        f.finish(&format!("amdgpu_kernel void @{}({parameters}){facts}", Source::KERNEL));
        arguments
    }

    /// A kernel that never runs. It competes for LDS addresses by reaching some of the same
    /// variables, beside one of its own.
    fn other_kernel(&mut self, index: u32, random: &mut Rng) {
        let own = self.storage.unrelated_variable(index, random);
        let users = self.storage.fillers();
        let helpers = 1..self.kernel.functions.len();
        let mut f = Function::new(self, 0);
        emit!(f, "store volatile i8 1, ptr addrspace(3) {own}");
        for user in users.iter().filter(|_| random.bool()) {
            emit!(f, "call void {user}(i32 0)");
        }
        for helper in helpers.filter(|_| random.bool()) {
            let buffer = "ptr addrspace(1) inreg %p";
            value!(
                f,
                "call i32 @helper{helper}({buffer}, ptr addrspace(1) %p, {buffer}, i32 0, i32 inreg 0, i32 0)"
            );
        }
        emit!(f, "ret void");
        f.finish(&format!("amdgpu_kernel void @other{index}(ptr addrspace(1) %p)"));
    }
}
