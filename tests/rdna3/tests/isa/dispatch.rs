//! Whole dispatches: ids, barriers, groups that wait for each other, and faults.

use clr_rdna3::{Access, Cause, Dispatch, Execution, Fault, Progress};

use crate::gpu::{Gpu, compile, kernel};

fn assemble(body: &str, lanes: u32) -> Vec<u8> {
    compile("k.s", &kernel("k", body, lanes, ""), lanes, "")
}

fn opencl(source: &str, lanes: u32, options: &str) -> Vec<u8> {
    let prelude = "#define ITEM __builtin_amdgcn_workitem_id_x()
        #define GROUP __builtin_amdgcn_workgroup_id_x()
        #define LOAD(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
        #define SYNC __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, \"workgroup\"), __builtin_amdgcn_s_barrier()\n";
    compile(
        "k.cl",
        &format!("{prelude}{source}"),
        lanes,
        &format!("-O2 -cl-std=CL2.0 {options}"),
    )
}

#[test]
fn every_item_of_a_ragged_grid_runs_once() {
    let source = "kernel void k(global ulong *out) {
        uint x = GROUP * 8 + ITEM;
        uint y = __builtin_amdgcn_workgroup_id_y() * 5 + __builtin_amdgcn_workitem_id_y();
        uint z = __builtin_amdgcn_workgroup_id_z() * 3 + __builtin_amdgcn_workitem_id_z();
        out[(z * 11 + y) * 19 + x] += (z * 11 + y) * 19 + x + 1;
    }";
    for lanes in [32, 64] {
        let gpu = Gpu::default();
        let out = gpu.buffer(&[0; 19 * 11 * 7]);
        let mut launch = gpu.launch(&opencl(source, lanes, ""), "k", 1, &[out]);
        (launch.grid_size, launch.workgroup_size) = ([19, 11, 7], [8, 5, 3]);
        assert_eq!(launch.wave_size(&gpu), Ok(lanes));
        gpu.run(launch).unwrap();
        assert!(gpu.read(out).into_iter().eq(1..=19 * 11 * 7));
    }
}

#[test]
fn groups_meet_at_barriers_and_keep_their_own_memory() {
    // The groups also wait for each other, so all are resident together.
    let source = "kernel void k(global ulong *out, global uint *arrived) {
        local uint sums[128];
        volatile uint own[4];
        sums[ITEM] = own[ITEM % 4] = GROUP * 128 + ITEM;
        if (ITEM == 0) for (__atomic_fetch_add(arrived, 1, __ATOMIC_SEQ_CST); LOAD(arrived) < 4;) {}
        for (uint step = 64; step; step /= 2) {
            SYNC;
            if (ITEM < step) sums[ITEM] += sums[ITEM + step];
        }
        SYNC;
        out[GROUP * 128 + ITEM] = sums[0] + own[ITEM % 4];
    }";
    for lanes in [32, 64] {
        let gpu = Gpu::default();
        let arguments = [gpu.buffer(&[0; 512]), gpu.buffer(&[0])];
        let mut launch = gpu.launch(&opencl(source, lanes, ""), "k", 128, &arguments);
        launch.grid_size[0] = 512;
        gpu.run(launch).unwrap();
        let expected = (0..512).map(|at| at + (at & !127..=at | 127).sum::<u64>());
        assert!(gpu.read(arguments[0]).into_iter().eq(expected));
    }
}

