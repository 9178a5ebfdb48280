//! The `if` and `for` of other dialects, as blocks and branches.

use wavefold_dialects::interfaces::Control;
use wavefold_dialects::prelude::*;

use super::emitter::Supported;
use super::translator::Translator;
use crate::arithmetic::{IntOp, Promises, Relations};
use crate::fault::FaultKind;
use crate::program::{Edge, Exit, Reg};
use crate::shape::Part;

impl Translator<'_> {
    pub(super) fn regions(&mut self, op: OpPtr, control: Control) -> Supported<Vec<Part>> {
        let ctx = self.ctx;
        let regions: Vec<_> = op.deref(ctx).regions().collect();
        let bodies: Vec<_> =
            regions.iter().filter_map(|region| region.deref(ctx).get_entry_block()).collect();
        let mut results = Vec::new();
        for ty in op.deref(ctx).result_types() {
            let shape = self.shape(ty)?;
            results.extend(self.emitter.fresh_parts(&shape.scalars));
        }
        let after = self.new_block();
        match (control, &bodies[..]) {
            (Control::If { condition }, [_] | [_, _]) => {
                let condition = self.part(condition)?.reg();
                let arms: Vec<usize> = bodies.iter().map(|_| self.new_block()).collect();
                self.branch(condition, [arms[0], arms.get(1).copied().unwrap_or(after)]);
                for (&body, arm) in bodies.iter().zip(arms) {
                    let yielded = self.body(arm, body);
                    self.jump(after, &results, &yielded);
                }
            }
            (Control::For { start, end, step, signed, initial }, &[body]) => {
                let [start, end, step] = [self.part(start)?, self.part(end)?, self.part(step)?];
                let initial = self.all_parts(&initial)?.concat();
                // The carried values live in the results, where each lane leaves its last ones.
                let counter = self.emitter.fresh(start.scalar);
                let carried = [std::slice::from_ref(&counter), &results].concat();
                let mut rest = carried.iter().cloned();
                for argument in body.arguments(ctx) {
                    let count = self.shape(argument.get_type(ctx))?.scalars.len();
                    self.values.insert(argument, rest.by_ref().take(count).collect());
                }
                let [header, round] = [self.new_block(), self.new_block()];
                self.jump(header, &carried, &[vec![start], initial].concat());
                self.open = header;
                self.locate(op);
                let goes_on = self.emitter.compare(Relations::LESS, signed, &counter, &end);
                self.branch(goes_on.reg(), [round, after]);
                let yielded = self.body(round, body);
                let next = self.emitter.integer_op(IntOp::Add, Promises::NONE, &counter, &step)?;
                self.jump(header, &carried, &[vec![next], yielded].concat());
            }
            _ => return Err(format!("{} with these regions", self.op_name(op))),
        }
        self.open = after;
        self.emitter.is_instruction = false;
        Ok(results)
    }

    /// Fills the block `number` with a region's ops, and gives what the last one yields.
    fn body(&mut self, number: usize, body: BlockPtr) -> Vec<Part> {
        self.open = number;
        let last = self.ops_before_the_last(body);
        self.all_parts(&last.operands(self.ctx)).map(|parts| parts.concat()).unwrap_or_else(
            |what| {
                self.emitter.fault(FaultKind::Unsupported(what));
                Vec::new()
            },
        )
    }

    fn jump(&mut self, target: usize, phis: &[Part], values: &[Part]) {
        let edges = vec![self.edge(target, phis, values)];
        self.close(Exit::Branch { selector: None, cases: Vec::new(), edges });
    }

    fn branch(&mut self, condition: Reg, targets: [usize; 2]) {
        let edges = targets.map(|target| Edge { target, copies: Vec::new() }).into();
        self.close(Exit::Branch { selector: Some(condition), cases: vec![1], edges });
    }
}
