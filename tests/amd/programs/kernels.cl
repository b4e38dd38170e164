// The kernels of driver.c. Each takes the same arguments, and runs in work-groups of 64.

static uint id(void) { return __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x(); }

kernel void count(global uint *data, uint n) { data[id()] = id() * n; }

kernel void trap(global uint *data, uint n) { __builtin_trap(); }

kernel void spin(global volatile uint *data, uint n) {
    while (data[0] != n) {}
}

kernel void spill(global uint *data, uint n) {
    volatile uint own[100];
    for (uint i = 0; i < 100; i++) own[i] = id() + i;
    __builtin_amdgcn_s_barrier();
    data[id()] = own[(id() + n) % 100];
}