#[test]
fn atomics_add_up_however_llvm_combines_the_lanes() {
    let source = "kernel void k(global ulong *out, global uint *total) {
        if (ITEM % 3) out[ITEM] = __atomic_fetch_add(total, ITEM, __ATOMIC_RELAXED);
    }";
    for (lanes, strategy) in [(32, "DPP"), (64, "DPP"), (64, "Iterative")] {
        let options = format!("-mllvm -amdgpu-atomic-optimizer-strategy={strategy}");
        let gpu = Gpu::default();
        let arguments = [gpu.buffer(&[0; 200]), gpu.buffer(&[0])];
        gpu.run(gpu.launch(&opencl(source, lanes, &options), "k", 200, &arguments))
            .unwrap();
        let before = |at: u64| (0..at).filter(|item| item % 3 != 0).sum::<u64>();
        let expected = (0..200).map(|at| if at % 3 == 0 { 0 } else { before(at) });
        assert!(
            gpu.read(arguments[0]).into_iter().eq(expected),
            "{strategy} {lanes}"
        );
        assert_eq!(gpu.read(arguments[1]), [before(200)]);
    }
}

#[test]
fn matrices_multiply() {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global ulong *out) {
        half16 a, b;
        for (int k = 0; k < 16; k++) a[k] = ITEM % 16 + k, b[k] = ITEM % 16 * k % 7;
        float __attribute__((ext_vector_type(256 / LANES))) c = 1, d = PRODUCT(a, b, c);
        for (int at = 0; at < 256 / LANES; at++) out[at * LANES + ITEM] = d[at];
    }";
    for lanes in [32, 64] {
        let options =
            format!("-DLANES={lanes} -DPRODUCT=__builtin_amdgcn_wmma_f32_16x16x16_f16_w{lanes}");
        let gpu = Gpu::default();
        let out = gpu.buffer(&[0; 256]);
        gpu.run(gpu.launch(&opencl(source, lanes, &options), "k", lanes as u16, &[out]))
            .unwrap();
        let element = |at: u64| {
            1 + (0..16)
                .map(|k| (at / 16 + k) * (at % 16 * k % 7))
                .sum::<u64>()
        };
        assert!(gpu.read(out).into_iter().eq((0..256).map(element)));
    }
}

#[test]
fn both_sides_of_a_dual_instruction_read_before_they_write() {
    let body = "s_load_b64 s[8:9], s[0:1], 0; v_mov_b32 v2, 5; v_mov_b32 v3, 7
        v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2; global_store_b64 v0, v[2:3], s[8:9]";
    let gpu = Gpu::default();
    let out = gpu.buffer(&[0]);
    gpu.run(gpu.launch(&assemble(body, 32), "k", 1, &[out]))
        .unwrap();
    assert_eq!(gpu.read(out), [5 << 32 | 7]);
}

#[test]
fn a_sleeping_kernel_lets_the_host_answer() {
    let source = "kernel void k(global ulong *flag) {
        __builtin_amdgcn_s_sendmsg(1, 42);
        while (!LOAD(flag)) __builtin_amdgcn_s_sleep(1);
        for (ulong start = __builtin_amdgcn_s_sendmsg_rtnl(131); __builtin_amdgcn_s_sendmsg_rtnl(131) < start + 9;) ++*flag;
    }";
    let gpu = Gpu::default();
    let flag = gpu.buffer(&[0]);
    let launch = gpu.launch(&opencl(source, 32, ""), "k", 1, &[flag]);
    let mut execution = Execution::new(&launch, &gpu).unwrap();
    assert_eq!(execution.run(&gpu), Ok(Progress::Waiting));
    assert_eq!(*gpu.interrupts.borrow(), [42]);
    let answer = opencl("kernel void k(global ulong *flag) { *flag = 100; }", 32, "");
    gpu.run(gpu.launch(&answer, "k", 1, &[flag])).unwrap();
    assert_eq!(execution.run(&gpu), Ok(Progress::Done));
    assert_eq!(gpu.read(flag), [108]);
}

