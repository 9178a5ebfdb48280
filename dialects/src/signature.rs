//! The notation of signatures: `result(argument ...)`, with `|` between those of different releases.
//!
//! | Word | Type |
//! |---|---|
//! | `int`, `float`, `ptr` | such a scalar, or a vector of them. These and the next two are overloaded |
//! | `vector`, `any` | any vector; any value |
//! | `value` | an `int`, a `float` or a `ptr`, which can cross lanes |
//! | `i32`, `p3`, `v2f16` | that type, as names spell it |
//! | `=`, `$0` | the type of the result; that of the first argument |
//! | `element` | an element of the last argument |
//! | `mask` | an `i1` for each element of the other vectors |
//! | `buffer` | a `<4 x i32>` or a buffer resource |
//! | `pair:X` | a struct of `$0` and `X` |
//! | `void`, `md`, `token` | no value; metadata; a token |
//!
//! A `~` after a word asks for as many elements as the first argument has, and a `!` for a constant.

use pliron::{context::Context, r#type::TypeHandle};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavefold_target::AddressSpace;

use crate::{
    Text, TypeExt,
    TypeKind::{self, Float, Int, Pointer, Vector},
    memo,
};

const OVERLOADED: [&str; 5] = ["int", "float", "ptr", "vector", "any"];

/// One signature: the word of its result, then those of its arguments.
fn words(signature: &str) -> impl Iterator<Item = &str> + Clone {
    signature.split(['(', ' ', ')']).filter(|word| !word.is_empty())
}

/// Which of some signatures each list of types was found to fit.
#[derive(Default)]
pub(crate) struct Fits(FxHashMap<(&'static str, SmallVec<[TypeHandle; 8]>), Fit>);

/// A signature that a call fits, with what follows from that.
#[derive(Clone)]
pub(crate) struct Fit {
    /// A bit for each argument that must be a constant.
    constants: u64,
    /// The types that an intrinsic's name spells after its stem, each after a dot.
    pub suffix: Text,
}

impl Fit {
    /// The places of the arguments that must be constants.
    pub fn constants(&self) -> impl Iterator<Item = usize> {
        let end = u64::BITS - self.constants.leading_zeros();
        (0..end as usize).filter(|place| self.constants >> place & 1 == 1)
    }
}

/// The types of a call.
pub(crate) struct Types<'a> {
    pub ctx: &'a Context,
    pub result: TypeHandle,
    pub arguments: &'a [TypeHandle],
}

impl Types<'_> {
    fn all(&self) -> impl Iterator<Item = TypeHandle> + Clone {
        std::iter::once(self.result).chain(self.arguments.iter().copied())
    }

    /// The first of `signatures` that these types fit.
    pub fn fitting(&self, signatures: &'static str) -> Option<Fit> {
        let Some(memo) = memo::find::<Fits>(self.ctx) else { return self.search(signatures) };
        let key = (signatures, self.all().collect());
        let known = memo.borrow().0.get(&key).cloned();
        known.or_else(|| {
            self.search(signatures).inspect(|fit| _ = memo.borrow_mut().0.insert(key, fit.clone()))
        })
    }

    fn search(&self, signatures: &str) -> Option<Fit> {
        let signature = signatures.split('|').find(|signature| {
            words(signature).count() == self.arguments.len() + 1
                && words(signature).zip(self.all()).all(|(word, ty)| self.fits(word, ty))
        })?;
        let arguments = words(signature).skip(1).zip(0..);
        let constants =
            arguments.map(|(word, place)| u64::from(word.ends_with('!')) << place).sum();
        let suffix = self.overloaded(signature).map(|ty| format!(".{}", ty.mangled(self.ctx)));
        Some(Fit { constants, suffix: suffix.collect::<String>().into() })
    }

    fn overloaded(&self, signature: &str) -> impl Iterator<Item = TypeHandle> {
        let is_overloaded = |word: &str| OVERLOADED.contains(&word.trim_end_matches('~'));
        let second = words(signature).next().filter(|word| word.starts_with("pair:int"));
        let second = second.and_then(|_| self.result.member(self.ctx, 1));
        let slots = words(signature).zip(self.all());
        slots.filter_map(move |(word, ty)| is_overloaded(word).then_some(ty)).chain(second)
    }

    fn fits(&self, word: &str, ty: TypeHandle) -> bool {
        let ctx = self.ctx;
        let (scalar, length) = ty.shape(ctx);
        if let Some(second) = word.strip_prefix("pair:") {
            let fields = ty.fields(ctx).map(|(fields, _)| fields).unwrap_or_default();
            return matches!(fields[..], [a, b] if self.fits("$0", a) && self.fits(second, b));
        }
        if let Some(word) = word.strip_suffix('~') {
            return length == self.arguments[0].shape(ctx).1 && self.fits(word, ty);
        }
        match word.trim_end_matches('!') {
            "int" => matches!(scalar, Int(_)),
            "float" => matches!(scalar, Float(_)),
            "ptr" => matches!(scalar, Pointer(_)),
            "value" => matches!(scalar, Int(_) | Float(_) | Pointer(_)),
            "vector" => length.is_some(),
            "any" => !matches!(scalar, TypeKind::Void | TypeKind::Metadata),
            "=" => ty == self.result,
            "$0" => ty == self.arguments[0],
            "element" => self.arguments.last().is_some_and(
                |vector| matches!(vector.kind(ctx), Vector(element, _) if element == ty),
            ),
            "mask" => {
                let mut lengths = self.all().filter_map(|other| other.shape(ctx).1);
                scalar == Int(1) && lengths.all(|other| Some(other) == length)
            }
            "buffer" => {
                let resource = Pointer(AddressSpace::BufferResource.number());
                [(Int(32), Some(4)), (resource, None)].contains(&(scalar, length))
            }
            "void" => scalar == TypeKind::Void,
            "md" => scalar == TypeKind::Metadata,
            "token" => scalar == TypeKind::Token,
            "i32" => (scalar, length) == (Int(32), None),
            exact => ty.mangled(ctx) == exact,
        }
    }
}

/// The signatures in words, for an error.
pub(crate) fn describe(signatures: &str) -> String {
    let name = |word: &str| {
        let (pair, word) =
            word.strip_prefix("pair:").map_or(("", word), |rest| ("pair with ", rest));
        let constant = if word.ends_with('!') { "constant " } else { "" };
        let word = match word.trim_end_matches(['!', '~']) {
            "=" => "the result's type",
            "$0" => "the first argument's type",
            "md" => "metadata",
            "value" => "integer, float, pointer or vector",
            word => word,
        };
        format!("{pair}{constant}{word}")
    };
    let one = |signature| {
        let names: Vec<_> = words(signature).map(name).collect();
        format!("({}) -> {}", names[1..].join(", "), names[0])
    };
    signatures.split('|').map(one).collect::<Vec<_>>().join(" or ")
}
