pub fn accumulation_patterns<'a>(_: &pliron::context::Context, _: &crate::Subject, _: crate::Options) -> wavefold_rewrite::PatternSet<'a> { todo!() }
