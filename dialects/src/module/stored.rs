//! How a `ModuleOp` holds what a [`Module`] keeps as plain data.

use pliron::{
    builtin::{attributes::StringAttr, op_interfaces::SingleBlockRegionInterface, ops::ModuleOp},
    context::Context,
    derive::{format, pliron_attr},
    dict_key, input_error,
    linked_list::LinkedList,
    op::Op,
    printable::Printable,
    result::Result,
    r#type::TypeHandle,
};
use pliron_llvm::{
    attributes::{self as stock, LinkageAttr},
    metadata::{self as md, MdAttachmentsAttr, MdNodeAttr, MdOperandAttr, MdTableAttr},
    op_interfaces::ATTR_KEY_LLVM_SYMBOL_NAME,
    ops::func_op_attr_names::ATTR_KEY_LLVM_FUNC_TYPE,
};

use super::{Header, Module, ModuleInfo, Symbol, SymbolKind, info::UNNAMED};
use crate::{
    Attachments, BlockExt, Constant, Convention, Flags, FloatKind, Function, Global, Md, Name,
    OpExt, OpPtr, Opcode, SymbolText, Text, TypeExt, TypeKind,
    edges::ATTR_KEY_PHIS,
    flags::ATTR_KEY_FLAGS,
    function::symbol_identifier,
    op_ext::{ATTR_KEY_METADATA, ATTR_KEY_NAME},
    ty,
};

dict_key!(ATTR_KEY_MODULE, "wavefold_module");

#[format("$0 ` = ` $1")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Node(u32, Text);

#[format("$0 ` = ` $1")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct NamedNodes(Text, Text);

/// What stock pliron-llvm has no place for. A module without it is a stock one.
#[pliron_attr(
    name = "llx.module",
    format = "`<source [` vec($source, CharSpace(`,`)) `] asm [` vec($asm, CharSpace(`,`)) `] comdats [` \
              vec($comdats, CharSpace(`,`)) `] types [` vec($types, CharSpace(`,`)) `] named [` \
              vec($named, CharSpace(`,`)) `] nodes [` vec($nodes, CharNewline(`,`)) `]>`",
    verifier = "succ"
)]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Stored {
    source: Vec<Text>,
    asm: Vec<Text>,
    comdats: Vec<Text>,
    types: Vec<TypeHandle>,
    named: Vec<NamedNodes>,
    nodes: Vec<Node>,
}

outlined!(Stored);

fn symbol_of(ctx: &Context, op: OpPtr, program_space: u32) -> Option<Symbol> {
    let identifier = symbol_identifier(ctx, op)?;
    let spelling: &str = identifier.as_ref();
    let number = || spelling.rsplit_once(UNNAMED)?.1.parse().ok();
    let name = match op.attr::<StringAttr>(ctx, &ATTR_KEY_LLVM_SYMBOL_NAME) {
        Some(name) if !name.as_str().is_empty() => Name::Text(name.as_str().into()),
        Some(_) => number().map_or_else(|| Name::Text(spelling.into()), Name::Number),
        None => Name::Text(spelling.into()),
    };
    let (mut symbol, linkage);
    if let Some(global) = Global::of(ctx, op) {
        let kind =
            if op.opcode(ctx) == Opcode::Alias { SymbolKind::Alias } else { SymbolKind::Variable };
        (symbol, linkage) =
            (Symbol::new(name, kind, global.address_space(ctx)), global.linkage(ctx));
        symbol.is_definition = global.is_definition(ctx);
    } else {
        let function = Function::of(ctx, op)
            .filter(|_| op.deref(ctx).attributes.0.get(&ATTR_KEY_LLVM_FUNC_TYPE).is_some())?;
        let infix = SymbolText::of(ctx, op).infix;
        let space = infix
            .split_once("addrspace(")
            .and_then(|(_, rest)| rest.split(')').next()?.parse().ok());
        (symbol, linkage) = (
            Symbol::new(name, SymbolKind::Function, space.unwrap_or(program_space)),
            function.linkage(ctx),
        );
        symbol.is_definition = function.entry(ctx).is_some();
        symbol.convention = Convention::of_keyword(&function.signature(ctx).convention);
    }
    symbol.is_local = matches!(linkage, LinkageAttr::InternalLinkage | LinkageAttr::PrivateLinkage);
    symbol.is_replaceable =
        matches!(linkage, LinkageAttr::WeakAnyLinkage | LinkageAttr::LinkOnceAnyLinkage);
    symbol.identifier = identifier;
    Some(symbol)
}

