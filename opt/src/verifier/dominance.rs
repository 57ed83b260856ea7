//! Dominator trees, by Lengauer and Tarjan's algorithm in its simple form and without recursion.

use smallvec::SmallVec;

const NONE: usize = usize::MAX;

/// A reachable node. Its links are indices in depth-first order.
struct Node {
    original: usize,
    parent: usize,
    predecessors: SmallVec<usize, 2>,
    semidominator: usize,
    dominator: usize,
    /// The forest of finished nodes, and the one with the least semidominator on the way up.
    ancestor: usize,
    best: usize,
    /// First the nodes that this one semidominates, and in the end those that it dominates.
    dependents: SmallVec<usize, 2>,
}

/// The nodes that node 0 reaches, in preorder of the dominator tree, each with its depth there.
pub fn tree<I: DoubleEndedIterator<Item = usize>>(
    count: usize,
    successors: impl Fn(usize) -> I,
) -> Vec<(usize, usize)> {
    let mut nodes = depth_first(count, successors);
    let mut path = Vec::new();
    for node in (1..nodes.len()).rev() {
        for predecessor in std::mem::take(&mut nodes[node].predecessors) {
            let best = evaluate(&mut nodes, predecessor, &mut path);
            nodes[node].semidominator = nodes[node].semidominator.min(nodes[best].semidominator);
        }
        let Node {
            semidominator,
            parent,
            ..
        } = nodes[node];
        nodes[semidominator].dependents.push(node);
        nodes[node].ancestor = parent;
        for waiting in std::mem::take(&mut nodes[parent].dependents) {
            let best = evaluate(&mut nodes, waiting, &mut path);
            let is_deferred = nodes[best].semidominator < nodes[waiting].semidominator;
            nodes[waiting].dominator = if is_deferred { best } else { parent };
        }
    }
    for node in 1..nodes.len() {
        let Node {
            mut dominator,
            semidominator,
            ..
        } = nodes[node];
        if dominator != semidominator {
            dominator = nodes[dominator].dominator;
        }
        nodes[node].dominator = dominator;
        nodes[dominator].dependents.push(node);
    }
    let (mut preorder, mut stack) = (Vec::with_capacity(nodes.len()), vec![(0, 0)]);
    while let Some((node, depth)) = stack.pop() {
        preorder.push((nodes[node].original, depth));
        stack.extend(
            nodes[node]
                .dependents
                .iter()
                .rev()
                .map(|&child| (child, depth + 1)),
        );
    }
    preorder
}

fn depth_first<I: DoubleEndedIterator<Item = usize>>(
    count: usize,
    successors: impl Fn(usize) -> I,
) -> Vec<Node> {
    let (mut nodes, mut numbers) = (Vec::<Node>::with_capacity(count), vec![NONE; count]);
    let mut edges = vec![(0, 0)];
    while let Some((from, original)) = edges.pop() {
        if numbers[original] == NONE {
            let number = nodes.len();
            numbers[original] = number;
            nodes.push(Node {
                original,
                parent: from,
                predecessors: SmallVec::new(),
                semidominator: number,
                dominator: 0,
                ancestor: NONE,
                best: number,
                dependents: SmallVec::new(),
            });
            edges.extend(
                successors(original)
                    .rev()
                    .map(|successor| (number, successor)),
            );
        }
        nodes[numbers[original]].predecessors.push(from);
    }
    nodes
}

/// The node with the least semidominator from `start` up to, but without, its root in the forest.
fn evaluate(nodes: &mut [Node], start: usize, path: &mut Vec<usize>) -> usize {
    let mut node = start;
    while nodes[node].ancestor != NONE && nodes[nodes[node].ancestor].ancestor != NONE {
        path.push(node);
        node = nodes[node].ancestor;
    }
    while let Some(node) = path.pop() {
        let Node { ancestor, best, .. } = nodes[nodes[node].ancestor];
        if nodes[best].semidominator < nodes[nodes[node].best].semidominator {
            nodes[node].best = best;
        }
        nodes[node].ancestor = ancestor;
    }
    nodes[start].best
}

#[cfg(test)]
mod tests {
    /// Which nodes node 0 reaches without passing through `removed`.
    fn reached(graph: &[Vec<usize>], removed: Option<usize>) -> Vec<bool> {
        let (mut seen, mut stack) = (vec![false; graph.len()], vec![0]);
        while let Some(node) = stack.pop() {
            if Some(node) != removed && !std::mem::replace(&mut seen[node], true) {
                stack.extend(&graph[node]);
            }
        }
        seen
    }

    #[test]
    fn ancestors_are_the_nodes_on_every_path_from_the_entry() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let count = rng.usize(1..16);
            let edges = |_| (0..rng.usize(..4)).map(|_| rng.usize(..count)).collect();
            let graph: Vec<Vec<usize>> = (0..count).map(edges).collect();
            let tree = super::tree(count, |node| graph[node].iter().copied());
            assert_eq!(
                tree.len(),
                reached(&graph, None).iter().filter(|&&seen| seen).count()
            );
            let mut ancestors = Vec::new();
            for (node, depth) in tree {
                ancestors.truncate(depth);
                ancestors.push(node);
                for other in 0..count {
                    let dominates = !reached(&graph, Some(other))[node];
                    assert_eq!(ancestors.contains(&other), dominates, "{graph:?}");
                }
            }
        }
    }
}
