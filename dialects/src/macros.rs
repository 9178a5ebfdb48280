//! Shorthands for defining ops and attributes.

use pliron::{
    combine::{Parser, between, many, satisfy, token},
    input_error,
    parsable::{IntoParseResult, ParseResult, StateStream, StreamLocation},
};

/// An op's name and documentation, for the generated reference.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OpDoc {
    /// The name in the text form.
    pub name: &'static str,
    /// Its rustdoc.
    pub doc: &'static str,
}

/// Defines ops in pliron's canonical syntax, and lists them in `OPS` and `each_op!`.
macro_rules! define_ops {
    ($($(#[doc = $doc:literal])+ $name:ident = $id:literal $([$($interface:ident),*])?;)+) => {
        $(
            $(#[doc = $doc])+
            #[pliron::derive::pliron_op(name = $id, format $(, interfaces = [$($interface),*])?)]
            pub struct $name;
        )+

        /// Calls a macro with the module's name and its ops.
        macro_rules! each_op {
            ($apply:ident, $module:ident) => { $apply!($module: $($name),+); };
        }
        pub(crate) use each_op;

        /// The ops of this module.
        #[doc(hidden)]
        pub const OPS: &[$crate::OpDoc] =
            &[$($crate::OpDoc { name: $id, doc: concat!($($doc, "\n"),+) }),+];
    };
}

/// Defines an enum whose variants have a keyword each.
macro_rules! keyword_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $(#[doc = concat!("`", $word, "`.")] $variant,)+ }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The word in the text form.
            pub const fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }

            /// The variant with this word.
            pub fn from_keyword(word: &str) -> Option<Self> {
                match word { $($word => Some(Self::$variant),)+ _ => None }
            }
        }

        impl $crate::macros::Words for $name {
            fn to_words(&self) -> Vec<String> {
                vec![self.keyword().into()]
            }

            fn from_words(words: &[&str]) -> Option<Self> {
                match words { [word] => Self::from_keyword(word), _ => None }
            }
        }
    };
}

/// A text form made of words, such as `<add seq_cst align=4>`.
pub(crate) trait Words: Sized {
    fn to_words(&self) -> Vec<String>;
    fn from_words(words: &[&str]) -> Option<Self>;
}

pub(crate) fn parse_words<'a, T: Words>(stream: &mut StateStream<'a>) -> ParseResult<'a, T> {
    let location = stream.loc();
    let mut inside = between(token('<'), token('>'), many(satisfy(|c| c != '>')));
    let (text, _): (String, _) = inside.parse_stream(stream).into_result()?;
    let words: Vec<_> = text.split_whitespace().collect();
    T::from_words(&words)
        .ok_or_else(|| input_error!(location, "`<{}>` is not valid here", text))
        .into_parse_result()
}

/// Prints and parses attributes through their [`Words`].
macro_rules! words_syntax {
    ($($name:ty),+) => {$(
        impl pliron::printable::Printable for $name {
            fn fmt(
                &self,
                _: &pliron::context::Context,
                _: &pliron::printable::State,
                f: &mut std::fmt::Formatter<'_>,
            ) -> std::fmt::Result {
                write!(f, "<{}>", $crate::macros::Words::to_words(self).join(" "))
            }
        }

        impl pliron::parsable::Parsable for $name {
            type Arg = ();
            type Parsed = Self;

            fn parse<'a>(
                stream: &mut pliron::parsable::StateStream<'a>,
                _: (),
            ) -> pliron::parsable::ParseResult<'a, Self> {
                $crate::macros::parse_words(stream)
            }
        }
    )+};
}

/// Marks attributes that ride on stock ops: only outlined ones survive their print and parse.
macro_rules! outlined {
    ($($name:ident),+) => {$(
        #[pliron::derive::attr_interface_impl]
        impl pliron::builtin::attr_interfaces::OutlinedAttr for $name {}
    )+};
}
