//! Builds the twins of flat pointers, and removes the flat pointers that they made needless.

use pliron::{
    irbuild::{
        inserter::OpInsertionPoint::{AfterOperation, AtBlockStart, BeforeOperation},
        listener::DummyListener,
        rewriter::IRRewriter,
    },
    operation::Operation,
};
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_analysis::Derivation;
use wavefold_dialects::{Gep, amdgpu::Cast, incoming, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::AddressSpace;

use super::flat::{Flat, FlatPointers};
use crate::spaces::{cast, mask, space};

/// The twins built so far, by the place of their flat pointer in the [`FlatPointers`].
#[derive(Default)]
pub(super) struct Twins(FxHashMap<usize, Value>);

/// The operands from which `value`, which is made like `model`, is derived: each an op and an index.
fn input_slots(ctx: &Context, value: Value, model: Flat) -> Vec<(OpPtr, usize)> {
    match (value.defining_op(), model.derivation.operands()) {
        (Some(op), Some((_, operands))) => operands.iter().map(|&index| (op, index)).collect(),
        _ => {
            let (block, index) = (value.defining_block().expect("a phi"), value.find_index(ctx));
            incoming(ctx, block)
                .into_iter()
                .map(|(branch, passed)| (branch, passed.start + index))
                .collect()
        }
    }
}

fn move_after(b: &mut Builder, value: Value) {
    match value.defining_op() {
        Some(op) => {
            b.move_to(AfterOperation(op));
            b.locate_as(op);
        }
        None => b.move_to(AtBlockStart(value.defining_block().expect("a block argument"))),
    }
}

impl Twins {
    /// The twin of a flat pointer into `space`. The builder is left just before `user`.
    pub fn get(
        &mut self,
        b: &mut Builder,
        flats: &FlatPointers,
        flat: Value,
        space: AddressSpace,
        user: OpPtr,
    ) -> Value {
        // Phis may form cycles, so each twin first stands on a placeholder and is joined up later.
        let ty = ty::pointer(b.ctx, space.number());
        let placeholder = b.poison(ty);
        let (mut pending, mut built) = (vec![flat], Vec::new());
        while let Some(flat) = pending.pop() {
            let Some(place) = flats.place(flat).filter(|place| !self.0.contains_key(place)) else {
                continue;
            };
            let flat = flats.list[place];
            if matches!(flat.derivation, Derivation::Cast(_)) {
                continue;
            }
            move_after(b, flat.value);
            let twin = if flat.derivation == Derivation::Root {
                b.cast(Opcode::AddrSpaceCast, flat.value, ty)
            } else {
                let inputs = input_slots(b.ctx, flat.value, flat);
                pending.extend(inputs.iter().map(|&(op, index)| op.operand(b.ctx, index)));
                let twin = imitate(b, flat.value, placeholder);
                built.push((flat, twin));
                twin
            };
            self.0.insert(place, twin);
        }
        for (flat, twin) in built {
            // Edges from one block must all pass the same value.
            let mut passed = FxHashMap::default();
            for ((model, from), (op, to)) in
                input_slots(b.ctx, flat.value, flat).into_iter().zip(input_slots(b.ctx, twin, flat))
            {
                let flat = model.operand(b.ctx, from);
                let input = *passed
                    .entry((op, flat))
                    .or_insert_with(|| self.built(b, flats, flat, space, op));
                Operation::replace_operand(op, b.ctx, to, input);
            }
        }
        let twin = self.built(b, flats, flat, space, user);
        b.erase(placeholder.defining_op().expect("poison is an op"));
        b.move_to(BeforeOperation(user));
        b.locate_as(user);
        twin
    }

    /// A twin that exists, or that of a constant, which is made just before `user`.
    fn built(
        &self,
        b: &mut Builder,
        flats: &FlatPointers,
        flat: Value,
        space: AddressSpace,
        user: OpPtr,
    ) -> Value {
        if let Some(place) = flats.place(flat) {
            // A cast's operand is read afresh each time, since a rewrite may have replaced it.
            let operand =
                || flats.list[place].value.defining_op().expect("a cast").operand(b.ctx, 0);
            return self.0.get(&place).copied().unwrap_or_else(operand);
        }
        b.move_to(BeforeOperation(user));
        let ty = ty::pointer(b.ctx, space.number());
        match Constant::of(b.ctx, flat).expect("the analysis lets only constants through") {
            Constant::Zero if space.is_segment() => cast(b, flat, space, Cast::MaybeNull),
            constant => b.constant(ty, constant),
        }
    }

    /// Lets a cast of the twin stand for each flat pointer that it equals, and erases the flat
    /// pointers that nothing needs any more.
    pub fn retire_flat_pointers(&self, ctx: &mut Context, flats: &FlatPointers) {
        let mut rewriter = IRRewriter::<DummyListener>::default();
        let b = &mut Builder::new(ctx, &mut rewriter);
        let removable = flats.list.iter().enumerate().filter(|(_, node)| {
            node.derivation != Derivation::Root && node.space != AddressSpace::Flat
        });
        let is_cast = |node: &Flat| matches!(node.derivation, Derivation::Cast(_));
        let mut inputs = FxHashMap::default();
        let mut inner_uses = vec![0; flats.list.len()];
        for (place, node) in removable.clone().filter(|(_, node)| !is_cast(node)) {
            let values = input_slots(b.ctx, node.value, *node)
                .into_iter()
                .map(|(op, index)| op.operand(b.ctx, index));
            let places: Vec<_> = values
                .filter_map(|value| {
                    flats.place(value).filter(|&input| flats.list[input].value == value)
                })
                .collect();
            places.iter().for_each(|&input| inner_uses[input] += 1);
            inputs.insert(place, places);
        }

        // A needed pointer keeps its inputs alive, unless a cast of its twin can take over.
        let replacement =
            |place: usize| self.0.get(&place).filter(|_| flats.list[place].is_exact());
        let is_used_outside =
            |place: &usize| flats.list[*place].value.users(b.ctx).len() > inner_uses[*place];
        let mut pending: Vec<_> =
            removable.clone().map(|(place, _)| place).filter(is_used_outside).collect();
        let mut needed = FxHashSet::default();
        while let Some(place) = pending.pop() {
            if needed.insert(place) && replacement(place).is_none() {
                pending.extend(inputs.get(&place).into_iter().flatten());
            }
        }

        let mut retired = Vec::new();
        for (place, node) in
            removable.filter(|(place, _)| !needed.contains(place) || replacement(*place).is_some())
        {
            move_after(b, node.value);
            // Debug records may name a pointer that nothing else does.
            let is_named =
                needed.contains(&place) || node.value.num_uses(b.ctx) > inner_uses[place];
            let stand_in = match replacement(place) {
                Some(&twin) if is_named => {
                    move_after(b, twin);
                    cast(b, twin, AddressSpace::Flat, Cast::MaybeNull)
                }
                _ if is_named && is_cast(node) => continue,
                _ => b.poison(node.value.get_type(b.ctx)),
            };
            retired.push((node.value, stand_in));
        }
        for &(flat, stand_in) in &retired {
            flat.replace_uses(b.ctx, stand_in);
        }
        retired.iter().rev().for_each(|&(flat, _)| erase(b, flat));
        for (_, stand_in) in
            retired.into_iter().filter(|(_, stand_in)| !stand_in.is_used(ctx)).collect::<Vec<_>>()
        {
            Operation::erase(stand_in.defining_op().expect("an op"), ctx);
        }
    }
}

fn erase(b: &mut Builder, value: Value) {
    match (value.defining_op(), value.defining_block()) {
        (Some(op), _) => Operation::erase(op, b.ctx),
        (_, block) => block.expect("a phi").remove_argument(b.ctx, value.find_index(b.ctx)),
    }
}

/// What makes `flat`, with `placeholder` for each flat input.
fn imitate(b: &mut Builder, flat: Value, placeholder: Value) -> Value {
    let ty = b.type_of(placeholder);
    let Some((opcode, op)) = flat.definition(b.ctx) else {
        let block = flat.defining_block().expect("a phi");
        let twin = block.add_argument(b.ctx, ty, |_, _| placeholder);
        let phi = block.phi(b.ctx, flat.find_index(b.ctx));
        block.set_phi(b.ctx, twin.find_index(b.ctx), phi);
        return twin;
    };
    let twin = match opcode {
        Opcode::Gep => {
            // Without `inbounds`, offsets that do not wrap in 64 bits may still wrap in 32.
            let keeps_flags = op.flags(b.ctx).contains(Flags::INBOUNDS)
                || !space(b.ctx, placeholder).is_segment();
            let flags = if keeps_flags { op.flags(b.ctx) } else { Flags::empty() };
            b.gep(Gep(op).source_type(b.ctx), placeholder, &Gep(op).indices(b.ctx), flags)
        }
        Opcode::Select => b.select(op.operand(b.ctx, 0), placeholder, placeholder),
        _ => {
            let bits = op.operand(b.ctx, 1).as_int(b.ctx).expect("a constant mask");
            mask(b, placeholder, space(b.ctx, placeholder).index_bits(), bits)
        }
    };
    let twin_op = twin.defining_op().expect("an op");
    twin_op.set_attachments(b.ctx, op.attachments(b.ctx));
    if let Some(name) = op.name(b.ctx) {
        twin_op.set_name(b.ctx, name);
    }
    twin
}
