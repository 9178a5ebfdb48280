//! Types.

use pliron::r#type::{Type, TypeHandle};
use wavefold_dialects::{
    FloatKind, Name, TypeExt, TypeKind,
    llx::{MetadataType, TargetType, TokenType},
    ty,
};

use super::{
    parser::Parser,
    state::{COMMON, Named, Simple},
};
use crate::{
    error::{Parsed, Position},
    limits,
    source::Item,
    syntax::Kind,
};

impl Parser<'_> {
    #[inline]
    pub(super) fn simple(&mut self, key: Simple) -> TypeHandle {
        let ctx = &*self.ctx;
        if let Some(&ty) = self.types.simple.get(&key) {
            return ty;
        }
        *self.types.simple.entry(key).or_insert_with(|| match key {
            Simple::Void => ty::void(ctx),
            Simple::Int(bits) => ty::int(ctx, bits),
            Simple::Float(kind) => ty::float(ctx, kind),
            Simple::Pointer(space) => ty::pointer(ctx, space),
            Simple::Vector(element, length) => ty::vector(ctx, element, length),
            Simple::Array(element, length) => ty::array(ctx, element, length),
        })
    }

    pub(super) fn function_type(
        &mut self,
        result: TypeHandle,
        mut params: Vec<TypeHandle>,
        variadic: bool,
    ) -> TypeHandle {
        params.push(result);
        let known = self.types.functions[usize::from(variadic)].entry(params);
        *known.or_insert_with_key(|key| {
            ty::function(self.ctx, result, key[..key.len() - 1].to_vec(), variadic)
        })
    }

    pub(super) fn spell(&self, ty: TypeHandle) -> String {
        format!("`{}`", ty.spelling(self.ctx))
    }

    /// Any type, `void` and functions included.
    pub(super) fn any_type(&mut self) -> Parsed<TypeHandle> {
        let position = self.position();
        self.types.deepest = self.types.deepest.max(self.depth);
        self.types.parts += 1;
        let is_pointee = self.types.is_defining && self.skip_pointee();
        let mut ty = match self.next.kind {
            _ if is_pointee => self.typed_pointer()?,
            Kind::Word => self.keyword_type()?,
            _ => self.nested(Self::compound_type)?,
        };
        loop {
            if self.at(b'(') {
                ty = self.nested(|this| this.parameter_types(ty, position))?;
            } else if self.at(b'*') || self.at_word("addrspace") {
                ty = self.typed_pointer()?;
            } else {
                return Ok(ty);
            }
        }
    }

    /// The end of `i32 addrspace(3)*`. As in LLVM, that means `ptr addrspace(3)`.
    fn typed_pointer(&mut self) -> Parsed<TypeHandle> {
        let space = self.tokens.address_space(&self.info.layout)?;
        self.expect(b'*')?;
        Ok(self.simple(Simple::Pointer(space.unwrap_or(0))))
    }

    /// Skips what a typed pointer points to, if that is next: it may be the struct being defined.
    fn skip_pointee(&mut self) -> bool {
        let (mut ahead, mut text) = (self.tokens.clone(), String::new());
        if matches!(ahead.next.kind, Kind::Local | Kind::Word) {
            ahead.advance();
        }
        while matches!(ahead.next.kind, Kind::Symbol(b'(' | b'[' | b'{' | b'<')) {
            if ahead.copy_brackets(&mut text, &mut |_| Ok(())).is_err() {
                return false;
            }
        }
        let is_pointee = !self.at_word("ptr") && (ahead.at(b'*') || ahead.at_word("addrspace"));
        if is_pointee {
            self.tokens = ahead;
        }
        is_pointee
    }

    /// A type that a value can have.
    pub(super) fn value_type(&mut self) -> Parsed<TypeHandle> {
        if let Some(ty) = self.common_type() {
            return Ok(ty);
        }
        let (position, ty) = (self.position(), self.any_type()?);
        if !self.types.of_values.contains(&ty) {
            let kind = ty.kind(self.ctx);
            let is_value =
                !matches!(kind, TypeKind::Void | TypeKind::Function | TypeKind::Metadata);
            ensure!(is_value, position, "{} is not a type that a value can have", self.spell(ty));
            self.types.of_values.insert(ty);
        }
        Ok(ty)
    }

    /// Takes one of the few types that most operands have, if a value or a comma follows it.
    #[inline]
    fn common_type(&mut self) -> Option<TypeHandle> {
        let rest = &self.lexer.bytes[self.next.offset as usize..];
        let (place, length) = COMMON.iter().enumerate().find_map(|(place, (spelling, _))| {
            let ends = matches!(
                rest.strip_prefix(*spelling)?,
                [b',', ..] | [b' ', b'%' | b'0'..=b'9', ..]
            );
            ends.then_some((place, spelling.len()))
        })?;
        let ty = self.types.common[place].unwrap_or_else(|| self.simple(COMMON[place].1));
        self.types.common[place] = Some(ty);
        self.types.deepest = self.types.deepest.max(self.depth);
        self.types.parts += 1;
        self.tokens.lexer.at = self.next.offset as usize + length;
        self.advance();
        Some(ty)
    }

    pub(super) fn parameter_type(&mut self) -> Parsed<TypeHandle> {
        if self.at_word("metadata") { self.any_type() } else { self.value_type() }
    }

    fn keyword_type(&mut self) -> Parsed<TypeHandle> {
        let key = match self.word() {
            b"ptr" => {
                self.advance();
                let space = self.tokens.address_space(&self.info.layout)?;
                ensure!(
                    !self.at(b'*'),
                    self.position(),
                    "`ptr*` mixes a typed pointer with an opaque one: write `ptr`"
                );
                return Ok(self.simple(Simple::Pointer(space.unwrap_or(0))));
            }
            b"void" => Simple::Void,
            b"float" => Simple::Float(FloatKind::Float),
            b"double" => Simple::Float(FloatKind::Double),
            [b'i', digits @ ..] if digits.first().is_some_and(u8::is_ascii_digit) => {
                let (bits, limit) = (
                    crate::syntax::Token { text: digits, ..self.next }.number(),
                    limits::INTEGER_BITS,
                );
                let bits = bits.filter(|bits| (1..=limit).contains(bits));
                Simple::Int(bits.ok_or_else(|| {
                    self.expected(&format!("an integer type of 1 to {limit} bits"))
                })?)
            }
            b"token" | b"metadata" => {
                let is_token = self.take().text == b"token";
                return Ok(if is_token {
                    TokenType::get(self.ctx).into()
                } else {
                    MetadataType::get(self.ctx).into()
                });
            }
            b"target" => return self.nested(Self::target_type),
            _ => Simple::Float(
                FloatKind::from_keyword(self.next.as_str())
                    .ok_or_else(|| self.unknown("a type"))?,
            ),
        };
        self.advance();
        Ok(self.simple(key))
    }

    fn compound_type(&mut self) -> Parsed<TypeHandle> {
        if self.next.kind == Kind::Local {
            let token = self.take();
            let item = self.source.index.types.get(&token.name());
            let item = item.ok_or_else(|| {
                token.position.error(format!("expected a type, and {token} names none"))
            })?;
            self.named_type(&token.name(), *item, token.position)
        } else if let Some((fields, packed)) = self.struct_body()? {
            Ok(ty::structure(self.ctx, fields, packed))
        } else if self.eat(b'[') {
            let length = self.unsigned("the length of an array")?;
            self.expect_word("x")?;
            let element = self.member_type()?;
            self.expect(b']')?;
            Ok(self.simple(Simple::Array(element, length)))
        } else if self.eat(b'<') {
            self.vector_type()
        } else {
            Err(self.expected("a type"))
        }
    }

    fn member_type(&mut self) -> Parsed<TypeHandle> {
        ensure!(
            !self.at_word("token"),
            self.position(),
            "a `token` cannot be part of another type"
        );
        self.value_type()
    }

    fn vector_type(&mut self) -> Parsed<TypeHandle> {
        let limit = limits::VECTOR_LENGTH;
        let length = self
            .next
            .number()
            .filter(|length| self.next.kind == Kind::Number && (1..=limit).contains(length));
        let length =
            length.ok_or_else(|| self.unknown(&format!("a vector length of 1 to {limit}")))?;
        self.advance();
        self.expect_word("x")?;
        let position = self.position();
        let element = self.any_type()?;
        let is_scalar = matches!(
            element.kind(self.ctx),
            TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_)
        );
        ensure!(is_scalar, position, "a vector cannot hold {}", self.spell(element));
        self.expect(b'>')?;
        Ok(self.simple(Simple::Vector(element, length)))
    }

    /// `{ i32, i8 }` or `<{ i32, i8 }>`, if one is next.
    fn struct_body(&mut self) -> Parsed<Option<(Vec<TypeHandle>, bool)>> {
        let packed = self.at(b'<') && self.second().kind == Kind::Symbol(b'{') && self.eat(b'<');
        if !self.eat(b'{') {
            return Ok(None);
        }
        let mut fields = Vec::new();
        while self.more(b'}', fields.is_empty())? {
            fields.push(self.member_type()?);
        }
        if packed {
            self.expect(b'>')?;
        }
        Ok(Some((fields, packed)))
    }

    pub(super) fn check_result_type(&self, result: TypeHandle, position: Position) -> Parsed<()> {
        let is_result = !matches!(result.kind(self.ctx), TypeKind::Function | TypeKind::Metadata);
        ensure!(is_result, position, "a function cannot return {}", self.spell(result));
        Ok(())
    }

    fn parameter_types(&mut self, result: TypeHandle, position: Position) -> Parsed<TypeHandle> {
        self.check_result_type(result, position)?;
        self.advance();
        let (mut params, mut variadic) = (Vec::new(), false);
        while !variadic && self.more(b')', params.is_empty())? {
            variadic = self.eat_word("...");
            match variadic {
                true => self.expect(b')')?,
                false => params.push(self.parameter_type()?),
            }
        }
        Ok(self.function_type(result, params, variadic))
    }

    fn target_type(&mut self) -> Parsed<TypeHandle> {
        self.advance();
        self.expect(b'(')?;
        let mut target =
            TargetType { name: self.string()?, types: Vec::new(), numbers: Vec::new() };
        while self.more(b')', false)? {
            if self.next.kind == Kind::Number || !target.numbers.is_empty() {
                target.numbers.push(self.unsigned("a number below 2^32")?);
            } else {
                target.types.push(self.any_type()?);
            }
        }
        Ok(Type::instantiate(target, self.ctx).into())
    }

    fn named_type(&mut self, name: &Name, item: Item, position: Position) -> Parsed<TypeHandle> {
        let named = match self.types.named.get(name) {
            Some(Some(named)) => *named,
            Some(None) => fail!(position, "the type `%{name}` contains itself"),
            None => self.define_type(name, item)?,
        };
        self.check_depth(self.depth + named.height)?;
        self.types.deepest = self.types.deepest.max(self.depth + named.height);
        self.types.parts += named.parts;
        Ok(named.ty)
    }

    fn define_type(&mut self, name: &Name, item: Item) -> Parsed<Named> {
        self.types.named.insert(name.clone(), None);
        let outer = (self.types.deepest, self.types.parts);
        (self.types.deepest, self.types.parts) = (self.depth, 0);
        let was_defining = std::mem::replace(&mut self.types.is_defining, true);
        let ty = self.elsewhere(item.start, |this| this.type_definition(name, item));
        self.types.is_defining = was_defining;
        let (height, parts) = (self.types.deepest - self.depth, self.types.parts);
        (self.types.deepest, self.types.parts) = outer;
        self.types.named.remove(name);
        let named = Named { ty: ty?, height, parts };
        self.types.named.insert(name.clone(), Some(named));
        Ok(named)
    }

    fn type_definition(&mut self, name: &Name, item: Item) -> Parsed<TypeHandle> {
        let (position, is_opaque) = (item.start.position, self.eat_word("opaque"));
        let body = if is_opaque { None } else { self.struct_body()? };
        let ty = if is_opaque || body.is_some() {
            self.types.parts = 0;
            let ty = ty::named_structure(self.ctx, name, body);
            ty.ok_or_else(|| {
                position.error(format!("another module in this context has a different `%{name}`"))
            })?
        } else {
            let (ty, limit) = (self.any_type()?, limits::ALIAS_PARTS);
            ensure!(
                self.types.parts <= limit,
                position,
                "`%{name}` is over the limit of {limit} parts"
            );
            ty
        };
        self.end_of(item, "type")?;
        Ok(ty)
    }

    /// Reads every `%name = type`, and returns the structs among them.
    pub(super) fn named_structs(&mut self) -> Parsed<Vec<TypeHandle>> {
        let (index, mut structs) = (&self.source.index, Vec::new());
        for name in &index.type_order {
            let item = index.types[name];
            let ty = self
                .elsewhere(item.start, |this| this.named_type(name, item, item.start.position))?;
            structs.extend(Some(ty).filter(|ty| ty.struct_name(self.ctx).as_ref() == Some(name)));
        }
        Ok(structs)
    }
}