fn import_operand(ctx: &Context, info: &ModuleInfo, operand: &MdOperandAttr) -> Md {
    let constant = match operand {
        MdOperandAttr::Null => return Md::Null,
        MdOperandAttr::String(text) => return Md::String(text.as_str().into()),
        MdOperandAttr::Node(number) => return Md::Ref(*number),
        MdOperandAttr::Constant(constant) => constant,
    };
    let ty = constant.get_type(ctx);
    let value = match (Constant::of_attr(&**constant), ty.kind(ctx)) {
        (Some(Constant::Int(value)), TypeKind::Int(1)) => (!value.is_zero()).to_string(),
        (Some(Constant::Int(value)), _) => value.to_string_signed_decimal(),
        (Some(Constant::Float(bits)), TypeKind::Float(FloatKind::Double)) => {
            format!("0x{bits:016X}")
        }
        (Some(Constant::Float(bits)), TypeKind::Float(FloatKind::Float)) => {
            format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits())
        }
        (Some(Constant::Symbol(symbol)), _) => info.display_name(&symbol),
        (Some(Constant::Zero), _) => "zeroinitializer".into(),
        (Some(Constant::Undef), _) => "undef".into(),
        (Some(Constant::Poison), _) => "poison".into(),
        _ => constant.disp(ctx).to_string(),
    };
    Md::parse(&format!("{} {value}", ty.spelling(ctx)))
}

/// Appends the nodes that passes made to a stock table. They hold only strings, integers and tuples.
struct Export<'a> {
    ctx: &'a Context,
    table: MdTableAttr,
    tuples: rustc_hash::FxHashMap<Md, u32>,
}

impl Export<'_> {
    fn operands(&mut self, node: &Md) -> Vec<MdOperandAttr> {
        let operand = |operand: &Md| match operand {
            Md::String(text) | Md::Other(text) => MdOperandAttr::String(text.to_string()),
            Md::Int(bits, value) => MdOperandAttr::Constant(
                Constant::int(*bits, (*value).into()).into_attr(self.ctx, ty::int(self.ctx, *bits)),
            ),
            Md::Null => MdOperandAttr::Null,
            Md::Ref(_) | Md::Tuple(_) => MdOperandAttr::Node(self.number(operand)),
        };
        node.operands().iter().map(operand).collect()
    }

    fn number(&mut self, node: &Md) -> u32 {
        if let Md::Ref(number) = node {
            return *number;
        }
        if !self.tuples.contains_key(node) {
            let operands = self.operands(node);
            self.tuples.insert(node.clone(), self.table.push(MdNodeAttr::new_tuple(operands)));
        }
        self.tuples[node]
    }
}

/// Removes what rewrites add for the sake of LLVM's text, and no meaning depends on: names, and
/// flags that only allow more.
fn drop_niceties(ctx: &Context, op: OpPtr) {
    const OPTIONAL: Flags = Flags::FAST
        .union(Flags::NUW)
        .union(Flags::NSW)
        .union(Flags::EXACT)
        .union(Flags::DISJOINT)
        .union(Flags::SAMESIGN)
        .union(Flags::TAIL)
        .union(Flags::CONSTANT_EXPR);
    let is_optional = op.attr(ctx, &ATTR_KEY_FLAGS).is_some_and(|flags| OPTIONAL.contains(flags));
    let mut op = op.deref_mut(ctx);
    op.attributes.0.remove(&ATTR_KEY_NAME);
    if is_optional {
        op.attributes.0.remove(&ATTR_KEY_FLAGS);
    }
    if let Some(block) = op.get_parent_block().filter(|_| op.get_prev().is_none()) {
        let attributes = &mut block.deref_mut(ctx).attributes.0;
        attributes.remove(&ATTR_KEY_NAME);
        attributes.remove(&ATTR_KEY_PHIS);
    }
}

