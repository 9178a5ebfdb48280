//! Metadata. Nodes stay text until someone asks, since most are debug information that no pass reads.

use std::{collections::BTreeMap, fmt, ops::Range};

use pliron::{
    combine::Parser,
    context::Context,
    derive::pliron_attr,
    irfmt::parsers::{delimited_list_parser, spaced},
    parsable::{Parsable, ParseResult, StateStream},
    printable::{Printable, State},
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Text, text};

const MODULE_FLAGS: &str = "llvm.module.flags";

/// The number of the node in an instruction's `!dbg`.
#[pliron_attr(name = "llx.dbg", format = "$0", verifier = "succ")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DebugLocationAttr(pub u32);

outlined!(DebugLocationAttr);

/// A metadata node or operand. `Display` gives LLVM's text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Md {
    /// `!7`, a node of the module's [`Metadata`].
    Ref(u32),
    /// `null`.
    Null,
    /// `!"text"`.
    String(Text),
    /// `i32 5`: a width and a value.
    Int(u32, i64),
    /// `!{...}`. One that stands in an attachment needs no entry in the module.
    Tuple(Vec<Md>),
    /// Any other operand or node, such as `!DILocation(...)`, as LLVM writes it.
    Other(Text),
}

/// Splits at the commas that are outside all brackets and strings.
fn split_list(inside: &str) -> Vec<&str> {
    let (mut parts, mut start, mut depth, mut in_string) = (Vec::new(), 0, 0i64, false);
    for (at, byte) in inside.bytes().enumerate() {
        match byte {
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'(' | b'{' | b'[' | b'<' => depth += 1,
            b')' | b'}' | b']' | b'>' => depth -= 1,
            b',' if depth == 0 => {
                parts.push(inside[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.extend(Some(inside[start..].trim()).filter(|last| !last.is_empty()));
    parts
}

impl Md {
    /// Tuples nested deeper than this stay text.
    const DEPTH: u32 = 8;

    /// Reads the text that `Display` and the `.ll` reader produce. `distinct` is passed over.
    pub fn parse(text: &str) -> Self {
        Self::parse_within(text.strip_prefix("distinct ").unwrap_or(text), Self::DEPTH)
    }

    fn parse_within(text: &str, depth: u32) -> Self {
        let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        let int = || {
            let (bits, value) = text.strip_prefix('i')?.split_once(' ')?;
            let value = value.parse::<i64>().ok().or(value.parse::<bool>().ok().map(i64::from))?;
            Some(Self::Int(bits.parse().ok()?, value))
        };
        if text == "null" {
            Self::Null
        } else if let Some(number) = text.strip_prefix('!').and_then(|digits| digits.parse().ok()) {
            Self::Ref(number)
        } else if let Some(inside) = between("!\"", '"').or_else(|| between("\"", '"')) {
            Self::String(Text::from_bytes(&text::unescape(inside.as_bytes())))
        } else if let Some(inside) = between("!{", '}').filter(|_| depth > 0) {
            Self::Tuple(
                split_list(inside)
                    .into_iter()
                    .map(|part| Self::parse_within(part, depth - 1))
                    .collect(),
            )
        } else {
            int().unwrap_or_else(|| Self::Other(text.into()))
        }
    }

    /// The operands of a tuple; none for anything else.
    pub fn operands(&self) -> &[Md] {
        match self {
            Self::Tuple(operands) => operands,
            _ => &[],
        }
    }

    /// The value of an integer, or of a field such as `line: 3`.
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(_, value) => Some(*value),
            Self::Other(text) => text.parse().ok(),
            _ => None,
        }
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// A field of a node such as `!DILocation(line: 3)`.
    pub fn field(&self, name: &str) -> Option<Md> {
        let Self::Other(text) = self else { return None };
        let inside = text.split_once('(')?.1.strip_suffix(')')?;
        let value =
            |field: &'_ str| Some(Self::parse(field.strip_prefix(name)?.strip_prefix(':')?.trim()));
        split_list(inside).into_iter().find_map(value)
    }
}

impl fmt::Display for Md {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ref(number) => write!(f, "!{number}"),
            Self::Null => f.write_str("null"),
            Self::String(string) => write!(f, "!{}", text::quoted(string)),
            Self::Int(1, value) => write!(f, "i1 {}", *value != 0),
            Self::Int(bits, value) => write!(f, "i{bits} {value}"),
            Self::Tuple(operands) => {
                let operands: Vec<_> = operands.iter().map(Md::to_string).collect();
                write!(f, "!{{{}}}", operands.join(", "))
            }
            Self::Other(text) => f.write_str(text),
        }
    }
}

/// The metadata on one op: kinds such as `tbaa`, each with a node.
#[pliron_attr(name = "llx.metadata", verifier = "succ")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attachments(SmallVec<[(Text, Md); 1]>);

outlined!(Attachments);

impl Attachments {
    /// The kinds and their nodes, in order. A global may repeat a kind.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Md)> {
        self.0.iter().map(|(kind, node)| (&**kind, node))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The node of one kind.
    pub fn get(&self, kind: &str) -> Option<&Md> {
        self.iter().find(|entry| entry.0 == kind).map(|entry| entry.1)
    }

    /// Adds an entry, even if its kind is there already.
    pub fn push(&mut self, kind: Text, node: Md) {
        self.0.push((kind, node));
    }

    /// Sets the node of one kind.
    pub fn set(&mut self, kind: &str, node: Md) {
        match self.0.iter_mut().find(|entry| *entry.0 == *kind) {
            Some(entry) => entry.1 = node,
            None => self.push(kind.into(), node),
        }
    }

    /// Keeps the kinds that pass the test.
    pub fn retain(&mut self, mut keep: impl FnMut(&str) -> bool) {
        self.0.retain(|(kind, _)| keep(kind));
    }
}

impl FromIterator<(Text, Md)> for Attachments {
    fn from_iter<I: IntoIterator<Item = (Text, Md)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl Printable for Attachments {
    fn fmt(&self, _: &Context, _: &State, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries: Vec<_> =
            self.iter().map(|(kind, node)| format!("{kind:?} {:?}", node.to_string())).collect();
        write!(f, "[{}]", entries.join(", "))
    }
}

impl Parsable for Attachments {
    type Arg = ();
    type Parsed = Self;

    fn parse<'a>(stream: &mut StateStream<'a>, _: ()) -> ParseResult<'a, Self> {
        let entry = (spaced(Text::parser(())), Text::parser(()).map(|node| Md::parse(&node)));
        delimited_list_parser('[', ']', ',', entry).map(Self::from_iter).parse_stream(stream).into()
    }
}

/// The numbered and named nodes of a module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata {
    text: String,
    /// In the order they were defined.
    nodes: Vec<(u32, Range<usize>)>,
    /// The place in `nodes` of each node whose number is not its place.
    displaced: FxHashMap<u32, usize>,
    next_number: u32,
    named: Vec<(Text, Vec<Md>)>,
}

