//! The facts that MLIR cannot hold, counted so that each kind is reported once.

use std::collections::BTreeMap;

use pliron::location::Location;
use wavefold_rewrite::Remarks;

/// Each kind of dropped fact, with its first place and its count.
#[derive(Default)]
pub(crate) struct Losses(BTreeMap<String, (Location, usize)>);

impl Losses {
    pub fn add(&mut self, what: String, location: &Location) {
        self.0.entry(what).or_insert_with(|| (location.clone(), 0)).1 += 1;
    }

    pub fn report(self, remarks: &mut Remarks) {
        for (what, (location, count)) in self.0 {
            let places = if count == 1 { "1 place".into() } else { format!("{count} places") };
            remarks.note(location, "mlir", format!("MLIR cannot hold {what}: dropped in {places}"));
        }
    }
}
