// Arrays and texture objects for the tests, and a way to read them in a kernel.
#pragma once

#include "check.h"

#include <algorithm>
#include <cmath>

#define EXPECT_NEAR(actual, expected)                                                         \
    do {                                                                                      \
        double got = (actual), wanted = (expected);                                           \
        if (!(std::fabs(got - wanted) < 2e-3)) FAIL("%s is %g, not %g\n", #actual, got, wanted); \
    } while (0)

inline size_t at_least_one(size_t length) { return length ? length : 1; }

// Copies a whole array to or from `values`.
template <typename T> void move(hipArray_t array, std::vector<T>& values, hipMemcpyKind kind) {
    hipExtent extent;
    OK(hipArrayGetInfo(nullptr, &extent, nullptr, array));
    hipMemcpy3DParms copy = {};
    copy.extent = {extent.width, at_least_one(extent.height), at_least_one(extent.depth)};
    values.resize(copy.extent.width * copy.extent.height * copy.extent.depth);
    bool fills = (copy.kind = kind) == hipMemcpyHostToDevice;
    (fills ? copy.dstArray : copy.srcArray) = array;
    (fills ? copy.srcPtr : copy.dstPtr) = {values.data(), extent.width * sizeof(T), extent.width, copy.extent.height};
    OK(hipMemcpy3D(&copy));
}

template <typename T> std::vector<T> contents(hipArray_t array) {
    std::vector<T> values;
    move(array, values, hipMemcpyDeviceToHost);
    return values;
}

template <typename T> hipArray_t array_of(std::vector<T> values, hipExtent extent, unsigned flags = 0) {
    hipArray_t array;
    hipChannelFormatDesc channels = hipCreateChannelDesc<T>();
    OK(hipMalloc3DArray(&array, &channels, extent, flags));
    move(array, values, hipMemcpyHostToDevice);
    return array;
}

// 0, 1, 2 and so on.
template <typename T = float> std::vector<T> counting(size_t count) {
    std::vector<T> values(count);
    for (size_t i = 0; i < count; i++) values[i] = T(i);
    return values;
}

// Each texel of a level holds ten times the level, plus its slice.
inline hipMipmappedArray_t mipmap_of(hipExtent extent, unsigned levels, unsigned flags = 0) {
    hipMipmappedArray_t mipmap;
    hipChannelFormatDesc channels = hipCreateChannelDesc<float>();
    OK(hipMallocMipmappedArray(&mipmap, &channels, extent, levels, flags));
    for (unsigned level = 0; level < levels; level++) {
        hipArray_t array;
        OK(hipGetMipmappedArrayLevel(&array, mipmap, level));
        OK(hipArrayGetInfo(nullptr, &extent, nullptr, array));
        std::vector<float> values;
        for (size_t slice = 0; slice < at_least_one(extent.depth); slice++)
            values.insert(values.end(), extent.width * at_least_one(extent.height), 10.f * level + slice);
        move(array, values, hipMemcpyHostToDevice);
    }
    return mipmap;
}

inline hipResourceDesc resource(hipArray_t array) {
    hipResourceDesc made = {};
    made.resType = hipResourceTypeArray, made.res.array.array = array;
    return made;
}

inline hipResourceDesc resource(hipMipmappedArray_t mipmap) {
    hipResourceDesc made = {};
    made.resType = hipResourceTypeMipmappedArray, made.res.mipmap.mipmap = mipmap;
    return made;
}

template <typename T> hipResourceDesc resource(const Array<T>& memory, hipChannelFormatDesc channels = hipCreateChannelDesc<T>()) {
    hipResourceDesc made = {};
    made.resType = hipResourceTypeLinear, made.res.linear = {memory.data, channels, memory.count * sizeof(T)};
    return made;
}

inline hipSurfaceObject_t surface_of(hipArray_t array) {
    hipSurfaceObject_t made;
    hipResourceDesc source = resource(array);
    OK(hipCreateSurfaceObject(&made, &source));
    return made;
}

struct Texture {
    hipTextureObject_t object;

    explicit Texture(const hipResourceDesc& source, const hipTextureDesc& settings = {}, const hipResourceViewDesc* view = nullptr) {
        OK(hipCreateTextureObject(&object, &source, &settings, view));
    }
    Texture(const Texture&) = delete;
    ~Texture() { OK(hipDestroyTextureObject(object)); }
};

template <typename Result, typename Point, typename Read>
__global__ void read_each(Result* out, const Point* points, unsigned count, hipTextureObject_t object, Read read) {
    if (unsigned i = global_index(); i < count) out[i] = read(object, points[i]);
}

// What `read` gives in a kernel for the object and each point.
template <typename Result = float, typename Point = float4, typename Read>
std::vector<Result> sampled(hipTextureObject_t object, const std::vector<Point>& points, Read read) {
    Array<Point> in(points);
    Array<Result> out(points.size());
    read_each<<<(in.count + 63) / 64, 64>>>(out.data, in.data, in.count, object, read);
    return out.read();
}

#define READER(...) [=] __device__(hipTextureObject_t t, auto p) { return (void)t, __VA_ARGS__; }
