//! Instructions other than calls and terminators.

use pliron::r#type::Typed;
use pliron_llvm::ops::GepIndex;
use wavefold_dialects::{
    Access, Atomic, AtomicForm, Flags, Gep, OpExt, OpPtr, Opcode, OpcodeSet, TypeExt, TypeKind,
    ValueExt, amdgpu, text,
};

use super::printer::Printer;
use crate::{
    marks::{ATTR_KEY_IN_RANGE, InRange},
    syntax::keywords,
};

const COMPUTATIONS: OpcodeSet = OpcodeSet::INT_BINARY
    .union(OpcodeSet::FLOAT_BINARY)
    .union(OpcodeSet::OTHER_SCALAR)
    .union(OpcodeSet::CASTS)
    .union(OpcodeSet::MEMBERS)
    .union(OpcodeSet::of(&[Opcode::Gep]));

impl Printer<'_> {
    /// Everything between the result's name and the metadata.
    pub(super) fn instruction(&mut self, op: OpPtr, opcode: Opcode) {
        let ctx = self.ctx;
        match opcode {
            Opcode::Call => self.call(op),
            Opcode::Alloca => self.alloca(op),
            Opcode::Load | Opcode::Store => {
                self.keyword(op, opcode).accessed(op).alignment(op.alignment(ctx));
            }
            Opcode::Fence => _ = self.text("fence").ordering(&Access::of_fence(ctx, op)),
            Opcode::VaArg => {
                _ = self
                    .text("va_arg ")
                    .operand(op.operand(ctx, 0))
                    .text(", ")
                    .ty(op.result_type(ctx))
            }
            _ if opcode.is_atomic() => self.atomic(Atomic::of(ctx, op).expect("an atomic")),
            _ => self.computation(op, opcode, false),
        }
    }

    fn keyword(&mut self, op: OpPtr, opcode: Opcode) -> &mut Self {
        self.words(opcode.keyword());
        match keywords::flags_after(opcode) {
            allowed if allowed.is_empty() => self,
            allowed => self.flags(Flags::of(self.ctx, op, opcode) & allowed),
        }
    }

    /// An instruction that only computes, or the constant expression that looks like it.
    pub(super) fn computation(&mut self, op: OpPtr, opcode: Opcode, is_constant: bool) {
        let ctx = self.ctx;
        let is_llvm = COMPUTATIONS.contains(opcode);
        if !is_llvm || (opcode == Opcode::AddrSpaceCast && op.is::<amdgpu::CastOp>(ctx)) {
            return self.refuse(op);
        }
        self.keyword(op, opcode);
        let predicate = match opcode {
            Opcode::ICmp => keywords::icmp_word(&op.icmp_predicate(ctx)),
            Opcode::FCmp => keywords::fcmp_word(&op.fcmp_predicate(ctx)),
            _ => None,
        };
        self.words(predicate.unwrap_or_default());
        if is_constant {
            self.words(
                &op.attr(ctx, &ATTR_KEY_IN_RANGE).map(|InRange(range)| range).unwrap_or_default(),
            )
            .text("(");
        }
        let this = op.deref(ctx);
        if opcode == Opcode::Gep {
            self.gep(Gep(op));
        } else if !is_constant
            && (predicate.is_some() || opcode.is_int_binary() || opcode.is_float_binary())
        {
            self.operand(this.get_operand(0)).text(", ").value(this.get_operand(1));
        } else {
            self.operands(this.operands());
        }
        match opcode {
            Opcode::ExtractValue | Opcode::InsertValue => {
                op.value_indices(ctx)
                    .into_iter()
                    .for_each(|index| _ = self.text(", ").number(index));
            }
            Opcode::ShuffleVector => self.mask(&op.shuffle_mask(ctx)),
            _ if opcode.is_cast() => _ = self.text(" to ").ty(this.get_type(0)),
            _ => {}
        }
        if is_constant {
            self.text(")");
        }
    }

    fn gep(&mut self, gep: Gep) {
        let (source_type, indices) = gep.parts(self.ctx).expect("a verified getelementptr");
        let base = gep.0.operand(self.ctx, 0);
        self.ty(source_type).text(", ").operand(base);
        for index in indices {
            match index {
                GepIndex::Constant(index) => self.text(", i32 ").number(index as i32),
                GepIndex::Value(index) => self.text(", ").operand(index),
            };
        }
    }

    fn mask(&mut self, mask: &[i32]) {
        self.text(", <").number(mask.len()).text(" x i32> ");
        if mask.iter().all(|choice| *choice == 0) {
            self.text("zeroinitializer");
        } else {
            self.text("<").list(mask, |this, &choice| match choice {
                ..0 => _ = this.text("i32 poison"),
                _ => _ = this.text("i32 ").number(choice),
            });
            self.text(">");
        }
    }

    fn alloca(&mut self, op: OpPtr) {
        let (ctx, count) = (self.ctx, op.operand(self.ctx, 0));
        self.keyword(op, Opcode::Alloca).ty(op.allocated_type(ctx));
        if count.as_uint(ctx) != Some(1) || count.get_type(ctx).kind(ctx) != TypeKind::Int(32) {
            self.text(", ").operand(count);
        }
        self.alignment(op.alignment(ctx));
        if let Some(space @ 1..) = op.result_type(ctx).address_space(ctx) {
            self.text(", addrspace(").number(space).text(")");
        }
    }

    /// The operands of an access. A load, which has only one, states its type first.
    fn accessed(&mut self, op: OpPtr) -> &mut Self {
        let this = op.deref(self.ctx);
        if this.get_num_operands() == 1 {
            self.ty(this.get_type(0)).text(", ");
        }
        self.operands(this.operands())
    }

    fn ordering(&mut self, access: &Access) -> &mut Self {
        if !access.scope.is_empty() {
            self.text(" syncscope(").text(&text::quoted(&access.scope)).text(")");
        }
        self.text(" ")
            .text(access.ordering.keyword())
            .clause(" ", access.failure.map_or("", |failure| failure.keyword()))
    }

    fn atomic(&mut self, atomic: Atomic) {
        let ctx = self.ctx;
        if atomic.form(ctx) == AtomicForm::Gpu {
            return self.refuse(atomic.op);
        }
        let access = atomic.access(ctx);
        let size = || {
            self.info
                .layout
                .bits(ctx, atomic.value_type(ctx))
                .map(|bits| bits.div_ceil(8).next_power_of_two())
        };
        let align = access.align.map(u64::from).or_else(size);
        self.words(atomic.opcode.keyword());
        self.words(if access.weak { "weak" } else { "" }).words(if access.volatile {
            "volatile"
        } else {
            ""
        });
        self.words(access.kind.map_or("", |kind| kind.keyword()));
        self.accessed(atomic.op).ordering(&access).alignment(align);
    }
}
