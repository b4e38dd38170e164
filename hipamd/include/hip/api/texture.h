/* Textures and surfaces. */
#pragma once

#include <hip/api/array.h>
#include <hip/api/handles.h>
#include <hip/surface_types.h>
#include <hip/texture_types.h>

__CLR_BEGIN_API

hipError_t hipDeviceGetTexture1DLinearMaxWidth(size_t* texels, const hipChannelFormatDesc* channels, int device);

hipError_t hipCreateTextureObject(hipTextureObject_t* object, const hipResourceDesc* resource,
                                  const hipTextureDesc* settings, const struct hipResourceViewDesc* view);
hipError_t hipDestroyTextureObject(hipTextureObject_t object);
hipError_t hipGetTextureObjectResourceDesc(hipResourceDesc* resource, hipTextureObject_t object);
hipError_t hipGetTextureObjectResourceViewDesc(struct hipResourceViewDesc* view, hipTextureObject_t object);
hipError_t hipGetTextureObjectTextureDesc(hipTextureDesc* settings, hipTextureObject_t object);

/* The same objects, with the driver API's descriptions. */
hipError_t hipTexObjectCreate(hipTextureObject_t* object, const HIP_RESOURCE_DESC* resource,
                              const HIP_TEXTURE_DESC* settings, const HIP_RESOURCE_VIEW_DESC* view);
hipError_t hipTexObjectDestroy(hipTextureObject_t object);
hipError_t hipTexObjectGetResourceDesc(HIP_RESOURCE_DESC* resource, hipTextureObject_t object);
hipError_t hipTexObjectGetResourceViewDesc(HIP_RESOURCE_VIEW_DESC* view, hipTextureObject_t object);
hipError_t hipTexObjectGetTextureDesc(HIP_TEXTURE_DESC* settings, hipTextureObject_t object);

hipError_t hipCreateSurfaceObject(hipSurfaceObject_t* object, const hipResourceDesc* resource);
hipError_t hipDestroySurfaceObject(hipSurfaceObject_t object);

hipError_t hipGetTextureReference(const textureReference** reference, const void* symbol);
hipError_t hipModuleGetTexRef(textureReference** reference, hipModule_t module, const char* name);

/* A size that reaches past the allocation means the rest of it. */
hipError_t hipBindTexture(size_t* offset, const textureReference* reference, const void* pointer,
                          const hipChannelFormatDesc* channels, size_t size __CLR_OR(UINT32_MAX));
hipError_t hipBindTexture2D(size_t* offset, const textureReference* reference, const void* pointer,
                            const hipChannelFormatDesc* channels, size_t width, size_t height, size_t pitch);
hipError_t hipBindTextureToArray(const textureReference* reference, hipArray_const_t array,
                                 const hipChannelFormatDesc* channels);
hipError_t hipBindTextureToMipmappedArray(const textureReference* reference, hipMipmappedArray_const_t mipmap,
                                          const hipChannelFormatDesc* channels);
hipError_t hipUnbindTexture(const textureReference* reference);
hipError_t hipGetTextureAlignmentOffset(size_t* offset, const textureReference* reference);

hipError_t hipTexRefSetAddress(size_t* offset, textureReference* reference, hipDeviceptr_t pointer, size_t size);
hipError_t hipTexRefSetAddress2D(textureReference* reference, const HIP_ARRAY_DESCRIPTOR* shape, hipDeviceptr_t pointer,
                                 size_t pitch);
hipError_t hipTexRefSetArray(textureReference* reference, hipArray_const_t array, unsigned flags);
hipError_t hipTexRefSetMipmappedArray(textureReference* reference, hipMipmappedArray_t mipmap, unsigned flags);
hipError_t hipTexRefSetAddressMode(textureReference* reference, int axis, hipTextureAddressMode mode);
hipError_t hipTexRefSetBorderColor(textureReference* reference, float* colour);
hipError_t hipTexRefSetFilterMode(textureReference* reference, hipTextureFilterMode mode);
hipError_t hipTexRefSetFlags(textureReference* reference, unsigned flags);
hipError_t hipTexRefSetFormat(textureReference* reference, hipArray_Format format, int channels);
hipError_t hipTexRefSetMaxAnisotropy(textureReference* reference, unsigned ratio);
hipError_t hipTexRefSetMipmapFilterMode(textureReference* reference, hipTextureFilterMode mode);
hipError_t hipTexRefSetMipmapLevelBias(textureReference* reference, float bias);
hipError_t hipTexRefSetMipmapLevelClamp(textureReference* reference, float least, float most);

