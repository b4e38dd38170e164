//! Positions in a launch, and barriers.

use rocclr::Grid;

use crate::kernels::{Checks, line};

#[test]
fn positions_in_every_dimension() {
    let grid = Grid {
        offset: [5, 1 << 33, 0],
        ..Grid::new([2, 3, 4], [5, 3, 2])
    };
    let mut checks = Checks::default();
    checks.add("get_work_dim()", |_| 3);
    let extent = |d: usize| u64::from(grid.group_count[d] * grid.group_size[d]);
    let position = move |item: usize, d| match d {
        0..3 => item as u64 / (0..d).map(extent).product::<u64>() % extent(d),
        _ => 0,
    };
    let size = |d| grid.group_size.get(d).map_or(1, |&size| u64::from(size));
    let count = |d| grid.group_count.get(d).map_or(1, |&count| u64::from(count));
    let offset = |d| grid.offset.get(d).copied().unwrap_or(0);
    // The last dimension differs between work-items, and is beyond the launch's for some.
    for (dimension, fixed) in [
        ("0", Some(0)),
        ("1", Some(1)),
        ("2", Some(2)),
        ("9", Some(9)),
        ("item % 5", None),
    ] {
        type ByItemAndDimension<'a> = &'a dyn Fn(usize, usize) -> u64;
        let functions: [(&str, ByItemAndDimension); 8] = [
            ("global_id", &|item, d| offset(d) + position(item, d)),
            ("local_id", &|item, d| position(item, d) % size(d)),
            ("group_id", &|item, d| position(item, d) / size(d)),
            ("global_size", &|_, d| size(d) * count(d)),
            ("local_size", &|_, d| size(d)),
            ("enqueued_local_size", &|_, d| size(d)),
            ("num_groups", &|_, d| count(d)),
            ("global_offset", &|_, d| offset(d)),
        ];
        for (name, function) in functions {
            let wanted = (0..720).map(|item| function(item, fixed.unwrap_or(item % 5)));
            let wanted: Vec<_> = wanted.collect();
            checks.add(format!("get_{name}({dimension})"), move |item| wanted[item]);
        }
    }
    checks.add("get_local_linear_id()", move |item| {
        let dimensions = (0..3).rev();
        dimensions.fold(0, |id, d| id * size(d) + position(item, d) % size(d))
    });
    checks.verify(grid, &[], "");
}

#[test]
fn barriers_order_a_group() {
    let mut checks = Checks::default();
    for (index, barrier) in [
        "mem_fence(CLK_GLOBAL_MEM_FENCE), barrier(CLK_LOCAL_MEM_FENCE)",
        "write_mem_fence(CLK_LOCAL_MEM_FENCE), work_group_barrier(CLK_LOCAL_MEM_FENCE)",
        "work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device)",
    ]
    .into_iter()
    .enumerate()
    {
        checks.add(
            format!("rows[{index}][item % 100] = item + {index}, {barrier}, rows[{index}][99 - item % 100]"),
            move |item| (item / 100 * 100 + 99 - item % 100 + index) as u64,
        );
    }
    checks.verify(line(5, 100), &[], "local int rows[3][100];\n");
}
