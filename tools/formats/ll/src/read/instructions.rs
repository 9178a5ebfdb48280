//! Instructions that only compute. Their constant expressions differ in little but brackets.

use pliron::r#type::TypeHandle;
use pliron_llvm::{
    attributes::{InsertExtractValueIndicesAttr, ShuffleVectorMaskAttr},
    ops::{
        GepIndex, extract_value_op_attr_names::ATTR_KEY_LLVM_EXTRACT_VALUE_INDICES,
        f_cmp_op_attr_names::ATTR_KEY_LLVM_FCMP_PREDICATE,
        i_cmp_op_attr_names::ATTR_KEY_LLVM_ICMP_PREDICATE,
        insert_value_op_attr_names::ATTR_KEY_LLVM_INSERT_VALUE_INDICES,
        shuffle_vector_op_attr_names::ATTR_KEY_LLVM_SHUFFLE_VECTOR_MASK,
    },
};
use smallvec::SmallVec;
use wavefold_dialects::{Constant, Gep, OpExt, OpPtr, Opcode, TypeExt, TypeKind, llx};

use super::{
    parser::Parser,
    state::{Operand, Simple},
};
use crate::{
    error::Parsed,
    marks::{ATTR_KEY_IN_RANGE, InRange},
    syntax::keywords,
};

