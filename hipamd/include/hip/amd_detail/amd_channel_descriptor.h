/* Programs written for ROCm include this by name. */
#include <hip/channel_descriptor.h>
