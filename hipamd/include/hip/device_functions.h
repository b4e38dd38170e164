/* Programs include this by name; hip_runtime.h holds the whole device language. */
#pragma once

#include <hip/hip_runtime.h>
