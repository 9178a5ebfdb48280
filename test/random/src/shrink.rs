//! Making a failing kernel small.

use crate::kernel::{Kernel, Statement};

impl Kernel {
    /// Takes parts away for as long as `fails` still holds.
    pub fn shrink(mut self, mut fails: impl FnMut(&Self) -> bool) -> Self {
        while let Some(smaller) = self.simplifications().into_iter().find(&mut fails) {
            self = smaller;
        }
        self
    }

    /// Every kernel that is one step simpler.
    fn simplifications(&self) -> Vec<Self> {
        let mut simpler = Vec::new();
        if self.functions.len() > 1 {
            simpler.push(Self {
                functions: self.functions[..self.functions.len() - 1].to_vec(),
                ..self.clone()
            });
        }
        if self.other_kernels > 0 {
            simpler.push(Self { other_kernels: self.other_kernels - 1, ..self.clone() });
        }
        if self.groups > 1 {
            simpler.push(Self { groups: 1, ..self.clone() });
        }
        for (index, function) in self.functions.iter().enumerate() {
            for body in simpler_bodies(function) {
                let mut kernel = self.clone();
                kernel.functions[index] = body;
                simpler.push(kernel);
            }
        }
        let sizes = [2, 4, 32, 64].into_iter().filter(|&size| size < self.group_items());
        simpler.extend(sizes.map(|size| Self { group_size: [size, 1, 1], ..self.clone() }));
        simpler
    }
}

/// The list with one statement removed, replaced by one of its bodies, or simplified inside.
fn simpler_bodies(body: &[Statement]) -> Vec<Vec<Statement>> {
    let mut simpler = Vec::new();
    for (index, statement) in body.iter().enumerate() {
        let mut replace =
            |new: &[Statement]| simpler.push([&body[..index], new, &body[index + 1..]].concat());
        replace(&[]);
        for (which, inner) in statement.bodies.iter().enumerate() {
            replace(inner);
            for smaller in simpler_bodies(inner) {
                let mut statement = statement.clone();
                statement.bodies[which] = smaller;
                replace(&[statement]);
            }
        }
    }
    simpler
}
