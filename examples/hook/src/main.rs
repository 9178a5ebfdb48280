//! Lowers the module, and prints what was done and the result.

use wavefold::{Target, foreign_remains, pliron::printable::Printable, prelude::*};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let ctx = &mut Context::new();
    let module = hook_example::build(ctx, 24);
    let mut pass = hook_example::pass(Target::new("gfx1100")?);
    pass.run_on(ctx, module)?;

    pass.remarks().for_each(|remark| eprintln!("{}: {}", remark.subject, remark.message));
    if let Some(foreign) = foreign_remains(ctx, module).first() {
        return Err(foreign.to_string().into());
    }
    println!("{}", module.get_operation().disp(ctx));
    Ok(())
}
