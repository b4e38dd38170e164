/* Registers objects of OpenGL. The calling thread's context must be current. */
#pragma once

#include <hip/api/interop.h>

typedef unsigned GLuint;
typedef unsigned GLenum;

typedef enum hipGLDeviceList {
    hipGLDeviceListAll = 1,
    hipGLDeviceListCurrentFrame = 2,
    hipGLDeviceListNextFrame = 3
} hipGLDeviceList;

__CLR_BEGIN_API

hipError_t hipGLGetDevices(unsigned* count, int* devices, unsigned room, hipGLDeviceList which);
hipError_t hipGraphicsGLRegisterBuffer(hipGraphicsResource** resource, GLuint buffer, unsigned flags);
hipError_t hipGraphicsGLRegisterImage(hipGraphicsResource** resource, GLuint image, GLenum target, unsigned flags);

__CLR_END_API
