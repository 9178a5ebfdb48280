//! LLVM's attributes of functions, calls and parameters.

use std::{fmt, sync::Arc};

use pliron::{
    combine::Parser,
    context::Context,
    derive::{format, pliron_attr},
    dict_key,
    irfmt::parsers::delimited_list_parser,
    parsable::{Parsable, ParseResult, StateStream},
    printable::{Printable, State},
    r#type::TypeHandle,
};
use pliron_llvm::llvm_attrs::{LlvmAttrValue, LlvmAttributesAttr};

use crate::{Text, TypeExt, text};

dict_key!(ATTR_KEY_SIGNATURE, "wavefold_signature");

/// One attribute of a function or a call. `Display` spells it as it stands outside a group.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// One that LLVM knows, with what stands in its parentheses: `nounwind`, `memory(none)`.
    Known(Text, Option<Text>),
    /// A key and a value, which may be empty: `"target-cpu"="gfx90a"`.
    String(Text, Text),
}

impl Attribute {
    /// The attribute's name.
    pub fn key(&self) -> &str {
        let (Self::Known(key, _) | Self::String(key, _)) = self;
        key
    }

    /// Its value or arguments, or the empty string.
    pub fn value(&self) -> &str {
        match self {
            Self::Known(_, None) => "",
            Self::Known(_, Some(value)) | Self::String(_, value) => value,
        }
    }

    /// The inverse of `Display`.
    fn from_spelling(spelling: &str) -> Self {
        let unescape = |inside: &str| Text::from_bytes(&text::unescape(inside.as_bytes()));
        if spelling.starts_with('"') {
            let mut parts = spelling.split('"').skip(1).step_by(2).map(unescape);
            return Self::String(
                parts.next().unwrap_or_default(),
                parts.next().unwrap_or_default(),
            );
        }
        match spelling.strip_suffix(')').and_then(|open| open.split_once('(')) {
            Some((key, arguments)) => Self::Known(key.into(), Some(arguments.into())),
            None => Self::Known(spelling.into(), None),
        }
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(key, None) => f.write_str(key),
            Self::Known(key, Some(arguments)) => write!(f, "{key}({arguments})"),
            Self::String(key, value) if value.is_empty() => f.write_str(&text::quoted(key)),
            Self::String(key, value) => write!(f, "{}={}", text::quoted(key), text::quoted(value)),
        }
    }
}

/// The attributes of a function or a call: a group such as `#0`, which many share, and its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    group: Option<(u32, Arc<[Attribute]>)>,
    own: Vec<Attribute>,
}

impl Attributes {
    /// The shared group, with its number in the input.
    pub fn group(&self) -> Option<&(u32, Arc<[Attribute]>)> {
        self.group.as_ref()
    }

    /// Those that are not in the group.
    pub fn own(&self) -> &[Attribute] {
        &self.own
    }