impl Module {
    /// The whole module that a `ModuleOp` holds.
    pub fn of(ctx: &Context, op: ModuleOp) -> Result<Self> {
        let stored = op.get_operation().attr::<Stored>(ctx, &ATTR_KEY_MODULE);
        let is_stock = stored.is_none();
        let Stored { mut source, asm, comdats, types, named, nodes } = stored.unwrap_or_default();
        let triple = stock::get_target_triple(ctx, op).unwrap_or_default().into();
        let data_layout = stock::get_data_layout(ctx, op).map(Text::from);
        let mut info = ModuleInfo::new(Header {
            source_filename: source.pop(),
            triple,
            data_layout,
            asm,
            comdats,
        })
        .map_err(|entry| {
            input_error!(op.loc(ctx), "`{}` makes no sense in a data layout", entry)
        })?;
        info.is_stock = is_stock;

        let mut ops = Vec::new();
        for member in op.get_body(ctx, 0).ops(ctx) {
            if let Some(symbol) = symbol_of(ctx, member, info.layout.program_space()) {
                let name = symbol.name.clone();
                info.add_symbol(symbol).ok_or_else(|| {
                    input_error!(member.location(ctx), "@{} is defined twice", name)
                })?;
                ops.push(Some(member));
            }
        }

        for Node(number, text) in nodes {
            info.metadata.define(number, &text);
        }
        for NamedNodes(name, list) in named {
            info.metadata.extend_named(name, Md::parse(&list).operands().to_vec());
        }
        for (number, node) in md::get_metadata_table(ctx, op).unwrap_or_default().iter() {
            let tuple = Md::Tuple(
                node.operands().iter().map(|operand| import_operand(ctx, &info, operand)).collect(),
            );
            info.metadata.define(
                number,
                &format!("{}{tuple}", if node.is_distinct() { "distinct " } else { "" }),
            );
        }
        for (name, list) in md::get_named_metadata(ctx, op).unwrap_or_default().iter() {
            info.metadata.extend_named(name.into(), list.iter().copied().map(Md::Ref).collect());
        }

        let mut module = Self { info, op, ops, source: None, named_types: types };
        module.refresh_references(ctx);
        (0..module.symbol_count())
            .for_each(|index| module.note_size(ctx, super::SymbolId::new(index)));
        Ok(module)
    }

    /// Writes the plain data back, so that the `ModuleOp` of a whole module stands alone.
    pub fn store(&self, ctx: &Context) {
        if self.is_stock {
            return self.store_stock(ctx);
        }
        let Header { source_filename, triple, data_layout, asm, comdats } = self.header.clone();
        if !triple.is_empty() {
            stock::set_target_triple(ctx, self.op, triple.to_string());
        }
        if let Some(data_layout) = data_layout {
            stock::set_data_layout(ctx, self.op, data_layout.to_string());
        }
        let named = |(name, list): &(Text, Vec<Md>)| {
            NamedNodes(name.clone(), Md::Tuple(list.clone()).to_string().into())
        };
        let stored = Stored {
            source: source_filename.into_iter().collect(),
            asm,
            comdats,
            types: self.named_types.clone(),
            named: self.metadata.named().iter().map(named).collect(),
            nodes: self.metadata.nodes().map(|(number, text)| Node(number, text.into())).collect(),
        };
        self.operation().set_attr(ctx, &ATTR_KEY_MODULE, stored);
    }

    fn store_stock(&self, ctx: &Context) {
        let table = md::get_metadata_table(ctx, self.op).unwrap_or_default();
        let known = table.len();
        let mut export = Export { ctx, table, tuples: Default::default() };
        // Numbered nodes keep their numbers, so they come before the tuples nested in them.
        let added: Vec<_> = self
            .metadata
            .nodes()
            .skip(known)
            .map(|(_, text)| (export.table.reserve(), text))
            .collect();
        for (number, text) in added {
            let (distinct, operands) =
                (text.starts_with("distinct"), export.operands(&Md::parse(text)));
            export.table.set(number, MdNodeAttr::Tuple { distinct, operands });
        }
        for op in crate::nested_ops(ctx, self.operation()) {
            drop_niceties(ctx, op);
            if let Some(attachments) = op.attr::<Attachments>(ctx, &ATTR_KEY_METADATA) {
                let mut stock = MdAttachmentsAttr::new();
                attachments.iter().for_each(|(kind, node)| stock.set(kind, export.number(node)));
                op.set_attachments(ctx, Attachments::default());
                md::set_attachments(ctx, op, stock);
            }
        }
        if export.table.len() > known {
            md::set_metadata_table(ctx, self.op, export.table);
        }
    }
}
