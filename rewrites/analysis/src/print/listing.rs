//! Instructions in LLVM's names and order, without their flags, attributes and metadata.

use pliron::operation::Operation;
use rustc_hash::FxHashMap;
use wavefold_dialects::{Cfg, ModuleInfo, Text, edges, prelude::*, text};

pub(super) struct Listing<'a> {
    ctx: &'a Context,
    module: &'a ModuleInfo,
    cfg: &'a Cfg,
    labels: Vec<String>,
    names: FxHashMap<Value, String>,
    /// By phi: its value on each edge, and the block that the edge leaves.
    incoming: FxHashMap<Value, Vec<(Value, usize)>>,
}

impl<'a> Listing<'a> {
    /// Numbers what has no name as LLVM does: the parameters, then each block and its values.
    pub fn new(ctx: &'a Context, module: &'a ModuleInfo, cfg: &'a Cfg) -> Self {
        let mut this = Self {
            ctx,
            module,
            cfg,
            labels: Vec::new(),
            names: FxHashMap::default(),
            incoming: FxHashMap::default(),
        };
        let mut numbers = 0u32..;
        let mut spell = |name: Option<Text>| {
            let mut spelling = String::new();
            match name {
                Some(name) => text::push_name(&mut spelling, &name),
                None => spelling.extend(numbers.next().map(|number| number.to_string())),
            }
            spelling
        };
        for parameter in cfg.blocks[0].arguments(ctx) {
            this.names.insert(parameter, spell(parameter.value_name(ctx)));
        }
        for (number, block) in cfg.blocks.iter().enumerate() {
            this.labels.push(spell(block.label(ctx)));
            let mut values = if number == 0 { Vec::new() } else { block.arguments(ctx) };
            for op in block
                .ops(ctx)
                .into_iter()
                .filter(|op| this.is_instruction(*op) && op.value(ctx).is_some())
            {
                values.extend(op.deref(ctx).results());
            }
            this.names
                .extend(values.into_iter().map(|value| (value, spell(value.value_name(ctx)))));

            let terminator = block.terminator(ctx);
            for edge in edges(ctx, terminator) {
                for (phi, index) in edge.target.arguments(ctx).into_iter().zip(edge.operands) {
                    this.incoming
                        .entry(phi)
                        .or_default()
                        .push((terminator.operand(ctx, index), number));
                }
            }
        }
        this
    }

    /// Whether LLVM has an instruction for the op, and not a constant or a debug record.
    pub fn is_instruction(&self, op: OpPtr) -> bool {
        let opcode = op.opcode(self.ctx);
        !(opcode.is_literal()
            || matches!(opcode, Opcode::Aggregate | Opcode::Metadata | Opcode::DebugRecord)
            || op.flags(self.ctx).contains(Flags::CONSTANT_EXPR))
    }

    pub fn label(&self, block: usize) -> &str {
        &self.labels[block]
    }

    fn name(&self, value: Value) -> String {
        if let Some(name) = self.names.get(&value) {
            return format!("%{name}");
        }
        match (Constant::of(self.ctx, value), value.as_int(self.ctx)) {
            (_, Some(flag)) if value.type_kind(self.ctx) == TypeKind::Int(1) => {
                (flag != 0).to_string()
            }
            (_, Some(number)) => number.to_string(),
            (Some(Constant::Symbol(symbol)), _) => self.module.display_name(&symbol),
            (Some(Constant::Undef), _) => "undef".into(),
            (Some(Constant::Poison), _) => "poison".into(),
            _ => "<constant>".into(),
        }
    }

    pub fn typed(&self, value: Value) -> String {
        format!("{} {}", value.get_type(self.ctx).spelling(self.ctx), self.name(value))
    }

    fn list(&self, values: &[Value], spell: fn(&Self, Value) -> String) -> String {
        values.iter().map(|value| spell(self, *value)).collect::<Vec<_>>().join(", ")
    }

    pub fn phi(&self, phi: Value) -> String {
        let edge = |(value, block): &(Value, usize)| {
            format!("[ {}, %{} ]", self.name(*value), self.labels[*block])
        };
        let edges: Vec<_> = self.incoming.get(&phi).into_iter().flatten().map(edge).collect();
        format!(
            "{} = phi {} {}",
            self.name(phi),
            phi.get_type(self.ctx).spelling(self.ctx),
            edges.join(", ")
        )
    }

    pub fn instruction(&self, op: OpPtr) -> String {
        let (ctx, opcode) = (self.ctx, op.opcode(self.ctx));
        let keyword = match opcode {
            Opcode::ICmp => format!("icmp {:?}", op.icmp_predicate(ctx)).to_lowercase(),
            Opcode::FCmp => format!("fcmp {:?}", op.fcmp_predicate(ctx)).to_lowercase(),
            Opcode::Other => Operation::get_opid(op, ctx).to_string(),
            _ => opcode.keyword().into(),
        };
        let results: Vec<_> = op.deref(ctx).results().filter(|_| op.value(ctx).is_some()).collect();
        let assigned = if results.is_empty() {
            String::new()
        } else {
            self.list(&results, Self::name) + " = "
        };
        format!("{assigned}{keyword} {}", self.operands(op, opcode)).trim_end().into()
    }

    fn operands(&self, op: OpPtr, opcode: Opcode) -> String {
        let (ctx, operands) = (self.ctx, op.operands(self.ctx));
        let result = || op.result_type(ctx).spelling(ctx);
        if let Some(call) = Call::of(ctx, op) {
            let callee = match call.callee(ctx) {
                Callee::Direct(symbol) => self.module.display_name(&symbol),
                Callee::Indirect(pointer) => self.name(pointer),
                Callee::Intrinsic(name) => format!("@{name}"),
                Callee::Asm { template, constraints, .. } => {
                    format!("asm {}, {}", text::quoted(&template), text::quoted(&constraints))
                }
            };
            return format!(
                "{} {callee}({})",
                result(),
                self.list(&call.arguments(ctx), Self::typed)
            );
        }
        match opcode {
            Opcode::Br | Opcode::CondBr | Opcode::Switch => {
                let condition = (opcode != Opcode::Br).then(|| self.typed(operands[0]));
                let targets =
                    edges(ctx, op).into_iter().filter_map(|edge| self.cfg.number(edge.target));
                let targets = targets.map(|target| format!("label %{}", self.labels[target]));
                condition.into_iter().chain(targets).collect::<Vec<_>>().join(", ")
            }
            Opcode::Return if operands.is_empty() => "void".into(),
            Opcode::Load | Opcode::AtomicLoad => {
                format!("{}, {}", result(), self.typed(operands[0]))
            }
            _ if opcode.is_cast() => format!("{} to {}", self.typed(operands[0]), result()),
            _ if opcode.is_int_binary()
                || opcode.is_float_binary()
                || matches!(opcode, Opcode::ICmp | Opcode::FCmp) =>
            {
                format!("{}, {}", self.typed(operands[0]), self.name(operands[1]))
            }
            _ => self.list(&operands, Self::typed),
        }
    }
}
