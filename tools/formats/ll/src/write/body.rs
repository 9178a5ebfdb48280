//! Blocks, with their arguments as phis, and terminators.

use pliron::{
    linked_list::ContainsLinkedList,
    result::Result,
    r#type::{TypeHandle, Typed},
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavefold_dialects::{
    BlockExt, BlockPtr, Edge, OpExt, OpPtr, Opcode, TypeExt, TypeKind, edges, has_metadata,
    switch_cases,
};

use super::{
    names::{Form, Span, Spelled},
    printer::Printer,
};

/// One edge, as a phi sees it.
struct Arrival {
    from: Span,
    terminator: OpPtr,
    first_operand: usize,
}

struct Block {
    block: BlockPtr,
    label: Span,
    /// Its place in [`Body::instructions`] ends here.
    end: usize,
    arrivals: Vec<Arrival>,
    /// For each edge out, the label that its branch names and that of its real target.
    exits: SmallVec<[(Span, Span); 2]>,
}

/// A function whose values and blocks are named.
pub struct Body {
    blocks: Vec<Block>,
    /// The ops that are not written inline, each with the name of its result.
    instructions: Vec<(OpPtr, Opcode, Option<Span>)>,
}

impl Printer<'_> {
    pub(super) fn name_body(
        &mut self,
        blocks: Vec<BlockPtr>,
        parameters: &[TypeHandle],
    ) -> Result<Body> {
        let ctx = self.ctx;
        let mut body = Body {
            blocks: Vec::with_capacity(blocks.len()),
            instructions: Vec::with_capacity(256),
        };
        // Blocks that a pass added are labelled last, so that the input's names stay as they are.
        let mut added = Vec::new();
        for block in blocks {
            // Parameters are numbered before their block, and phis after it.
            let mut name = |printer: &mut Self| match block.label(ctx) {
                Some(label) if !label.is_empty() && block.deref(ctx).loc().is_unknown() => {
                    added.push((body.blocks.len(), label));
                    Span::default()
                }
                label => printer.names.local(label),
            };
            let phis_label = (!body.blocks.is_empty()).then(|| name(self));
            for (index, argument) in block.deref(ctx).arguments().enumerate() {
                let known = parameters.get(index).filter(|_| body.blocks.is_empty());
                let ty = known.copied().unwrap_or_else(|| argument.get_type(ctx));
                self.names.define(argument, ty, Some(block.phi(ctx, index).name));
            }
            let label = phis_label.unwrap_or_else(|| name(self));
            for op in block.deref(ctx).iter(ctx) {
                let opcode = op.opcode(ctx);
                if self.define_if_constant(op, opcode, false) {
                    self.check(op)?;
                } else if opcode == Opcode::Metadata {
                    let spelled = Spelled {
                        ty: op.result_type(ctx),
                        span: Span::default(),
                        form: Form::Local,
                    };
                    self.names.values.insert(op.result(ctx), spelled);
                } else {
                    let define =
                        |value| self.names.define(value, op.result_type(ctx), op.name(ctx));
                    body.instructions.push((op, opcode, op.value(ctx).map(define)));
                }
            }
            let (arrivals, exits) = Default::default();
            body.blocks.push(Block { block, label, end: body.instructions.len(), arrivals, exits });
        }
        for (place, label) in added {
            body.blocks[place].label = self.names.local(Some(label));
        }
        self.route_edges(&mut body.blocks)?;
        Ok(body)
    }

    /// A phi has one value for each block, so where two edges of one branch bring different values
    /// to the same block, the second goes through a block of its own.
    fn route_edges(&mut self, blocks: &mut [Block]) -> Result<()> {
        let ctx = self.ctx;
        let places: FxHashMap<_, _> =
            blocks.iter().enumerate().map(|(place, block)| (block.block, place)).collect();
        // For each block, the latest branch to it and where its first such edge starts.
        let mut latest = vec![None; blocks.len()];
        for source in 0..blocks.len() {
            let Some(terminator) = blocks[source].block.deref(ctx).get_tail() else { continue };
            let branch = terminator.deref(ctx);
            for Edge { target, operands, .. } in edges(ctx, terminator) {
                let Some(&target) = places.get(&target) else {
                    return self.fail("this branches out of its function".into()).check(terminator);
                };
                let (mut from, label) = (blocks[source].label, blocks[target].label);
                let mut named = label;
                match latest[target] {
                    Some((earlier, start)) if earlier == terminator => {
                        if (start..)
                            .zip(operands.clone())
                            .any(|(a, b)| branch.get_operand(a) != branch.get_operand(b))
                        {
                            from = self.names.local(Some("edge".into()));
                            named = from;
                        }
                    }
                    _ => latest[target] = Some((terminator, operands.start)),
                }
                blocks[source].exits.push((named, label));
                if !operands.is_empty() {
                    blocks[target].arrivals.push(Arrival {
                        from,
                        terminator,
                        first_operand: operands.start,
                    });
                }
            }
        }
        Ok(())
    }

    pub(super) fn body(&mut self, body: &Body) -> Result<()> {
        let mut start = 0;
        for (place, block) in body.blocks.iter().enumerate() {
            if place > 0 {
                self.text("\n").label(block.label).phis(block);
            } else if block.block.label(self.ctx).is_some_and(|label| !label.is_empty()) {
                self.label(block.label);
            }
            for &(op, opcode, result) in &body.instructions[start..block.end] {
                self.line(op, opcode, result, &block.exits);
                self.refuse_erased();
                self.check(op)?;
            }
            for &(detour, target) in
                block.exits.iter().filter(|(named, real)| named.range() != real.range())
            {
                self.text("\n").label(detour).text("  br label ").span(target).text("\n");
            }
            start = block.end;
        }
        Ok(())
    }

    fn label(&mut self, label: Span) -> &mut Self {
        self.out.push_str(&self.names.text[label.range()][1..]);
        self.text(":\n")
    }

    fn phis(&mut self, block: &Block) {
        let ctx = self.ctx;
        for (index, argument) in block.block.deref(ctx).arguments().enumerate() {
            let phi = block.block.phi(ctx, index);
            self.text("  ")
                .value(argument)
                .text(" = phi ")
                .flags(phi.flags)
                .type_of(argument)
                .text(" ");
            self.list(&block.arrivals, |this, arrival| {
                let value = arrival.terminator.operand(ctx, arrival.first_operand + index);
                this.text("[ ").value(value).text(", ").span(arrival.from).text(" ]");
            });
            self.attachments(", ", &phi.attachments).text("\n");
        }
    }

    fn line(&mut self, op: OpPtr, opcode: Opcode, result: Option<Span>, exits: &[(Span, Span)]) {
        let ctx = self.ctx;
        if opcode == Opcode::DebugRecord {
            self.text("    ").template(op);
            self.text("\n");
            return;
        }
        self.text("  ");
        if opcode == Opcode::Aggregate {
            self.insertions(op);
        } else if opcode.is_terminator() {
            self.terminator(op, opcode, exits);
        } else {
            if let Some(span) = result {
                self.span(span).text(" = ");
            }
            self.instruction(op, opcode);
        }
        if has_metadata(ctx, op) {
            if let Some(node) = op.debug_location(ctx) {
                self.text(", !dbg !").number(node);
            }
            self.attachments(", ", &op.attachments(ctx));
        }
        self.text("\n");
    }

    /// An aggregate that is no longer constant is built a member at a time.
    fn insertions(&mut self, op: OpPtr) {
        let (ty, members) = (op.result_type(self.ctx), op.operands(self.ctx));
        let is_vector = matches!(ty.kind(self.ctx), TypeKind::Vector(..));
        let (keyword, index_type) =
            if is_vector { (" = insertelement ", ", i32 ") } else { (" = insertvalue ", ", ") };
        let mut so_far = self.names.add("poison");
        for (index, &member) in members.iter().enumerate() {
            let is_last = index + 1 == members.len();
            let name = if is_last {
                self.names.values[&op.result(self.ctx)].span
            } else {
                self.names.local(Some("partial".into()))
            };
            self.span(name).text(keyword).ty(ty).text(" ").span(so_far).text(", ").operand(member);
            self.text(index_type).number(index).text(if is_last { "" } else { "\n  " });
            so_far = name;
        }
    }

    fn terminator(&mut self, op: OpPtr, opcode: Opcode, exits: &[(Span, Span)]) {
        let first = op.deref(self.ctx).operands().next();
        let target = |index: usize| exits[index].0;
        match opcode {
            Opcode::Return
                if first.is_some_and(|value| {
                    value.get_type(self.ctx).kind(self.ctx) != TypeKind::Void
                }) =>
            {
                self.text("ret ").operands(first)
            }
            Opcode::Return => self.text("ret void"),
            Opcode::Br => self.text("br label ").span(target(0)),
            Opcode::CondBr => self
                .text("br ")
                .operands(first)
                .text(", label ")
                .span(target(0))
                .text(", label ")
                .span(target(1)),
            Opcode::Switch => {
                self.text("switch ").operands(first).text(", label ").span(target(0)).text(" [\n");
                for (index, case) in switch_cases(self.ctx, op).iter().enumerate() {
                    self.text("    i")
                        .number(case.bw())
                        .text(" ")
                        .integer(case)
                        .text(", label ")
                        .span(target(index + 1))
                        .text("\n");
                }
                self.text("  ]")
            }
            _ => self.text("unreachable"),
        };
    }
}