    /// All of them.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Attribute> {
        self.group.iter().flat_map(|(_, group)| group.iter()).chain(&self.own)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.group.is_none() && self.own.is_empty()
    }

    /// The value of an attribute; empty if it has none.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().rfind(|attribute| attribute.key() == key).map(Attribute::value)
    }

    /// Adds a whole group.
    pub fn add_group(&mut self, number: u32, group: Arc<[Attribute]>) {
        match self.is_empty() {
            true => self.group = Some((number, group)),
            false => group.iter().for_each(|attribute| self.set(attribute.clone())),
        }
    }

    /// Adds an attribute, in place of any with its name.
    pub fn set(&mut self, attribute: Attribute) {
        if !self.iter().any(|present| *present == attribute) {
            self.remove(attribute.key());
            self.own.push(attribute);
        }
    }

    /// Removes an attribute, and says whether it was there.
    pub fn remove(&mut self, key: &str) -> bool {
        let has_key = |attribute: &Attribute| attribute.key() == key;
        if let Some((_, group)) = self.group.take_if(|(_, group)| group.iter().any(has_key)) {
            self.own.splice(0..0, group.iter().cloned());
        }
        self.own.extract_if(.., |attribute| has_key(attribute)).count() > 0
    }

    pub(crate) fn from_stock(ctx: &Context, stock: &LlvmAttributesAttr) -> Self {
        let convert = |(key, value): (&str, &LlvmAttrValue)| match value {
            LlvmAttrValue::Unit => Attribute::Known(key.into(), None),
            LlvmAttrValue::Int(bits) if key == "memory" => {
                Attribute::Known(key.into(), Some(memory_effects(*bits).into()))
            }
            LlvmAttrValue::Int(_) if key == "uwtable" => Attribute::Known(key.into(), None),
            LlvmAttrValue::Int(number) => {
                Attribute::Known(key.into(), Some(number.to_string().into()))
            }
            LlvmAttrValue::Type(ty) => Attribute::Known(key.into(), Some(ty.spelling(ctx).into())),
            LlvmAttrValue::Str(value) => Attribute::String(key.into(), value.as_str().into()),
        };
        Self { group: None, own: stock.iter().map(convert).collect() }
    }
}

/// Stock attributes hold two bits for each kind of memory, read below write. Their union is safe.
fn memory_effects(bits: u64) -> &'static str {
    const READS: u64 = 0x5555_5555_5555_5555;
    match (bits & READS != 0, bits & !READS != 0) {
        (false, false) => "none",
        (true, false) => "read",
        (false, true) => "write",
        (true, true) => "readwrite",
    }
}

impl Printable for Attributes {
    fn fmt(&self, _: &Context, _: &State, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(Attribute::to_string)).finish()
    }
}

impl Parsable for Attributes {
    type Arg = ();
    type Parsed = Self;

    fn parse<'a>(stream: &mut StateStream<'a>, _: ()) -> ParseResult<'a, Self> {
        let attribute = Text::parser(()).map(|spelling| Attribute::from_spelling(&spelling));
        let list = delimited_list_parser('[', ']', ',', attribute);
        list.map(|own| Self { group: None, own }).parse_stream(stream).into()
    }
}

/// The attributes of a parameter or an argument.
#[format("$words opt($ty, delimiters(`(`, `)`))")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Param {
    /// As LLVM writes them. If one takes a type, as `byval` does, it is last and stands alone.
    pub words: Text,
    /// The type that the last word takes.
    pub ty: Option<TypeHandle>,
}

impl Param {
    /// Whether there is an attribute with this name.
    pub fn has(&self, name: &str) -> bool {
        self.words.split([' ', '(']).any(|word| word == name)
    }

    /// The type of `byval`, `byref`, `sret` or `elementtype`, whichever is named.
    pub fn type_of(&self, name: &str) -> Option<TypeHandle> {
        self.ty.filter(|_| self.words.rsplit(' ').next() == Some(name))
    }

    /// The number of `align 4` or `dereferenceable(8)`.
    pub fn number(&self, name: &str) -> Option<u64> {
        self.words.split([' ', '(', ')']).skip_while(|word| *word != name).nth(1)?.parse().ok()
    }
}

/// What LLVM says of a function or a call, beyond its type.
#[pliron_attr(
    name = "llx.signature",
    format = "`<` $convention ` ` $result ` (` vec($params, CharSpace(`,`)) `) ` $attributes `>`",
    verifier = "succ"
)]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The calling convention's keyword; empty for C's.
    pub convention: Text,
    /// The attributes of the result.
    pub result: Text,
    /// The attributes of the parameters. Those at the end may be left out.
    pub params: Vec<Param>,
    /// The attributes of the function or call itself.
    pub attributes: Attributes,
}

outlined!(Signature);

impl Signature {
    /// The attributes of one parameter.
    pub fn param(&self, index: usize) -> Param {
        self.params.get(index).cloned().unwrap_or_default()
    }
}
