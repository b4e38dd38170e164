/* The functions that only move halves, which are those for ushort. The library may pun types. */
#include "half/half.h"

#define LOAD(N, space)                                                \
    BUILTIN ushort##N vload##N(size_t, const space ushort *);         \
    BUILTIN half##N vload##N(size_t offset, const space half *p) {    \
        return as_half##N(vload##N(offset, (const space ushort *)p)); \
    }

#define LOAD_AND_STORE(N, space)                                      \
    LOAD(N, space)                                                    \
    BUILTIN void vstore##N(ushort##N, size_t, space ushort *);        \
    BUILTIN void vstore##N(half##N x, size_t offset, space half *p) { \
        vstore##N(as_ushort##N(x), offset, (space ushort *)p);        \
    }

EACH_WIDTH(LOAD, constant)
EACH_WIDTH(LOAD_AND_STORE, global)
EACH_WIDTH(LOAD_AND_STORE, local)
EACH_WIDTH(LOAD_AND_STORE, private)

#define COPY(N, to_space, from_space)                                                                         \
    BUILTIN event_t async_work_group_strided_copy(to_space ushort##N *, const from_space ushort##N *, size_t, \
                                                  size_t, event_t);                                           \
    BUILTIN event_t async_work_group_strided_copy(to_space half##N *to, const from_space half##N *from,       \
                                                  size_t count, size_t stride, event_t event) {               \
        return async_work_group_strided_copy((to_space ushort##N *)to, (const from_space ushort##N *)from,    \
                                             count, stride, event);                                           \
    }                                                                                                         \
    BUILTIN event_t async_work_group_copy(to_space half##N *to, const from_space half##N *from,               \
                                          size_t count, event_t event) {                                      \
        return async_work_group_strided_copy(to, from, count, 1, event);                                      \
    }

EACH_SIZE(COPY, local, global)
EACH_SIZE(COPY, global, local)

#define PREFETCH(N, T)                                  \
    BUILTIN void prefetch(const global T##N *, size_t); \
    BUILTIN void prefetch(const global half##N *p, size_t count) { prefetch((const global T##N *)p, count); }
EACH_SIZE(PREFETCH, ushort)

#define SHUFFLE(M, N)                                                                                         \
    BUILTIN ushort##N shuffle(ushort##M, ushort##N);                                                          \
    BUILTIN ushort##N shuffle2(ushort##M, ushort##M, ushort##N);                                              \
    BUILTIN half##N shuffle(half##M x, ushort##N mask) { return as_half##N(shuffle(as_ushort##M(x), mask)); } \
    BUILTIN half##N shuffle2(half##M x, half##M y, ushort##N mask) {                                          \
        return as_half##N(shuffle2(as_ushort##M(x), as_ushort##M(y), mask));                                  \
    }
#define SHUFFLES(M) SHUFFLE(M, 2) SHUFFLE(M, 4) SHUFFLE(M, 8) SHUFFLE(M, 16)
SHUFFLES(2) SHUFFLES(4) SHUFFLES(8) SHUFFLES(16)
