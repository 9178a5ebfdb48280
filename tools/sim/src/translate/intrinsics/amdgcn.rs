//! AMD's intrinsics that are no op of a dialect: inputs and waiting, and the way to the other families.

use super::call::IntrinsicCall;
use crate::abi::{self, LDS_APERTURE, PRIVATE_APERTURE};
use crate::program::{Action, Id, Reg};
use crate::races::Synchronization;
use crate::shape::Part;
use crate::translate::emitter::{Emitter, Supported};

impl IntrinsicCall<'_> {
    /// The intrinsics that read what the launch gives a wave.
    fn input(&self, e: &mut Emitter, name: &str) -> Supported<Option<Reg>> {
        /// `s_getreg` of each 16-bit field of `SH_MEM_BASES`, the top bits of an aperture.
        const PRIVATE_BASE: u64 = 15 | 15 << 11;
        const SHARED_BASE: u64 = PRIVATE_BASE | 16 << 6;
        let environment = self.environment;
        let reg = match name {
            "wave.id" => e.id(Id::Wave),
            "live.mask" => e.id(Id::Live),
            "dispatch.ptr" => e.constant(abi::DISPATCH_PACKET),
            "dispatch.id" => e.constant(0),
            "queue.ptr" => e.constant(abi::QUEUE),
            "kernarg.segment.ptr" => e.constant(abi::KERNEL_ARGUMENTS),
            "implicitarg.ptr" => e.constant(environment.implicit_arguments),
            "groupstaticsize" => e.constant(environment.static_lds),
            "lds.kernel.id" => e.word(environment.kernel_id.into()),
            "s.getreg" => match self.immediate(e, 0)? {
                SHARED_BASE => e.constant(LDS_APERTURE >> 48),
                PRIVATE_BASE => e.constant(PRIVATE_APERTURE >> 48),
                other => return Err(format!("a read of the hardware register field {other:#x}")),
            },
            _ => return Ok(None),
        };
        Ok(Some(reg))
    }

    pub(super) fn amdgcn(&self, e: &mut Emitter, name: &str) -> Supported<Option<Vec<Part>>> {
        /// The number that split barriers give the workgroup's own.
        const WORKGROUP_BARRIER: u64 = 0xffff;
        if let Some(reg) = self.input(e, name)? {
            return self.result(reg).map(Some);
        }
        match name {
            _ if self.direct_copy(e, name)? => {}
            _ if name.starts_with("mfma.") || name.starts_with("wmma.") => {
                return self.matrix_product(e).map(Some);
            }
            _ if name.starts_with("s.wait") => e.fence(Synchronization::WAIT),
            "asyncmark" | "wait.asyncmark" | "s.barrier.join" => {}
            "s.barrier.signal" | "s.barrier.wait"
                if self.immediate(e, 0)? & 0xffff != WORKGROUP_BARRIER =>
            {
                return Err("a barrier other than the workgroup's own".into());
            }
            "s.barrier.signal" => e.push(Action::BarrierSignal),
            "s.barrier.wait" => e.push(Action::BarrierWait),
            "s.sleep" | "s.sleep.var" => e.push(Action::Sleep),
            "addrspacecast.nonnull" => {
                return Ok(Some(vec![e.cast_space(
                    self.part(0)?,
                    self.result_scalar()?,
                    true,
                    self.casts,
                )?]));
            }
            "make.buffer.rsrc" => return self.make_descriptor(e).map(Some),
            "sdot2" | "udot2" => return self.dot_product(e, 2, name == "sdot2").map(Some),
            "sdot4" | "udot4" => return self.dot_product(e, 4, name == "sdot4").map(Some),
            "sdot8" | "udot8" => return self.dot_product(e, 8, name == "sdot8").map(Some),
            "s.bitreplicate" => return self.doubled_bits(e).map(Some),
            "cvt.pkrtz" => return self.pack_halves(e).map(Some),
            _ if name.contains(".buffer.") => return self.buffer_access(e, name),
            _ => return self.between_lanes(e, name),
        }
        Ok(Some(Vec::new()))
    }
}
