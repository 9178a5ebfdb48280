//! Writes variables and functions, with their names and linkage.

use pliron::result::Result as IrResult;
use pliron_llvm::attributes::LinkageAttr;
use spirv::{
    Capability, Decoration, FunctionControl, FunctionParameterAttribute, LinkageType, Op, Word,
};
use wavefold_dialects::{
    Convention, Global, Initializer, Param, Symbol,
    prelude::{Constant, Function, TypeExt, TypeHandle, TypeKind},
};
use wavefold_spirv_dialect::{AtOp, Routine, options, pointer_to, typed_pointer};

use crate::{
    body::Body,
    constants::ADDRESS_IN_BYTES,
    entry::{EntryPoints, link_name},
    registry::{Registry, Written},
    words::{Section, string},
};

pub(crate) struct Writer<'a> {
    pub registry: Registry<'a>,
    pub entry_points: EntryPoints,
    pub names: Section,
    pub imports: Section,
    pub definitions: Section,
}

impl Writer<'_> {
    pub fn write_variable(&mut self, symbol: &Symbol, global: Global) -> IrResult<()> {
        let ctx = self.registry.ctx;
        let (ty, platform) = (global.value_type(ctx), self.registry.platform);
        let initializer = match global.initializer(ctx) {
            Initializer::None | Initializer::Constant(Constant::Undef | Constant::Poison) => None,
            Initializer::Constant(constant) => {
                let storage = platform.variable_type(ctx, global);
                Some(self.registry.stored_constant(&constant, ty, storage).at(ctx, global.0)?)
            }
            Initializer::Computed(_) => {
                let is_scalar = !matches!(ty.kind(ctx), TypeKind::Int(1) | TypeKind::Vector(..))
                    && ty.bits(ctx).is_some();
                if !is_scalar && platform.storage_type(ctx, ty) != ty {
                    return Err(ADDRESS_IN_BYTES).at(ctx, global.0);
                }
                let block = global.initializer_block(ctx).expect("it is computed");
                Some(Body::new(&mut self.registry, None).write_initializer(block)?)
            }
        };
        self.declare_variable(symbol, global, initializer).at(ctx, global.0)
    }

    fn declare_variable(
        &mut self,
        symbol: &Symbol,
        global: Global,
        value: Option<Word>,
    ) -> Result<(), String> {
        let registry = &mut self.registry;
        let (ctx, platform) = (registry.ctx, registry.platform);
        let class = platform.variable_class(ctx, symbol)?;
        let pointer = pointer_to(ctx, platform.variable_type(ctx, global), class);
        let head = [registry.type_id(pointer)?, registry.new_id(), class as Word];
        let id = head[1];
        registry.declarations.push(Op::Variable, &[&head, value.as_slice()])?;
        registry.variables.insert(symbol.identifier.clone(), (id, pointer));

        if global.is_constant(ctx) {
            registry.decorate(id, Decoration::Constant, &[])?;
        }
        if let Some(align) = platform.variable_alignment(ctx, global) {
            registry.decorate(id, Decoration::Alignment, &[align])?;
        }
        self.name(id, symbol)?;
        self.link(id, symbol, global.linkage(ctx))
    }

    pub fn write_function(&mut self, routine: &Routine) -> IrResult<()> {
        let &Routine { symbol, function, ref parameters, is_called } = routine;
        let ctx = self.registry.ctx;
        let id = self.registry.function(&symbol.identifier);
        let (result, ..) = function.function_type(ctx).function_parts(ctx).expect("a function");
        let types = [result].into_iter().chain(parameters.iter().copied());
        let types: Result<Vec<_>, String> = types.map(|ty| self.registry.value_type(ty)).collect();
        let types = types.at(ctx, function.0)?;

        let mut out = Section::default();
        let written = self.begin_function(&mut out, id, function, parameters, &types);
        let written = written.at(ctx, function.0)?;
        if symbol.is_definition {
            let body = Body::new(&mut self.registry, Some(&mut out));
            body.write_function(function, written)?;
        }
        let mut finish = || {
            out.push(Op::FunctionEnd, &[])?;
            if symbol.convention != Convention::Kernel || !symbol.is_definition {
                self.name(id, symbol)?;
                return self.link(id, symbol, function.linkage(ctx));
            }
            if !is_called {
                self.name(id, symbol)?;
                return self.entry_points.add(&mut self.registry, id, routine);
            }
            // Nothing may call an entry point, so that is a second function which calls the kernel.
            let entry = self.registry.new_id();
            let arguments = self.begin_function(&mut out, entry, function, parameters, &types)?;
            let arguments: Vec<_> = arguments.iter().map(|argument| argument.id).collect();
            out.push(Op::Label, &[&[self.registry.new_id()]])?;
            out.push(Op::FunctionCall, &[&[types[0], self.registry.new_id(), id], &arguments])?;
            out.push(Op::Return, &[])?;
            out.push(Op::FunctionEnd, &[])?;
            self.entry_points.add(&mut self.registry, entry, routine)
        };
        finish().at(ctx, function.0)?;
        let section = if symbol.is_definition { &mut self.definitions } else { &mut self.imports };
        section.0.append(&mut out.0);
        Ok(())
    }

    fn begin_function(
        &mut self,
        out: &mut Section,
        id: Word,
        function: Function,
        parameters: &[TypeHandle],
        types: &[Word],
    ) -> Result<Vec<Written>, String> {
        let ctx = self.registry.ctx;
        let signature = function.signature(ctx);
        let control = match ["alwaysinline", "noinline"].map(|key| signature.attributes.get(key)) {
            [Some(_), _] => FunctionControl::INLINE,
            [_, Some(_)] => FunctionControl::DONT_INLINE,
            _ => FunctionControl::NONE,
        };
        let is_kernel = Convention::of_keyword(&signature.convention) == Convention::Kernel;
        let written = self.registry.begin_function(out, id, control, types)?;
        for ((param, written), ty) in signature.params.iter().zip(&written).zip(parameters) {
            let is_pointer = typed_pointer(ctx, *ty).is_some();
            for attribute in parameter_attributes(param, is_kernel, is_pointer, ty.kind(ctx)) {
                self.registry.decorate(
                    written.id,
                    Decoration::FuncParamAttr,
                    &[attribute as Word],
                )?;
            }
            if let Some(align) = param.number("align").filter(|_| is_pointer) {
                self.registry.decorate(written.id, Decoration::Alignment, &[align as Word])?;
            }
        }
        Ok(written)
    }

    fn name(&mut self, id: Word, symbol: &Symbol) -> Result<(), String> {
        let Some(name) = symbol.name.as_text() else { return Ok(()) };
        if name.contains('\0') {
            return Err("a name in SPIR-V cannot hold a zero byte".into());
        }
        self.names.push(Op::Name, &[&[id], &string(name)])
    }

    fn link(&mut self, id: Word, symbol: &Symbol, linkage: LinkageAttr) -> Result<(), String> {
        let registry = &mut self.registry;
        let kind = match linkage {
            _ if !symbol.is_definition => LinkageType::Import,
            _ if symbol.is_local => return Ok(()),
            LinkageAttr::AvailableExternallyLinkage => return Ok(()),
            LinkageAttr::LinkOnceODRLinkage | LinkageAttr::WeakODRLinkage
                if registry.platform.options.allows(options::LINKONCE_ODR) =>
            {
                registry.requirements.extension(options::LINKONCE_ODR);
                LinkageType::LinkOnceODR
            }
            _ => LinkageType::Export,
        };
        registry.requirements.capability(Capability::Linkage)?;
        let words = [string(&link_name(symbol)), vec![kind as Word]].concat();
        registry.decorate(id, Decoration::LinkageAttributes, &words)
    }
}

fn parameter_attributes(
    param: &Param,
    is_kernel: bool,
    is_pointer: bool,
    kind: TypeKind,
) -> impl Iterator<Item = FunctionParameterAttribute> {
    use FunctionParameterAttribute::*;
    let is_small = matches!(kind, TypeKind::Int(8 | 16));
    let applies = [
        (Zext, is_small && param.has("zeroext")),
        (Sext, is_small && param.has("signext")),
        (ByVal, is_pointer && (param.has("byval") || is_kernel && param.has("byref"))),
        (Sret, is_pointer && param.has("sret")),
        (NoAlias, is_pointer && param.has("noalias")),
        (NoWrite, is_pointer && param.has("readonly")),
    ];
    applies.into_iter().filter_map(|(attribute, applies)| applies.then_some(attribute))
}
