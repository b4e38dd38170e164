// Follows clang's own header in every program. Clang's null handles are casts that its code
// generator cannot make for the portable target.
#ifdef CLK_NULL_EVENT
#undef CLK_NULL_EVENT
#undef CLK_NULL_QUEUE
#undef CLK_NULL_RESERVE_ID
#define __CLR_HANDLE(type, bits) (((union { size_t __bits; type __handle; }){bits}).__handle)
#define CLK_NULL_EVENT __CLR_HANDLE(clk_event_t, __SIZE_MAX__)
#define CLK_NULL_QUEUE __CLR_HANDLE(queue_t, 0)
#define CLK_NULL_RESERVE_ID __CLR_HANDLE(reserve_id_t, __SIZE_MAX__)
#endif