impl Metadata {
    /// The text after `!number = `.
    pub fn text(&self, number: u32) -> Option<&str> {
        let in_place = self.nodes.get(number as usize).filter(|node| node.0 == number);
        let node = in_place.or_else(|| Some(&self.nodes[*self.displaced.get(&number)?]))?;
        Some(&self.text[node.1.clone()])
    }

    /// The node that a reference names, with its operands left as references. Anything else is
    /// returned as it is.
    pub fn resolve(&self, node: &Md) -> Md {
        match node {
            Md::Ref(number) => self.text(*number).map_or(Md::Null, Md::parse),
            _ => node.clone(),
        }
    }

    /// The integers of a tuple such as `!{i32 64, i32 1, i32 1}`.
    pub fn integers(&self, node: &Md) -> Option<Vec<i64>> {
        self.resolve(node).operands().iter().map(Md::as_int).collect()
    }

    /// Every node's number and text.
    pub fn nodes(&self) -> impl Iterator<Item = (u32, &str)> {
        self.nodes.iter().map(|(number, range)| (*number, &self.text[range.clone()]))
    }

    /// Defines a node by its text. Returns false if the number is taken.
    pub fn define(&mut self, number: u32, text: &str) -> bool {
        if self.text(number).is_some() {
            return false;
        }
        if number as usize != self.nodes.len() {
            self.displaced.insert(number, self.nodes.len());
        }
        self.nodes.push((number, self.text.len()..self.text.len() + text.len()));
        self.text.push_str(text);
        self.next_number = self.next_number.max(number.saturating_add(1));
        true
    }

