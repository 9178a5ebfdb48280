//! The globals that stand for frames.

use pliron::{input_err, operation::Operation, result::Result};
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_analysis::is_used_list;
use wavefold_dialects::{Global, Module, Name, SymbolId, SymbolKind, lds, prelude::*};

use super::promotion::add_guard;
use super::table::{Table, add_table};
use crate::layout::Extent;
use crate::symbols::{
    FRAME_PREFIX, LDS, absolute_address, add_dynamic, alignment_at, barrier_number,
    clear_absolute_address, define_at, erase_unless_in_metadata, extent_of, frames, id_of,
    lds_variables, set_absolute_address,
};
use crate::used_lists;

/// A packed struct at an absolute address.
pub(super) struct Block {
    pub symbol: Identifier,
    pub start: u32,
}

pub(super) struct KernelSymbols {
    pub frame: lds::Frame,
    pub block: Option<Block>,
    pub dynamic: Option<Identifier>,
    pub dynamic_start: Option<u32>,
}

/// An LDS variable of the module as it came.
pub(super) struct Variable {
    id: SymbolId,
    pub extent: Extent,
    pub address: Option<u32>,
}

/// What function steps need to know of the lowered module.
#[derive(Default)]
pub(super) struct Symbols {
    pub is_constant: bool,
    pub variables: FxHashMap<Identifier, Variable>,
    pub kernels: FxHashMap<Identifier, KernelSymbols>,
    pub module_block: Option<Block>,
    pub table: Option<Table>,
    /// Where each global that has an absolute address ends.
    pub ends: FxHashMap<Identifier, u64>,
    /// What kernels with constant addresses name to keep private arrays out of their LDS.
    pub guard: Option<Identifier>,
    blocks: Vec<SymbolId>,
}

impl Symbols {
    /// Replaces the module's frames, and the variables in them, with globals.
    pub fn create(
        ctx: &mut Context,
        module: &mut Module,
        is_constant: bool,
    ) -> Result<Option<Self>> {
        let mut this = Self { is_constant, ..Self::default() };
        for id in lds_variables(module) {
            let global = Global(module.load(ctx, id)?);
            let (extent, address) =
                (extent_of(ctx, module, global)?, absolute_address(ctx, module, global));
            if is_constant && address.is_some_and(|it| barrier_number(it.into()) > 0) {
                // `llc` counts a kernel's barriers by their globals, so it must number them too.
                clear_absolute_address(ctx, global);
                continue;
            }
            let identifier = &module[id].identifier;
            this.ends.extend(
                address.map(|it| (identifier.clone(), extent.size.saturating_add(it.into()))),
            );
            this.variables.insert(identifier.clone(), Variable { id, extent, address });
        }
        let frame_ops = frames(ctx, module);
        let mut frames = Vec::new();
        for op in frame_ops {
            let frame: lds::Frame = op.props(ctx);
            if let Err(problem) = this.check(module, &frame) {
                let kernel = module.display_name(&frame.kernel);
                return input_err!(op.location(ctx), "the LDS frame of {} {}", kernel, problem);
            }
            frames.push(frame);
            Operation::erase(op, ctx);
        }
        if this.variables.is_empty() && frames.is_empty() {
            return Ok(None);
        }
        let replaced = this.replaced_variables(module, &frames);
        this.add_module_block(ctx, module, &frames);
        this.table = add_table(ctx, module, &frames);
        frames.into_iter().for_each(|frame| this.add_kernel(ctx, module, frame));
        this.guard = if is_constant {
            add_guard(ctx, module, |it| this.kernels.contains_key(it))?
        } else {
            None
        };
        // What only initializers name may become a number too, which no list can hold.
        let numbered = this.variables.values().filter(|it| is_constant && it.address.is_some());
        let unlisted: Vec<_> = numbered.map(|it| it.id).chain(replaced.iter().copied()).collect();
        used_lists::update(ctx, module, &unlisted, &this.blocks)?;
        used_lists::erase_emptied(ctx, module);
        erase_unless_in_metadata(ctx, module, &replaced);
        Ok(Some(this))
    }

    /// A frame may come from a file, so nothing in it is taken on trust.
    fn check(&self, module: &Module, frame: &lds::Frame) -> std::result::Result<(), String> {
        if module.symbol(&frame.kernel).is_none_or(|it| it.kind != SymbolKind::Function) {
            return Err("belongs to no function".into());
        }
        if let Some(lds::Variable(first)) = frame.table.first().filter(|_| self.is_constant) {
            let name = module.display_name(first);
            return Err(format!(
                "needs a table for {name}, which constant addresses cannot have; \
                 use `pack-lds{{tables=false}}`"
            ));
        }
        if frame.id.is_some_and(|id| id as usize >= module.symbol_count()) {
            return Err("has an id above the number of kernels".into());
        }
        let mut end = u64::from(frame.start);
        for slot in &frame.slots {
            let name = || module.display_name(&slot.variable);
            let Some(Variable { extent, .. }) = self.variables.get(&slot.variable) else {
                return Err(format!("holds {}, which is no LDS variable", name()));
            };
            let offset = u64::from(slot.offset);
            let is_clear = offset >= end && offset % extent.align == 0;
            end = offset.saturating_add(extent.size);
            if !is_clear || (extent.size > 0 && end > frame.size.into()) {
                return Err(format!("has {} misaligned, out of order or out of bounds", name()));
            }
        }
        if frame.start > frame.size { Err("ends before it starts".into()) } else { Ok(()) }
    }

