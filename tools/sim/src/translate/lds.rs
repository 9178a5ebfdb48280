//! Where LDS variables are, at each stage of their lowering.
//!
//! A variable that has no address yet gets a region of its own, so that running past it is
//! noticed. Variables that a frame or `!absolute_symbol` has placed share the kernel's one frame.

use rustc_hash::FxHashMap;
use wavefold_dialects::lds::Frame;
use wavefold_dialects::prelude::*;
use wavefold_dialects::{Global, Module, References};
use wavefold_target::{AddressSpace, Target};

use super::types::address_space;
use crate::bytes::Bytes;
use crate::image::{Home, Image};
use crate::memory::Region;

/// No chip's frames reach this address.
const ABOVE_FRAMES: u64 = 1 << 20;
/// Where dynamic LDS is while there is no frame for it to follow: above all other variables.
const UNPLACED_DYNAMIC: u64 = 1 << 30;

pub(crate) struct LdsLayout {
    pub frame_size: u64,
    /// Whether the kernel states that size. If not, the frame grows to hold what is placed in it.
    size_is_stated: bool,
    pub kernel_id: Option<u64>,
    /// The frames of all kernels, and the slots of the one that runs.
    pub frames: Vec<Frame>,
    slots: FxHashMap<Identifier, u64>,
    dynamic_base: u64,
    uses_dynamic: bool,
    /// Whether low addresses are taken, by frames or by a null of zero.
    low_addresses_taken: bool,
}

fn absolute_address(ctx: &Context, module: &Module, variable: Global) -> Option<u64> {
    let range = module.metadata.integers(&variable.0.metadata(ctx, "absolute_symbol")?)?;
    u32::try_from(*range.first()?).ok().map(u64::from)
}

fn size(ctx: &Context, module: &Module, variable: Global) -> Option<u64> {
    Some(module.layout.of(ctx, variable.value_type(ctx))?.size)
}

/// Even a definition is, if it has no size: MLIR writes dynamic LDS that way.
fn is_dynamic(ctx: &Context, module: &Module, variable: Global) -> bool {
    size(ctx, module, variable) == Some(0)
}

impl LdsLayout {
    pub fn new(ctx: &Context, module: &Module, kernel: Function) -> Self {
        let top_level = module.body(ctx).ops(ctx);
        let frames: Vec<Frame> = top_level
            .iter()
            .filter(|op| op.opcode(ctx) == Opcode::LdsFrame)
            .map(|op| op.props(ctx))
            .collect();
        let own = frames.iter().find(|frame| frame.kernel == kernel.identifier(ctx));
        let slots: FxHashMap<_, _> = own
            .iter()
            .flat_map(|frame| &frame.slots)
            .map(|slot| (slot.variable.clone(), slot.offset.into()))
            .collect();
        let attribute =
            || kernel.attribute(ctx, "amdgpu-lds-size")?.split(',').next()?.trim().parse().ok();
        let stated = own.map(|frame| frame.size).or_else(attribute).map(u64::from);
        let numbered = || {
            module
                .metadata
                .integers(&kernel.0.metadata(ctx, "llvm.amdgcn.lds.kernel.id")?)?
                .first()
                .map(|&id| id as u64)
        };

        let lds_variable = |op: OpPtr| {
            let in_lds = |variable: &Global| {
                address_space(module, variable.address_space(ctx)) == Some(AddressSpace::Lds)
            };
            Global::of(ctx, op).filter(|_| op.opcode(ctx) == Opcode::Global).filter(in_lds)
        };
        let fixed = |variable: Global| {
            slots
                .get(&variable.identifier(ctx))
                .copied()
                .or_else(|| absolute_address(ctx, module, variable))
        };
        let is_placed = stated.is_some()
            || top_level
                .iter()
                .filter_map(|&op| lds_variable(op))
                .any(|variable| fixed(variable).is_some());

        // As `llc` does it: after the frame, aligned for the dynamic variables that the kernel names.
        let named = References::of(ctx, kernel.0, module)
            .addresses
            .into_iter()
            .chain(slots.keys().filter_map(|name| module.id(name)));
        let dynamic = named
            .filter_map(|id| lds_variable(module.loaded(id)?))
            .filter(|&variable| is_dynamic(ctx, module, variable));
        let after_frame = |size: u64| {
            let align = |variable: Global| variable.0.alignment(ctx).map_or(1, u64::from);
            dynamic
                .map(|variable| fixed(variable).unwrap_or(size.next_multiple_of(align(variable))))
                .max()
                .unwrap_or(size)
        };
        Self {
            frame_size: stated.unwrap_or(0),
            size_is_stated: stated.is_some(),
            kernel_id: own.and_then(|frame| frame.id).map(u64::from).or_else(numbered),
            dynamic_base: stated.map_or(UNPLACED_DYNAMIC, after_frame),
            uses_dynamic: stated.is_some(),
            low_addresses_taken: is_placed || module.header.is_spirv(),
            slots,
            frames,
        }
    }

    /// The lowest address for a region of its own.
    pub fn first_free_address(&self) -> u64 {
        if self.low_addresses_taken { ABOVE_FRAMES } else { 0 }
    }

    /// The address of a variable that needs no region of its own.
    pub fn address(&mut self, ctx: &Context, module: &Module, variable: Global) -> Option<u64> {
        let fixed = self
            .slots
            .get(&variable.identifier(ctx))
            .copied()
            .or_else(|| absolute_address(ctx, module, variable));
        if is_dynamic(ctx, module, variable) {
            self.uses_dynamic = true;
            if !self.size_is_stated {
                self.dynamic_base = fixed.unwrap_or(self.dynamic_base);
            }
            return fixed.or(Some(self.dynamic_base));
        }
        if !self.size_is_stated {
            self.frame_size =
                self.frame_size.max(fixed?.saturating_add(size(ctx, module, variable)?));
        }
        fixed
    }

    /// Adds the frame and dynamic LDS to the image, and gives the size of the frame.
    pub fn finish(
        &self,
        image: &mut Image,
        dynamic_bytes: u32,
        target: &Target,
    ) -> Result<u64, String> {
        let dynamic_bytes = if self.uses_dynamic { dynamic_bytes.into() } else { 0 };
        let (total, limit) = (self.frame_size + dynamic_bytes, target.lds_bytes().into());
        if total > limit {
            return Err(format!(
                "it needs {total} bytes of LDS, but {} has {limit}",
                target.name()
            ));
        }
        let mut frame = (self.frame_size > 0).then_some(("the kernel's frame", 0, self.frame_size));
        let mut dynamic =
            self.uses_dynamic.then_some(("dynamic LDS", self.dynamic_base, dynamic_bytes));
        // Where the two share a 32-bit word, a widened access takes in both.
        if dynamic.take_if(|_| self.dynamic_base < self.frame_size.next_multiple_of(4)).is_some() {
            let size = self.frame_size.max(self.dynamic_base + dynamic_bytes);
            frame = Some(("the kernel's frame with its dynamic LDS", 0, size));
        }
        for (name, base, size) in frame.into_iter().chain(dynamic) {
            let is_dynamic_lds = self.uses_dynamic && base + size >= self.dynamic_base;
            let region = Region::new(name, base, Bytes::undefined(size as usize));
            image.place(Home::Lds, Region { is_dynamic_lds, ..region }, None);
        }
        Ok(self.frame_size)
    }
}
