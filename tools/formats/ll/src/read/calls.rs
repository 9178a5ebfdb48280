//! Calls of functions, pointers, intrinsics and inline assembly.

use pliron::{r#type::TypeHandle, value::Value};
use wavefold_dialects::{
    BlockPtr, Bundle, Call, Callee, Flags, OpExt, OpPtr, Param, Signature, SymbolId, SymbolKind,
    TypeExt, TypeKind,
};

use super::{parser::Parser, state::Simple, upgrade::is_old_atomic};
use crate::{
    error::{Parsed, Position},
    marks::{ATTR_KEY_UNDECLARED, Undeclared},
    syntax::{Kind, keywords},
};

impl Parser<'_> {
    /// Adds those of inline assembly to the flags.
    pub(super) fn call(&mut self, block: BlockPtr, flags: &mut Flags) -> Parsed<OpPtr> {
        let (convention, result) = (self.calling_convention()?, self.result_attributes()?);
        let mut signature = Signature { convention, result, ..Signature::default() };
        let space = self
            .tokens
            .address_space(&self.info.layout)?
            .unwrap_or(self.info.layout.program_space());
        let (type_position, stated) = (self.position(), self.any_type()?);
        let name = self.next;
        let (callee, symbol) = self.callee(space, flags)?;
        let (mut operands, types) = self.arguments(block, &mut signature.params)?;
        self.function_attributes(&mut signature.attributes)?;
        let bundles = self.bundles(&mut operands)?;

        let (function_type, variadic) = self.call_type(stated, types, type_position)?;
        let declared = symbol.map(|symbol| self.declared_type(symbol)).transpose()?;
        let is_intrinsic = matches!(callee, Callee::Intrinsic(_));
        if is_intrinsic && let Some(Some(declared)) = declared {
            self.check_type(name, declared, function_type)?;
        }
        let irregular = declared.is_some_and(|declared| declared != Some(function_type))
            || (variadic && !matches!(callee, Callee::Direct(_) | Callee::Indirect(_)));
        let is_outdated = matches!(&callee, Callee::Intrinsic(name) if is_old_atomic(name));
        let call = Call::create(self.ctx, callee, function_type, operands, bundles, irregular);
        if signature != Signature::default() {
            call.set_signature(self.ctx, signature);
        }
        if is_intrinsic && symbol.is_none() {
            call.op.set_attr(self.ctx, &ATTR_KEY_UNDECLARED, Undeclared);
        }
        self.outdated.extend(is_outdated.then_some(call.op));
        Ok(call.op)
    }

    fn callee(&mut self, space: u32, flags: &mut Flags) -> Parsed<(Callee, Option<SymbolId>)> {
        if self.eat_word("asm") {
            let side_effects = self.eat_word("sideeffect");
            *flags |= self.flags(keywords::ASM_FLAGS);
            let template = self.string()?.to_string();
            self.expect(b',')?;
            return Ok((
                Callee::Asm { template, constraints: self.string()?.to_string(), side_effects },
                None,
            ));
        }
        let pointer = self.simple(Simple::Pointer(space));
        if self.next.kind == Kind::Global {
            let name = self.next.name();
            let symbol = self.info.find(&name);
            let kind = symbol.map(|id| self.info[id].kind);
            let intrinsic = name.as_text().filter(|name| name.starts_with("llvm."));
            let callee = match (intrinsic, symbol, kind) {
                (Some(name), _, None | Some(SymbolKind::Function)) => {
                    Callee::Intrinsic(name.into())
                }
                (_, Some(id), Some(SymbolKind::Function | SymbolKind::Alias)) => {
                    Callee::Direct(self.info[id].identifier.clone())
                }
                _ => return Ok((Callee::Indirect(self.value(pointer)?), None)),
            };
            if let Some(actual) =
                symbol.map(|id| self.info[id].address_space).filter(|actual| *actual != space)
            {
                let actual = self.simple(Simple::Pointer(actual));
                self.check_type(self.next, actual, pointer)?;
            }
            self.advance();
            return Ok((callee, symbol));
        }
        Ok((Callee::Indirect(self.value(pointer)?), None))
    }

    fn arguments(
        &mut self,
        block: BlockPtr,
        params: &mut Vec<Param>,
    ) -> Parsed<(Vec<Value>, Vec<TypeHandle>)> {
        let (mut values, mut types) = (Vec::new(), Vec::new());
        self.expect(b'(')?;
        while self.more(b')', values.is_empty())? {
            // A `musttail` call passes its caller's variadic arguments on.
            if self.eat_word("...") {
                self.expect(b')')?;
                break;
            }
            let is_metadata = self.at_word("metadata");
            let ty = self.parameter_type()?;
            let param = self.parameter_attributes()?;
            if !param.words.is_empty() {
                params.resize(values.len(), Param::default());
                params.push(param);
            }
            values.push(if is_metadata {
                self.metadata_argument(ty, block)?
            } else {
                self.value(ty)?
            });
            types.push(ty);
        }
        Ok((values, types))
    }

    fn bundles(&mut self, operands: &mut Vec<Value>) -> Parsed<Vec<Bundle>> {
        let mut bundles = Vec::new();
        if !self.eat(b'[') {
            return Ok(bundles);
        }
        while bundles.is_empty() || self.more(b']', false)? {
            let (tag, start) = (self.string()?, operands.len());
            self.expect(b'(')?;
            while self.more(b')', operands.len() == start)? {
                operands.push(self.operand()?.value);
            }
            bundles.push(Bundle { tag, operands: operands.len() - start });
        }
        Ok(bundles)
    }

    /// A call states its function type or only its result. Also returns whether it is variadic.
    fn call_type(
        &mut self,
        stated: TypeHandle,
        arguments: Vec<TypeHandle>,
        position: Position,
    ) -> Parsed<(TypeHandle, bool)> {
        if stated.kind(self.ctx) != TypeKind::Function {
            self.check_result_type(stated, position)?;
            return Ok((self.function_type(stated, arguments, false), false));
        }
        let (_, params, variadic) = stated.function_parts(self.ctx).expect("a function type");
        let fits = if variadic { arguments.starts_with(&params) } else { arguments == params };
        ensure!(fits, position, "the arguments do not fit the type {}", self.spell(stated));
        Ok((stated, variadic))
    }

    /// The type in a function's header. An alias has none.
    fn declared_type(&mut self, id: SymbolId) -> Parsed<Option<TypeHandle>> {
        let known = self.callees.get(&id).copied();
        if known.is_some() || self.info[id].kind != SymbolKind::Function {
            return Ok(known);
        }
        let Some(item) = self.source.index.symbols.get(id.index()) else { return Ok(None) };
        let ty = self.elsewhere(item.start, Self::prototype)?.ty;
        self.callees.insert(id, ty);
        Ok(Some(ty))
    }
}
