//! Small numbers for things that must differ only where they meet.

use rustc_hash::FxHashSet;

/// Gives each item the lowest color that no earlier item in any of its groups has.
///
/// `groups_of` lists each item's groups, which are numbered below `group_count`.
pub(crate) fn first_fit(groups_of: &[Vec<usize>], group_count: usize) -> Vec<u32> {
    let mut taken: FxHashSet<(usize, u32)> = FxHashSet::default();
    let mut lowest_free = vec![0; group_count];
    let color_of = |groups: &Vec<usize>| {
        let mut color = groups.iter().map(|&group| lowest_free[group]).max().unwrap_or(0);
        while groups.iter().any(|&group| taken.contains(&(group, color))) {
            color += 1;
        }
        for &group in groups {
            taken.insert((group, color));
            while taken.remove(&(group, lowest_free[group])) {
                lowest_free[group] += 1;
            }
        }
        color
    };
    groups_of.iter().map(color_of).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn items_share_a_color_only_if_they_share_no_group() {
        let groups = [vec![0], vec![0, 1], vec![1], vec![1], vec![2]];
        assert_eq!(super::first_fit(&groups, 3), [0, 1, 0, 2, 0]);
    }
}
