//! The metadata on instructions, as MLIR's attributes.

use std::rc::Rc;

use wavefold_dialects::{Attachments, Md};

use crate::{
    aliases::{Aliases, spell_bottom_up},
    syntax::{Entries, list, string},
    writer::{Nodes, Writer},
};

/// The kinds that an op has attributes for. Memory hints and `!mmra` go on any op.
pub(crate) type Kinds = &'static [&'static str];

pub(crate) const NONE: Kinds = &[];
pub(crate) const ALIASING: Kinds = &["alias.scope", "noalias", "tbaa"];
pub(crate) const ACCESS: Kinds = &["alias.scope", "noalias", "tbaa", "llvm.access.group"];
pub(crate) const STORE: Kinds =
    &["alias.scope", "noalias", "tbaa", "llvm.access.group", "nontemporal", "invariant.group"];
pub(crate) const LOAD: Kinds = &[
    "alias.scope",
    "noalias",
    "tbaa",
    "llvm.access.group",
    "nontemporal",
    "invariant.group",
    "invariant.load",
    "dereferenceable",
    "dereferenceable_or_null",
];
pub(crate) const BRANCH: Kinds = &["llvm.loop"];
pub(crate) const COND_BRANCH: Kinds = &["llvm.loop", "prof"];
pub(crate) const SWITCH: Kinds = &["prof"];

fn memory_hint(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "amdgpu.no.fine.grained.memory" => "rocdl.no_fine_grained_memory",
        "amdgpu.no.remote.memory" => "rocdl.no_remote_memory",
        "amdgpu.ignore.denormal.mode" => "rocdl.ignore_denormal_mode",
        "amdgpu.last.use" => "rocdl.last_use",
        _ => return None,
    })
}

/// The `id` and `description` of a scope or a domain, which starts with its name or with itself.
fn identity(aliases: &mut Aliases, first: &Md, description: Option<&Md>) -> String {
    let id = first.as_str().map_or_else(|| aliases.distinct(), string);
    match description.and_then(Md::as_str) {
        Some(description) => format!("id = {id}, description = {}", string(description)),
        None => format!("id = {id}"),
    }
}

