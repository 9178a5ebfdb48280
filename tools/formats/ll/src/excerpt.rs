//! Some of a module's symbols as a module of their own, which is later linked with the rest.
//!
//! The text must be the writer's: symbols stand together, and each metadata node has one line.

use memchr::{memchr_iter, memmem};
use pliron_llvm::attributes::LinkageAttr;
use rustc_hash::FxHashSet;
use wavefold_dialects::{ModuleInfo, SymbolId, SymbolKind};

use crate::{
    source::Source,
    syntax::{Kind, Mark, Tokens, keywords, spelling::push_metadata},
};

/// How several excerpts can use one symbol, with the code that they would have in the whole module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// Each has a copy. Of a function, that holds only while nothing takes its address.
    Copied,
    /// One defines the variable, and the others borrow it.
    Lent,
    /// They cannot.
    Pinned,
}

/// The numbers after each `!`. One in a string only keeps a node too many.
fn mentioned_nodes(text: &[u8]) -> impl Iterator<Item = u32> {
    memchr_iter(b'!', text).filter_map(|at| {
        let digits = text[at + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        str::from_utf8(&text[at + 1..][..digits]).ok()?.parse().ok()
    })
}

/// The number of the node that a line defines.
fn defined_node(line: &str) -> Option<u32> {
    line.strip_prefix('!')?.split_once(' ')?.0.parse().ok()
}

/// A variable's definition as one that is known here, and made elsewhere.
fn push_borrowed(out: &mut Vec<u8>, text: &[u8]) {
    let mut tokens = Tokens::new(text, Mark::START);
    (0..2).for_each(|_| tokens.advance());
    out.extend(&text[..tokens.next.offset as usize]);
    out.extend(b"available_externally ");
    tokens.eat_with(keywords::linkage);
    let mut copied = tokens.next.offset as usize;
    while tokens.next.kind != Kind::End {
        let token = tokens.take();
        if token.kind == Kind::Symbol(b',') && tokens.at_word("comdat") {
            out.extend(&text[copied..token.offset as usize]);
            copied = tokens.next.offset as usize + "comdat".len();
        }
    }
    out.extend(&text[copied..]);
}

impl Source {
    /// Whether the module has nothing that must see all its symbols, or that may stand only once.
    pub fn has_excerpts(&self, info: &ModuleInfo) -> bool {
        // The linker keeps one comdat of a name, so all its members would have to stay together.
        let shares_comdats = memmem::find(self.bytes(), b" comdat($").is_some();
        let prints = info.metadata.named().iter().any(|(name, _)| &**name == "llvm.printf.fmts");
        info.header.asm.is_empty() && !shares_comdats && !prints
    }

    /// What the linkage of a symbol allows.
    pub fn sharing(&self, info: &ModuleInfo, id: SymbolId) -> Sharing {
        use LinkageAttr::*;
        let (symbol, mut tokens) =
            (&info[id], Tokens::new(&self.bytes()[self.span(id)], Mark::START));
        tokens.advance();
        tokens.eat(b'=');
        let linkage = tokens.eat_with(keywords::linkage).unwrap_or(ExternalLinkage);
        let is_alike_everywhere = matches!(linkage, LinkOnceODRLinkage | WeakODRLinkage);
        match symbol.kind {
            // LDS takes no room in an object file.
            _ if !symbol.is_definition || symbol.is_lds_variable() => Sharing::Copied,
            _ if linkage == AvailableExternallyLinkage => Sharing::Copied,
            SymbolKind::Function if symbol.convention.is_entry() => Sharing::Pinned,
            SymbolKind::Function if symbol.is_local || is_alike_everywhere => Sharing::Copied,
            SymbolKind::Variable if symbol.is_local => {
                let prefix = tokens.global_prefix().unwrap_or_default();
                let _ = tokens.address_space(&info.layout);
                // The table of LDS addresses is only ever read.
                let has_no_identity = prefix.split(' ').any(|word| word == "unnamed_addr")
                    || symbol.name.as_text().is_some_and(|name| name.starts_with("llvm.amdgcn."));
                let is_copied = has_no_identity && tokens.at_word("constant");
                if is_copied { Sharing::Copied } else { Sharing::Pinned }
            }
            SymbolKind::Variable
                if (linkage == ExternalLinkage || is_alike_everywhere)
                    && symbol.references.addresses.is_empty() =>
            {
                Sharing::Lent
            }
            _ => Sharing::Pinned,
        }
    }

    /// A module of `members`, which must hold whatever they name. Those for which
    /// `is_borrowed` holds are [`Sharing::Lent`] by another excerpt. All declarations of intrinsics
    /// come too, and the metadata that is reached.
    pub fn excerpt(
        &self,
        info: &ModuleInfo,
        members: &[SymbolId],
        is_borrowed: impl Fn(SymbolId) -> bool,
    ) -> Vec<u8> {
        let (bytes, items) = (self.bytes(), &self.index.symbols);
        let start = items.first().map_or(0, |item| item.start.offset as usize);
        let end = items.last().map_or(0, |item| item.end as usize);
        let mut out = bytes[..start].to_vec();
        let present: FxHashSet<_> = members.iter().copied().collect();
        for (id, symbol) in info.symbols() {
            let is_intrinsic = symbol.kind == SymbolKind::Function
                && symbol.name.as_text().is_some_and(|name| name.starts_with("llvm."));
            match present.contains(&id) {
                true if is_borrowed(id) => push_borrowed(&mut out, &bytes[self.span(id)]),
                false if !is_intrinsic => {}
                _ => out.extend(&bytes[self.span(id)]),
            }
        }

        let tail = String::from_utf8_lossy(&bytes[end..]);
        let roots = tail.lines().filter(|line| defined_node(line).is_none());
        let mut due: Vec<_> =
            roots.map(str::as_bytes).chain([&out[..]]).flat_map(mentioned_nodes).collect();
        let mut reached = FxHashSet::default();
        while let Some(node) = due.pop() {
            if reached.insert(node) {
                due.extend(mentioned_nodes(info.metadata.text(node).unwrap_or("").as_bytes()));
            }
        }
        let mut kept = String::new();
        for line in tail.split_inclusive('\n') {
            if defined_node(line).is_none_or(|node| reached.contains(&node)) {
                push_metadata(&mut kept, line, |name| {
                    info.find(name).is_some_and(|id| !present.contains(&id))
                });
            }
        }
        out.extend(kept.as_bytes());
        out
    }
}
