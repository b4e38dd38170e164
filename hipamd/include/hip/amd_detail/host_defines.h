/* Programs written for ROCm include this by name. */
#include <hip/hip_common.h>
#ifdef __cplusplus
#include <hip/detail/traits.h>
#endif
