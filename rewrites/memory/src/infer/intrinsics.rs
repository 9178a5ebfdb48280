//! Intrinsics such as `llvm.memcpy`, whose names spell the spaces of their pointers.

use std::rc::Rc;

use wavefold_dialects::{Intrinsic, Param, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};
use wavefold_target::AddressSpace;

use super::inference::{Inference, VOLATILE};

/// `memcpy.p0 (cast p to flat)`  =>  `memcpy.p3 p`.
pub(super) struct NarrowIntrinsic(pub Rc<Inference>);

/// They access no memory, but take a pointer of any space as their first argument.
const ABOUT_A_POINTER: [&str; 2] = ["prefetch", "objectsize"];

impl Pattern for NarrowIntrinsic {
    const NAME: &'static str = "narrow-intrinsic";
    type Root = Call;
    /// The new name, and each argument that changes with the space that it goes to.
    type Plan = (String, Vec<(usize, AddressSpace)>);

    fn check(&self, ctx: &Context, call: Call) -> Match<Self::Plan> {
        let name = call.intrinsic(ctx).ok_or_else(Miss::unrelated)?;
        let (intrinsic, meaning) = (Intrinsic::named(&name), call.op.meaning(ctx));
        // AMD's own intrinsics have an instruction for only some of the spaces that they take.
        require!(!intrinsic.stem().starts_with("amdgcn."));
        let accessed = meaning.memory.iter().filter_map(|it| Some((it.operand?, it.writes)));
        let asked = ABOUT_A_POINTER.contains(&intrinsic.stem()).then_some((0, false));
        let mut types: Vec<_> = call.arguments(ctx).iter().map(|it| it.get_type(ctx)).collect();
        let mut changes = Vec::new();
        for (index, is_written) in accessed.chain(asked) {
            if index < types.len()
                && let Ok(flat) = self.0.operand(ctx, call.op, index)
                && !(is_written && flat.space.is_read_only())
            {
                types[index] = ty::pointer(ctx, flat.space.number());
                changes.push((index, flat.space));
            }
        }
        require!(!changes.is_empty());
        require!(!meaning.volatile, VOLATILE);
        require!(call.bundles(ctx).is_empty(), "it has operand bundles");
        let name = intrinsic.name_for(ctx, call.op.result_type(ctx), &types);
        Ok((name.ok_or_else(Miss::unrelated)?, changes))
    }

    fn rewrite(&self, b: &mut Builder, call: Call, (name, changes): Self::Plan) {
        let (mut arguments, mut signature) = (call.arguments(b.ctx), call.signature(b.ctx));
        for (index, space) in changes {
            arguments[index] = self.0.twin(b, call.op, index, space);
            // 0 is a real address in LDS and private memory.
            if let Some(param) = signature.params.get_mut(index).filter(|_| space.is_segment()) {
                drop_nonnull(param);
            }
        }
        let result = b.intrinsic(&name, call.op.result_type(b.ctx), &arguments);

        let twin = result.defining_op().and_then(|op| Call::of(b.ctx, op)).expect("a call");
        twin.op.set_flags(b.ctx, call.op.flags(b.ctx));
        twin.op.set_attachments(b.ctx, call.op.attachments(b.ctx));
        if !signature.params.is_empty() {
            twin.set_signature(b.ctx, signature);
        }
        b.replace(call.op, result);
    }
}

fn drop_nonnull(param: &mut Param) {
    let kept: Vec<_> = param.words.split(' ').filter(|word| *word != "nonnull").collect();
    param.words = kept.join(" ").into();
}
