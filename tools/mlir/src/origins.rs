//! Carries what LLVM IR cannot hold around it: MLIR's locations and other dialects' attributes.
//!
//! Each op is numbered, and the number travels as the line of a debug location. Passes hand
//! locations on to the ops that they make, so every op that comes back names its origin.

use std::collections::HashMap;

use melior::Context;
use melior::ir::{
    Attribute, BlockLike, BlockRef, Identifier, Location, ValueLike,
    attribute::{ArrayAttribute, DictionaryAttribute},
    block::BlockArgument,
    operation::{OperationLike, OperationMutLike},
};
use wavefold_dialects::text;

use crate::{
    ffi::{self, Op},
    ops,
};

/// The file that the numbers are lines of.
const NUMBERS: &str = "wavefold-origins";

/// Attributes that no pass reads, and that would not survive the trip: the debug scopes in a loop
/// annotation, for one, would clash with ours. Access groups go with the loops that name them.
const SET_ASIDE: [&str; 6] = [
    "sym_visibility",
    "vec_type_hint",
    "function_entry_count",
    "dbg_exprs",
    "loop_annotation",
    "access_groups",
];

type Named<'c> = (Identifier<'c>, Attribute<'c>);

struct Origin<'c> {
    name: Identifier<'c>,
    location: Location<'c>,
    attributes: Vec<Named<'c>>,
    /// For a function: the locations of its parameters, and its `arg_attrs` and `res_attrs`.
    parameters: Vec<Location<'c>>,
    signature: Vec<(&'static str, ArrayAttribute<'c>)>,
}

/// The ops that went out.
pub(crate) struct Origins<'c> {
    context: &'c Context,
    /// The module itself is first, since line 0 means "no line".
    ops: Vec<Origin<'c>>,
    symbols: HashMap<String, usize>,
}

fn key<'k>(name: &'k Identifier) -> &'k str {
    name.as_string_ref().as_str().unwrap_or_default()
}

/// Whether the attribute becomes part of LLVM IR, and so comes back only if it still holds.
fn is_translated(name: &Identifier) -> bool {
    key(name).starts_with("llvm.") || key(name).starts_with("rocdl.")
}

fn entries<'c>(dictionary: Attribute<'c>) -> Vec<Named<'c>> {
    let dictionary = DictionaryAttribute::try_from(dictionary).ok();
    dictionary.iter().flat_map(|all| (0..all.len()).flat_map(|index| all.element(index))).collect()
}

fn arguments<'c>(block: BlockRef<'c, 'c>) -> impl Iterator<Item = BlockArgument<'c, 'c>> {
    (0..block.argument_count()).flat_map(move |index| block.argument(index))
}

fn parameters(function: Op<'_>) -> impl Iterator<Item = BlockArgument<'_, '_>> {
    ops::blocks(function).take(1).flat_map(arguments)
}

fn phis(function: Op<'_>) -> impl Iterator<Item = BlockArgument<'_, '_>> {
    ops::blocks(function).skip(1).flat_map(arguments)
}

impl<'c> Origin<'c> {
    fn of_phi(context: &'c Context, location: Location<'c>) -> Self {
        let name = Identifier::new(context, "phi");
        Self {
            name,
            location,
            attributes: Vec::new(),
            parameters: Vec::new(),
            signature: Vec::new(),
        }
    }

    fn take_from(context: &'c Context, mut op: Op<'c>) -> Self {
        let is_symbol = op.has_attribute("sym_name");
        let discardable = (0..op.discardable_attribute_count())
            .flat_map(|index| op.discardable_attribute_at(index));
        let mut attributes: Vec<_> =
            discardable.filter(|(name, _)| is_symbol || !is_translated(name)).collect();
        for name in SET_ASIDE {
            if let Ok(value) = op.attribute(name) {
                attributes.push((Identifier::new(context, name), value));
                _ = op.remove_attribute(name);
            }
        }
        let array =
            |name| Some((name, op.attribute(name).ok().filter(|_| is_symbol)?.try_into().ok()?));
        Self {
            name: op.name(),
            location: op.location(),
            attributes,
            parameters: parameters(op).map(|parameter| parameter.location()).collect(),
            signature: ["arg_attrs", "res_attrs"].into_iter().filter_map(array).collect(),
        }
    }

    fn give_to(&self, context: &'c Context, mut op: Op<'c>) {
        op.set_location(self.location);
        if op.name() != self.name {
            return;
        }
        for (name, value) in &self.attributes {
            if !op.has_attribute(key(name)) {
                op.set_attribute(key(name), *value);
            }
        }
        for (parameter, location) in parameters(op).zip(&self.parameters) {
            ffi::set_argument_location(parameter, *location);
        }
        for (name, before) in &self.signature {
            restore_parameter_attributes(context, op, name, *before);
        }
    }
}

