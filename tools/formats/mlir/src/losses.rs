//! The facts that MLIR cannot hold, counted so that each kind is reported once.

use std::collections::BTreeMap;

use pliron::location::Location;

/// Each kind of dropped fact, with its first place and its count.
#[derive(Default)]
pub(crate) struct Losses(BTreeMap<String, (Location, usize)>);

impl Losses {
    pub fn add(&mut self, what: String, location: &Location) {
        self.0.entry(what).or_insert_with(|| (location.clone(), 0)).1 += 1;
    }

    pub fn notes(self) -> impl Iterator<Item = (Location, &'static str, String)> {
        self.0.into_iter().map(|(what, (location, count))| {
            let places = if count == 1 { "1 place".into() } else { format!("{count} places") };
            (location, "mlir", format!("MLIR cannot hold {what}: dropped in {places}"))
        })
    }
}
