//! Intrinsics: as MLIR's op for each where there is one, or else by name.

mod table;

use pliron::result::Result;
use wavefold_dialects::{Attachments, Intrinsic, Md, Param, Signature, llx::Template, prelude::*};

use self::table::IntrinsicOp;
use crate::{
    attributes::constant_range,
    constants::integer,
    metadata,
    syntax::{Entries, dictionary, enclosed, fast_math, list, split_words, string},
    writer::Writer,
};

/// The only constrained float operations that MLIR has.
const CONSTRAINED_CASTS: [&str; 4] = ["fpext", "fptrunc", "sitofp", "uitofp"];

/// The node of an argument such as `metadata !5`.
fn metadata_argument(ctx: &Context, argument: Value) -> Option<Md> {
    let Template(pieces) = argument.defined_by(ctx, Opcode::Metadata)?.props(ctx);
    let [text] = pieces.as_slice() else { return None };
    Some(Md::parse(text.trim_start_matches("metadata ")))
}

/// Whether the op can stand for this very call.
fn fits(ctx: &Context, op: &IntrinsicOp, call: Call) -> bool {
    let (arguments, result) = (call.arguments(ctx), call.op.value(ctx));
    let is_vector = |value: &Value| matches!(value.type_kind(ctx), TypeKind::Vector(..));
    op.arguments.is_none_or(|count| count == arguments.len())
        && op.immediates.iter().all(|(position, _)| arguments[*position].as_int(ctx).is_some())
        && if op.has("result") {
            result.is_some()
        } else {
            result.is_none_or(|value| !value.is_used(ctx))
        }
        && !(op.has("scalar") && arguments.iter().any(is_vector))
}

fn op_for(ctx: &Context, call: Call) -> Option<&'static IntrinsicOp> {
    table::find(&call.intrinsic(ctx)?)
        .filter(|op| call.bundles(ctx).is_empty() && fits(ctx, op, call))
}

/// Whether each use of a constant becomes an attribute, so that it needs no op.
pub(crate) fn is_only_immediate(ctx: &Context, constant: Value) -> bool {
    constant.uses(ctx).iter().all(|slot| {
        let op = Call::of(ctx, slot.user_op()).and_then(|call| op_for(ctx, call));
        op.is_some_and(|op| {
            op.immediates.iter().any(|(position, _)| *position == slot.find_index(ctx))
        })
    })
}

