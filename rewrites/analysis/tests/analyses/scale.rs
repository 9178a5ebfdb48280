//! Shapes on which a search for each branch takes quadratic time.

use crate::Analysed;

const SIZE: usize = 3000;

fn kernel(body: impl Iterator<Item = String>, end: &str) -> Analysed {
    Analysed::new(&format!(
        "define amdgpu_kernel void @k(i1 %uniform) {{
        entry:
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %varying = trunc i32 %id to i1
          br label %b0
        {}
        {end}
        }}",
        body.collect::<String>()
    ))
}

/// A uniform merge, which only a search that gave up would call divergent.
const UNIFORM_MERGE: &str = "
    br i1 %uniform, label %side, label %merge
  side:
    br label %merge
  merge:
    %u.merged = phi i32 [ 0, %end ], [ 1, %side ]
    ret void";

#[test]
fn many_early_exits_are_analysed_exactly() {
    let steps = (0..SIZE).map(|i| format!("b{i}: br i1 %varying, label %end, label %b{}\n", i + 1));
    kernel(steps, &format!("b{SIZE}: br label %end\nend: {UNIFORM_MERGE}")).check_names();
}

#[test]
fn deep_loops_are_analysed_exactly() {
    let level = |i: usize| {
        let (before, after) = i
            .checked_sub(1)
            .map_or(("entry".into(), "end".into()), |i| (format!("b{i}"), format!("latch{i}")));
        format!(
            "b{i}: %u.count{i} = phi i32 [ 0, %{before} ], [ %u.next{i}, %latch{i} ]
              br label %b{inner}
            latch{i}: %u.next{i} = add i32 %u.count{i}, 1
              %d.late{i} = add i32 %u.next{inner}, 1
              br i1 %varying, label %b{i}, label %{after}\n",
            inner = i + 1
        )
    };
    let innermost = format!(
        "b{SIZE}: %u.next{SIZE} = zext i1 %uniform to i32\nbr i1 %varying, label %b{SIZE}, label %latch{}",
        SIZE - 1
    );
    kernel((0..SIZE).map(level), &format!("{innermost}\nend: {UNIFORM_MERGE}")).check_names();
}

/// Each branch has a join at every later rung, so there are quadratically many.
#[test]
fn a_ladder_ends_the_search_and_every_merge_counts_as_a_join() {
    let rung = |i: usize| {
        format!(
            "b{i}: br i1 %varying, label %rung{i}, label %b{next}
            rung{next}: %d.rung{i} = phi i32 [ 0, %rung{i} ], [ 1, %b{next} ]
              br label %rung{after}\n",
            next = i + 1,
            after = i + 2
        )
    };
    let ends = format!(
        "rung0: br label %rung1\nb{SIZE}: br label %rung{SIZE}\nrung{}: br label %end",
        SIZE + 1
    );
    kernel((0..SIZE).map(rung), &format!("{ends}\nend: {}", UNIFORM_MERGE.replace("%u.", "%d.")))
        .check_names();
}
