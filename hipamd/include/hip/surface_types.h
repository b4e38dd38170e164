/* Surfaces: arrays that kernels read and write without sampling. */
#pragma once
/* Programs test for this, as they test for the guard of CUDA's header. */
#define HIP_INCLUDE_HIP_SURFACE_TYPES_H

#include <hip/driver_types.h>

typedef struct __hip_surface* hipSurfaceObject_t;

typedef struct surfaceReference {
    hipSurfaceObject_t surfaceObject;
} surfaceReference;

/* What an access outside the array does. */
typedef enum hipSurfaceBoundaryMode {
    hipBoundaryModeZero = 0,
    hipBoundaryModeTrap = 1,
    hipBoundaryModeClamp = 2
} hipSurfaceBoundaryMode;