/// Adds other dialects' attributes to those of LLVM that came back.
fn restore_parameter_attributes<'c>(
    context: &'c Context,
    mut function: Op<'c>,
    name: &str,
    before: ArrayAttribute<'c>,
) {
    let after = function.attribute(name).ok().and_then(|list| ArrayAttribute::try_from(list).ok());
    let merge = |index| {
        let mut merged = before.element(index).map(entries).unwrap_or_default();
        merged.retain(|(name, _)| !is_translated(name));
        merged.extend(
            after.and_then(|after| after.element(index).ok()).into_iter().flat_map(entries),
        );
        DictionaryAttribute::new(context, &merged).into()
    };
    let merged: Vec<_> = (0..before.len()).map(merge).collect();
    function.set_attribute(name, ArrayAttribute::new(context, &merged).into());
}

/// The number in a location that [`Origins::record`] made, or that came back from one.
fn number(location: Location) -> Option<usize> {
    let is_scoped = location.is_fused() && location.fused_num_locations() == 1;
    let place = if is_scoped { location.fused_location(0) } else { location };
    let is_ours =
        place.is_file_line_col_range() && key(&place.file_line_col_range_filename()) == NUMBERS;
    is_ours.then(|| place.file_line_col_range_start_line()).filter(|number| *number > 0)
}

/// MLIR translates locations only inside a function that has a subprogram.
fn subprogram(number: usize) -> String {
    let file = format!(r#"#llvm.di_file<"{NUMBERS}" in "">"#);
    let unit = format!(
        "#llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = {file}, \
         isOptimized = true, emissionKind = LineTablesOnly>"
    );
    format!(
        "#llvm.di_subprogram<id = distinct[1]<>, compileUnit = {unit}, name = \"f\", file = {file}, \
         line = {number}, subprogramFlags = Definition, type = #llvm.di_subroutine_type<>>"
    )
}

impl<'c> Origins<'c> {
    /// Numbers the ops of a draft.
    pub fn record(context: &'c Context, module: Op<'c>) -> Self {
        let mut origins = Self {
            context,
            ops: vec![Origin::take_from(context, module)],
            symbols: HashMap::new(),
        };
        for mut op in ffi::nested(module) {
            let number = origins.ops.len();
            origins.ops.push(Origin::take_from(context, op));
            let mut location = Location::new(context, NUMBERS, number, 1);
            if let Some(symbol) =
                ops::symbol(op).filter(|_| ops::name(op) != "llvm.comdat_selector")
            {
                origins.symbols.insert(symbol, number);
            }
            if ops::name(op) == "llvm.func" && ops::blocks(op).next().is_some() {
                location = Location::fused(
                    context,
                    &[location],
                    ops::parsed(context, &subprogram(number)),
                );
            }
            op.set_location(location);
            for phi in phis(op) {
                let numbered = Location::new(context, NUMBERS, origins.ops.len(), 1);
                origins.ops.push(Origin::of_phi(context, phi.location()));
                ffi::set_argument_location(phi, numbered);
            }
        }
        origins
    }

    fn origin(&self, location: Location) -> Option<&Origin<'c>> {
        self.ops.get(number(location)?)
    }

    /// The location that a numbered one stands for.
    pub fn locate(&self, location: Location<'c>) -> Location<'c> {
        self.origin(location).map_or(location, |origin| origin.location)
    }

    /// Gives the ops that came back their locations and attributes. An op with no origin is
    /// located at its function, or else at the module.
    pub fn restore(&self, module: Op<'c>) {
        for mut symbol in ops::children(module) {
            let origin = ops::symbol(symbol).and_then(|name| self.symbols.get(&name));
            match origin {
                Some(number) => self.ops[*number].give_to(self.context, symbol),
                None => symbol.set_location(self.ops[0].location),
            }
            for phi in phis(symbol) {
                let origin = self.origin(phi.location());
                ffi::set_argument_location(
                    phi,
                    origin.map_or(symbol.location(), |origin| origin.location),
                );
            }
            for mut op in ffi::nested(symbol) {
                match self.origin(op.location()) {
                    Some(origin) => origin.give_to(self.context, op),
                    None => op.set_location(symbol.location()),
                }
            }
        }
    }

    /// The origin of each line of the translated text.
    pub fn locate_lines(&self, llvm_ir: &str) -> Vec<Location<'c>> {
        let digits =
            |text: &str| text.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok();
        let numbered = |line: &str| {
            Some((digits(line.strip_prefix('!')?)?, digits(line.split_once("line: ")?.1)?))
        };
        let nodes: HashMap<_, _> = llvm_ir.lines().filter_map(numbered).collect();
        let origin = |line: &str| match line.strip_prefix('@') {
            Some(global) => {
                let name = text::unescape(global.split_once(" = ")?.0.trim_matches('"').as_bytes());
                let name = ops::string(self.context, str::from_utf8(&name).ok()?);
                self.symbols.get(&name.to_string())
            }
            None => nodes.get(&digits(line.rsplit_once("!dbg !")?.1)?),
        };
        let locate = |line| {
            origin(line).and_then(|number| self.ops.get(*number)).unwrap_or(&self.ops[0]).location
        };
        llvm_ir.lines().map(locate).collect()
    }
}