impl Writer<'_> {
    /// The entries for the attachments. Those of other kinds than `kinds` are lost.
    pub fn metadata_entries(&mut self, attachments: &Attachments, kinds: Kinds) -> Entries {
        let mut entries = Vec::new();
        for (kind, node) in attachments.iter() {
            let entry = match memory_hint(kind) {
                Some(hint) => Some(hint.into()),
                None if kind == "mmra" || kinds.contains(&kind) => self.entry(kind, node),
                None => None,
            };
            let name = |entry: &str| entry.split(' ').next().map(String::from);
            match entry {
                Some(entry) if !entries.iter().any(|e: &String| name(e) == name(&entry)) => {
                    entries.push(entry);
                }
                _ => self.lose(format!("`!{kind}` metadata")),
            }
        }
        entries
    }

    fn entry(&mut self, kind: &str, node: &Md) -> Option<String> {
        let resolved = self.module.metadata.resolve(node);
        let operands = resolved.operands();
        Some(match kind {
            "nontemporal" => "nontemporal".into(),
            "invariant.load" => "invariant".into(),
            "invariant.group" => "invariantGroup".into(),
            "alias.scope" => format!("alias_scopes = [{}]", list(self.alias_scopes(node)?)),
            "noalias" => format!("noalias_scopes = [{}]", list(self.alias_scopes(node)?)),
            "tbaa" => format!("tbaa = [{}]", self.tbaa_tag(operands)?),
            "llvm.access.group" => {
                let groups =
                    if operands.is_empty() { std::slice::from_ref(node) } else { operands };
                format!(
                    "access_groups = [{}]",
                    list(groups.iter().map(|group| self.access_group(group)))
                )
            }
            "dereferenceable" | "dereferenceable_or_null" => format!(
                "dereferenceable = #llvm.dereferenceable<bytes = {}, mayBeNull = {}>",
                operands.first()?.as_int()?,
                kind.ends_with("null")
            ),
            "llvm.loop" => format!("loop_annotation = {}", self.loop_annotation(node)),
            "prof" if operands.first()?.as_str() == Some("branch_weights") => {
                let weights = operands.iter().filter_map(Md::as_int).map(|weight| weight as i32);
                format!("branch_weights = array<i32: {}>", list(weights))
            }
            "mmra" => {
                let is_one_tag = operands.first()?.as_str().is_some();
                let tags = if is_one_tag { std::slice::from_ref(node) } else { operands };
                let tags: Option<Vec<_>> = tags.iter().map(|tag| self.mmra_tag(tag)).collect();
                format!("llvm.mmra = [{}]", list(tags?))
            }
            _ => return None,
        })
    }

    fn mmra_tag(&self, tag: &Md) -> Option<String> {
        let tag = self.module.metadata.resolve(tag);
        let [Md::String(prefix), Md::String(suffix)] = tag.operands() else { return None };
        Some(format!("#llvm.mmra_tag<{}:{}>", string(prefix), string(suffix)))
    }

    pub fn access_group(&mut self, group: &Md) -> Rc<str> {
        let spelling = self.nodes.access_groups.entry(group.clone()).or_default();
        let define = || {
            let group = format!("#llvm.access_group<id = {}>", self.aliases.distinct());
            self.aliases.define("#access_group", group)
        };
        spelling.get_or_insert_with(define).clone()
    }

    /// The scopes in a list such as that of `!noalias`.
    pub fn alias_scopes(&mut self, scopes: &Md) -> Option<Vec<Rc<str>>> {
        let scopes = self.module.metadata.resolve(scopes);
        scopes.operands().iter().map(|scope| self.alias_scope(scope)).collect()
    }

    fn alias_scope(&mut self, scope: &Md) -> Option<Rc<str>> {
        let (metadata, aliases) = (&self.module.metadata, &mut self.aliases);
        let Nodes { scopes, domains, .. } = &mut self.nodes;
        let define = || {
            let scope = metadata.resolve(scope);
            let [first, domain, rest @ ..] = scope.operands() else { return None };
            let define_domain = || {
                let domain = metadata.resolve(domain);
                let fields =
                    identity(aliases, domain.operands().first()?, domain.operands().get(1));
                Some(aliases.define("#domain", format!("#llvm.alias_scope_domain<{fields}>")))
            };
            let domain = domains.entry(domain.clone()).or_insert_with(define_domain).clone()?;
            let fields = identity(aliases, first, rest.first());
            Some(
                aliases.define("#scope", format!("#llvm.alias_scope<{fields}, domain = {domain}>")),
            )
        };
        scopes.entry(scope.clone()).or_insert_with(define).clone()
    }

    fn tbaa_tag(&mut self, tag: &[Md]) -> Option<Rc<str>> {
        let [base, access, Md::Int(_, offset), rest @ ..] = tag else { return None };
        let (base, access) = (self.type_descriptor(base)?, self.type_descriptor(access)?);
        if [&base, &access].iter().any(|alias| alias.starts_with("#tbaa_root")) {
            return None;
        }
        let constant = rest.first().and_then(Md::as_int) == Some(1);
        let fields = format!("base_type = {base}, access_type = {access}, offset = {offset}");
        Some(
            self.aliases
                .define("#tbaa", format!("#llvm.tbaa_tag<{fields}, constant = {constant}>")),
        )
    }

    /// A root is `!{name}`; any other node is `!{name, member, offset, member, offset...}`.
    fn type_descriptor(&mut self, node: &Md) -> Option<Rc<str>> {
        let metadata = &self.module.metadata;
        let members = |node: &Md| {
            metadata.resolve(node).operands().iter().skip(1).step_by(2).cloned().collect()
        };
        spell_bottom_up(&mut self.nodes.type_descriptors, node, members, |node, members| {
            let node = metadata.resolve(node);
            let name = string(node.operands().first()?.as_str()?);
            if members.is_empty() {
                return Some(
                    self.aliases.define("#tbaa_root", format!("#llvm.tbaa_root<id = {name}>")),
                );
            }
            let members = members.iter().enumerate().map(|(index, member)| {
                let offset = node.operands().get(2 * index + 2).and_then(Md::as_int);
                format!("<{member}, {}>", offset.unwrap_or(0))
            });
            let descriptor =
                format!("#llvm.tbaa_type_desc<id = {name}, members = {{{}}}>", list(members));
            Some(self.aliases.define("#tbaa_type", descriptor))
        })
    }
}
