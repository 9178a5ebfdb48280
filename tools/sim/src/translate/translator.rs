//! What a translation keeps track of, and its course through the symbols that a kernel reaches.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::prelude::*;
use wavefold_dialects::{Global, Module, SymbolId};
use wavefold_target::Target;

use super::access::CastRules;
use super::emitter::{Emitter, Supported};
use super::environment::Environment;
use super::harmless_loads::Unless;
use super::lds::LdsLayout;
use super::types::{shape_of, unsupported};
use crate::argument::Buffer;
use crate::image::{Home, Image};
use crate::incident::Site;
use crate::outcome::Output;
use crate::program::{Block, Program};
use crate::shape::{Part, Shape};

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
    /// Among them, what the host has put in variables.
    pub supplies: &'a BTreeMap<Output, Buffer>,
    pub uniform_uses: Option<&'a UniformUses<'a>>,
}

pub(super) struct Translator<'a> {
    pub ctx: &'a Context,
    pub module: &'a Module,
    pub uniform_uses: Option<&'a UniformUses<'a>>,
    pub supplies: &'a BTreeMap<Output, Buffer>,
    pub image: &'a mut Image,
    pub lds: LdsLayout,
    pub environment: Environment,
    pub emitter: Emitter,
    pub sites: Vec<(OpPtr, usize)>,
    /// The index of the current function, and its loads that a compare-and-swap checks.
    pub current: usize,
    pub guesses: FxHashSet<OpPtr>,
    /// For an op that is still to come, the earlier loads whose values it needs.
    pub needs: FxHashMap<OpPtr, Vec<(Site, Unless)>>,
    pub shapes: FxHashMap<TypeHandle, Rc<Shape>>,
    /// The symbols met so far, and those among them that are still to be translated.
    pub addresses: FxHashMap<SymbolId, u64>,
    pub pending: VecDeque<Pending>,
    pub function_count: usize,
    /// The values of the current function or initializer.
    pub values: FxHashMap<Value, Vec<Part>>,
    pub unsupported_constants: FxHashMap<Value, String>,
    /// The blocks of the current function, the one that is being filled, and its ops so far.
    pub blocks: Vec<Block>,
    pub open: usize,
    pub counted: Vec<Site>,
    pub casts: CastRules,
}

/// A symbol that has an address, but no contents yet.
pub(super) enum Pending {
    Function(Function),
    Variable(Variable),
}

pub(super) struct Variable {
    pub global: Global,
    pub home: Home,
    pub base: u64,
    pub size: u64,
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
        supplies: request.supplies,
        image,
        lds,
        environment,
        emitter: Emitter::default(),
        sites: Vec::new(),
        current: 0,
        guesses: FxHashSet::default(),
        needs: FxHashMap::default(),
        shapes: FxHashMap::default(),
        addresses: FxHashMap::default(),
        pending: VecDeque::new(),
        function_count: 0,
        values: FxHashMap::default(),
        unsupported_constants: FxHashMap::default(),
        blocks: Vec::new(),
        open: 0,
        counted: Vec::new(),
        casts: CastRules { null_is_zero: module.header.is_spirv(), constant32_high_bits: 0 },
    };
    translator.address_of(request.kernel)?;
    let mut functions = Vec::new();
    while let Some(pending) = translator.pending.pop_front() {
        translator.values.clear();
        translator.current = functions.len();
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

impl Translator<'_> {
    pub(super) fn shape(&mut self, ty: TypeHandle) -> Supported<Rc<Shape>> {
        if let Some(shape) = self.shapes.get(&ty) {
            return Ok(shape.clone());
        }
        let shape = Rc::new(shape_of(self.ctx, self.module, ty)?);
        self.shapes.insert(ty, shape.clone());
        Ok(shape)
    }

    /// The size of an array element of this type, and its ABI alignment.
    pub(super) fn size_and_align(&self, ty: TypeHandle) -> Supported<(u64, u64)> {
        let layout =
            self.module.layout.of(self.ctx, ty).ok_or_else(|| unsupported(self.ctx, ty))?;
        Ok((layout.size, layout.align))
    }

    /// Which scalars of an aggregate belong to the member at `path`.
    pub(super) fn member_range(
        &mut self,
        mut ty: TypeHandle,
        path: &[u32],
    ) -> Supported<std::ops::Range<usize>> {
        let mut start = 0;
        for &index in path {
            let member =
                ty.member(self.ctx, index.into()).ok_or_else(|| unsupported(self.ctx, ty))?;
            match ty.fields(self.ctx) {
                Some((fields, _)) => {
                    for &field in &fields[..index as usize] {
                        start += self.shape(field)?.scalars.len();
                    }
                }
                None => start += index as usize * self.shape(member)?.scalars.len(),
            }
            ty = member;
        }
        Ok(start..start + self.shape(ty)?.scalars.len())
    }
}
