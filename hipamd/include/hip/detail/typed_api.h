/* C++ overloads of the runtime API that take typed pointers, kernels, and variables as symbols. */
#pragma once

/* Programs may include the API inside a block of C linkage. */
extern "C++" {

template <typename T> inline hipError_t hipMalloc(T** pointer, size_t size) {
    return hipMalloc((void**)pointer, size);
}

template <typename T> inline hipError_t hipMallocAsync(T** pointer, size_t size, hipStream_t stream) {
    return hipMallocAsync((void**)pointer, size, stream);
}

template <typename T> inline hipError_t hipMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
    return hipMallocPitch((void**)pointer, pitch, width, height);
}

template <typename T> inline hipError_t hipMallocManaged(T** pointer, size_t size, unsigned flags = hipMemAttachGlobal) {
    return hipMallocManaged((void**)pointer, size, flags);
}

template <typename T> inline hipError_t hipHostMalloc(T** pointer, size_t size, unsigned flags = hipHostMallocDefault) {
    return hipHostMalloc((void**)pointer, size, flags);
}

template <typename T> inline hipError_t hipHostAlloc(T** pointer, size_t size, unsigned flags = hipHostAllocDefault) {
    return hipHostAlloc((void**)pointer, size, flags);
}

template <typename T> inline hipError_t hipGetSymbolAddress(void** pointer, const T& symbol) {
    return hipGetSymbolAddress(pointer, (const void*)&symbol);
}

template <typename T> inline hipError_t hipGetSymbolSize(size_t* size, const T& symbol) {
    return hipGetSymbolSize(size, (const void*)&symbol);
}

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

template <typename Kernel>
inline hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, Kernel kernel, int block,
                                                                        size_t shared, unsigned flags) {
    return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel, block, shared, flags);
}

template <typename Kernel>
inline hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel kernel, int block, size_t shared) {
    return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, block, shared);
}

template <typename Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSize(int* grid, int* block, Kernel kernel, size_t shared = 0, int limit = 0) {
    return hipOccupancyMaxPotentialBlockSize(grid, block, (const void*)kernel, shared, limit);
}

template <typename Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, Kernel kernel, size_t shared = 0,
                                                             int limit = 0, unsigned = 0) {
    return hipOccupancyMaxPotentialBlockSize(grid, block, kernel, shared, limit);
}

/* `shared_for` gives the bytes of dynamic shared memory that a block size needs. */
template <typename Function, typename Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* grid, int* block, Kernel kernel,
                                                                         Function shared_for, int limit = 0,
                                                                         unsigned flags = 0) {
    int device, units, warp, best = 0;
    hipFuncAttributes attributes;
    if (!grid || !block || limit < 0) return hipErrorInvalidValue;
    hipError_t error = hipGetDevice(&device);
    if (!error) error = hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, device);
    if (!error) error = hipDeviceGetAttribute(&warp, hipDeviceAttributeWarpSize, device);
    if (!error) error = hipFuncGetAttributes(&attributes, (const void*)kernel);
    if (error) return error;
    if (limit == 0 || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;
    *grid = *block = 0;
    for (int size = limit, blocks; size > 0; size = (size - 1) / warp * warp) {
        error = hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, size, shared_for(size), flags);
        if (error) return error;
        if (blocks * size > best) best = blocks * size, *grid = blocks * units, *block = size;
    }
    return hipSuccess;
}

template <typename Function, typename Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMem(int* grid, int* block, Kernel kernel, Function shared_for,
                                                                int limit = 0) {
    return hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid, block, kernel, shared_for, limit);
}

}
