/* The HIP runtime API, for C and C++. */
#pragma once
/* Programs test for this, as they test for the guard of CUDA's header. */
#define HIP_INCLUDE_HIP_HIP_RUNTIME_API_H

#include <string.h>

#include <hip/api/array.h>
#include <hip/api/copy.h>
#include <hip/api/device.h>
#include <hip/api/graph.h>
#include <hip/api/interop.h>
#include <hip/api/kernel.h>
#include <hip/api/memory.h>
#include <hip/api/module.h>
#include <hip/api/stream.h>
#include <hip/api/texture.h>
#include <hip/hip_version.h>
