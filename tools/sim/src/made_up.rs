//! Inputs for a kernel that came with none.

mod filling;

use fastrand::Rng;
use filling::Filling;
use wavefold_dialects::Module;
use wavefold_dialects::prelude::*;
use wavefold_target::AddressSpace;

use crate::argument::{Argument, Element};
use crate::bytes::Bytes;
use crate::fault::{Error, FaultKind};
use crate::launch::{Launch, most_work_items, required_group_size};
use crate::outcome::{Outcome, Output, Record};
use crate::parameters::Parameter;
use crate::translate::{self, Scalar};

const BUFFER_BYTES: usize = 1 << 16;
const LDS_BYTES: u32 = 1 << 12;
const STEP_LIMIT: u64 = 1_000_000;
/// Tried in turn for every integer. The first leaves some of the work-items outside a bound.
const INTEGERS: [i64; 3] = [150, 8, 1];
/// Tried in turn. The first ends in a partial wave of either size.
const GROUP_SIZES: [u32; 3] = [100, 256, 64];

/// What a launch wrote, from the least telling up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Results {
    None,
    Undefined,
    PartlyDefined,
    Defined,
}

impl Results {
    fn of(outcome: &Outcome) -> Self {
        match (outcome.has_defined_results(), outcome.written_are_defined().all(|defined| defined))
        {
            (false, true) => Self::None,
            (false, false) => Self::Undefined,
            (true, false) => Self::PartlyDefined,
            (true, true) => Self::Defined,
        }
    }
}

impl Launch<'_> {
    /// Fills in the grid, dynamic LDS and arguments where none were given, trying a few sizes
    /// until the kernel runs without a fault and, if it can, leaves only defined results. Buffers
    /// hold small numbers of the type that the kernel accesses them as.
    ///
    /// # Errors
    /// The first attempt's, if none succeeds.
    pub fn make_up_inputs(&self, ctx: &Context, module: &Module) -> Result<Self, Error> {
        let (_, kernel) = self.find_kernel(ctx, module)?;
        if !self.arguments.is_empty() {
            return Ok(self.clone());
        }
        let target = self
            .target_of(ctx, module, kernel)
            .map_err(|cause| self.refusal(&cause.to_string()))?;
        let parameters = translate::parameters(ctx, module, kernel, &target)
            .map_err(|what| self.refusal(&format!("the simulator does not support {what}")))?;
        let mut sizes = match self.group_size.or_else(|| required_group_size(ctx, module, kernel)) {
            Some(size) => vec![size],
            None => GROUP_SIZES.map(|items| [items.min(most_work_items(ctx, kernel)), 1, 1]).into(),
        };
        sizes.dedup();
        let (mut first_error, mut best) = (None, None);
        for (size, integer) in
            sizes.into_iter().flat_map(|size| INTEGERS.map(|integer| (size, integer)))
        {
            let mut launch = self.clone().group_size(size);
            launch.groups.get_or_insert([2, 1, 1]);
            launch.dynamic_lds.get_or_insert(LDS_BYTES);
            launch.step_limit.get_or_insert(STEP_LIMIT);
            launch.arguments =
                parameters.iter().map(|parameter| argument(parameter, integer)).collect();
            match launch.with_filled_buffers(ctx, module) {
                Ok((launch, Results::Defined)) => return Ok(launch),
                Ok((launch, results)) => {
                    if best.as_ref().is_none_or(|(_, so_far)| results > *so_far) {
                        best = Some((launch, results));
                    }
                }
                Err(Error::Fault(fault))
                    if best.is_none() && matches!(fault.kind, FaultKind::Unsupported(_)) =>
                {
                    return Err(fault.into());
                }
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        let failure =
            || first_error.unwrap_or_else(|| self.refusal("no size of workgroup suits it"));
        best.map(|(launch, _)| launch).ok_or_else(failure)
    }

    /// This made-up launch with other contents in its buffers, each with a description, given
    /// its outcome. The kernel may not bear them all.
    #[doc(hidden)]
    pub fn further_fillings(&self, outcome: &Outcome) -> Vec<(&'static str, Self)> {
        let is_accessed = |record: &Record| {
            matches!(record.output, Output::Argument(_)) && record.accessed_as.is_some()
        };
        if !outcome.records.iter().any(is_accessed) {
            return Vec::new();
        }
        // A sum that the kernel reads could turn its rounding into any difference.
        let sums = outcome.summing.has_sums && !outcome.summing.is_read;
        (Filling::FURTHER.into_iter().chain(sums.then_some(Filling::Rounding)))
            .map(|filling| (filling.description(), self.filled(outcome, filling)))
            .collect()
    }

    /// Runs on zeros to learn the types of the buffers, then fills them if the kernel bears that.
    fn with_filled_buffers(self, ctx: &Context, module: &Module) -> Result<(Self, Results), Error> {
        let probe = self.clone().allow_undefined_results().run(ctx, module)?;
        let filled = self.filled(&probe, Filling::Small);
        let on_zeros = Results::of(&probe);
        Ok(
            match filled
                .clone()
                .allow_undefined_results()
                .run(ctx, module)
                .map(|outcome| Results::of(&outcome))
            {
                Ok(results) if results >= on_zeros.min(Results::PartlyDefined) => (filled, results),
                _ => (self, on_zeros),
            },
        )
    }

    fn filled(&self, probe: &Outcome, filling: Filling) -> Self {
        let (mut filled, mut random) = (self.clone(), Rng::with_seed(0));
        for Record { output, buffer, accessed_as, .. } in &probe.records {
            if let Output::Argument(index) = *output {
                let element =
                    accessed_as.filter(|&element| element != Element::I1).unwrap_or(buffer.element);
                let length = buffer.bytes.len() / element.size();
                filled.arguments[index] = filling.buffer(element, length, &mut random).into();
            }
        }
        filled
    }
}

fn argument(parameter: &Parameter, integer: i64) -> Argument {
    match parameter.space() {
        Some(AddressSpace::Lds | AddressSpace::Private) => {
            vec![0i32; LDS_BYTES as usize / 4].into()
        }
        Some(_) => vec![0i32; BUFFER_BYTES / 4].into(),
        None if parameter.is_descriptor() => vec![0i32; BUFFER_BYTES / 4].into(),
        None => {
            let mut bytes = Bytes::zeros(parameter.size as usize);
            for (offset, run) in parameter.shape.runs() {
                let (width, bits) = match parameter.shape.scalars[run.start] {
                    Scalar::Float(format) => (format.width(), format.encode(1.5)),
                    Scalar::Int(width @ 8..) => (width.min(64) as u8, integer as u64),
                    Scalar::Int(_) => (1, 1),
                    Scalar::Pointer { .. } => continue,
                };
                bytes.write(offset, width, crate::arithmetic::Word::new(bits));
            }
            Argument::Bytes(bytes.to_vec())
        }
    }
}
