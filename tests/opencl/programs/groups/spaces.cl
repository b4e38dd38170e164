#include "check.h"

global int everywhere = 5;
global int *global nowhere = NULL;
int *global somewhere = &everywhere;

typedef struct { int numbers[4]; } Row;

/* A digit for each of the three named spaces that `p` is in. */
static int spaces_of(const int *p) { return 100 * !!to_global(p) + 10 * !!to_local(p) + !!to_private(p); }

KERNEL(tell_apart, local int *passed, Row row) {
    BEGIN;
    uint id = get_local_id(0);
    local int declared[2];
    int own[3] = {id, 7, 8};
    const int table[4] = {1, 2, 3, 4};
    CHECK(spaces_of(verdicts) == 100 && spaces_of(somewhere) == 100 && *somewhere == 5);
    CHECK(spaces_of(declared) == 10 && spaces_of(declared + 2) == 10 && spaces_of(passed + id) == 10);
    CHECK(spaces_of(own + id % 4) == 1);
    CHECK(spaces_of(table + id % 4) == 1);
    CHECK(spaces_of(row.numbers + id % 4) == 1 && row.numbers[id % 4] == id % 4);
    CHECK(spaces_of(nowhere) == 0);

    passed[id] = id;
    verdicts[get_global_id(0)] = id;
    int *choices[] = {own, passed + id, verdicts + get_global_id(0)};
    barrier(CLK_LOCAL_MEM_FENCE);
    int *chosen = choices[id % 3];
    CHECK(spaces_of(chosen) == (id % 3 == 0 ? 1 : id % 3 == 1 ? 10 : 100) && *chosen == id);
    CHECK(id % 3 != 1 || to_local(chosen) == passed + id);
    frexp(1024.0f, chosen);
    CHECK((id % 3 == 0 ? own[0] : id % 3 == 1 ? passed[id] : verdicts[get_global_id(0)]) == 11);
    END;
}

KERNEL(null_stays_null, local int *passed, Row row) {
    BEGIN;
    local int *volatile named = get_local_id(0) % 2 ? passed : NULL;
    int *volatile general = named;
    local int *volatile back = (local int *)general;
    CHECK((general != NULL) == get_local_id(0) % 2);
    CHECK((back != NULL) == get_local_id(0) % 2 && back == named);
    global int *no_global = NULL;
    local int *no_local = NULL;
    int *none = no_local, *some = passed;
    CHECK(none == no_global && none == no_local && some != no_global && some != verdicts);
    struct { local int *pointers[8]; } zeroed = {0};
    CHECK(zeroed.pointers[row.numbers[1]] == NULL);
    END;
}
