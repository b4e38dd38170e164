//! Chooses the size of a work-group when the application leaves it open.

use rocclr::{DeviceInfo, DeviceKind};

/// Enough work-items to hide the cost of starting a group, and few enough to share a GPU's
/// compute unit with other groups.
const PREFERRED_ITEMS: usize = 256;

/// Several groups for each compute unit even out the differences between groups.
const GROUPS_PER_UNIT: usize = 4;

/// A size of at most `limit` work-items that divides `global`, which has no zero. Rows are whole
/// waves where possible, so that neighbouring lanes touch neighbouring memory.
pub fn choose(global: [usize; 3], limit: u32, device: &DeviceInfo) -> [u32; 3] {
    let (limit, wave) = (limit as usize, device.wave_size as usize);
    let items = global
        .iter()
        .fold(1, |total: usize, &size| total.saturating_mul(size));
    let share = items / (GROUPS_PER_UNIT * device.compute_units.max(1) as usize);
    // With a square, the CPU can lay lanes along whichever side is contiguous in memory.
    let is_tiled = |side: &usize| {
        side * side <= share.min(limit) && global[..2].iter().all(|size| size.is_multiple_of(*side))
    };
    if let (DeviceKind::Cpu, Some(side)) =
        (device.kind, [wave, wave / 2].into_iter().find(is_tiled))
    {
        return [side as u32, side as u32, 1];
    }
    let wanted = share.clamp(wave, PREFERRED_ITEMS).min(limit);
    let divisors = |d: usize, most: usize| {
        (1..=most.min(device.max_group_dims[d] as usize))
            .filter(move |&size| global[d].is_multiple_of(size))
    };
    let others = |group: &[usize; 3], d: usize| group.iter().product::<usize>() / group[d];

    // A device may count fewer groups in some dimension than the range has work-items there.
    let mut group = [1; 3];
    for d in 0..3 {
        let countable = |size: &usize| global[d] / size <= device.max_group_counts[d] as usize;
        group[d] = divisors(d, limit / others(&group, d))
            .find(countable)
            .unwrap_or(1);
    }
    for d in 0..3 {
        let sizes = divisors(d, wanted / others(&group, d)).filter(|&size| size >= group[d]);
        let best = sizes.max_by_key(|&size| (d == 0 && size.is_multiple_of(wave), size));
        group[d] = best.unwrap_or(group[d]);
    }
    // With only large prime factors left, a large group is better than mostly empty waves.
    for d in 0..3 {
        if 2 * group.iter().product::<usize>() <= wave {
            let larger = divisors(d, limit / others(&group, d)).find(|&size| size > group[d]);
            group[d] = larger.unwrap_or(group[d]);
        }
    }
    group.map(|size| size as u32)
}

/// Like [`choose`], for a kernel whose last groups may be partial. They are, if the range has no
/// divisor that fills half a wave.
pub fn choose_freely(global: [usize; 3], limit: u32, device: &DeviceInfo) -> [u32; 3] {
    let (dividing, wave) = (choose(global, limit, device), device.wave_size);
    if 2 * dividing.iter().product::<u32>() > wave || global[0] <= wave as usize {
        return dividing;
    }
    let padded = global[0].checked_next_multiple_of(PREFERRED_ITEMS);
    let mut group = choose(
        [padded.unwrap_or(global[0]), global[1], global[2]],
        limit,
        device,
    );
    group[0] = global[0].min(group[0] as usize) as u32;
    group
}

#[cfg(test)]
mod tests {
    use super::*;

    fn device(compute_units: u32) -> DeviceInfo {
        DeviceInfo {
            kind: DeviceKind::Cuda,
            compute_units,
            wave_size: 32,
            max_group_dims: [1024, 1024, 64],
            max_group_counts: [i32::MAX as u32, 65535, 65535],
            ..DeviceInfo::default()
        }
    }

    #[test]
    fn usual_ranges_get_whole_waves_and_work_for_every_unit() {
        for (global, expected) in [
            ([1 << 20, 1, 1], [256, 1, 1]),
            ([1_000_000, 1, 1], [160, 1, 1]),
            ([2048, 1, 1], [64, 1, 1]),
            ([64, 1, 1], [32, 1, 1]),
            ([64, 4096, 1], [64, 4, 1]),
            ([1, 1 << 16, 1], [1, 256, 1]),
            ([521, 1, 1], [521, 1, 1]),
            ([10007, 1, 1], [1, 1, 1]),
            ([1024, 1 << 17, 1], [64, 4, 1]),
        ] {
            assert_eq!(choose(global, 1024, &device(8)), expected, "{global:?}");
        }
    }

    #[test]
    fn the_cpu_gets_squares_where_they_fit() {
        let cpu = DeviceInfo {
            kind: DeviceKind::Cpu,
            ..device(2)
        };
        for (global, limit, expected) in [
            ([1024, 768, 1], 1024, [32, 32, 1]),
            ([1024, 768, 1], 512, [16, 16, 1]),
            ([1024, 48, 3], 1024, [16, 16, 1]),
            ([1024, 100, 1], 1024, [256, 1, 1]),
            ([32, 32, 1], 1024, [32, 4, 1]),
        ] {
            assert_eq!(choose(global, limit, &cpu), expected, "{global:?}");
        }
    }

    #[test]
    fn partial_groups_are_chosen_only_for_awkward_ranges() {
        assert_eq!(choose_freely([10007, 1, 1], 1024, &device(8)), [256, 1, 1]);
        assert_eq!(
            choose_freely([1_000_000, 1, 1], 1024, &device(8)),
            [160, 1, 1]
        );
        assert_eq!(choose_freely([7, 1, 1], 1024, &device(8)), [7, 1, 1]);
    }

    #[test]
    fn the_choice_is_always_a_legal_size() {
        let sizes = [1, 2, 7, 30, 96, 521, 1000, 4096];
        for n in 0..sizes.len().pow(3) {
            let global = [n % 8, n / 8 % 8, n / 64].map(|index| sizes[index]);
            for limit in [1, 48, 1024] {
                let group = choose(global, limit, &device(2));
                assert!(
                    group.iter().product::<u32>() <= limit && group[2] <= 64,
                    "{global:?}"
                );
                assert!(
                    (0..3).all(|d| global[d] % group[d] as usize == 0),
                    "{global:?}"
                );
            }
        }
    }
}
