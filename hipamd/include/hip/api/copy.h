/* Copies and fills. */
#pragma once

#include <hip/api/handles.h>
#include <hip/driver_types.h>

__CLR_BEGIN_API

/* Copies */
hipError_t hipMemcpy(void* to, const void* from, size_t size, hipMemcpyKind kind) __CLR_SPT(hipMemcpy);
hipError_t hipMemcpyAsync(void* to, const void* from, size_t size, hipMemcpyKind kind,
                          hipStream_t stream __CLR_OR(0)) __CLR_SPT(hipMemcpyAsync);
hipError_t hipMemcpyWithStream(void* to, const void* from, size_t size, hipMemcpyKind kind, hipStream_t stream);
hipError_t hipMemcpyHtoD(hipDeviceptr_t to, const void* from, size_t size);
hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t size);
hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t size);
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, const void* from, size_t size, hipStream_t stream);
hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t size, hipStream_t stream);
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size, hipStream_t stream);
hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t height, hipMemcpyKind kind) __CLR_SPT(hipMemcpy2D);
hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                            size_t height, hipMemcpyKind kind, hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipMemcpy2DAsync);
hipError_t hipMemcpy3D(const hipMemcpy3DParms* parameters) __CLR_SPT(hipMemcpy3D);
hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* parameters, hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipMemcpy3DAsync);
hipError_t hipMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t size);
hipError_t hipMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t size,
                              hipStream_t stream __CLR_OR(0));
hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset __CLR_OR(0),
                             hipMemcpyKind kind __CLR_OR(hipMemcpyHostToDevice)) __CLR_SPT(hipMemcpyToSymbol);
hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset __CLR_OR(0),
                               hipMemcpyKind kind __CLR_OR(hipMemcpyDeviceToHost)) __CLR_SPT(hipMemcpyFromSymbol);
hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size, size_t offset,
                                  hipMemcpyKind kind, hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipMemcpyToSymbolAsync);
hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                    hipMemcpyKind kind, hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipMemcpyFromSymbolAsync);
hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms* parameters);
hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms* parameters, hipStream_t stream __CLR_OR(0));
hipError_t hipMemcpyParam2D(const hip_Memcpy2D* parameters);
hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D* parameters, hipStream_t stream __CLR_OR(0));
hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D* parameters);
hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D* parameters);
hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D* parameters, hipStream_t stream);

/* Batches. Each of `attributes` holds from the copy that `starts` gives for it. */
hipError_t hipMemcpyBatchAsync(void** to, void** from, size_t* sizes, size_t count, hipMemcpyAttributes* attributes,
                               size_t* starts, size_t attribute_count, size_t* failed, hipStream_t stream __CLR_OR(0));
hipError_t hipMemcpy3DBatchAsync(size_t count, hipMemcpy3DBatchOp* copies, size_t* failed, unsigned long long flags,
                                 hipStream_t stream __CLR_OR(0));

/* Copies with arrays. Each `x`, offset, width and size counts bytes. */
hipError_t hipMemcpy2DToArray(hipArray_t to, size_t x, size_t y, const void* from, size_t from_pitch, size_t width,
                              size_t height, hipMemcpyKind kind) __CLR_SPT(hipMemcpy2DToArray);
hipError_t hipMemcpy2DToArrayAsync(hipArray_t to, size_t x, size_t y, const void* from, size_t from_pitch, size_t width,
                                   size_t height, hipMemcpyKind kind, hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipMemcpy2DToArrayAsync);
hipError_t hipMemcpy2DFromArray(void* to, size_t to_pitch, hipArray_const_t from, size_t x, size_t y, size_t width,
                                size_t height, hipMemcpyKind kind) __CLR_SPT(hipMemcpy2DFromArray);
hipError_t hipMemcpy2DFromArrayAsync(void* to, size_t to_pitch, hipArray_const_t from, size_t x, size_t y, size_t width,
                                     size_t height, hipMemcpyKind kind, hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipMemcpy2DFromArrayAsync);
hipError_t hipMemcpy2DArrayToArray(hipArray_t to, size_t to_x, size_t to_y, hipArray_const_t from, size_t from_x,
                                   size_t from_y, size_t width, size_t height, hipMemcpyKind kind);

/* These two go on into the following rows. */
hipError_t hipMemcpyToArray(hipArray_t to, size_t x, size_t y, const void* from, size_t size, hipMemcpyKind kind);
hipError_t hipMemcpyFromArray(void* to, hipArray_const_t from, size_t x, size_t y, size_t size, hipMemcpyKind kind)
    __CLR_SPT(hipMemcpyFromArray);

/* These stay within the first row. */
hipError_t hipMemcpyHtoA(hipArray_t to, size_t offset, const void* from, size_t size);
hipError_t hipMemcpyHtoAAsync(hipArray_t to, size_t offset, const void* from, size_t size, hipStream_t stream);
hipError_t hipMemcpyAtoH(void* to, hipArray_t from, size_t offset, size_t size);
hipError_t hipMemcpyAtoHAsync(void* to, hipArray_t from, size_t offset, size_t size, hipStream_t stream);
hipError_t hipMemcpyDtoA(hipArray_t to, size_t offset, hipDeviceptr_t from, size_t size);
hipError_t hipMemcpyAtoD(hipDeviceptr_t to, hipArray_t from, size_t offset, size_t size);
hipError_t hipMemcpyAtoA(hipArray_t to, size_t to_offset, hipArray_t from, size_t from_offset, size_t size);

