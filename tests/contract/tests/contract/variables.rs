//! Program-scope variables.

use clr_test_contract::{Rig, compile, line, on_each_device};
use rocclr::{Address, Error, Operation, Program, Transfer};
use std::sync::Arc;

const COUNTER: &str = "
    global int counter = 40;
    global int *global where = &counter;
    global long zeros[100];
    kernel void bump(void) { static global int step = 1; *where += step++; }
    kernel void peek(global int *out) { *out = counter + zeros[99]; }";

fn bump_and_peek(rig: &Rig, program: &Arc<Program>) -> i32 {
    let out = rig.zeros::<i32>(1);
    rig.send(rig.launch(&program.kernel("bump").unwrap(), line(1, 1), &[]));
    rig.send(rig.launch(&program.kernel("peek").unwrap(), line(1, 1), &[out.arg()]));
    rig.finish();
    out.read()[0]
}

#[test]
fn the_kernels_of_a_program_share_them_and_other_programs_do_not() {
    on_each_device(|rig| {
        let (one, other) = (compile(COUNTER), compile(COUNTER));
        assert_eq!(bump_and_peek(rig, &one), 41);
        assert_eq!(bump_and_peek(rig, &one), 43);
        assert_eq!(bump_and_peek(rig, &other), 41);
    });
}

#[test]
fn the_host_reads_and_writes_them() {
    on_each_device(|rig| {
        let program = compile(COUNTER);
        let (counter, size) = program.variable(rig.device, "counter").unwrap();
        assert_eq!(size, 4);
        let mut value = 1000;
        let host = &raw mut value as Address;
        rig.send(Operation::Copy(Transfer::linear(host, counter, size, true)));
        assert_eq!(bump_and_peek(rig, &program), 1001);
        rig.send(Operation::Copy(Transfer::linear(counter, host, size, true)));
        rig.finish();
        assert_eq!(value, 1001);
        let unknown = program.variable(rig.device, "absent");
        assert_eq!(unknown, Err(Error::NoSuchSymbol("absent".into())));
    });
}

#[test]
fn constant_tables_of_any_size_are_read_by_index_and_by_pointer() {
    let text = "
        constant short small[4] = {2, 3, 5, 7};
        constant int passed[2] = {10, 20};
        constant int large[20000] = {[0] = 100, [19999] = 200};
        __attribute__((noinline)) int second(constant int *table) { return table[1]; }
        kernel void look(global int *out, constant int *other) {
            size_t i = get_global_id(0);
            out[i] = small[i] + second(i & 1 ? passed : other) + large[i == 3 ? 19999 : i];
        }";
    on_each_device(|rig| {
        let (out, other) = (rig.zeros::<i32>(4), rig.array(&[0, 50]));
        rig.run(text, line(1, 4), &[out.arg(), other.arg()]);
        assert_eq!(out.read(), [152, 23, 55, 227]);
    });
}
