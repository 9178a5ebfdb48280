//! Calls of functions, pointers, intrinsics and inline assembly.

use pliron::result::Result;
use wavefold_dialects::{Signature, prelude::*};

use crate::{
    metadata,
    syntax::{dictionary, enclosed, fast_math, list, string, symbol, when},
    writer::Writer,
};

fn tail_kind(flags: Flags) -> Option<&'static str> {
    let kinds = [(Flags::MUSTTAIL, "musttail"), (Flags::NOTAIL, "notail"), (Flags::TAIL, "tail")];
    kinds.into_iter().find(|(flag, _)| flags.contains(*flag)).map(|(_, word)| word)
}

impl Writer<'_> {
    pub fn call(&mut self, op: OpPtr) -> Result<()> {
        let ctx = self.ctx;
        let call = Call::of(ctx, op).expect("a call");
        let text = match call.callee(ctx) {
            Callee::Intrinsic(name) => return self.intrinsic(call, &name),
            Callee::Asm { template, constraints, side_effects } => {
                self.inline_asm(call, &template, &constraints, side_effects)?
            }
            Callee::Indirect(pointer) => {
                let (name, ty) = (self.name(pointer), self.type_of(pointer)?);
                self.function_call(call, &name.to_string(), &format!("{ty}, "))?
            }
            Callee::Direct(callee) => self.direct_call(call, &callee)?,
        };
        self.emit_call(call, text);
        Ok(())
    }

    pub fn emit_call(&mut self, call: Call, text: String) {
        let result = call.op.value(self.ctx).map(|value| self.name(value));
        self.emit(result, text);
    }

    /// MLIR names only a function of the call's own type. Any other callee goes by its address.
    fn direct_call(&mut self, call: Call, callee: &Identifier) -> Result<String> {
        let (ctx, name) = (self.ctx, self.symbol(callee));
        let op = self.module.id(callee).and_then(|id| self.module.loaded(id));
        let function = op.and_then(|op| Function::of(ctx, op));
        if function.is_some_and(|function| function.function_type(ctx) == call.function_type(ctx)) {
            return self.function_call(call, &name, "");
        }
        let space = self.module.symbol(callee).map_or(0, |symbol| symbol.address_space);
        let ty = self.ty(ty::pointer(ctx, space))?;
        let address = self.emit_temporary(format!("llvm.mlir.addressof {name} : {ty}"));
        self.function_call(call, &address.to_string(), &format!("{ty}, "))
    }

    /// `(types) -> result`, with the attributes of each.
    pub fn call_type(&mut self, call: Call, signature: &Signature) -> Result<String> {
        let ctx = self.ctx;
        let mut types = Vec::new();
        for (index, argument) in call.arguments(ctx).into_iter().enumerate() {
            types.push(self.attributed_type(argument.get_type(ctx), &signature.param(index))?);
        }
        Ok(format!(
            "({}) -> {}",
            list(types),
            self.result_type(call.op.result_type(ctx), signature)?
        ))
    }

    fn bundles(&mut self, call: Call) -> Result<String> {
        let operands = call.op.operands(self.ctx);
        let (mut rest, mut bundles) = (&operands[call.argument_range(self.ctx).end..], Vec::new());
        for bundle in call.bundles(self.ctx) {
            let (own, after) = rest.split_at(bundle.operands);
            rest = after;
            bundles.push(match own {
                [] => format!("{}()", string(&bundle.tag)),
                _ => format!(
                    "{}({} : {})",
                    string(&bundle.tag),
                    self.names(own),
                    self.types_of(own)?
                ),
            });
        }
        Ok(enclosed(" [", &bundles, "]"))
    }

    /// An `llvm.call`. `pointer_type` is empty if `callee` is a symbol.
    fn function_call(&mut self, call: Call, callee: &str, pointer_type: &str) -> Result<String> {
        let ctx = self.ctx;
        let (signature, flags) = (call.signature(ctx), call.op.flags(ctx));
        let mut entries = self.call_attributes(&signature.attributes);
        entries.extend(fast_math(flags));
        entries.extend(self.metadata_entries(&call.op.attachments(ctx), metadata::ACCESS));
        let variadic = match call.is_variadic(ctx) {
            true => format!(" vararg({})", self.ty(call.function_type(ctx))?),
            false => String::new(),
        };
        Ok(format!(
            "llvm.call {}{}{callee}({}){variadic}{}{} : {pointer_type}{}",
            self.convention(&signature.convention)?,
            tail_kind(flags).map(|kind| format!("{kind} ")).unwrap_or_default(),
            self.names(&call.arguments(ctx)),
            self.bundles(call)?,
            dictionary(&entries),
            self.call_type(call, &signature)?,
        ))
    }

    /// Calls an intrinsic as a declared function. That holds bundles and alias scopes, which
    /// `llvm.call_intrinsic` takes for arguments or lacks.
    pub fn declared_intrinsic_call(&mut self, call: Call, name: &str) -> Result<String> {
        self.declared_intrinsics.insert(symbol(name), call.function_type(self.ctx));
        self.function_call(call, &symbol(name), "")
    }

    fn inline_asm(
        &mut self,
        call: Call,
        template: &str,
        constraints: &str,
        side_effects: bool,
    ) -> Result<String> {
        let ctx = self.ctx;
        let (mut signature, flags) = (call.signature(ctx), call.op.flags(ctx));
        if !call.bundles(ctx).is_empty() || flags.contains(Flags::UNWIND) {
            return Err(self.cannot_hold("inline assembly that has operand bundles or unwinds"));
        }
        // Side effects keep it from being moved or merged, as `convergent` did.
        let is_convergent = signature.attributes.remove("convergent");
        if is_convergent {
            self.lose(
                "`convergent` on inline assembly (it is marked as having side effects)".into(),
            );
        }
        for attribute in signature.attributes.iter() {
            self.lose(format!("the attribute `{}` on inline assembly", attribute.key()));
        }
        self.lose_flags(flags & Flags::FAST, "asm");

        let arguments = call.arguments(ctx);
        let mut element_types = Vec::new();
        for param in (0..arguments.len()).map(|index| signature.param(index)) {
            element_types.push(match param.type_of("elementtype") {
                Some(ty) => format!("{{elementtype = {}}}", self.ty(ty)?),
                None => "{}".into(),
            });
        }
        let is_plain = |words: &str| words.is_empty() || words == "elementtype";
        if !is_plain(&signature.result)
            || signature.params.iter().any(|param| !is_plain(&param.words))
        {
            self.lose("parameter attributes on inline assembly".into());
        }
        let has_element_types = element_types.iter().any(|entry| entry != "{}");
        Ok(format!(
            "llvm.inline_asm{}{}{}{}{}{} {}, {} {} : ({}) -> {}",
            when(side_effects || is_convergent, " has_side_effects"),
            when(flags.contains(Flags::ALIGNSTACK), " is_align_stack"),
            tail_kind(flags).map(|kind| format!(" tail_call_kind = <{kind}>")).unwrap_or_default(),
            when(flags.contains(Flags::INTELDIALECT), " asm_dialect = intel"),
            when(has_element_types, &enclosed(" operand_attrs = [", &element_types, "]")),
            dictionary(&self.metadata_entries(&call.op.attachments(ctx), metadata::NONE)),
            string(template),
            string(constraints),
            self.names(&arguments),
            self.types_of(&arguments)?,
            self.result_type(call.op.result_type(ctx), &Signature::default())?,
        ))
    }
}
