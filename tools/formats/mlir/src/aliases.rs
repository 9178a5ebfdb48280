//! The attribute and type aliases above the module, which keep shared nodes from being repeated.

use std::{fmt::Write, hash::Hash, rc::Rc};

use rustc_hash::{FxHashMap, FxHashSet};

/// What has been spelled so far. `None` marks a node that MLIR cannot hold.
pub(crate) type Spellings<Node> = FxHashMap<Node, Option<Rc<str>>>;

/// The definitions, each after those that it names.
#[derive(Default)]
pub(crate) struct Aliases {
    pub text: String,
    names: FxHashMap<String, Rc<str>>,
    distinct: usize,
}

impl Aliases {
    /// The name of an alias for `value`. `stem` starts with `#` or `!`.
    pub fn define(&mut self, stem: &str, value: String) -> Rc<str> {
        let number = self.names.len();
        let name = self.names.entry(value).or_insert_with_key(|value| {
            _ = writeln!(self.text, "{stem}{number} = {value}");
            format!("{stem}{number}").into()
        });
        name.clone()
    }

    /// An attribute that equals no other.
    pub fn distinct(&mut self) -> String {
        self.distinct += 1;
        format!("distinct[{}]<>", self.distinct - 1)
    }
}

/// Spells `root` after everything that it `needs`, without recursion. `spell` gets the spellings
/// of a node's needs, in order. A node that needs itself, or a node with no spelling, has none.
pub(crate) fn spell_bottom_up<Node: Clone + Eq + Hash>(
    known: &mut Spellings<Node>,
    root: &Node,
    needs: impl Fn(&Node) -> Vec<Node>,
    mut spell: impl FnMut(&Node, &[Rc<str>]) -> Option<Rc<str>>,
) -> Option<Rc<str>> {
    if let Some(spelling) = known.get(root) {
        return spelling.clone();
    }
    let (mut stack, mut opened) = (vec![(root.clone(), None)], FxHashSet::default());
    while let Some((node, needed)) = stack.pop() {
        match needed {
            None if known.contains_key(&node) || !opened.insert(node.clone()) => {}
            None => {
                let needed = needs(&node);
                stack.push((node, Some(needed.clone())));
                stack.extend(needed.into_iter().rev().map(|need| (need, None)));
            }
            Some(needed) => {
                let parts: Option<Vec<_>> =
                    needed.iter().map(|need| known.get(need).cloned().flatten()).collect();
                let spelling = parts.and_then(|parts| spell(&node, &parts));
                known.insert(node, spelling);
            }
        }
    }
    known[root].clone()
}