    pub fn is_dynamic(&self, variable: &Identifier) -> bool {
        self.variables.get(variable).is_some_and(|it| it.extent.size == 0)
    }

    /// The variables that nothing will name any more.
    fn replaced_variables(&self, module: &Module, frames: &[lds::Frame]) -> Vec<SymbolId> {
        let framed =
            frames.iter().flat_map(|frame| &frame.slots).map(|it| &self.variables[&it.variable]);
        let mut ids: Vec<_> = framed.filter(|it| it.address.is_none()).map(|it| it.id).collect();
        if self.is_constant {
            let holders = module
                .symbols()
                .filter(|(_, it)| it.kind != SymbolKind::Function && !is_used_list(it));
            let held: FxHashSet<_> = holders.flat_map(|(_, it)| &it.references.addresses).collect();
            let placed = self.variables.values().filter(|it| it.address.is_some());
            ids.extend(placed.map(|it| it.id).filter(|id| !held.contains(id)));
        }
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    fn add_module_block(&mut self, ctx: &mut Context, module: &mut Module, frames: &[lds::Frame]) {
        let in_block = |slot: &&lds::Slot| slot.frame.is_none() && !self.is_dynamic(&slot.variable);
        let mut blocks =
            frames.iter().map(|it| it.slots.iter().filter(in_block).collect::<Vec<_>>());
        if let Some(slots) = blocks.find(|slots| !slots.is_empty()).filter(|_| !self.is_constant) {
            let (name, start) = ("llvm.amdgcn.module.lds", slots[0].offset);
            self.module_block = Some(self.add_block(ctx, module, name, &slots, start..start));
        }
    }

    fn add_kernel(&mut self, ctx: &mut Context, module: &mut Module, frame: lds::Frame) {
        let name = module.symbol(&frame.kernel).map(|it| it.name.plain()).unwrap_or_default();
        let (dynamic, fixed_size): (Vec<_>, Vec<_>) =
            frame.slots.iter().partition(|slot| self.is_dynamic(&slot.variable));
        let own: Vec<_> = fixed_size.into_iter().filter(|slot| slot.frame.is_some()).collect();
        // The struct spans the whole frame, so that naming it shows `llc` how much LDS is taken.
        let needs_block = !own.is_empty() || (frame.exposed && frame.size > frame.start);
        let block = (needs_block && !self.is_constant).then(|| {
            let (name, span) = (format!("{FRAME_PREFIX}{name}.lds"), frame.start..frame.size);
            self.add_block(ctx, module, &name, &own, span)
        });
        let align = dynamic.iter().map(|slot| self.variables[&slot.variable].extent.align).max();
        let dynamic_start = dynamic.first().map(|slot| slot.offset);
        let dynamic = align.filter(|_| !self.is_constant).map(|align| {
            // `llc` finds it by its name.
            let global = add_dynamic(ctx, module, &format!("llvm.amdgcn.{name}.dynlds"), align);
            set_absolute_address(ctx, global, dynamic[0].offset);
            global.identifier(ctx)
        });
        self.kernels
            .insert(frame.kernel.clone(), KernelSymbols { frame, block, dynamic, dynamic_start });
    }

    /// Adds a struct that covers at least `span`. It is packed, so no type can shift a neighbor.
    fn add_block(
        &mut self,
        ctx: &mut Context,
        module: &mut Module,
        name: &str,
        slots: &[&lds::Slot],
        span: std::ops::Range<u32>,
    ) -> Block {
        let padding = |bytes: u64| (bytes > 0).then(|| ty::array(ctx, ty::int(ctx, 8), bytes));
        let (mut fields, mut end, mut align) = (Vec::new(), u64::from(span.start), 1);
        for slot in slots {
            let Variable { id, extent, .. } = self.variables[&slot.variable];
            fields.extend(padding(u64::from(slot.offset) - end));
            fields.extend(module.loaded(id).map(|op| Global(op).value_type(ctx)));
            (end, align) = (u64::from(slot.offset) + extent.size, align.max(extent.align));
        }
        fields.extend(padding(u64::from(span.end).saturating_sub(end)));

        let type_name = Name::Text(format!("{name}.t").as_str().into());
        let named = ty::named_structure(ctx, &type_name, Some((fields.clone(), true)));
        module.named_types.extend(named);
        let ty = named.unwrap_or_else(|| ty::structure(ctx, fields, true));
        let global = module.add_global(ctx, name, ty, LDS);
        define_at(ctx, module, global, span.start);
        self.blocks.push(id_of(ctx, module, global));
        global.0.set_alignment(ctx, alignment_at(span.start.into(), align) as u32);
        let symbol = global.identifier(ctx);
        self.ends.insert(symbol.clone(), end.max(span.end.into()));
        Block { symbol, start: span.start }
    }
}
