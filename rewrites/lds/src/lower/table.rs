//! The table in which helpers look addresses up.

use rustc_hash::FxHashMap;
use wavefold_dialects::{Module, lds, prelude::*};
use wavefold_target::AddressSpace;

use crate::colors;

/// The address of each looked-up variable in each kernel that has an id.
pub(super) struct Table {
    pub symbol: Identifier,
    pub rows: u64,
    pub width: u64,
    /// Variables that no kernel has together share a column.
    pub columns: FxHashMap<Identifier, u32>,
}

/// Adds the table, if any frame needs one.
pub(super) fn add_table(
    ctx: &mut Context,
    module: &mut Module,
    frames: &[lds::Frame],
) -> Option<Table> {
    let rows = frames.iter().filter_map(|frame| frame.id).max()? as usize + 1;
    let with_id = || frames.iter().filter_map(|frame| Some((frame.id? as usize, frame)));
    let (mut numbers, mut rows_of) = (FxHashMap::default(), Vec::new());
    for (row, frame) in with_id() {
        for lds::Variable(variable) in &frame.table {
            let number = *numbers.entry(variable).or_insert(rows_of.len());
            rows_of.resize(numbers.len(), Vec::new());
            rows_of[number].push(row);
        }
    }
    let colors = colors::first_fit(&rows_of, rows);
    let width = *colors.iter().max()? as usize + 1;

    let mut cells = vec![vec![Constant::Poison; width]; rows];
    for (row, frame) in with_id() {
        let offsets: FxHashMap<_, _> =
            frame.slots.iter().map(|it| (&it.variable, it.offset)).collect();
        for lds::Variable(variable) in &frame.table {
            if let Some(&offset) = offsets.get(variable) {
                cells[row][colors[numbers[variable]] as usize] = Constant::int(32, offset.into());
            }
        }
    }
    let (rows, width) = (rows as u64, width as u64);
    let (name, space) = ("llvm.amdgcn.lds.offset.table", AddressSpace::Constant.number());
    let global = module.add_global(ctx, name, Table::type_of(ctx, rows, width), space);
    global.set_constant(ctx);
    global.0.set_alignment(ctx, 4);
    global.set_initializer(
        ctx,
        Constant::Aggregate(cells.into_iter().map(Constant::Aggregate).collect()),
    );
    let columns =
        numbers.into_iter().map(|(name, number)| (name.clone(), colors[number])).collect();
    Some(Table { symbol: global.identifier(ctx), rows, width, columns })
}

impl Table {
    pub fn type_of(ctx: &Context, rows: u64, width: u64) -> TypeHandle {
        ty::array(ctx, ty::array(ctx, ty::int(ctx, 32), width), rows)
    }
}
