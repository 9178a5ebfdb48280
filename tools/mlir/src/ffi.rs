//! The calls of MLIR's C API that melior does not wrap. All of the crate's `unsafe` is here.

use std::{
    cell::RefCell,
    ffi::{CStr, CString},
    rc::Rc,
};

use melior::{
    Context, StringRef,
    diagnostic::DiagnosticSeverity,
    ir::{
        Location, Module, OperationRef, Value, ValueLike,
        operation::{OperationLike, OperationRefMut, WalkOrder, WalkResult},
    },
};
use mlir_sys as sys;

use crate::Error;

/// A handle through which an op of a module that we hold exclusively can be changed.
pub(crate) type Op<'c> = OperationRefMut<'c, 'c>;

pub(crate) fn handle<'c: 'a, 'a>(op: &impl OperationLike<'c, 'a>) -> Op<'c> {
    // SAFETY: the op is valid. Callers keep no handle past its op's erasure.
    unsafe { Op::from_raw(op.to_raw()) }
}

pub(crate) fn as_ref<'c>(op: Op<'c>) -> OperationRef<'c, 'c> {
    // SAFETY: as in `handle`.
    unsafe { OperationRef::from_raw(op.to_raw()) }
}

/// Lends the context of an op, which melior's builders take by reference.
pub(crate) fn with_context<T>(op: Op, action: impl FnOnce(&Context) -> T) -> T {
    let context = op.context();
    // SAFETY: the reference points into `context`, which outlives `action`.
    action(unsafe { context.to_ref() })
}

/// Every op inside `root`, each before those inside it.
pub(crate) fn nested<'c>(root: Op<'c>) -> Vec<Op<'c>> {
    let mut ops = Vec::new();
    root.walk(WalkOrder::PreOrder, |op| {
        // SAFETY: as in `handle`.
        ops.push(unsafe { Op::from_raw(op.to_raw()) });
        WalkResult::Advance
    });
    ops.split_off(1)
}

/// Destroys an op whose results are unused.
pub(crate) fn erase(op: Op) {
    // SAFETY: the op is in a block, which owns it, and destroying it unlinks it.
    unsafe { sys::mlirOperationDestroy(op.to_raw()) }
}

/// Moves an op from its block to the end of `module`'s.
pub(crate) fn move_into(op: Op, module: Op) {
    // SAFETY: the op is unlinked before the new block takes it over, and a module has one block.
    unsafe {
        let block = sys::mlirRegionGetFirstBlock(sys::mlirOperationGetRegion(module.to_raw(), 0));
        sys::mlirOperationRemoveFromParent(op.to_raw());
        sys::mlirBlockAppendOwnedOperation(block, op.to_raw());
    }
}

pub(crate) fn replace_uses(old: Value, new: Value) {
    // SAFETY: both values are valid.
    unsafe { sys::mlirValueReplaceAllUsesOfWith(old.to_raw(), new.to_raw()) }
}

pub(crate) fn set_argument_location(
    argument: melior::ir::block::BlockArgument,
    location: Location,
) {
    // SAFETY: the value is a block argument.
    unsafe { sys::mlirBlockArgumentSetLocation(argument.to_raw(), location.to_raw()) }
}

/// melior can parse only a string, whose locations then name no file.
pub(crate) fn parse_file<'c>(context: &'c Context, path: &str) -> Option<Module<'c>> {
    // SAFETY: the caller owns the result, which is null on failure.
    unsafe {
        Module::from_option_raw(sys::mlirModuleCreateParseFromFile(
            context.to_raw(),
            StringRef::new(path).to_raw(),
        ))
    }
}

pub(crate) fn emit_error(error: &Error) {
    let message = CString::new(error.message.replace('\0', "\\00")).expect("no NUL is left");
    // SAFETY: MLIR copies the message.
    unsafe { sys::mlirEmitError(error.location.to_raw(), message.as_ptr()) }
}

/// MLIR's own translation of a module, as LLVM IR text. It reports why it fails as diagnostics.
pub(crate) fn translate(module: Op) -> Option<String> {
    // SAFETY: each LLVM object is checked for null, and is disposed of once, after its last use.
    unsafe {
        let context = sys::LLVMContextCreate();
        let translated = sys::mlirTranslateModuleToLLVMIR(module.to_raw(), context);
        let text = (!translated.is_null()).then(|| {
            let printed = sys::LLVMPrintModuleToString(translated);
            let text = CStr::from_ptr(printed).to_string_lossy().into_owned();
            sys::LLVMDisposeMessage(printed);
            sys::LLVMDisposeModule(translated);
            text
        });
        sys::LLVMContextDispose(context);
        text
    }
}

/// Runs `action`, which gives `None` on failure, and makes MLIR's first error the result.
pub(crate) fn capture_errors<'c, T>(
    context: &'c Context,
    near: Location<'c>,
    action: impl FnOnce() -> Option<T>,
) -> Result<T, Error<'c>> {
    let first = Rc::new(RefCell::new(None));
    let slot = first.clone();
    let handler = context.attach_diagnostic_handler(move |diagnostic| {
        let is_error = matches!(diagnostic.severity(), DiagnosticSeverity::Error);
        if is_error {
            slot.borrow_mut()
                .get_or_insert((diagnostic.location().to_raw(), diagnostic.to_string()));
        }
        is_error
    });
    let result = action();
    context.detach_diagnostic_handler(handler);
    result.ok_or_else(|| match first.take() {
        // SAFETY: locations live as long as their context.
        Some((location, message)) => {
            let location = unsafe { Location::from_raw(location) };
            Error::new(
                if location == Location::unknown(context) { near } else { location },
                message,
            )
        }
        None => Error::new(near, "MLIR failed without a message"),
    })
}
