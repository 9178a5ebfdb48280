//! `lower-kernel-arguments`: a kernel reads its arguments from the argument segment.

use pliron::{
    irbuild::{
        inserter::OpInsertionPoint::AtBlockStart, listener::DummyListener, rewriter::IRRewriter,
    },
    result::Result,
};
use wavefold_dialects::{Convention, DataLayout, Md, Param, prelude::*};
use wavefold_pass::{FunctionScope, Pass, PassInfo};
use wavefold_rewrite::{Builder, Match, require};
use wavefold_target::{ARGUMENT_SEGMENT_ALIGNMENT, AddressSpace, alignment_after};

use crate::bits::narrow_word;

pub(crate) const PASS: PassInfo = PassInfo::new(
    "lower-kernel-arguments",
    "Turns a kernel's arguments into aligned, invariant loads from the argument segment.",
    &[],
    |_| Box::new(LowerKernelArguments),
);

const NAME: &str = "load-kernel-arguments";

/// Each use of a parameter becomes a load at the start of the kernel. The parameters stay, since
/// the runtime lays out the segment by them.
struct LowerKernelArguments;

impl Pass for LowerKernelArguments {
    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        if scope.facts.spirv || scope.facts.convention != Convention::Kernel {
            return Ok(false);
        }
        let (kernel, location) = (scope.function, scope.function.0.location(scope.ctx));
        let mut arguments = used_arguments(scope).unwrap_or_else(|why| {
            scope.remarks.missed(scope.ctx, kernel.0, NAME, why);
            Vec::new()
        });
        arguments.retain(|argument| {
            let Some(reason) = argument.why_kept() else { return true };
            let message =
                format!("argument {} stays an argument, because {reason}", argument.index);
            scope.remarks.note(location.clone(), NAME, message);
            false
        });
        if arguments.is_empty() || !scope.remarks.may_fire(scope.ctx, kernel.0, NAME) {
            return Ok(false);
        }

        let mut rewriter = IRRewriter::<DummyListener>::default();
        let b = &mut Builder::new(scope.ctx, &mut rewriter);
        b.move_to(AtBlockStart(kernel.entry(b.ctx).expect("a step's function has a body")));
        b.locate_at(location);
        let constant = ty::pointer(b.ctx, AddressSpace::Constant.number());
        let segment = b.intrinsic("llvm.amdgcn.kernarg.segment.ptr", constant, &[]);
        for argument in arguments {
            let ty = b.type_of(argument.parameter);
            let value = if argument.attributes.ty.is_some() {
                let address = b.byte_offset(segment, argument.offset, Flags::INBOUNDS);
                b.cast(Opcode::AddrSpaceCast, address, ty)
            } else {
                load(b, &scope.module.layout, segment, &argument, ty)
            };
            argument.parameter.replace_uses(b.ctx, value);
        }
        Ok(true)
    }
}

/// A parameter that is used, and its place in the segment.
struct Argument {
    parameter: Value,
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

fn used_arguments(scope: &FunctionScope) -> Match<Vec<Argument>> {
    let (ctx, start) = (&*scope.ctx, scope.facts.target.first_kernel_argument_offset());
    require!(!scope.facts.is_called, "a function calls it, and passes arguments in no segment");
    let signature = scope.function.signature(ctx);
    let (mut arguments, mut end) = (Vec::new(), 0u64);
    for (index, parameter) in scope.function.parameters(ctx).into_iter().enumerate() {
        let attributes = signature.param(index);
        let in_place = attributes.type_of("byref");
        require!(
            in_place == attributes.ty,
            "an argument is passed in a way that kernels do not have"
        );
        let ty = in_place.unwrap_or_else(|| parameter.get_type(ctx));
        let room = scope.module.layout.of(ctx, ty).ok_or("an argument has no size")?;
        let align = in_place.and(attributes.number("align")).unwrap_or(room.align);
        let offset = end.next_multiple_of(align.max(1));
        end = offset.saturating_add(room.size);
        require!(
            start.saturating_add(end) <= i32::MAX as u64,
            "the arguments take more than 2 GiB"
        );
        if room.size > 0 && parameter.has_users(ctx) {
            arguments.push(Argument {
                parameter,
                index,
                offset: (start + offset) as u32,
                attributes,
            });
        }
    }
    Ok(arguments)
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
        alignment_after(ARGUMENT_SEGMENT_ALIGNMENT, offset.into()) as u32,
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
