//! `lower-kernel-arguments`: a kernel reads its arguments from the argument segment.

use std::any::TypeId;

use pliron::{irbuild::inserter::OpInsertionPoint::AtBlockStart, result::Result};
use wavefold_dialects::{Convention, DataLayout, Md, ModuleInfo, OpcodeSet, Param, prelude::*};
use wavefold_pass::{Facts, FunctionScope, Pass, PassInfo};
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern, PatternSet, apply_once, require};
use wavefold_target::AddressSpace;

use crate::legalize::narrow_word;

pub(crate) const PASS: PassInfo = PassInfo::new(
    "lower-kernel-arguments",
    "Turns a kernel's arguments into aligned, invariant loads from the argument segment.",
    &[],
    |_| Box::new(LowerKernelArguments),
);

/// The intrinsic that points at the argument segment.
pub(crate) const SEGMENT: &str = "llvm.amdgcn.kernarg.segment.ptr";
pub(crate) const SEGMENT_ALIGNMENT: u32 = 16;

struct LowerKernelArguments;

impl Pass for LowerKernelArguments {
    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        if scope.facts.spirv || scope.facts.convention != Convention::Kernel {
            return Ok(false);
        }
        let (function, pattern) =
            (scope.function, LoadArguments::new(scope.function, scope.module, scope.facts));
        for argument in pattern.arguments(scope.ctx).unwrap_or_default() {
            if let Some(reason) = argument.why_kept() {
                let message =
                    format!("argument {} stays an argument, because {reason}", argument.index);
                scope.remarks.note(function.0.location(scope.ctx), LoadArguments::NAME, message);
            }
        }
        Ok(apply_once(scope.ctx, function.0, &PatternSet::new().with(pattern), scope.remarks))
    }
}

/// The pattern of `lower-kernel-arguments` for one kernel, for [`apply_once`].
pub fn kernel_argument_patterns<'a>(
    kernel: Function,
    module: &'a ModuleInfo,
    facts: &Facts,
) -> PatternSet<'a> {
    PatternSet::new().with(LoadArguments::new(kernel, module, facts))
}

/// A parameter that is used, and its place in the segment.
struct Argument {
    index: usize,
    offset: u32,
    attributes: Param,
}

impl Argument {
    fn why_kept(&self) -> Option<&'static str> {
        if self.attributes.has("inreg") {
            Some("it may arrive in registers")
        } else if self.attributes.ty.is_none() && self.attributes.has("noalias") {
            Some("a load cannot say `noalias`")
        } else {
            None
        }
    }
}

/// Each use of a parameter  =>  a load at the start of the kernel. The parameters stay, since the
/// runtime lays out the segment by them. An argument is no op, so the root is the entry block's last.
struct LoadArguments<'a> {
    function: Function,
    layout: &'a DataLayout,
    start: u64,
}

impl<'a> LoadArguments<'a> {
    fn new(function: Function, module: &'a ModuleInfo, facts: &Facts) -> Self {
        Self {
            function,
            layout: &module.layout,
            start: facts.target.first_kernel_argument_offset(),
        }
    }

    fn arguments(&self, ctx: &Context) -> Match<Vec<Argument>> {
        let signature = self.function.signature(ctx);
        let (mut arguments, mut end) = (Vec::new(), 0u64);
        for (index, parameter) in self.function.parameters(ctx).into_iter().enumerate() {
            let attributes = signature.param(index);
            let in_place = attributes.type_of("byref");
            require!(
                in_place == attributes.ty,
                "an argument is passed in a way that kernels do not have"
            );
            let room = self
                .layout
                .of(ctx, in_place.unwrap_or(parameter.get_type(ctx)))
                .ok_or("an argument has no size")?;
            let align = in_place.and(attributes.number("align")).unwrap_or(room.align);
            let offset = end.next_multiple_of(align.max(1));
            end = offset.saturating_add(room.size);
            require!(
                self.start.saturating_add(end) <= i32::MAX as u64,
                "the arguments take more than 2 GiB"
            );
            if room.size > 0 && !parameter.users(ctx).is_empty() {
                arguments.push(Argument {
                    index,
                    offset: (self.start + offset) as u32,
                    attributes,
                });
            }
        }
        Ok(arguments)
    }
}

impl Pattern for LoadArguments<'_> {
    const NAME: &'static str = "load-kernel-arguments";
    type Root = AnyOp;
    type Plan = Vec<Argument>;

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::range(Opcode::Br, Opcode::Unreachable).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Vec<Argument>> {
        require!(Some(op.block(ctx)) == self.function.entry(ctx));
        let mut arguments = self.arguments(ctx)?;
        arguments.retain(|argument| argument.why_kept().is_none());
        if arguments.is_empty() { Err(Miss::unrelated()) } else { Ok(arguments) }
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, arguments: Vec<Argument>) {
        b.move_to(AtBlockStart(op.block(b.ctx)));
        b.locate_at(self.function.0.location(b.ctx));
        let segment =
            b.intrinsic(SEGMENT, ty::pointer(b.ctx, AddressSpace::Constant.number()), &[]);
        let parameters = self.function.parameters(b.ctx);
        for argument in arguments {
            let parameter = parameters[argument.index];
            let ty = b.type_of(parameter);
            let value = if argument.attributes.ty.is_some() {
                let address = b.byte_offset(segment, argument.offset, Flags::INBOUNDS);
                b.cast(Opcode::AddrSpaceCast, address, ty)
            } else {
                load(b, self.layout, segment, &argument, ty)
            };
            parameter.replace_all_uses_with(b.ctx, &value);
        }
    }
}

fn load(
    b: &mut Builder,
    layout: &DataLayout,
    segment: Value,
    argument: &Argument,
    ty: TypeHandle,
) -> Value {
    let word = b.int_type(32);
    // Scalar loads read whole words. The segment is padded to one.
    let byte = argument.offset % 4;
    let is_narrow =
        ty.bits(b.ctx).is_some_and(|bits| bits < 32 && u64::from(byte) * 8 + bits <= 32);
    let offset = if is_narrow { argument.offset - byte } else { argument.offset };
    let address = b.byte_offset(segment, offset, Flags::INBOUNDS);
    let value = b.load(
        if is_narrow { word } else { ty },
        address,
        1 << (SEGMENT_ALIGNMENT | offset).trailing_zeros(),
    );
    let op = value.defining_op().expect("a load");
    op.set_metadata(b.ctx, "invariant.load", Md::Tuple(Vec::new()));
    if is_narrow {
        return narrow_word(b, layout, value, byte.into(), ty);
    }

    let is_pointer = matches!(ty.kind(b.ctx), TypeKind::Pointer(_));
    for promise in
        ["noundef", "nonnull"].into_iter().filter(|promise| argument.attributes.has(promise))
    {
        if is_pointer || promise == "noundef" {
            op.set_metadata(b.ctx, promise, Md::Tuple(Vec::new()));
        }
    }
    for promise in ["align", "dereferenceable", "dereferenceable_or_null"] {
        if let Some(bytes) = argument.attributes.number(promise).filter(|_| is_pointer) {
            op.set_metadata(b.ctx, promise, Md::Tuple(vec![Md::Int(64, bytes as i64)]));
        }
    }
    value
}
