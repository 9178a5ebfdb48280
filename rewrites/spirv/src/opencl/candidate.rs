//! What the lowering of a built-in is given, and what it gives.

use wavefold_dialects::prelude::*;
use wavefold_rewrite::Builder;
use wavefold_spirv_dialect::Platform;

use super::mangling::Builtin;
use crate::intrinsic::check_signature;

/// A call, as its lowering sees it.
pub(super) struct Site<'a> {
    pub platform: &'a Platform<'a>,
    /// The type of the result.
    pub ty: TypeHandle,
    pub arguments: Vec<Value>,
}

/// What builds the result of a call, if it has one.
pub(super) type Build = Box<dyn FnOnce(&mut Builder, &Site) -> Option<Value>>;

/// A call that may be of a built-in.
pub(super) struct Candidate<'a> {
    pub ctx: &'a Context,
    pub call: Call,
    pub builtin: Builtin<'a>,
}

impl Candidate<'_> {
    pub fn gives_opaque_type(&self) -> bool {
        self.call.op.result_type(self.ctx).kind(self.ctx) == TypeKind::Target
    }

    /// The lowering, if the call has one of these signatures; see [`check_signature`].
    pub fn lower(
        &self,
        signatures: &[&str],
        build: impl FnOnce(&mut Builder, &Site) -> Option<Value> + 'static,
    ) -> Option<Build> {
        let fits = |signature: &&str| check_signature(self.ctx, self.call, signature).is_ok();
        signatures.iter().any(fits).then(|| Box::new(build) as Build)
    }
}
