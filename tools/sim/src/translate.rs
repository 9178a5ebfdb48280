//! Turns a kernel, and whatever it can reach, from IR into a [`Program`].
//!
//! What the simulator does not know becomes an instruction that faults, so it matters only if a
//! lane gets there.

mod access;
mod calls;
mod emitter;
mod function;
mod gpu;
mod intrinsics;
mod lds;
mod math;
mod ops;
mod shape;
mod symbols;
mod types;
mod wave;

use std::collections::VecDeque;
use std::rc::Rc;

use access::CastRules;
use emitter::Emitter;
use intrinsics::Environment;
pub(crate) use lds::LdsLayout;
use pliron::location::Location;
use rustc_hash::FxHashMap;
use shape::Part;
pub(crate) use shape::{Scalar, Shape};
use symbols::Pending;
pub(crate) use types::{parameters, shape_of};
use wavefold_dialects::prelude::*;
use wavefold_dialects::{Module, SymbolId};
use wavefold_target::Target;

use crate::image::Image;
use crate::program::Program;

/// Whether an operand, by its op and index, must be the same in all active lanes.
pub(crate) type UniformUses<'a> = dyn Fn(OpPtr, usize) -> bool + 'a;

/// What is to be translated.
pub(crate) struct Request<'a> {
    pub ctx: &'a Context,
    pub module: &'a Module,
    pub kernel: SymbolId,
    pub target: Target,
    pub implicit_arguments: u64,
    pub dynamic_lds: u32,
    pub uniform_uses: Option<&'a UniformUses<'a>>,
}

struct Translator<'a> {
    ctx: &'a Context,
    module: &'a Module,
    uniform_uses: Option<&'a UniformUses<'a>>,
    image: &'a mut Image,
    lds: LdsLayout,
    environment: Environment,
    emitter: Emitter,
    sites: Vec<Location>,
    shapes: FxHashMap<TypeHandle, Rc<Shape>>,
    /// The symbols met so far, and those among them that are still to be translated.
    addresses: FxHashMap<SymbolId, u64>,
    pending: VecDeque<Pending>,
    function_count: usize,
    /// The values of the current function or initializer.
    values: FxHashMap<Value, Vec<Part>>,
    unsupported_constants: FxHashMap<Value, String>,
    casts: CastRules,
}

/// Gives the program and the bytes of static LDS, and adds the variables to `image`.
pub(crate) fn translate(
    request: &Request,
    kernel: Function,
    lds: LdsLayout,
    image: &mut Image,
) -> Result<(Program, u64), String> {
    let Request { ctx, module, target, implicit_arguments, uniform_uses, .. } = *request;
    let signature = kernel.signature(ctx);
    let renounced = signature
        .attributes
        .iter()
        .filter_map(|attribute| attribute.key().strip_prefix("amdgpu-no-"));
    let environment = Environment {
        target,
        implicit_arguments,
        static_lds: lds.frame_size,
        kernel_id: lds.kernel_id,
        renounced: renounced.map(String::from).collect(),
    };
    let mut translator = Translator {
        ctx,
        module,
        uniform_uses,
        image,
        lds,
        environment,
        emitter: Emitter::default(),
        sites: Vec::new(),
        shapes: FxHashMap::default(),
        addresses: FxHashMap::default(),
        pending: VecDeque::new(),
        function_count: 0,
        values: FxHashMap::default(),
        unsupported_constants: FxHashMap::default(),
        casts: CastRules { null_is_zero: module.header.is_spirv(), constant32_high_bits: 0 },
    };
    translator.address_of(request.kernel)?;
    let mut functions = Vec::new();
    while let Some(pending) = translator.pending.pop_front() {
        translator.values.clear();
        match pending {
            Pending::Function(function) => functions.push(translator.function(function)?),
            Pending::Variable(variable) => translator.fill_variable(variable)?,
        }
    }
    let static_lds = translator.lds.finish(translator.image, request.dynamic_lds, &target)?;
    Ok((
        Program { functions, constants: translator.emitter.constants, sites: translator.sites },
        static_lds,
    ))
}
