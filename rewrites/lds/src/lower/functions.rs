//! Tells `llc` how much LDS a function has, and keeps it from handing that out again.

use pliron::irbuild::{inserter::OpInsertionPoint, listener::DummyListener, rewriter::IRRewriter};
use wavefold_dialects::{Bundle, Md, prelude::*};
use wavefold_pass::FunctionScope;
use wavefold_rewrite::Builder;

use super::symbols::{KernelSymbols, Symbols};
use crate::symbols::{KERNEL_ID, LDS, LDS_SIZE};

const FEATURES: &str = "target-features";

/// Says whether it changed the function.
pub(super) fn annotate_kernel(scope: &mut FunctionScope, symbols: &Symbols) -> bool {
    let Some(kernel) = symbols.kernels.get(&scope.function.identifier(scope.ctx)) else {
        let was_lowered =
            symbols.is_constant && scope.function.attribute(scope.ctx, LDS_SIZE).is_some();
        if was_lowered {
            forbid_promotion(scope);
        }
        return was_lowered;
    };
    state_size(scope, kernel, symbols.is_constant);
    if let Some(id) = kernel.frame.id {
        scope.function.0.set_metadata(
            scope.ctx,
            KERNEL_ID,
            Md::Tuple(vec![Md::Int(32, id.into())]),
        );
    }
    // `llc` promotes private arrays into the LDS that a kernel's own body does not name.
    if symbols.is_constant || (kernel.frame.exposed && scope.facts.stock) {
        forbid_promotion(scope);
    } else if kernel.frame.exposed {
        name_whole_frame(scope, kernel);
    }
    true
}

fn state_size(scope: &FunctionScope, kernel: &KernelSymbols, is_constant: bool) {
    let KernelSymbols { frame, dynamic_start, .. } = kernel;
    let stated = scope.function.attribute(scope.ctx, LDS_SIZE).unwrap_or_default();
    let value = match (dynamic_start, stated.split_once(',')) {
        // Code holds the start of dynamic LDS as a number, so the frame must not grow.
        (Some(start), _) if frame.exposed || is_constant => format!("{start},{start}"),
        (_, Some((_, most))) => format!("{},{most}", frame.size),
        _ if frame.size == 0 => return,
        _ => frame.size.to_string(),
    };
    scope.function.set_attribute(scope.ctx, LDS_SIZE, &value);
}

/// `call void @llvm.donothing() [ "ExplicitUse"(@frame) ]`, which leaves no instruction behind.
fn name_whole_frame(scope: &mut FunctionScope, kernel: &KernelSymbols) {
    let Some(entry) = scope.function.entry(scope.ctx) else { return };
    let mut rewriter = IRRewriter::<DummyListener>::default();
    let mut b = Builder::new(scope.ctx, &mut rewriter);
    b.locate_at(scope.function.0.location(b.ctx));
    b.move_to(OpInsertionPoint::AtBlockStart(entry));
    for symbol in kernel.block.iter().map(|block| &block.symbol).chain(&kernel.dynamic) {
        let address = b.address_of(symbol.clone(), LDS);
        let callee = Callee::Intrinsic("llvm.donothing".into());
        let signature = ty::function(b.ctx, ty::void(b.ctx), Vec::new(), false);
        let bundles = vec![Bundle { tag: "ExplicitUse".into(), operands: 1 }];
        let call = Call::create(b.ctx, callee, signature, vec![address], bundles, false);
        b.append(call.op);
    }
}

fn forbid_promotion(scope: &FunctionScope) {
    const OFF: &str = "-promote-alloca";
    // A function's features replace those of the command line, so those must be repeated.
    let stated = scope.function.attribute(scope.ctx, FEATURES);
    let wave_size = scope.settings.wave_size.map(|lanes| format!("+wavefrontsize{lanes}"));
    let mut features: Vec<&str> = match &stated {
        Some(stated) => stated.split(',').collect(),
        None => scope.settings.features.split(',').chain(wave_size.as_deref()).collect(),
    };
    features.retain(|feature| !["", OFF, "+promote-alloca"].contains(feature));
    features.push(OFF);
    scope.function.set_attribute(scope.ctx, FEATURES, &features.join(","));
}

/// `llc` gives an `amdgpu_gfx` function a frame of its own, which must hold all that it names.
pub(super) fn cover_graphics_helper(scope: &FunctionScope, symbols: &Symbols) {
    let (ctx, function) = (&*scope.ctx, scope.function);
    if !function.signature(ctx).convention.starts_with("amdgpu_gfx") {
        return;
    }
    let named = function.ops(ctx).into_iter().filter(|op| op.opcode(ctx) == Opcode::AddressOf);
    let ends = named.filter_map(|op| symbols.ends.get(&op.symbol(ctx)));
    // A named barrier's address lies beyond all LDS, and needs no frame.
    if let Some(end) = ends.filter(|&&end| end <= scope.facts.target.lds_bytes().into()).max() {
        function.set_attribute(ctx, LDS_SIZE, &end.to_string());
    }
}