    /// Adds a tuple, and returns a reference to it.
    pub fn add(&mut self, operands: Vec<Md>) -> Md {
        let number = self.next_number;
        self.define(number, &Md::Tuple(operands).to_string());
        Md::Ref(number)
    }

    /// Adds a distinct tuple that starts with itself, as alias scopes and their domains do.
    pub fn add_distinct(&mut self, mut operands: Vec<Md>) -> Md {
        let number = self.next_number;
        operands.insert(0, Md::Ref(number));
        self.define(number, &format!("distinct {}", Md::Tuple(operands)));
        Md::Ref(number)
    }

    /// The lists such as `!llvm.module.flags`.
    pub fn named(&self) -> &[(Text, Vec<Md>)] {
        &self.named
    }

    /// Appends to a named list.
    pub fn extend_named(&mut self, name: Text, nodes: Vec<Md>) {
        match self.named.iter_mut().find(|list| list.0 == name) {
            Some(list) => list.1.extend(nodes),
            None => self.named.push((name, nodes)),
        }
    }

    /// The key and the value of each entry of `!llvm.module.flags`.
    pub fn module_flags(&self) -> impl Iterator<Item = (Text, Md)> {
        let lists = self.named.iter().filter(|list| &*list.0 == MODULE_FLAGS);
        lists.flat_map(|list| &list.1).filter_map(|flag| match self.resolve(flag).operands() {
            [_, Md::String(key), value] => Some((key.clone(), value.clone())),
            _ => None,
        })
    }

    /// The value of an entry of `!llvm.module.flags`.
    pub fn module_flag(&self, name: &str) -> Option<Md> {
        self.module_flags().find(|flag| &*flag.0 == name).map(|flag| flag.1)
    }

    /// Adds flags on which linked modules must agree, in place of any with their keys.
    pub fn set_module_flags(&mut self, flags: BTreeMap<String, Md>) {
        const ERROR_IF_DIFFERENT: Md = Md::Int(32, 1);
        let mut named = std::mem::take(&mut self.named);
        for (_, list) in named.iter_mut().filter(|list| &*list.0 == MODULE_FLAGS) {
            list.retain(|flag| {
                let flag = self.resolve(flag);
                let key = flag.operands().get(1).and_then(Md::as_str);
                key.is_none_or(|key| !flags.contains_key(key))
            });
        }
        self.named = named;
        for (key, value) in flags {
            let flag = self.add(vec![ERROR_IF_DIFFERENT, Md::String(key.as_str().into()), value]);
            self.extend_named(MODULE_FLAGS.into(), vec![flag]);
        }
    }

    /// The place in the user's own source that an op's debug location names.
    /// For code that was inlined from another file, such as `atomicAdd`, that is the call.
    pub fn user_position(
        &self,
        debug_location: &pliron::attribute::AttrObj,
    ) -> Option<(Text, u32, u32)> {
        let DebugLocationAttr(node) = debug_location.downcast_ref()?;
        const MOST_FRAMES: usize = 64;
        let caller = |node: &u32| match self.resolve(&Md::Ref(*node)).field("inlinedAt")? {
            Md::Ref(call) => Some(call),
            _ => None,
        };
        let frames = std::iter::successors(Some(*node), caller).take(MOST_FRAMES);
        let places: Vec<_> = frames.filter_map(|frame| self.source_position(frame)).collect();
        let own_file = &places.last()?.0;
        places.iter().find(|(file, line, _)| file == own_file && *line > 0).cloned()
    }

    /// The file, line and column that a `!dbg` node gives.
    pub fn source_position(&self, location: u32) -> Option<(Text, u32, u32)> {
        let location = self.resolve(&Md::Ref(location));
        let number =
            |name| location.field(name).and_then(|field| field.as_int()).unwrap_or(0) as u32;
        let scope = self.resolve(&location.field("scope")?);
        let file = self.resolve(&scope.field("file")?).field("filename")?;
        Some((file.as_str()?.into(), number("line"), number("column")))
    }
}
