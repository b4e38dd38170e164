/* Programs written for ROCm include this by name. */
#include <hip/detail/microscaling.h>
