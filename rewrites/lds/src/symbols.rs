//! How LLVM spells LDS and its addresses, for both passes.

use pliron::result::Result;
use pliron_llvm::attributes::LinkageAttr;
use rustc_hash::FxHashSet;
use wavefold_dialects::{Global, Md, Module, ModuleInfo, SymbolId, SymbolText, lds, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::{AddressSpace, alignment_after};

use crate::layout::Extent;
use crate::plan::BARRIER_BYTES;

pub(crate) const LDS: u32 = AddressSpace::Lds.number();

/// The kernel attribute that holds `N`, its static bytes, or `N,N` if none may be added.
pub(crate) const LDS_SIZE: &str = "amdgpu-lds-size";

/// The kernel metadata that holds its row in the table of addresses.
pub(crate) const KERNEL_ID: &str = "llvm.amdgcn.lds.kernel.id";

/// Starts the name of the struct that holds a kernel's own variables.
pub(crate) const FRAME_PREFIX: &str = "llvm.amdgcn.kernel.";

/// LDS without a size, which nothing accesses. `llc` adds no LDS to a kernel that names such.
pub(crate) const PROMOTION_GUARD: &str = "wavefold.lds.taken";

/// Starts the name of a variable that `privatize-atomics` added.
pub(crate) const PRIVATE_COPY_PREFIX: &str = "wavefold.per_workgroup.";

/// The widest LDS access, in bytes. No alignment beyond it gains anything.
pub(crate) const WIDEST_ACCESS: u64 = 16;

/// The address of the named barrier with number 0, in the scope of a workgroup.
const BARRIER_BASE: u64 = 0x80_2000;

const ABSOLUTE_SYMBOL: &str = "absolute_symbol";

/// The size and alignment of a variable. A type with no size, or too large a one, is an error.
pub(crate) fn extent_of(ctx: &Context, module: &ModuleInfo, global: Global) -> Result<Extent> {
    let Some(layout) = module.layout.of(ctx, global.value_type(ctx)) else {
        let name = module.display_name(&global.identifier(ctx));
        return pliron::input_err!(
            global.0.location(ctx),
            "LDS variable {} has no size, or one that overflows 64 bits",
            name
        );
    };
    Ok(Extent { size: layout.size, align: global.0.alignment(ctx).map_or(layout.align, u64::from) })
}

/// The address in a variable's `!absolute_symbol`.
pub(crate) fn absolute_address(ctx: &Context, module: &ModuleInfo, global: Global) -> Option<u32> {
    match module.metadata.integers(&global.0.metadata(ctx, ABSOLUTE_SYMBOL)?)?[..] {
        [start, end] if start.checked_add(1) == Some(end) => start.try_into().ok(),
        _ => None,
    }
}

pub(crate) fn set_absolute_address(ctx: &Context, global: Global, address: u32) {
    let bounds = [0, 1].map(|step| Md::Int(32, i64::from(address) + step));
    global.0.set_metadata(ctx, ABSOLUTE_SYMBOL, Md::Tuple(bounds.into()));
}

pub(crate) fn clear_absolute_address(ctx: &Context, global: Global) {
    let mut attachments = global.0.attachments(ctx);
    attachments.retain(|kind| kind != ABSOLUTE_SYMBOL);
    global.0.set_attachments(ctx, attachments);
}

/// Makes a variable a definition at `address`, in a form that LLVM's optimizer leaves alone.
///
/// It would raise the alignment of an `internal` one that has no section, whatever its address. It
/// would also split it into parts without an address, unless `llvm.compiler.used` lists it. Stock
/// pliron-llvm can say neither, but the optimizer does nothing to `linkonce_odr`.
pub(crate) fn define_at(ctx: &mut Context, module: &ModuleInfo, global: Global, address: u32) {
    // Its visibility, section and comdat were for a linker, which has no say any more.
    let mut text = SymbolText::default();
    if module.is_stock {
        global.set_linkage(ctx, LinkageAttr::LinkOnceODRLinkage);
    } else {
        global.set_linkage(ctx, LinkageAttr::InternalLinkage);
        if address != 0 && barrier_number(address.into()) == 0 {
            text.suffix = r#"section ".lds""#.into();
        }
    }
    text.store(ctx, global.0);
    global.set_initializer(ctx, Constant::Poison);
    set_absolute_address(ctx, global, address);
}

/// Declares LDS that has no size.
pub(crate) fn add_dynamic(
    ctx: &mut Context,
    module: &mut Module,
    name: &str,
    align: u64,
) -> Global {
    let global = module.add_global(ctx, name, ty::array(ctx, ty::int(ctx, 8), 0), LDS);
    global.set_linkage(ctx, LinkageAttr::ExternalLinkage);
    global.0.set_alignment(ctx, align as u32);
    let id = id_of(ctx, module, global);
    (module[id].is_definition, module[id].is_local) = (false, false);
    global
}

pub(crate) fn id_of(ctx: &Context, module: &ModuleInfo, global: Global) -> SymbolId {
    module.id(&global.identifier(ctx)).expect("a global of the module has a symbol")
}

pub(crate) fn lds_variables(module: &ModuleInfo) -> Vec<SymbolId> {
    module.symbols().filter(|(_, it)| it.is_lds_variable()).map(|(id, _)| id).collect()
}

/// The `amdgpu.lds_frame` ops of a module.
pub(crate) fn frames(ctx: &Context, module: &Module) -> Vec<OpPtr> {
    let mut ops = module.body(ctx).ops(ctx);
    ops.retain(|op| op.is::<lds::LdsFrameOp>(ctx));
    ops
}

/// Calls `llvm.var.annotation` or `llvm.ptr.annotation` on an LDS pointer, and says nothing.
/// The optimizer keeps the call and cannot see through it, and `llc` makes no instruction of it.
pub(crate) fn annotate(b: &mut Builder, stem: &str, result: TypeHandle, pointer: Value) -> Value {
    let text = AddressSpace::Constant.number();
    let (null, line) = (b.constant(ty::pointer(b.ctx, text), Constant::Zero), b.i32(0));
    b.intrinsic(&format!("{stem}.p{LDS}.p{text}"), result, &[pointer, null, null, line, null])
}

/// What `offset` shows of an address's alignment, as far as that is of use to a variable.
pub(crate) fn alignment_at(offset: u64, declared: u64) -> u64 {
    alignment_after(declared.max(WIDEST_ACCESS), offset)
}

/// Erases variables and aliases, apart from any that metadata names. `llc` drops those.
pub(crate) fn erase_unless_in_metadata(ctx: &mut Context, module: &mut Module, ids: &[SymbolId]) {
    let mut named = FxHashSet::default();
    for (_, node) in module.metadata.nodes().filter(|_| !ids.is_empty()) {
        for after in node.split("addrspace(3) @").skip(1) {
            let end = match after.strip_prefix('"') {
                Some(quoted) => quoted.find('"').map(|quote| quote + 2),
                None => after.find([',', ')', '}', ' ']),
            };
            named.insert(after[..end.unwrap_or(after.len())].to_string());
        }
    }
    for &id in ids {
        if named.is_empty() || !named.contains(&module[id].name.to_string()) {
            module.erase(ctx, id);
        }
    }
}

pub(crate) fn barrier_address(number: u64) -> u64 {
    BARRIER_BASE + number * BARRIER_BYTES
}

pub(crate) fn barrier_number(address: u64) -> u64 {
    address.saturating_sub(BARRIER_BASE) / BARRIER_BYTES
}

/// The flag that keeps an address a constant expression. Stock pliron-llvm has no such thing.
pub(crate) fn constant_expression(module: &ModuleInfo) -> Flags {
    if module.is_stock { Flags::empty() } else { Flags::CONSTANT_EXPR }
}
