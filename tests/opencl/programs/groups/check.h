/* A kernel that checks itself leaves, for each work-item, 1 or the negated line of a failed check. */
#define KERNEL(name, ...) kernel void name(global int *verdicts, ##__VA_ARGS__)
#define BEGIN int verdict = 1
#define CHECK(...) verdict = (__VA_ARGS__) ? verdict : -__LINE__
#define END verdicts[get_global_linear_id()] = verdict
