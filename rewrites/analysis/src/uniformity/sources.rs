//! Where divergence starts, and what is uniform whatever its operands are.

use wavefold_dialects::{
    Convention, Form, Intrinsic, Lanes, Meaning, Signature,
    gpu::{Id, Reduction},
    prelude::*,
};
use wavefold_pass::Facts;
use wavefold_target::AddressSpace;

use super::members::{is_scalar_member, scalar_outputs};

const SPIR_PRIVATE: u32 = 0;
const SPIR_GENERIC: u32 = 4;

/// OpenCL's built-ins that give a whole subgroup one answer.
const OF_A_GROUP: [&str; 10] = [
    "_Z12get_group_idj",
    "_Z14get_num_groupsj",
    "_Z14get_local_sizej",
    "_Z23get_enqueued_local_sizej",
    "_Z15get_global_sizej",
    "_Z17get_global_offsetj",
    "_Z12get_work_dimv",
    "_Z16get_sub_group_idv",
    "_Z18get_sub_group_sizev",
    "_Z18get_num_sub_groupsv",
];

fn uniform_if(uniform: bool) -> Lanes {
    if uniform { Lanes::Uniform } else { Lanes::Divergent }
}

/// The rules for one function.
pub(super) struct Sources<'a> {
    facts: &'a Facts,
    signature: Signature,
    /// The size of every workgroup, if that is known and tells which work-items share a wave.
    group: Option<[u32; 3]>,
}

impl<'a> Sources<'a> {
    pub fn new(ctx: &Context, function: Function, facts: &'a Facts) -> Self {
        let signature = function.signature(ctx);
        // The last workgroup of a grid may then be narrower, which puts several rows in a wave.
        let ragged = !facts.uniform_groups;
        let group =
            facts.group_size.filter(|[_, y, z]| !facts.spirv && (!ragged || (*y, *z) == (1, 1)));
        Self { facts, signature, group }
    }

    pub fn has_one_lane(&self) -> bool {
        self.facts.max_group_size == 1
    }

    pub fn parameter(&self, index: usize) -> Lanes {
        let param = self.signature.param(index);
        uniform_if(match self.facts.convention {
            Convention::Kernel => self.facts.is_launched(),
            Convention::Callable => param.has("inreg"),
            _ => param.has("inreg") || param.has("byval"),
        })
    }

    /// How one result of an op relates across lanes.
    pub fn result(&self, ctx: &Context, op: OpPtr, opcode: Opcode, index: usize) -> Lanes {
        use Opcode::*;
        match opcode {
            Call => self.call(ctx, op),
            Id => self.id(op.props(ctx)),
            AddrSpaceCast if self.names_own_lane(ctx, op) => Lanes::Divergent,
            LShr | AShr | UDiv | And if self.drops_lane_bits(ctx, op, opcode) => Lanes::Uniform,
            ExtractValue if is_scalar_member(ctx, op) => Lanes::Uniform,
            Reduce => {
                let cluster = op.props::<Reduction>(ctx).cluster;
                uniform_if(cluster.is_none_or(|lanes| {
                    !self.facts.spirv && lanes >= self.facts.target.wave_size()
                }))
            }
            Scan => uniform_if(index == 1),
            // Its regions may use any value.
            Other if op.deref(ctx).num_regions() > 0 => {
                uniform_if(op.meaning(ctx).lanes == Lanes::Uniform)
            }
            Other => self.by_meaning(ctx, op, op.meaning(ctx)),
            _ => self.by_meaning(ctx, op, opcode.meaning()),
        }
    }

    fn by_meaning(&self, ctx: &Context, op: OpPtr, meaning: Meaning) -> Lanes {
        match meaning.lanes {
            Lanes::FollowOperands if meaning.may_read() => self.load(ctx, op),
            lanes => lanes,
        }
    }

    /// One address names different memory in each lane if it can be private.
    fn load(&self, ctx: &Context, op: OpPtr) -> Lanes {
        let op = op.deref(ctx);
        let mut spaces = op.operand_types(ctx).filter_map(|ty| ty.address_space(ctx));
        let may_be_private = |space| match self.facts.spir_spaces {
            true => matches!(space, SPIR_PRIVATE | SPIR_GENERIC),
            false => {
                AddressSpace::from_number(space).is_some_and(AddressSpace::loads_are_divergent)
            }
        };
        match spaces.any(may_be_private) {
            true => Lanes::Divergent,
            false => Lanes::FollowOperands,
        }
    }

    fn call(&self, ctx: &Context, op: OpPtr) -> Lanes {
        let call = Call::of(ctx, op).expect("the op is a call");
        let Some(name) = call.intrinsic(ctx) else {
            return match call.callee(ctx) {
                Callee::Asm { constraints, .. } => {
                    uniform_if(scalar_outputs(&constraints).all(|scalar| scalar))
                }
                _ if op.value(ctx).is_none() => Lanes::Uniform,
                Callee::Direct(callee)
                    if self.facts.spirv && OF_A_GROUP.contains(&callee.as_ref()) =>
                {
                    Lanes::FollowOperands
                }
                _ => Lanes::Divergent,
            };
        };
        let intrinsic = Intrinsic::named(&name);
        match (intrinsic.form(), intrinsic.stem()) {
            (Some(Form::Id(id)), _) => self.id(id),
            (_, "amdgcn.addrspacecast.nonnull") if self.names_own_lane(ctx, op) => Lanes::Divergent,
            _ => self.by_meaning(ctx, op, intrinsic.meaning()),
        }
    }

    /// A wave holds consecutive work-items, with x running fastest.
    fn id(&self, id: Id) -> Lanes {
        let is_flat = |axis: usize| self.facts.group_size.is_some_and(|size| size[axis] == 1);
        let fills_waves = |axis: usize| {
            let below = self
                .group
                .map(|size| size[..axis].iter().fold(1u32, |all, one| all.wrapping_mul(*one)));
            below.is_some_and(|below| below.is_multiple_of(self.facts.target.wave_size()))
        };
        uniform_if(match id {
            Id::WorkItemY => is_flat(1) || fills_waves(1),
            Id::WorkItemZ => is_flat(2) || fills_waves(2),
            _ => Form::Id(id).meaning().lanes == Lanes::Uniform,
        })
    }

    /// Whether the op keeps only those bits of the x id that number the wave.
    fn drops_lane_bits(&self, ctx: &Context, op: OpPtr, opcode: Opcode) -> bool {
        let lanes = self.facts.target.wave_size();
        let waves_start_at_multiples =
            self.group.is_some_and(|[x, y, z]| x.is_multiple_of(lanes) || (y, z) == (1, 1));
        waves_start_at_multiples
            && is_x_id(ctx, op.operand(ctx, 0))
            && op.operand(ctx, 1).as_uint(ctx).is_some_and(|constant| match opcode {
                Opcode::LShr | Opcode::AShr => constant >= lanes.ilog2().into(),
                _ => constant.is_multiple_of(lanes.into()),
            })
    }

    /// Whether a cast makes a flat pointer that holds the number of its lane.
    fn names_own_lane(&self, ctx: &Context, cast: OpPtr) -> bool {
        self.facts.target.shares_private_memory()
            && cast.operand(ctx, 0).get_type(ctx).address_space(ctx)
                == Some(AddressSpace::Private.number())
    }
}

fn is_x_id(ctx: &Context, value: Value) -> bool {
    value.defining_op().is_some_and(|op| op.form(ctx) == Form::Id(Id::WorkItemX))
}
