//! Types.

use std::rc::Rc;

use pliron::result::Result;
use wavefold_dialects::prelude::*;

use crate::{
    aliases::{Aliases, spell_bottom_up},
    syntax::{list, string, when},
    writer::Writer,
};

/// The types that a type names.
fn parts(ctx: &Context, ty: TypeHandle) -> Vec<TypeHandle> {
    match ty.kind(ctx) {
        TypeKind::Vector(element, _) | TypeKind::Array(element, _) => vec![element],
        TypeKind::Struct => ty.fields(ctx).map(|(fields, _)| fields).unwrap_or_default(),
        TypeKind::Function => ty
            .function_parts(ctx)
            .map(|(result, params, _)| [vec![result], params].concat())
            .unwrap_or_default(),
        TypeKind::Target => ty.as_target(ctx).map(|target| target.types).unwrap_or_default(),
        _ => Vec::new(),
    }
}

fn float(kind: FloatKind) -> &'static str {
    match kind {
        FloatKind::Half => "f16",
        FloatKind::BFloat => "bf16",
        FloatKind::Float => "f32",
        FloatKind::Double => "f64",
        FloatKind::X86Fp80 => "f80",
        FloatKind::Fp128 => "f128",
        FloatKind::PpcFp128 => "!llvm.ppc_fp128",
    }
}

fn spell(
    ctx: &Context,
    aliases: &mut Aliases,
    ty: TypeHandle,
    parts: &[Rc<str>],
) -> Option<Rc<str>> {
    let spelling = match ty.kind(ctx) {
        TypeKind::Void => "!llvm.void".into(),
        TypeKind::Int(bits) => format!("i{bits}"),
        TypeKind::Float(kind) => float(kind).into(),
        TypeKind::Pointer(0) => "!llvm.ptr".into(),
        TypeKind::Pointer(space) => format!("!llvm.ptr<{space}>"),
        TypeKind::Vector(_, length) => format!("vector<{length}x{}>", parts[0]),
        TypeKind::Array(_, length) => format!("!llvm.array<{length} x {}>", parts[0]),
        TypeKind::Struct => {
            let body = match ty.fields(ctx) {
                Some((_, packed)) => format!("{}({})", when(packed, "packed "), list(parts)),
                None => "opaque".into(),
            };
            let Some(name) = ty.struct_name(ctx) else {
                return Some(format!("!llvm.struct<{body}>").into());
            };
            let name = string(&name.as_text().map_or_else(|| format!("%{name}"), String::from));
            return Some(aliases.define("!struct", format!("!llvm.struct<{name}, {body}>")));
        }
        TypeKind::Function => {
            let (_, _, variadic) = ty.function_parts(ctx)?;
            let params = parts[1..].iter().map(|param| &**param).chain(variadic.then_some("..."));
            format!("!llvm.func<{} ({})>", parts[0], list(params))
        }
        TypeKind::Token => "!llvm.token".into(),
        TypeKind::Target => {
            let target = ty.as_target(ctx)?;
            let mut parameters = vec![string(&target.name)];
            parameters.extend(parts.iter().map(ToString::to_string));
            parameters.extend(target.numbers.iter().map(ToString::to_string));
            format!("!llvm.target<{}>", list(parameters))
        }
        _ => return None,
    };
    Some(spelling.into())
}

impl Writer<'_> {
    pub fn ty(&mut self, ty: TypeHandle) -> Result<Rc<str>> {
        let ctx = self.ctx;
        let spelling = spell_bottom_up(
            &mut self.types,
            &ty,
            |ty| parts(ctx, *ty),
            |ty, parts| spell(ctx, &mut self.aliases, *ty, parts),
        );
        spelling.ok_or_else(|| self.cannot_hold(format!("the type `{}`", ty.spelling(ctx))))
    }

    pub fn type_of(&mut self, value: Value) -> Result<Rc<str>> {
        self.ty(value.get_type(self.ctx))
    }

    /// The types of the values, with commas between them.
    pub fn types_of(&mut self, values: &[Value]) -> Result<String> {
        let types: Result<Vec<_>> = values.iter().map(|value| self.type_of(*value)).collect();
        Ok(list(types?))
    }
}
