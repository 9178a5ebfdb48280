//! pliron's interfaces on our ops, so that its own verifier and passes treat them rightly.

use pliron::{
    common_traits::Verify, context::Context, derive::op_interface_impl, op::Op,
    opts::dce::SideEffects, result::Result,
};

use crate::{MeaningExt, amdgpu, gpu, lds, llx, verify_op};

macro_rules! implement {
    ($module:ident: $($name:ident),+) => {$(
        impl Verify for $module::$name {
            fn verify(&self, ctx: &Context) -> Result<()> {
                verify_op(ctx, self.get_operation())
            }
        }

        #[op_interface_impl]
        impl SideEffects for $module::$name {
            fn has_side_effects(&self, ctx: &Context) -> bool {
                !self.get_operation().meaning(ctx).is_removable()
            }
        }
    )+};
}

gpu::each_op!(implement, gpu);
amdgpu::each_op!(implement, amdgpu);
lds::each_op!(implement, lds);
llx::each_op!(implement, llx);
