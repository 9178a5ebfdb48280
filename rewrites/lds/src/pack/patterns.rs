//! Replaces the names of LDS variables with their places.

use std::any::TypeId;
use std::cell::RefCell;

use pliron::irbuild::inserter::OpInsertionPoint;
use rustc_hash::FxHashMap;
use wavefold_dialects::{ModuleInfo, lds, prelude::*};
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern};
use wavefold_target::alignment_after;

use super::accesses::refine;
use super::direct_loads::lends_lds;
use super::placement::{Placement, Site};
use crate::constants::Addresses;
use crate::survey::Viewpoint;
use crate::symbols::{LDS, constant_expression};

/// Builds the addresses of variables for one function.
pub(super) struct Addresser<'a> {
    module: &'a ModuleInfo,
    placement: &'a Placement,
    function: Function,
    viewpoint: Viewpoint,
    may_scope: bool,
    lookups: RefCell<Lookups>,
}

/// A function looks each variable up once, on entry.
#[derive(Default)]
struct Lookups {
    kernel_id: Option<OpPtr>,
    addresses: FxHashMap<usize, Value>,
}

impl<'a> Addresser<'a> {
    pub fn new(
        ctx: &Context,
        module: &'a ModuleInfo,
        placement: &'a Placement,
        function: Function,
        viewpoint: Viewpoint,
    ) -> Self {
        let may_scope = placement.has_scopes() && !lends_lds(ctx, module, function);
        Self { module, placement, function, viewpoint, may_scope, lookups: RefCell::default() }
    }

    /// The variable that a symbol stands for, and how far into it.
    fn resolve(&self, symbol: &Identifier) -> Option<(usize, i64)> {
        self.placement.names.get(&self.module.id(symbol)?).copied()
    }

    fn address(&self, b: &mut Builder, (index, offset): (usize, i64)) -> Value {
        let site = self.placement.site(self.viewpoint, index);
        let base = match self.placement.slot(self.module, site, index) {
            Some(slot) => {
                let op =
                    Opcode::LdsAddress.create(b.ctx, vec![ty::pointer(b.ctx, LDS)], Vec::new());
                op.set_props(b.ctx, slot);
                b.append_value(op)
            }
            None if site == Site::Table => self.look_up(b, index),
            None => b.address_of(self.identifier(index), LDS),
        };
        b.byte_offset(base, offset as u32, constant_expression(self.module))
    }

    fn identifier(&self, variable: usize) -> Identifier {
        self.module[self.placement.variables[variable].id].identifier.clone()
    }

    fn look_up(&self, b: &mut Builder, variable: usize) -> Value {
        let Lookups { kernel_id, addresses } = &mut *self.lookups.borrow_mut();
        *addresses.entry(variable).or_insert_with(|| {
            let resume = b.rewriter.get_insertion_point();
            let kernel_id = *kernel_id.get_or_insert_with(|| {
                let entry = self.function.entry(b.ctx).expect("a function step sees a body");
                b.move_to(OpInsertionPoint::AtBlockStart(entry));
                let op = Opcode::KernelId.create(b.ctx, vec![ty::int(b.ctx, 32)], Vec::new());
                b.append(op)
            });
            b.move_to(OpInsertionPoint::AfterOperation(kernel_id));
            let (pointer, id) = (ty::pointer(b.ctx, LDS), kernel_id.result(b.ctx));
            let op = Opcode::LdsLookup.create(b.ctx, vec![pointer], vec![id]);
            op.set_props(b.ctx, lds::Variable(self.identifier(variable)));
            let address = b.append_value(op);
            b.move_to(resume);
            address
        })
    }
}

/// `addressof @variable`  =>  its place in the frame, or a look-up; accesses learn what that shows.
pub(super) struct PlaceVariable<'a>(pub &'a Addresser<'a>);

impl Pattern for PlaceVariable<'_> {
    const NAME: &'static str = "place-lds-variable";
    type Root = AnyOp;
    type Plan = (usize, i64);

    fn op_types(&self) -> Vec<TypeId> {
        Opcode::AddressOf.op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Self::Plan> {
        self.0.resolve(&op.symbol(ctx)).ok_or_else(Miss::unrelated)
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (variable, offset): Self::Plan) {
        let &Addresser { module, placement, viewpoint, may_scope, .. } = self.0;
        if viewpoint != Viewpoint::Unreached {
            let align = placement.alignment(placement.site(viewpoint, variable), variable);
            let align = alignment_after(align, offset as u64);
            let scopes = placement.scopes(variable).filter(|_| may_scope);
            refine(b.ctx, module, op.result(b.ctx), align, scopes);
        }
        let address = self.0.address(b, (variable, offset));
        b.replace(op, address);
    }
}

impl Addresses for Addresser<'_> {
    fn replaces(&self, symbol: &Identifier) -> bool {
        self.resolve(symbol).is_some()
    }

    fn build(&self, b: &mut Builder, symbol: &Identifier) -> Option<Value> {
        Some(self.address(b, self.resolve(symbol)?))
    }
}
