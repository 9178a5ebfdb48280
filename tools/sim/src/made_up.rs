//! Inputs for a kernel that came with none.
//!
//! A [`plan`] holds the choices. The [`search`] runs one plan after another: it mends what a run
//! shows to be lacking, and [`steering`] proposes values that may pass the branches it stopped at.

mod filling;
mod plan;
mod progress;
mod search;
mod steering;

use wavefold_dialects::Module;
use wavefold_dialects::prelude::*;

use self::filling::Filling;
use self::search::Search;
use crate::fault::Error;
use crate::launch::Launch;

/// One of the launches that [`Launch::make_up_launches`] gives.
#[derive(Clone)]
#[non_exhaustive]
pub struct MadeUp<'a> {
    /// The launch, which gives undefined results as such.
    pub launch: Launch<'a>,
    /// How it differs from the first, such as "buffers of rising numbers". Empty for that one.
    pub description: String,
    /// Whether it only has other numbers in its buffers. It has not been run, and may fault.
    pub is_refilled: bool,
}

impl<'a> Launch<'a> {
    /// Fills in the grid, dynamic LDS and arguments where none were given, so that the kernel runs
    /// without a fault and, if it can, leaves defined results and reaches its atomics and shuffles.
    ///
    /// # Errors
    /// The first attempt's, if none succeeds.
    pub fn make_up_inputs(&self, ctx: &Context, module: &Module) -> Result<Self, Error> {
        Ok(self.make_up_launches(ctx, module)?.swap_remove(0).launch)
    }

    /// That launch, then others that reach what it misses, and then the first with other contents
    /// in its buffers. A launch that has arguments is given back alone.
    ///
    /// # Errors
    /// As for [`make_up_inputs`](Self::make_up_inputs).
    pub fn make_up_launches(
        &self,
        ctx: &Context,
        module: &Module,
    ) -> Result<Vec<MadeUp<'a>>, Error> {
        let made_up =
            |launch, description, is_refilled| MadeUp { launch, description, is_refilled };
        if !self.arguments.is_empty() {
            return Ok(vec![made_up(self.clone(), String::new(), false)]);
        }
        let mut search = Search::new(self, ctx, module)?;
        let found = search.run()?;
        let (first, sums) = (&found[0].plan, found[0].sums);
        let launches = found.iter().map(|other| {
            made_up(search.launch(&other.plan), other.plan.difference_from(first), false)
        });
        // A sum that the kernel reads could turn its rounding into any difference.
        let rounding = (sums.addends > 0 && !sums.is_read).then_some(Filling::Rounding);
        let fillings = Filling::FURTHER.into_iter().chain(rounding).filter(|_| first.has_numbers());
        let refilled = fillings.map(|filling| {
            // The first launch has shown how workgroups get along, and one takes half the time.
            let plan = first.with(|plan| (plan.filling, plan.groups) = (filling, [1; 3]));
            made_up(search.launch(&plan), format!("buffers of {}", filling.description()), true)
        });
        Ok(launches.chain(refilled).collect())
    }
}