impl Parser<'_> {
    /// What follows the keyword and its flags, up to any closing bracket.
    pub(super) fn computation(&mut self, opcode: Opcode) -> Parsed<OpPtr> {
        match opcode {
            Opcode::ICmp | Opcode::FCmp => self.comparison(opcode),
            Opcode::Gep => self.gep(),
            Opcode::ExtractValue | Opcode::InsertValue => self.member_access(opcode),
            Opcode::ExtractElement | Opcode::ShuffleVector => self.vector_access(opcode),
            _ if opcode.is_cast() => self.cast(opcode),
            _ => self.plain(opcode),
        }
    }

    fn open_operands(&mut self) -> Parsed<()> {
        if self.pool.in_expression { self.expect(b'(') } else { Ok(()) }
    }

    fn first_operand(&mut self) -> Parsed<Operand> {
        self.open_operands()?;
        self.operand()
    }

    pub(super) fn next_operand(&mut self) -> Parsed<Operand> {
        self.expect(b',')?;
        self.operand()
    }

    /// Two operands of one type, which an instruction states once.
    fn operand_pair(&mut self) -> Parsed<(TypeHandle, Vec<pliron::value::Value>)> {
        let Operand { value, ty } = self.first_operand()?;
        self.expect(b',')?;
        if self.pool.in_expression {
            self.expect_type(ty)?;
        }
        Ok((ty, vec![value, self.value(ty)?]))
    }

    fn plain(&mut self, opcode: Opcode) -> Parsed<OpPtr> {
        let (ty, operands) = if opcode.is_int_binary() || opcode.is_float_binary() {
            self.operand_pair()?
        } else {
            let first = self.first_operand()?;
            match opcode {
                Opcode::Select | Opcode::InsertElement => {
                    let (second, third) = (self.next_operand()?, self.next_operand()?);
                    let ty = if opcode == Opcode::Select { second.ty } else { first.ty };
                    (ty, vec![first.value, second.value, third.value])
                }
                Opcode::VaArg => {
                    (self.expect(b',').and_then(|()| self.value_type())?, vec![first.value])
                }
                _ => (first.ty, vec![first.value]),
            }
        };
        Ok(opcode.create(self.ctx, vec![ty], operands))
    }

    fn comparison(&mut self, opcode: Opcode) -> Parsed<OpPtr> {
        let (integer, float) = match opcode {
            Opcode::ICmp => (self.eat_with(keywords::icmp), None),
            _ => (None, self.eat_with(keywords::fcmp)),
        };
        if integer.is_none() && float.is_none() {
            return Err(self.expected(&format!("a predicate of `{}`", opcode.keyword())));
        }
        let (ty, operands) = self.operand_pair()?;
        let mut result = self.simple(Simple::Int(1));
        if let TypeKind::Vector(_, length) = ty.kind(self.ctx) {
            result = self.simple(Simple::Vector(result, length));
        }
        let op = opcode.create(self.ctx, vec![result], operands);
        integer
            .into_iter()
            .for_each(|predicate| op.set_attr(self.ctx, &ATTR_KEY_LLVM_ICMP_PREDICATE, predicate));
        float
            .into_iter()
            .for_each(|predicate| op.set_attr(self.ctx, &ATTR_KEY_LLVM_FCMP_PREDICATE, predicate));
        Ok(op)
    }

    fn cast(&mut self, opcode: Opcode) -> Parsed<OpPtr> {
        let from = self.first_operand()?;
        self.expect_word("to")?;
        let to = self.value_type()?;
        Ok(llx::create_cast(self.ctx, opcode, from.value, to))
    }

    fn member_access(&mut self, opcode: Opcode) -> Parsed<OpPtr> {
        let aggregate = self.first_operand()?;
        let inserted = (opcode == Opcode::InsertValue).then(|| self.next_operand()).transpose()?;
        let (mut reached, mut path) = (aggregate.ty, Vec::new());
        self.expect(b',')?;
        while path.is_empty() || self.more_operands() {
            let (position, index) = (self.position(), self.unsigned::<u32>("an index")?);
            let member = reached
                .member(self.ctx, index.into())
                .filter(|_| reached.shape(self.ctx).1.is_none());
            reached = member.ok_or_else(|| {
                position.error(format!("{} has no member {index}", self.spell(reached)))
            })?;
            path.push(index);
        }
        let (result, operands, key) = match inserted {
            Some(inserted) => (
                aggregate.ty,
                vec![aggregate.value, inserted.value],
                &ATTR_KEY_LLVM_INSERT_VALUE_INDICES,
            ),
            None => (reached, vec![aggregate.value], &ATTR_KEY_LLVM_EXTRACT_VALUE_INDICES),
        };
        let op = opcode.create(self.ctx, vec![result], operands);
        op.set_attr(self.ctx, key, InsertExtractValueIndicesAttr(path));
        Ok(op)
    }

    fn vector_access(&mut self, opcode: Opcode) -> Parsed<OpPtr> {
        let (position, vector) = (self.position(), self.first_operand()?);
        let TypeKind::Vector(element, length) = vector.ty.kind(self.ctx) else {
            fail!(position, "`{}` needs a vector, not {}", opcode.keyword(), self.spell(vector.ty));
        };
        let operands = vec![vector.value, self.next_operand()?.value];
        if opcode == Opcode::ExtractElement {
            return Ok(opcode.create(self.ctx, vec![element], operands));
        }
        self.expect(b',')?;
        let mask = self.shuffle_mask(2 * length)?;
        let result = self.simple(Simple::Vector(element, mask.len() as u32));
        let op = opcode.create(self.ctx, vec![result], operands);
        op.set_attr(self.ctx, &ATTR_KEY_LLVM_SHUFFLE_VECTOR_MASK, ShuffleVectorMaskAttr(mask));
        Ok(op)
    }

    fn shuffle_mask(&mut self, choices: u32) -> Parsed<Vec<i32>> {
        let (position, ty) = (self.position(), self.value_type()?);
        let (TypeKind::Int(32), Some(length)) = ty.shape(self.ctx) else {
            fail!(position, "a mask is a vector of `i32`, not {}", self.spell(ty));
        };
        let mask = self.literal(ty)?;
        let choice = |index| match mask.member(index)? {
            Constant::Int(choice) => (choice.to_u32() < choices).then(|| choice.to_i32()),
            Constant::Zero => Some(0),
            _ => Some(-1),
        };
        let mask = (0..length as usize).map(choice).collect::<Option<_>>();
        mask.ok_or_else(|| {
            position.error(format!("this mask chooses beyond the {choices} elements"))
        })
    }

    fn gep(&mut self) -> Parsed<OpPtr> {
        let mut in_range = String::new();
        if self.pool.in_expression && self.at_word("inrange") {
            self.copy(&mut in_range);
            self.copy_parentheses(&mut in_range)?;
        }
        self.open_operands()?;
        let source_type = self.value_type()?;
        self.expect(b',')?;
        let (position, base) = (self.position(), self.operand()?);
        ensure!(
            base.ty.address_space(self.ctx).is_some(),
            position,
            "expected a pointer, found {}",
            self.spell(base.ty)
        );
        let (mut reached, mut indices, mut lanes) =
            (source_type, SmallVec::<[GepIndex; 4]>::new(), None);
        while self.more_operands() {
            // Before LLVM 19 this hint stood on an index. LLVM's own upgrade drops it too.
            let _ = self.pool.in_expression && self.eat_word("inrange");
            let (position, ty) = (self.position(), self.value_type()?);
            let mut field = None;
            if !indices.is_empty() {
                if reached.kind(self.ctx) == TypeKind::Struct {
                    field = Some(self.field_number(ty)?);
                    lanes = lanes.or(ty.shape(self.ctx).1);
                }
                let inner = Gep::step(self.ctx, reached, field);
                reached = inner.ok_or_else(|| {
                    position.error(format!("{} has no such member", self.spell(reached)))
                })?;
            }
            indices.push(match field {
                Some(field) => GepIndex::Constant(field),
                None => GepIndex::Value(self.value(ty)?),
            });
        }
        let Gep(op) = Gep::create(self.ctx, source_type, base.value, &indices);
        let fits = lanes.is_none() || lanes == op.result_type(self.ctx).shape(self.ctx).1;
        ensure!(
            fits,
            position,
            "a vector of field numbers needs a base or another index of its length"
        );
        if !in_range.is_empty() {
            op.set_attr(self.ctx, &ATTR_KEY_IN_RANGE, InRange(in_range.into()));
        }
        Ok(op)
    }

    /// An `i32` constant, or a vector that repeats one.
    fn field_number(&mut self, ty: TypeHandle) -> Parsed<u32> {
        let (position, is_i32) = (self.position(), ty.shape(self.ctx).0 == TypeKind::Int(32));
        let field = match self.literal(ty)? {
            Constant::Splat(field) => *field,
            Constant::Aggregate(fields)
                if is_i32 && fields.iter().all(|field| *field == fields[0]) =>
            {
                fields[0].clone()
            }
            field => field,
        };
        match field {
            Constant::Int(field) if is_i32 => Ok(field.to_u32()),
            Constant::Zero if is_i32 => Ok(0),
            _ => fail!(position, "an index into a struct must be one `i32` constant"),
        }
    }
}
