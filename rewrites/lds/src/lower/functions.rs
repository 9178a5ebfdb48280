//! Tells `llc` how much LDS a function has.

use wavefold_dialects::{Md, prelude::*};
use wavefold_pass::FunctionScope;

use super::promotion::{name_guard, name_symbols};
use super::symbols::{KernelSymbols, Symbols};
use crate::symbols::{KERNEL_ID, LDS_SIZE};

/// Says whether it changed the function.
pub(super) fn annotate_kernel(scope: &mut FunctionScope, symbols: &Symbols) -> bool {
    let Some(kernel) = symbols.kernels.get(&scope.function.identifier(scope.ctx)) else {
        let was_lowered = scope.function.attribute(scope.ctx, LDS_SIZE).is_some();
        return was_lowered && name_guard(scope, symbols.guard.as_ref());
    };
    state_size(scope, kernel, symbols.is_constant);
    if let Some(id) = kernel.frame.id {
        scope.function.0.set_metadata(
            scope.ctx,
            KERNEL_ID,
            Md::Tuple(vec![Md::Int(32, id.into())]),
        );
    }
    if symbols.is_constant {
        name_guard(scope, symbols.guard.as_ref());
    } else if kernel.frame.exposed {
        name_symbols(scope, kernel.block.iter().map(|block| &block.symbol).chain(&kernel.dynamic));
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
