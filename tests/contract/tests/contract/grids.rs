//! The shapes of launches, and their limits.

use clr_test_contract::{Arg, compile, line, on_each_device};
use rocclr::{Error, Grid};

const POSITIONS: &str = "
    ulong position(uint d) {
        return get_global_id(d) << 40 | get_group_id(d) << 32 | get_local_id(d) << 24
            | get_num_groups(d) << 16 | get_local_size(d) << 8 | get_work_dim();
    }
    __attribute__((noinline)) ulong apart(uint d) { return position(d); }
    kernel void positions(global ulong *out) {
        out += get_global_linear_id() * 6;
        for (uint d = 0; d < 3; d++) out[d] = position(d), out[3 + d] = apart(d);
    }";

fn positions(grid: &Grid) -> Vec<u64> {
    let [counts, sizes] = [grid.group_count, grid.group_size].map(|dims| dims.map(u64::from));
    let [width, height, depth] = [0, 1, 2].map(|d| counts[d] * sizes[d]);
    let item = |index: u64| {
        let ids = [
            index % width,
            index / width % height,
            index / width / height,
        ];
        [0, 1, 2, 0, 1, 2].map(|d| {
            let own = (grid.offset[d] + ids[d]) << 40 | (ids[d] / sizes[d]) << 32;
            own | (ids[d] % sizes[d]) << 24
                | counts[d] << 16
                | sizes[d] << 8
                | u64::from(grid.dimensions)
        })
    };
    (0..width * height * depth).flat_map(item).collect()
}

#[test]
fn each_work_item_knows_its_position_in_called_functions_too() {
    let shifted = |offset, dimensions, grid| Grid {
        offset,
        dimensions,
        ..grid
    };
    let grids = [
        line(1, 1),
        shifted([1000, 0, 0], 1, line(7, 37)),
        shifted([0, 0, 0], 2, Grid::new([2, 3, 1], [32, 16, 1])),
        shifted([1, 2, 0], 2, Grid::new([2, 3, 1], [32, 16, 1])),
        shifted([5, 60, 700], 3, Grid::new([3, 2, 4], [5, 3, 2])),
    ];
    on_each_device(|rig| {
        for grid in grids {
            let expected = positions(&grid);
            let out = rig.zeros::<u64>(expected.len());
            rig.run(POSITIONS, grid, &[out.arg()]);
            assert!(out.read() == expected, "{grid:?}");
        }
    });
}

#[test]
fn grids_may_be_long_in_any_dimension() {
    let text = "kernel void count(global uint *out) {
        out[get_global_linear_id()] += get_num_groups(0) + 2 * get_num_groups(1) + 3 * get_num_groups(2);
    }";
    on_each_device(|rig| {
        for counts @ [x, y, z] in [[140_000, 1, 2], [2, 65_536, 1], [1, 2, 140_000]] {
            let out = rig.zeros::<u32>((x * y * z) as usize);
            rig.run(text, Grid::new(counts, [1; 3]), &[out.arg()]);
            let once = x + 2 * y + 3 * z;
            assert!(out.read().iter().all(|&value| value == once), "{counts:?}");
        }
    });
}

#[test]
fn ids_pass_32_bits() {
    let text = "kernel void ids(global ulong *out) { out[get_local_id(0)] = get_global_id(0); }";
    let first = (1 << 32) - 2;
    let grid = Grid {
        offset: [first, 0, 0],
        ..line(1, 4)
    };
    on_each_device(|rig| {
        let out = rig.zeros::<u64>(4);
        rig.run(text, grid, &[out.arg()]);
        assert!(out.read().into_iter().eq(first..first + 4));
    });
}

#[test]
fn the_largest_group_runs_a_kernel_that_wants_many_registers() {
    let text = r#"kernel void hungry(global uint *data, uint rounds) {
        uint v[100];
        _Pragma("unroll") for (int i = 0; i < 100; i++) v[i] = data[get_global_id(0)] + i;
        while (rounds--) _Pragma("unroll") for (int i = 0; i < 100; i++) v[i] += v[(i + 1) % 100];
        data[get_global_id(0)] = v[0];
    }"#;
    on_each_device(|rig| {
        let size = rig.device.info().max_group_size;
        let data = rig.array(&Vec::from_iter(0..size));
        rig.run(text, line(1, size), &[data.arg(), Arg::value(2u32)]);
        assert!(
            data.read()
                .into_iter()
                .eq((0..size).map(|item| 4 * item + 4))
        );
    });
}

#[test]
fn launches_beyond_the_limits_are_refused() {
    let program = compile(
        "kernel void any(local char *scratch) {}
        __attribute__((reqd_work_group_size(8, 2, 1))) kernel void fixed(void) {}",
    );
    let [any, fixed] = ["any", "fixed"].map(|name| program.kernel(name).unwrap());
    on_each_device(|rig| {
        let info = rig.device.info();
        let refusal = |grid, local| rig.try_launch(&any, grid, &[Arg::Local(local)]).err();
        let too_wide = refusal(line(1, info.max_group_size + 1), 1);
        assert!(matches!(too_wide, Some(Error::InvalidGroup(_))));
        let too_many = refusal(Grid::new([u32::MAX; 3], [1; 3]), 1);
        assert!(matches!(too_many, Some(Error::InvalidGrid(_))));
        let too_hungry = refusal(line(1, 1), info.local_memory_size as usize + 1);
        assert!(matches!(too_hungry, Some(Error::OutOfResources(_))));
        let other_size = rig.try_launch(&fixed, line(1, 16), &[]).err();
        assert!(matches!(other_size, Some(Error::InvalidGroup(_))));
        rig.send(rig.launch(&fixed, Grid::new([1; 3], [8, 2, 1]), &[]));
        rig.finish();
    });
}
