/* Programs written for ROCm include this by name. */
#include <hip/hip_math_constants.h>
