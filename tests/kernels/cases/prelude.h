#pragma OPENCL FP_CONTRACT OFF

#define INPUT_WORDS 4096
#define OUTPUT_WORDS 16
#define MAX_GROUP 256

/* `limit` is about three quarters of the work-items. */
#define KERNEL kernel void test(global uint *out, global const uint *in, global uint *counters, uint limit)

#define ITEMS ((uint)(get_global_size(0) * get_global_size(1) * get_global_size(2)))
#define GROUP ((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)))
#define GID ((uint)get_global_linear_id())
#define LID ((uint)get_local_linear_id())

/* One of the work-item's own words of output. */
#define OUT(word) out[(word) * ITEMS + GID]
#define IN(index) in[(index) % INPUT_WORDS]

static uint fields(global const uint *record) { return record[2] * 3 + record[0] ^ record[1]; }

__attribute__((convergent)) ulong __clr_active_mask(void);
__attribute__((convergent)) ulong __clr_ballot(ulong members, uint predicate);
__attribute__((convergent)) uint __clr_shuffle(ulong members, uint value, uint lane);

static uint ballot(uint predicate) { return __clr_ballot(__clr_active_mask(), predicate); }

/* Zero where the lane is not active. */
static uint shuffled(uint value, uint lane) {
    ulong active = __clr_active_mask();
    return __clr_shuffle(active, value, lane) * (active >> lane % 32 & 1);
}
