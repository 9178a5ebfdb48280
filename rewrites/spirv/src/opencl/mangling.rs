//! Reads the mangled names of built-ins.

use wavefold_dialects::{ModuleInfo, prelude::*};
use wavefold_rewrite::{Match, Miss};

use crate::intrinsic::stem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Signed,
    Unsigned,
    Float,
}

/// A scalar or vector type of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Number {
    pub class: Class,
    pub bits: u32,
    pub length: Option<u32>,
}

/// A built-in's name, and what LLVM's types do not say of its overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Builtin<'a> {
    pub name: &'a str,
    /// The type of the first parameter, or what that points to.
    pub first: Option<Number>,
}

/// Splits a decimal number off the front.
fn split_number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}

/// Splits off a name that follows its length.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let (length, rest) = split_number(text)?;
    rest.split_at_checked(length as usize)
}

impl<'a> Builtin<'a> {
    /// The built-in that a call may be of. A function that the module defines is none.
    pub fn called(ctx: &Context, module: &'a ModuleInfo, call: Call) -> Match<Self> {
        if call.intrinsic(ctx).is_some_and(|name| name.starts_with("llvm.spv.")) {
            return Self::of_intrinsic(ctx, call).ok_or_else(Miss::unrelated);
        }
        let Callee::Direct(callee) = call.callee(ctx) else { return Err(Miss::unrelated()) };
        let symbol = module.symbol(&callee).filter(|symbol| !symbol.is_definition);
        symbol.and_then(|symbol| Self::parse(symbol.name.as_text()?)).ok_or_else(Miss::unrelated)
    }

    /// clang's `__builtin_spirv_*` functions give intrinsics that mean the same as a built-in.
    fn of_intrinsic(ctx: &Context, call: Call) -> Option<Self> {
        let name = match stem(ctx, call).ok()?.strip_prefix("spv.")? {
            "thread.id" => "get_global_id",
            "thread.id.in.group" => "get_local_id",
            "flattened.thread.id.in.group" => "get_local_linear_id",
            "group.id" => "get_group_id",
            "workgroup.size" => "get_local_size",
            "global.size" => "get_global_size",
            "global.offset" => "get_global_offset",
            "num.workgroups" => "get_num_groups",
            "subgroup.size" => "get_sub_group_size",
            "subgroup.max.size" => "get_max_sub_group_size",
            "num.subgroups" => "get_num_sub_groups",
            "subgroup.id" => "get_sub_group_id",
            "subgroup.local.invocation.id" => "get_sub_group_local_id",
            "generic.cast.to.ptr.explicit" => match call.op.result_type(ctx).address_space(ctx)? {
                0 => "__to_private",
                1 => "__to_global",
                3 => "__to_local",
                _ => return None,
            },
            _ => return None,
        };
        Some(Self { name, first: None })
    }

    pub fn parse(symbol: &'a str) -> Option<Self> {
        let Some(mangled) = symbol.strip_prefix("_Z") else {
            let is_reserved = symbol.starts_with("__") || symbol == "printf";
            return is_reserved.then_some(Self { name: symbol, first: None });
        };
        let (name, parameters) = split_name(mangled)?;
        Some(Self { name, first: Number::parse(parameters) })
    }

    pub fn class(self) -> Option<Class> {
        self.first.map(|first| first.class)
    }
}

impl Number {
    fn parse(mut text: &str) -> Option<Self> {
        let mut length = None;
        loop {
            text = text.trim_start_matches(['P', 'K', 'V', 'r']);
            if let Some(qualifier) = text.strip_prefix('U') {
                text = split_name(qualifier)?.1;
            } else if let Some(vector) = text.strip_prefix("Dv") {
                let (count, rest) = split_number(vector)?;
                (length, text) = (Some(count), rest.strip_prefix('_')?);
            } else {
                break;
            }
        }
        let (class, bits) = match text.as_bytes() {
            [b'c' | b'a', ..] => (Class::Signed, 8),
            [b'h', ..] => (Class::Unsigned, 8),
            [b's', ..] => (Class::Signed, 16),
            [b't', ..] => (Class::Unsigned, 16),
            [b'i', ..] => (Class::Signed, 32),
            [b'j', ..] => (Class::Unsigned, 32),
            [b'l', ..] => (Class::Signed, 64),
            [b'm', ..] => (Class::Unsigned, 64),
            [b'D', b'h', ..] => (Class::Float, 16),
            [b'f', ..] => (Class::Float, 32),
            [b'd', ..] => (Class::Float, 64),
            _ => return None,
        };
        matches!(length, None | Some(2 | 3 | 4 | 8 | 16)).then_some(Self { class, bits, length })
    }

    pub fn llvm_type(self, ctx: &Context) -> TypeHandle {
        let scalar = match (self.class, self.bits) {
            (Class::Float, 16) => ty::float(ctx, FloatKind::Half),
            (Class::Float, 32) => ty::float(ctx, FloatKind::Float),
            (Class::Float, _) => ty::float(ctx, FloatKind::Double),
            (_, bits) => ty::int(ctx, bits),
        };
        self.length.map_or(scalar, |length| ty::vector(ctx, scalar, length))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_parameter_is_found_behind_pointers_and_qualifiers() {
        let parse = |symbol| Builtin::parse(symbol).map(|it| (it.name, it.first));
        let number = |class, bits, length| Some(Number { class, bits, length });
        assert_eq!(parse("_Z3maxDv4_jS_"), Some(("max", number(Class::Unsigned, 32, Some(4)))));
        assert_eq!(
            parse("_Z16atomic_fetch_minPU3AS4VU7_Atomicll"),
            Some(("atomic_fetch_min", number(Class::Signed, 64, None)))
        );
        assert_eq!(parse("_Z3sinDh"), Some(("sin", number(Class::Float, 16, None))));
        assert_eq!(parse("_Z12get_work_dimv"), Some(("get_work_dim", None)));
    }

    #[test]
    fn other_names_are_no_builtins() {
        for symbol in ["sin", "_Z", "_Z9sin", "_ZN2ns3sinEf", "_Z99999999999a", "_Z1é"] {
            assert_eq!(Builtin::parse(symbol), None, "{symbol}");
        }
    }
}