/* Fills. The forms that end in 8, 16 or 32 count elements, and the others bytes. */
hipError_t hipMemset(void* to, int value, size_t size) __CLR_SPT(hipMemset);
hipError_t hipMemsetAsync(void* to, int value, size_t size, hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipMemsetAsync);
hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) __CLR_SPT(hipMemset2D);
hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                            hipStream_t stream __CLR_OR(0)) __CLR_SPT(hipMemset2DAsync);
hipError_t hipMemset3D(hipPitchedPtr to, int value, hipExtent extent) __CLR_SPT(hipMemset3D);
hipError_t hipMemset3DAsync(hipPitchedPtr to, int value, hipExtent extent, hipStream_t stream __CLR_OR(0))
    __CLR_SPT(hipMemset3DAsync);
hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count);
hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count);
hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count);
hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count, hipStream_t stream __CLR_OR(0));
hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count, hipStream_t stream __CLR_OR(0));
hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream __CLR_OR(0));
hipError_t hipMemsetD2D8(hipDeviceptr_t to, size_t pitch, unsigned char value, size_t count, size_t height);
hipError_t hipMemsetD2D16(hipDeviceptr_t to, size_t pitch, unsigned short value, size_t count, size_t height);
hipError_t hipMemsetD2D32(hipDeviceptr_t to, size_t pitch, unsigned value, size_t count, size_t height);
hipError_t hipMemsetD2D8Async(hipDeviceptr_t to, size_t pitch, unsigned char value, size_t count, size_t height,
                              hipStream_t stream __CLR_OR(0));
hipError_t hipMemsetD2D16Async(hipDeviceptr_t to, size_t pitch, unsigned short value, size_t count, size_t height,
                               hipStream_t stream __CLR_OR(0));
hipError_t hipMemsetD2D32Async(hipDeviceptr_t to, size_t pitch, unsigned value, size_t count, size_t height,
                               hipStream_t stream __CLR_OR(0));

__CLR_END_API

/* The twins can also be called by name. */
#ifdef __cplusplus
#define __CLR_TWIN(name) extern "C" __attribute__((visibility("default"))) __typeof__(name) name##_spt
#else
#define __CLR_TWIN(name) extern __attribute__((visibility("default"))) __typeof__(name) name##_spt
#endif
__CLR_TWIN(hipMemcpy);
__CLR_TWIN(hipMemcpyAsync);
__CLR_TWIN(hipMemcpy2D);
__CLR_TWIN(hipMemcpy2DAsync);
__CLR_TWIN(hipMemcpy3D);
__CLR_TWIN(hipMemcpy3DAsync);
__CLR_TWIN(hipMemcpyToSymbol);
__CLR_TWIN(hipMemcpyFromSymbol);
__CLR_TWIN(hipMemcpyToSymbolAsync);
__CLR_TWIN(hipMemcpyFromSymbolAsync);
__CLR_TWIN(hipMemcpy2DToArray);
__CLR_TWIN(hipMemcpy2DToArrayAsync);
__CLR_TWIN(hipMemcpy2DFromArray);
__CLR_TWIN(hipMemcpy2DFromArrayAsync);
__CLR_TWIN(hipMemcpyFromArray);
__CLR_TWIN(hipMemset);
__CLR_TWIN(hipMemsetAsync);
__CLR_TWIN(hipMemset2D);
__CLR_TWIN(hipMemset2DAsync);
__CLR_TWIN(hipMemset3D);
__CLR_TWIN(hipMemset3DAsync);
#undef __CLR_TWIN

#ifdef __cplusplus
extern "C++" {

template <typename T>
inline hipError_t hipMemcpyToSymbol(const T& symbol, const void* from, size_t size, size_t offset = 0,
                                    hipMemcpyKind kind = hipMemcpyHostToDevice) {
    return hipMemcpyToSymbol((const void*)&symbol, from, size, offset, kind);
}

template <typename T>
inline hipError_t hipMemcpyFromSymbol(void* to, const T& symbol, size_t size, size_t offset = 0,
                                      hipMemcpyKind kind = hipMemcpyDeviceToHost) {
    return hipMemcpyFromSymbol(to, (const void*)&symbol, size, offset, kind);
}

template <typename T>
inline hipError_t hipMemcpyToSymbolAsync(const T& symbol, const void* from, size_t size, size_t offset,
                                         hipMemcpyKind kind, hipStream_t stream = 0) {
    return hipMemcpyToSymbolAsync((const void*)&symbol, from, size, offset, kind, stream);
}

template <typename T>
inline hipError_t hipMemcpyFromSymbolAsync(void* to, const T& symbol, size_t size, size_t offset,
                                           hipMemcpyKind kind, hipStream_t stream = 0) {
    return hipMemcpyFromSymbolAsync(to, (const void*)&symbol, size, offset, kind, stream);
}

}
#endif