impl Writer<'_> {
    pub fn intrinsic(&mut self, call: Call, name: &str) -> Result<()> {
        let ctx = self.ctx;
        let arguments = call.arguments(ctx);
        if arguments.iter().any(|argument| argument.type_kind(ctx) == TypeKind::Metadata) {
            return self.metadata_intrinsic(call, name, &arguments);
        }
        if name == "llvm.amdgcn.lds.kernel.id" {
            return Err(self.cannot_hold(
                "the kernel ids that LDS tables need; start from the module as it was before its LDS was lowered",
            ));
        }
        if let ([_size, slot], true) = (arguments.as_slice(), name.starts_with("llvm.lifetime.")) {
            // Older IR gives a size, which LLVM 22 drops as it reads.
            let (marker, slot, ty) =
                (name.split('.').nth(2), self.name(*slot), self.type_of(*slot)?);
            self.emit(
                None,
                format!("llvm.intr.lifetime.{} {slot} : {ty}", marker.unwrap_or_default()),
            );
            return Ok(());
        }
        let has_bundles = !call.bundles(ctx).is_empty();
        let is_aliasing =
            call.op.attachments(ctx).iter().any(|(kind, _)| metadata::ACCESS.contains(&kind));
        let text = match op_for(ctx, call) {
            Some(op) => return self.intrinsic_op(call, op),
            None if has_bundles || is_aliasing || call.is_variadic(ctx) => {
                self.declared_intrinsic_call(call, name)?
            }
            None => {
                let signature = self.intrinsic_signature(call);
                let mut entries = self.metadata_entries(&call.op.attachments(ctx), metadata::NONE);
                entries.extend(fast_math(call.op.flags(ctx)));
                let (names, ty) = (self.names(&arguments), self.call_type(call, &signature)?);
                format!(
                    "llvm.call_intrinsic {}({names}){} : {ty}",
                    string(name),
                    dictionary(&entries)
                )
            }
        };
        self.emit_call(call, text);
        Ok(())
    }

    /// The call's signature, whose own attributes are lost unless they repeat the intrinsic's.
    fn intrinsic_signature(&mut self, call: Call) -> Signature {
        let signature = call.signature(self.ctx);
        for attribute in signature.attributes.iter() {
            if !matches!(attribute.key(), "convergent" | "nounwind" | "willreturn" | "memory") {
                self.lose(format!("the attribute `{}` on a call", attribute.key()));
            }
        }
        signature
    }

    fn intrinsic_op(&mut self, call: Call, op: &IntrinsicOp) -> Result<()> {
        let ctx = self.ctx;
        let (mut signature, mut attachments) =
            (self.intrinsic_signature(call), call.op.attachments(ctx));
        let (mut entries, mut operands, mut params) = (Entries::new(), Vec::new(), Vec::new());
        for (position, argument) in call.arguments(ctx).into_iter().enumerate() {
            let Some((_, attribute)) =
                op.immediates.iter().find(|immediate| immediate.0 == position)
            else {
                operands.push(argument);
                params.push(signature.param(position));
                continue;
            };
            let value = match Constant::of(ctx, argument) {
                Some(Constant::Int(value)) => integer(&value),
                _ => "0".into(),
            };
            entries.push(format!("{attribute} = {value} : {}", self.type_of(argument)?));
        }
        match op.has("fastmath") {
            true => entries.extend(fast_math(call.op.flags(ctx))),
            false => self.lose_flags(call.op.flags(ctx) & Flags::FAST, op.name),
        }
        if op.has("range") {
            entries.extend(self.take_range(&mut signature, &mut attachments));
        }
        let result = Param { words: signature.result, ty: None };
        entries.extend(self.operand_attributes(op, &params, &result)?);
        let kinds = match (op.has("aliasing"), op.has("groups")) {
            (true, true) => metadata::ACCESS,
            (true, false) => metadata::ALIASING,
            _ => metadata::NONE,
        };
        entries.extend(self.metadata_entries(&attachments, kinds));

        let result = call.op.value(ctx).filter(|_| op.has("result"));
        let result_type = result.map_or(Ok("()".into()), |value| self.type_of(value))?;
        let (names, types) = (self.names(&operands), self.types_of(&operands)?);
        let result = result.map(|value| self.name(value));
        self.emit(
            result,
            format!(
                "\"{}\"({names}){} : ({types}) -> {result_type}",
                op.name,
                dictionary(&entries)
            ),
        );
        Ok(())
    }

    /// Moves the range of the result out of the call's attributes or metadata.
    fn take_range(
        &self,
        signature: &mut Signature,
        attachments: &mut Attachments,
    ) -> Option<String> {
        let words = split_words(&signature.result);
        let range = if let Some((_, bounds)) = words.iter().find(|word| word.0 == "range") {
            let range = constant_range(bounds);
            signature.result = signature.result.replace(&format!("range({bounds})"), "").into();
            range
        } else {
            let node = self.module.metadata.resolve(attachments.get("range")?);
            let [Md::Int(bits, lower), Md::Int(_, upper)] = node.operands() else { return None };
            attachments.retain(|kind| kind != "range");
            constant_range(&format!("i{bits} {lower}, {upper}"))
        };
        Some(format!("range = {range}"))
    }

    fn operand_attributes(
        &mut self,
        op: &IntrinsicOp,
        params: &[Param],
        result: &Param,
    ) -> Result<Entries> {
        let mut entries = Vec::new();
        for (name, params) in [("arg_attrs", params), ("res_attrs", std::slice::from_ref(result))] {
            let words: Vec<_> = params.iter().flat_map(|param| split_words(&param.words)).collect();
            if !op.has("attributes") {
                for (word, _) in words {
                    self.lose(format!("the parameter attribute `{word}` on an intrinsic's op"));
                }
            } else if !words.is_empty() {
                let each = params
                    .iter()
                    .map(|param| Ok(format!("{{{}}}", list(self.param_attributes(param)?))));
                entries.push(enclosed(
                    &format!("{name} = ["),
                    &each.collect::<Result<Vec<_>>>()?,
                    "]",
                ));
            }
        }
        Ok(entries)
    }

    /// MLIR has no metadata operands, so only intrinsics with another spelling can be written.
    fn metadata_intrinsic(&mut self, call: Call, name: &str, arguments: &[Value]) -> Result<()> {
        let node = metadata_argument(self.ctx, arguments[0]).unwrap_or(Md::Null);
        let intrinsic = Intrinsic::named(name);
        let stem = intrinsic.stem();
        let constrained = stem.strip_prefix("experimental.constrained.");
        if intrinsic.is_debug() {
            self.lose_variables();
        } else if stem == "experimental.noalias.scope.decl" {
            let scopes = self
                .alias_scopes(&node)
                .ok_or_else(|| self.cannot_hold("a malformed alias scope"))?;
            for scope in scopes {
                self.emit(None, format!("llvm.intr.experimental.noalias.scope.decl {scope}"));
            }
        } else if matches!(stem, "read_register" | "read_volatile_register") {
            let register = self.module.metadata.resolve(&node);
            self.read_register(
                call,
                register.operands().first().and_then(Md::as_str).unwrap_or_default(),
            )?;
        } else if let Some(cast) = constrained.filter(|it| CONSTRAINED_CASTS.contains(it)) {
            self.constrained_cast(call, cast, arguments)?;
        } else {
            return Err(self.cannot_hold(format!("the metadata arguments of `{name}`")));
        }
        Ok(())
    }

    /// `!"round.upward"` and `!"fpexcept.strict"` are the keywords `upward` and `strict`.
    fn constrained_cast(&mut self, call: Call, cast: &str, arguments: &[Value]) -> Result<()> {
        let keyword = |argument: &Value| {
            Some(format!(
                " {}",
                metadata_argument(self.ctx, *argument)?.as_str()?.split_once('.')?.1
            ))
        };
        let modes: String = arguments.iter().filter_map(keyword).collect();
        let (input, from) = (self.name(arguments[0]), self.type_of(arguments[0])?);
        let to = self.ty(call.op.result_type(self.ctx))?;
        self.emit_call(
            call,
            format!("llvm.intr.experimental.constrained.{cast} {input}{modes} : {from} to {to}"),
        );
        Ok(())
    }

    /// The mask of active lanes is the ballot of `true`.
    fn read_register(&mut self, call: Call, register: &str) -> Result<()> {
        let ballot = |writer: &mut Self| {
            let all = writer.emit_temporary("llvm.mlir.constant(true) : i1");
            format!("rocdl.ballot {all} : i64")
        };
        let text = match (register, call.op.result_type(self.ctx).kind(self.ctx)) {
            ("exec", TypeKind::Int(64)) => ballot(self),
            ("exec_lo" | "exec_hi", TypeKind::Int(32)) => {
                let ballot = ballot(self);
                let mut mask = self.emit_temporary(ballot);
                if register == "exec_hi" {
                    let half = self.emit_temporary("llvm.mlir.constant(32 : i64) : i64");
                    mask = self.emit_temporary(format!("llvm.lshr {mask}, {half} : i64"));
                }
                format!("llvm.trunc {mask} : i64 to i32")
            }
            _ => {
                return Err(
                    self.cannot_hold(format!("a read of the register {}", string(register)))
                );
            }
        };
        self.emit_call(call, text);
        Ok(())
    }
}