/// The fault of a wave that has 256 writable bytes at s[8:9], as many read-only ones at s[10:11],
/// 512 of local memory and 16 of private memory, and its lanes' offsets of 8 bytes in v1.
fn fault(body: &str) -> Fault {
    let gpu = Gpu::default();
    let arguments = [gpu.map(&[0; 256], true), gpu.map(&[0; 256], false)];
    let body = format!("s_load_b128 s[8:11], s[0:1], 0; v_lshlrev_b32 v1, 3, v0; {body}");
    let mut launch = gpu.launch(&assemble(&body, 32), "k", 32, &arguments);
    (launch.group_segment_size, launch.private_segment_size) = (512, 16);
    gpu.run(launch).expect_err(&body)
}

#[test]
fn a_fault_names_its_address_and_instruction() {
    let fault =
        fault("global_load_b64 v[2:3], v1, s[8:9]; global_load_b64 v[2:3], v1, s[8:9] offset:1");
    let cause = Cause::Memory {
        address: 0x1_0000_0100,
        access: Access::Read,
        mapped: false,
    };
    assert_eq!((fault.pc - fault.entry, &fault.cause), (20, &cause));
    assert!(
        fault
            .to_string()
            .ends_with("(kernel entry + 0x14) in work-group [0, 0, 0]")
    );
}

#[test]
fn faults_name_their_causes() {
    #[rustfmt::skip]
    let cases = [
        ("global_store_b8 v1, v0, s[10:11]", "write to read-only address 0x200000000"),
        ("global_atomic_add_u32 v1, v0, s[10:11]", "write to read-only address 0x200000000"),
        ("global_store_b8 v1, v0, s[8:9] offset:-1", "write to unmapped address 0xffffffff"),
        ("s_load_b128 s[12:15], s[8:9], 248", "read of unmapped address 0x100000100"),
        ("s_mov_b64 s[8:9], src_shared_base; global_load_u8 v2, v1, s[8:9]", "read of unmapped address 0x1000000000000"),
        ("s_mov_b64 s[8:9], 64; s_setpc_b64 s[8:9]", "instruction fetch from unmapped address 0x40"),
        ("global_atomic_add_u32 v1, v0, s[8:9] offset:2", "misaligned 4-byte atomic at 0x100000002"),
        ("ds_store_b32 v1, v0 offset:264", "4-byte write at offset 512 of 512 bytes of local memory"),
        ("scratch_load_b32 v2, v1, off", "4-byte read at offset 16 of 16 bytes of private memory"),
        ("s_trap 2", "s_trap 2"),
        ("v_mov_b32 v48, 0", "unknown instruction 7e600280 (v_mov_b32: v48 is beyond the kernel's 48 VGPRs)"),
        (".long 0xd7ff0000, 0", "unknown instruction d7ff0000 00000000 (VOP3 opcode 1023)"),
        ("image_load v0, v1, s[8:15] dmask:1 dim:1D", "unknown instruction f0000100 (images are not emulated)"),
    ];
    for (body, message) in cases {
        assert_eq!(fault(body).cause.to_string(), message);
    }
}

#[test]
fn launches_that_cannot_work_are_refused() {
    let gpu = Gpu::default();
    // What no wave reaches may be invalid.
    let good = gpu.launch(
        &assemble("s_cbranch_execnz 1; .long 0xffffffff", 32),
        "k",
        64,
        &[],
    );
    gpu.run(good).unwrap();
    type Change = fn(&mut Dispatch);
    let cases: [(Change, _); 5] = [
        (|launch| launch.kernel_object = 64, "unmapped address 0x50"),
        (|launch| launch.workgroup_size[1] = 17, "[64, 17, 1]"),
        (|launch| launch.workgroup_size[2] = 0, "[64, 1, 0]"),
        (|launch| launch.group_segment_size = 65537, "65537 bytes"),
        (
            |launch| launch.private_segment_size = 12,
            "2 waves need 512 bytes",
        ),
    ];
    for (change, message) in cases {
        let mut launch = good;
        change(&mut launch);
        let refusal = Execution::new(&launch, &gpu)
            .err()
            .expect(message)
            .to_string();
        assert!(refusal.contains(message), "{refusal}");
    }
}
