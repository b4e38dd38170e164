/* Arrays and mipmapped arrays. */
#pragma once

#include <hip/api/handles.h>
#include <hip/channel_descriptor.h>
#include <hip/driver_types.h>

#define hipArrayDefault 0x00
#define hipArrayLayered 0x01
#define hipArraySurfaceLoadStore 0x02
#define hipArrayCubemap 0x04
#define hipArrayTextureGather 0x08

__CLR_BEGIN_API

/* Sizes count elements, and are zero along an axis that the array lacks. Layers and faces count as depth. */
hipError_t hipMallocArray(hipArray_t* array, const hipChannelFormatDesc* channels, size_t width,
                          size_t height __CLR_OR(0), unsigned flags __CLR_OR(hipArrayDefault));
hipError_t hipMalloc3DArray(hipArray_t* array, const hipChannelFormatDesc* channels, hipExtent extent, unsigned flags);
hipError_t hipArrayCreate(hipArray_t* array, const HIP_ARRAY_DESCRIPTOR* description);
hipError_t hipArray3DCreate(hipArray_t* array, const HIP_ARRAY3D_DESCRIPTOR* description);
hipError_t hipFreeArray(hipArray_t array);
hipError_t hipArrayDestroy(hipArray_t array);

hipError_t hipGetChannelDesc(hipChannelFormatDesc* channels, hipArray_const_t array);
hipError_t hipArrayGetInfo(hipChannelFormatDesc* channels, hipExtent* extent, unsigned* flags, hipArray_t array);
hipError_t hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR* description, hipArray_t array);
hipError_t hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR* description, hipArray_t array);

/* A level is an array that lasts as long as its mipmapped array. */
hipError_t hipMallocMipmappedArray(hipMipmappedArray_t* mipmap, const hipChannelFormatDesc* channels, hipExtent extent,
                                   unsigned levels, unsigned flags __CLR_OR(0));
hipError_t hipMipmappedArrayCreate(hipMipmappedArray_t* mipmap, HIP_ARRAY3D_DESCRIPTOR* description, unsigned levels);
hipError_t hipFreeMipmappedArray(hipMipmappedArray_t mipmap);
hipError_t hipMipmappedArrayDestroy(hipMipmappedArray_t mipmap);
hipError_t hipGetMipmappedArrayLevel(hipArray_t* array, hipMipmappedArray_const_t mipmap, unsigned level);
hipError_t hipMipmappedArrayGetLevel(hipArray_t* array, hipMipmappedArray_t mipmap, unsigned level);

__CLR_END_API
