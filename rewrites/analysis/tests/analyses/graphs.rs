//! Random control flow, as text.

use std::fmt::Write;

use fastrand::Rng;

/// By block: its successors. Block 0 has no predecessor, and reaches every block.
pub type Graph = Vec<Vec<usize>>;

pub fn random_graph(rng: &mut Rng) -> Graph {
    let count = rng.usize(3..12);
    let mut graph = vec![Vec::new(); count];
    for block in 1..count {
        graph[rng.usize(block.saturating_sub(2)..block)].push(block);
    }
    for _ in 0..rng.usize(1..count + 2) {
        let (from, to) = (rng.usize(..count - 1), rng.usize(1..count));
        if !graph[from].contains(&to) {
            graph[from].push(to);
        }
    }
    graph.iter_mut().for_each(|successors| rng.shuffle(successors));
    graph
}

/// The blocks at the end of a path of one edge or more from `start` that stays among `allowed`.
pub fn reached(graph: &Graph, start: usize, allowed: impl Fn(usize) -> bool) -> Vec<usize> {
    let (mut found, mut pending) = (Vec::new(), graph[start].clone());
    while let Some(block) = pending.pop() {
        if allowed(block) && !found.contains(&block) {
            found.push(block);
            pending.extend(&graph[block]);
        }
    }
    found
}

/// A kernel in which each block merges values, mixes in one of a dominator, and branches on the
/// result, on the first lane's copy of it, or on the lane's id too.
pub fn kernel(rng: &mut Rng, graph: &Graph) -> String {
    let dominates =
        |a, b| a == 0 || a == b || b != 0 && !reached(graph, 0, |block| block != a).contains(&b);
    let dominator = |rng: &mut Rng, block| {
        let dominators: Vec<_> =
            (0..graph.len()).filter(|other| dominates(*other, block)).collect();
        rng.choice(dominators).unwrap()
    };
    let mut text = String::from("define amdgpu_kernel void @k(i32 %p0) {\n");
    for (block, successors) in graph.iter().enumerate() {
        let incoming = (0..graph.len()).filter(|from| graph[*from].contains(&block)).map(|from| {
            match rng.u8(..5) {
                0 => format!("[ {}, %b{from} ]", rng.u8(..2)),
                1 => format!("[ %v{}, %b{from} ]", dominator(rng, from)),
                _ => format!("[ %v{from}, %b{from} ]"),
            }
        });
        let head = match block {
            0 => "%id = call i32 @llvm.amdgcn.workitem.id.x()".into(),
            _ => format!("%p{block} = phi i32 {}", incoming.collect::<Vec<_>>().join(", ")),
        };
        let choice = match rng.u8(..4) {
            0 => format!("mul i32 %v{block}, %id"),
            1 => format!("add i32 %v{block}, 0"),
            _ => format!("call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v{block})"),
        };
        let (factor, other) = (rng.i32(..) | 1, dominator(rng, block));
        writeln!(
            text,
            "b{block}:\n{head}\n%m{block} = mul i32 %p{block}, {factor}\n%v{block} = add i32 %m{block}, {factor}
            %use{block} = xor i32 %v{other}, 1\n%copy{block} = xor i32 %use{block}, 1
            %c{block} = {choice}\n%high{block} = lshr i32 %c{block}, 20"
        )
        .unwrap();
        match successors.split_first() {
            None => text.push_str("ret void\n"),
            Some((default, others)) => {
                let cases = others
                    .iter()
                    .enumerate()
                    .map(|(case, to)| format!("i32 {case}, label %b{to} "));
                let (ways, cases) = (successors.len(), cases.collect::<String>());
                writeln!(text, "%way{block} = urem i32 %high{block}, {ways}\nswitch i32 %way{block}, label %b{default} [ {cases}]").unwrap();
            }
        }
    }
    text + "}"
}