hipError_t hipTexRefGetAddress(hipDeviceptr_t* pointer, const textureReference* reference);
hipError_t hipTexRefGetArray(hipArray_t* array, const textureReference* reference);
hipError_t hipTexRefGetMipMappedArray(hipMipmappedArray_t* mipmap, const textureReference* reference);
hipError_t hipTexRefGetAddressMode(hipTextureAddressMode* mode, const textureReference* reference, int axis);
hipError_t hipTexRefGetBorderColor(float* colour, const textureReference* reference);
hipError_t hipTexRefGetFilterMode(hipTextureFilterMode* mode, const textureReference* reference);
hipError_t hipTexRefGetFlags(unsigned* flags, const textureReference* reference);
hipError_t hipTexRefGetFormat(hipArray_Format* format, int* channels, const textureReference* reference);
hipError_t hipTexRefGetMaxAnisotropy(int* ratio, const textureReference* reference);
hipError_t hipTexRefGetMipmapFilterMode(hipTextureFilterMode* mode, const textureReference* reference);
hipError_t hipTexRefGetMipmapLevelBias(float* bias, const textureReference* reference);
hipError_t hipTexRefGetMipmapLevelClamp(float* least, float* most, const textureReference* reference);

__CLR_END_API

#ifdef __cplusplus
extern "C++" {

inline hipError_t hipBindTexture(size_t* offset, const textureReference& reference, const void* pointer,
                                 const hipChannelFormatDesc& channels, size_t size = UINT32_MAX) {
    return hipBindTexture(offset, &reference, pointer, &channels, size);
}

inline hipError_t hipBindTexture(size_t* offset, const textureReference& reference, const void* pointer,
                                 size_t size = UINT32_MAX) {
    return hipBindTexture(offset, reference, pointer, reference.channelDesc, size);
}

inline hipError_t hipBindTexture2D(size_t* offset, const textureReference& reference, const void* pointer,
                                   const hipChannelFormatDesc& channels, size_t width, size_t height, size_t pitch) {
    return hipBindTexture2D(offset, &reference, pointer, &channels, width, height, pitch);
}

inline hipError_t hipBindTexture2D(size_t* offset, const textureReference& reference, const void* pointer, size_t width,
                                   size_t height, size_t pitch) {
    return hipBindTexture2D(offset, reference, pointer, reference.channelDesc, width, height, pitch);
}

inline hipError_t hipBindTextureToArray(const textureReference& reference, hipArray_const_t array,
                                        const hipChannelFormatDesc& channels) {
    return hipBindTextureToArray(&reference, array, &channels);
}

/* Without a description of the channels, the array's own is taken. */
inline hipError_t hipBindTextureToArray(const textureReference& reference, hipArray_const_t array) {
    return hipTexRefSetArray(const_cast<textureReference*>(&reference), array, HIP_TRSA_OVERRIDE_FORMAT);
}

inline hipError_t hipBindTextureToMipmappedArray(const textureReference& reference, hipMipmappedArray_const_t mipmap,
                                                 const hipChannelFormatDesc& channels) {
    return hipBindTextureToMipmappedArray(&reference, mipmap, &channels);
}

inline hipError_t hipBindTextureToMipmappedArray(const textureReference& reference, hipMipmappedArray_const_t mipmap) {
    return hipTexRefSetMipmappedArray(const_cast<textureReference*>(&reference), const_cast<hipMipmappedArray_t>(mipmap),
                                      HIP_TRSA_OVERRIDE_FORMAT);
}

inline hipError_t hipUnbindTexture(const textureReference& reference) { return hipUnbindTexture(&reference); }

}
#endif
