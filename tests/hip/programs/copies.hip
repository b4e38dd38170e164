// Copies, fills and arrays. Each result is compared with a model on the host.
#include "check.h"

#include <dlfcn.h>

#include <atomic>
#include <cstring>
#include <thread>

using Bytes = std::vector<unsigned char>;

static Bytes pattern(size_t size, unsigned seed = 1) {
    Bytes bytes(size);
    for (auto& byte : bytes) byte = (seed = seed * 1664525 + 1013904223) >> 24;
    return bytes;
}

static unsigned char* pinned(const Bytes& bytes) {
    unsigned char* memory;
    OK(hipHostMalloc(&memory, bytes.size()));
    return (unsigned char*)std::memcpy(memory, bytes.data(), bytes.size());
}

static hipStream_t new_stream(unsigned flags = hipStreamDefault) {
    hipStream_t stream;
    OK(hipStreamCreateWithFlags(&stream, flags));
    return stream;
}

// Holds a stream while it lives.
struct Hold {
    std::atomic<bool>* released = new std::atomic<bool>(false);

    explicit Hold(hipStream_t stream) {
        auto wait = [](void* flag) {
            while (!*(std::atomic<bool>*)flag) std::this_thread::sleep_for(std::chrono::milliseconds(1));
        };
        OK(hipLaunchHostFunc(stream, wait, released));
    }
    ~Hold() { *released = true; }
};

// What memory of this size in bytes should hold.
struct Model {
    hipExtent size;
    Bytes bytes;

    Model(hipExtent size, unsigned seed) : size(size), bytes(pattern(size.width * size.height * size.depth, seed)) {}
    size_t at(hipPos p) const { return (p.z * size.height + p.y) * size.width + p.x; }
    hipPitchedPtr in(void* memory) const { return make_hipPitchedPtr(memory, size.width, size.width, size.height); }
    hipPitchedPtr host() { return in(bytes.data()); }

    void take(hipPos to, const Model& other, hipPos from, hipExtent box) {
        for (size_t z = 0; z < box.depth; ++z)
            for (size_t y = 0; y < box.height; ++y)
                std::memcpy(&bytes[at({to.x, to.y + y, to.z + z})], &other.bytes[other.at({from.x, from.y + y, from.z + z})],
                            box.width);
    }
};

// A model, and an array of `short2` that starts with the same bytes.
struct Texels : Model {
    hipArray_t array;

    Texels(hipExtent extent, unsigned seed, unsigned flags = 0) : Texels(create(extent, flags), seed) {}
    Texels(hipArray_t array, unsigned seed) : Model(size_of(array), seed), array(array) {
        hipMemcpy3DParms upload = {nullptr, {}, host(), array, {}, {}, elements(), hipMemcpyHostToDevice};
        OK(hipMemcpy3D(&upload));
    }
    static hipArray_t create(hipExtent extent, unsigned flags) {
        hipArray_t array;
        auto channels = hipCreateChannelDesc<short2>();
        OK(hipMalloc3DArray(&array, &channels, extent, flags));
        return array;
    }
    static hipExtent size_of(hipArray_t array) {
        hipExtent extent;
        OK(hipArrayGetInfo(nullptr, &extent, nullptr, array));
        return {extent.width * 4, extent.height ? extent.height : 1, extent.depth ? extent.depth : 1};
    }
    hipExtent elements() const { return {size.width / 4, size.height, size.depth}; }

    bool agrees() const {
        Model seen(size, 0);
        hipMemcpy3DParms download = {array, {}, {}, nullptr, {}, seen.host(), elements(), hipMemcpyDeviceToHost};
        OK(hipMemcpy3D(&download));
        return seen.bytes == bytes;
    }
};

// A model, and device memory that starts with the same bytes.
struct Memory : Model {
    Array<unsigned char> device{bytes};

    using Model::Model;
    hipPitchedPtr pitched() const { return in(device.data); }
    bool agrees() const { return device.read() == bytes; }
};

static bool operator==(hipExtent a, hipExtent b) { return !std::memcmp(&a, &b, sizeof a); }
static bool operator==(hipChannelFormatDesc a, hipChannelFormatDesc b) { return !std::memcmp(&a, &b, sizeof a); }

CASE(runs_of_bytes) {
    hipStream_t stream = new_stream();
    // The largest is shared among the CPU's threads.
    for (size_t size : {1, 4099, 3 << 20}) {
        Bytes source = pattern(size), seen(size);
        Array<unsigned char> first(size), second(size), third(size);
        OK(hipMemcpyHtoD(first.data, source.data(), size));
        OK(hipMemcpyDtoD(second.data, first.data, size));
        OK(hipMemcpyPeer(third.data, 0, second.data, 0, size));
        OK(hipMemcpyDtoH(seen.data(), third.data, size));
        EXPECT(seen == source);

        source = pattern(size, 2);
        unsigned char *in = pinned(source), *out = pinned(seen);
        OK(hipMemcpyHtoDAsync(first.data, in, size, stream));
        OK(hipMemcpyDtoDAsync(second.data, first.data, size, stream));
        OK(hipMemcpyPeerAsync(third.data, 0, second.data, 0, size, stream));
        OK(hipMemcpyDtoHAsync(out, third.data, size, stream));
        OK(hipMemcpyAsync(first.data, out, size, hipMemcpyDefault, stream));
        OK(hipMemcpyWithStream(seen.data(), first.data, size, hipMemcpyDeviceToHost, stream));
        EXPECT(seen == source);
        GIVES(hipErrorInvalidValue, hipMemcpyDtoD(first.data, seen.data(), size));
        GIVES(hipErrorInvalidValue, hipMemcpyDtoH(out, first.data, size + 1));
    }
    OK(hipMemcpy(nullptr, nullptr, 0, hipMemcpyDefault));
}

__device__ int table[4] = {1, 2, 3, 4};

CASE(symbols) {
    int pair[2] = {20, 30}, last = 40, seen[4];
    OK(hipMemcpyToSymbol(table, pair, sizeof pair, 4));
    OK(hipMemcpyFromSymbol(seen, table, sizeof seen));
    EXPECT(seen[0] == 1 && seen[1] == 20 && seen[2] == 30 && seen[3] == 4);
    OK(hipMemcpyToSymbolAsync(table, &last, 4, 12, hipMemcpyDefault));
    OK(hipMemcpyFromSymbolAsync(seen, table, 8, 8, hipMemcpyDeviceToHost));
    EXPECT(seen[0] == 30 && seen[1] == 40);
    GIVES(hipErrorInvalidValue, hipMemcpyToSymbol(table, pair, sizeof pair, 12));
    GIVES(hipErrorInvalidValue, hipMemcpyToSymbol(table, pair, sizeof pair, SIZE_MAX));
    GIVES(hipErrorInvalidSymbol, hipMemcpyToSymbol(last, pair, 4));
    GIVES(hipErrorInvalidMemcpyDirection, hipMemcpyFromSymbol(seen, table, 4, 0, hipMemcpyHostToDevice));
}

CASE(fills) {
    Memory m({64, 6, 3}, 1);
    // Each call sets a box at `offset` to the low `size` bytes of a new value.
    unsigned value = 0x01020304;
    auto check = [&](size_t offset, size_t size, hipExtent box, auto call) {
        OK(call(m.device.data + offset, value += 0x11111111));
        for (size_t i = 0; i < box.width * size * box.height * box.depth; ++i) {
            size_t x = i % (box.width * size), row = i / (box.width * size);
            m.bytes[offset + m.at({x, row % box.height, row / box.height})] = value >> x % size * 8;
        }
        if (!m.agrees()) FAIL("the fill with %#x is wrong\n", value);
    };
#define FILL(offset, size, width, height, depth, ...) \
    check(offset, size, {width, height, depth}, [&](unsigned char* to, unsigned v) { return __VA_ARGS__; })
    FILL(3, 1, 500, 1, 1, hipMemset(to, v, 500));
    FILL(5, 1, 77, 1, 1, hipMemsetAsync(to, v, 77));
    FILL(1, 1, 9, 1, 1, hipMemsetD8(to, v, 9));
    FILL(2, 1, 5, 1, 1, hipMemsetD8Async(to, v, 5));
    FILL(2, 2, 99, 1, 1, hipMemsetD16(to, v, 99));
    FILL(16, 2, 64, 1, 1, hipMemsetD16Async(to, v, 64));
    FILL(4, 4, 33, 1, 1, hipMemsetD32(to, v, 33));
    FILL(0, 4, 288, 1, 1, hipMemsetD32Async(to, v, 288));
    FILL(7, 1, 11, 8, 1, hipMemset2D(to, 64, v, 11, 8));
    FILL(64, 1, 64, 4, 1, hipMemset2DAsync(to, 64, v, 64, 4));
    FILL(1, 1, 30, 5, 1, hipMemsetD2D8(to, 64, v, 30, 5));
    FILL(9, 1, 3, 18, 1, hipMemsetD2D8Async(to, 64, v, 3, 18));
    FILL(6, 2, 13, 7, 1, hipMemsetD2D16(to, 64, v, 13, 7));
    FILL(0, 2, 32, 3, 1, hipMemsetD2D16Async(to, 64, v, 32, 3));
    FILL(16, 4, 8, 9, 1, hipMemsetD2D32(to, 64, v, 8, 9));
    FILL(12, 4, 5, 2, 1, hipMemsetD2D32Async(to, 64, v, 5, 2));
    FILL(2, 1, 20, 4, 3, hipMemset3D(m.in(to), v, {20, 4, 3}));
    FILL(0, 1, 64, 6, 2, hipMemset3DAsync(m.in(to), v, {64, 6, 2}));

    unsigned char* to = m.device.data;
    GIVES(hipErrorInvalidValue, hipMemsetD2D32(to, 64, 0, 17, 2));
    GIVES(hipErrorInvalidValue, hipMemsetD2D16(to, 64, 0, 1, 19));
    GIVES(hipErrorInvalidValue, hipMemset2D(to, 0, 0, 4, 2));
    GIVES(hipErrorInvalidValue, hipMemsetD32(to + 2, 0, 1));
    GIVES(hipErrorInvalidValue, hipMemset(m.bytes.data(), 0, 1));
    OK(hipMemsetD2D8(nullptr, 0, 0, 0, 5));
    EXPECT(m.agrees());
}

CASE(boxes_of_memory) {
    Memory a({40, 7, 5}, 1), b({33, 9, 4}, 2);
    Model host({21, 6, 3}, 3);
    OK(hipMemcpy2D(a.device.data + 43, 40, host.bytes.data(), 21, 17, 4, hipMemcpyHostToDevice));
    a.take({3, 1, 0}, host, {}, {17, 4, 1});
    OK(hipMemcpy2DAsync(b.device.data, 33, a.device.data + 2, 40, 30, 7, hipMemcpyDeviceToDevice));
    b.take({}, a, {2, 0, 0}, {30, 7, 1});

    hipMemcpy3DPeerParms peer = {nullptr, {5, 1, 2}, a.pitched(), 0, nullptr, {1, 3, 1}, b.pitched(), 0, {31, 6, 3}};
    OK(hipMemcpy3DPeer(&peer));
    b.take(peer.dstPos, a, peer.srcPos, peer.extent);
    peer = {nullptr, {}, b.pitched(), 0, nullptr, {7, 2, 3}, a.pitched(), 0, {33, 5, 2}};
    OK(hipMemcpy3DPeerAsync(&peer));
    a.take(peer.dstPos, b, peer.srcPos, peer.extent);
    EXPECT(a.agrees() && b.agrees());
    peer.srcDevice = -1;
    GIVES(hipErrorInvalidDevice, hipMemcpy3DPeer(&peer));
    GIVES(hipErrorInvalidPitchValue, hipMemcpy2D(a.device.data, 0, b.device.data, 33, 4, 1, hipMemcpyDefault));
}

CASE(driver_boxes) {
    Model host({36, 6, 3}, 1);
    Memory memory({50, 8, 4}, 2);
    Texels texels({10, 7, 3}, 3);
    HIP_MEMCPY3D box = {3, 1, 1, 0, hipMemoryTypeHost, host.bytes.data(), nullptr, nullptr, 36, 6,
                        9, 2, 2, 0, hipMemoryTypeDevice, nullptr, memory.device.data, nullptr, 50, 8, 31, 5, 2};
    OK(hipDrvMemcpy3D(&box));
    memory.take({9, 2, 2}, host, {3, 1, 1}, {31, 5, 2});
    box = {1, 0, 1, 0, hipMemoryTypeUnified, nullptr, memory.device.data, nullptr, 50, 8,
           4, 1, 0, 0, hipMemoryTypeArray, nullptr, nullptr, texels.array, 0, 0, 36, 6, 3};
    OK(hipDrvMemcpy3DAsync(&box, 0));
    texels.take({4, 1, 0}, memory, {1, 0, 1}, {36, 6, 3});
    EXPECT(memory.agrees() && texels.agrees());

    size_t y = 0;
    for (auto call : {hipMemcpyParam2D, hipDrvMemcpy2DUnaligned, +[](const hip_Memcpy2D* p) { return hipMemcpyParam2DAsync(p); }}) {
        hip_Memcpy2D flat = {8, ++y, hipMemoryTypeArray, nullptr, nullptr, texels.array, 0,
                             y, 2, hipMemoryTypeDevice, nullptr, memory.device.data, nullptr, 50, 28, 4};
        OK(call(&flat));
        memory.take({y, 2, 0}, texels, {8, y, 0}, {28, 4, 1});
        EXPECT(memory.agrees());
        flat.dstPitch = 27;
        GIVES(hipErrorInvalidValue, call(&flat));
        GIVES(hipErrorInvalidValue, call(nullptr));
    }

    // Without a pitch and a height, the box has no gaps.
    Model tight({8, 2, 3}, 4), seen = tight;
    box = {4, 5, 0, 0, hipMemoryTypeArray, nullptr, nullptr, texels.array, 0, 0,
           0, 0, 0, 0, hipMemoryTypeHost, seen.bytes.data(), nullptr, nullptr, 0, 0, 8, 2, 3};
    OK(hipDrvMemcpy3D(&box));
    tight.take({}, texels, {4, 5, 0}, tight.size);
    EXPECT(seen.bytes == tight.bytes);
    box.srcY = 6;
    GIVES(hipErrorInvalidValue, hipDrvMemcpy3D(&box));
    box.srcY = 0, box.dstMemoryType = hipMemoryType(7);
    GIVES(hipErrorInvalidValue, hipDrvMemcpy3D(&box));
}

CASE(channel_descriptions) {
    EXPECT(hipCreateChannelDesc<char>() == hipCreateChannelDesc(8, 0, 0, 0, hipChannelFormatKindSigned));
    EXPECT(hipCreateChannelDesc<ushort2>() == hipCreateChannelDesc(16, 16, 0, 0, hipChannelFormatKindUnsigned));
    EXPECT(hipCreateChannelDesc<float4>() == hipCreateChannelDesc(32, 32, 32, 32, hipChannelFormatKindFloat));
    EXPECT(hipCreateChannelDescHalf2() == hipCreateChannelDesc(16, 16, 0, 0, hipChannelFormatKindFloat));
    for (auto none : {hipCreateChannelDesc<double2>(), hipCreateChannelDesc<long>(), hipCreateChannelDesc<int3>()})
        EXPECT(none == hipChannelFormatDesc{0, 0, 0, 0, hipChannelFormatKindNone});

    hipArray_t array;
    hipChannelFormatDesc seen;
    HIP_ARRAY_DESCRIPTOR flat = {5, 3, HIP_AD_FORMAT_HALF, 4};
    OK(hipArrayCreate(&array, &flat));
    OK(hipGetChannelDesc(&seen, array));
    EXPECT(seen == hipCreateChannelDescHalf4());
    OK(hipArrayDestroy(array));
    GIVES(hipErrorInvalidHandle, hipGetChannelDesc(&seen, array));
    seen = hipCreateChannelDesc<int2>();
    OK(hipMallocArray(&array, &seen, 9));
    OK(hipArrayGetDescriptor(&flat, array));
    EXPECT(flat.Width == 9 && flat.Height == 0 && flat.Format == HIP_AD_FORMAT_SIGNED_INT32 && flat.NumChannels == 2);

    auto real = hipChannelFormatKindFloat, whole = hipChannelFormatKindSigned;
    for (auto bad : {hipChannelFormatDesc{8, 0, 0, 0, real}, {8, 8, 8, 0, whole}, {8, 16, 0, 0, whole}, {0, 8, 0, 0, whole}})
        GIVES(hipErrorInvalidValue, hipMallocArray(&array, &bad, 4));
    flat.NumChannels = 3;
    GIVES(hipErrorInvalidValue, hipArrayCreate(&array, &flat));
}

CASE(every_kind_of_array) {
    struct Kind {
        hipExtent extent;
        unsigned flags;
    };
    const unsigned cubes = hipArrayCubemap | hipArrayLayered;
    for (auto [extent, flags] : {Kind{{7, 0, 0}, hipArraySurfaceLoadStore}, {{7, 5, 0}, hipArrayTextureGather}, {{7, 5, 3}, 0},
                                 {{7, 0, 3}, hipArrayLayered}, {{7, 5, 3}, hipArrayLayered}, {{5, 5, 6}, hipArrayCubemap},
                                 {{5, 5, 12}, cubes}}) {
        Texels texels(extent, 1, flags);
        HIP_ARRAY3D_DESCRIPTOR description;
        OK(hipArray3DGetDescriptor(&description, texels.array));
        hipArray_t twin;
        OK(hipArray3DCreate(&twin, &description));
        Kind seen;
        hipChannelFormatDesc channels;
        OK(hipArrayGetInfo(&channels, &seen.extent, &seen.flags, twin));
        EXPECT(seen.extent == extent && seen.flags == flags && channels == hipCreateChannelDesc<short2>());
        EXPECT(texels.agrees());
        OK(hipFreeArray(twin));
        GIVES(hipErrorContextIsDestroyed, hipFreeArray(twin));
        GIVES(hipErrorInvalidHandle, hipGetChannelDesc(&channels, twin));
    }
    hipArray_t array;
    auto channels = hipCreateChannelDesc<float>();
    for (auto [extent, flags] : {Kind{{0, 4, 0}, 0}, {{4, 0, 4}, 0}, {{4, 4, 0}, hipArrayLayered}, {{4, 5, 6}, hipArrayCubemap},
                                 {{4, 4, 12}, hipArrayCubemap}, {{4, 4, 7}, cubes}, {{4, 4, 4}, hipArrayTextureGather},
                                 {{4, 4, 0}, 0x10}, {{SIZE_MAX, SIZE_MAX, 0}, 0}})
        GIVES(hipErrorInvalidValue, hipMalloc3DArray(&array, &channels, extent, flags));
    GIVES(hipErrorInvalidValue, hipFreeArray(nullptr));
}

CASE(boxes_of_arrays) {
    Texels a({9, 6, 4}, 1), b({7, 5, 3}, 2);
    Memory memory({31, 4, 3}, 3);
    hipMemcpy3DParms box = {a.array, {2, 1, 2}, {}, b.array, {1, 2, 1}, {}, {6, 3, 2}, hipMemcpyDeviceToDevice};
    OK(hipMemcpy3DAsync(&box));
    b.take({4, 2, 1}, a, {8, 1, 2}, {24, 3, 2});
    // Only the array's position counts elements.
    box = {b.array, {3, 0, 1}, {}, nullptr, {5, 1, 0}, memory.pitched(), {4, 3, 2}, hipMemcpyDefault};
    OK(hipMemcpy3D(&box));
    memory.take({5, 1, 0}, b, {12, 0, 1}, {16, 3, 2});
    EXPECT(b.agrees() && memory.agrees());

    for (hipPos beyond : {hipPos{4, 0, 0}, {0, 3, 0}, {0, 0, 2}, {SIZE_MAX / 4 + 1, 0, 0}}) {
        box.srcPos = beyond;
        GIVES(hipErrorInvalidValue, hipMemcpy3D(&box));
    }
    box = {a.array, {}, memory.pitched(), b.array, {}, {}, {1, 1, 1}, hipMemcpyDefault};
    GIVES(hipErrorInvalidValue, hipMemcpy3D(&box));
    auto narrow = hipCreateChannelDesc<char>();
    OK(hipMallocArray(&box.dstArray, &narrow, 8));
    box.srcPtr = {};
    GIVES(hipErrorInvalidValue, hipMemcpy3D(&box));
}

CASE(rows_of_arrays) {
    Texels a({9, 6, 0}, 1), b({7, 5, 0}, 2);
    Memory memory({50, 6, 1}, 3);
    Model host({41, 6, 1}, 4), seen = host;
    unsigned char *device = memory.device.data, *in = host.bytes.data(), *out = seen.bytes.data();
    auto step = [&](hipError_t result, Model& to, hipPos to_at, const Model& from, hipPos from_at, size_t width, size_t height) {
        OK(result);
        to.take(to_at, from, from_at, {width, height, 1});
        EXPECT(a.agrees() && b.agrees() && memory.agrees() && seen.bytes == host.bytes);
    };
    auto any = hipMemcpyDefault;
    step(hipMemcpy2DToArray(a.array, 4, 1, in, 41, 28, 4, any), a, {4, 1, 0}, host, {}, 28, 4);
    step(hipMemcpy2DToArrayAsync(b.array, 8, 2, device, 50, 16, 3, any), b, {8, 2, 0}, memory, {}, 16, 3);
    step(hipMemcpy2DFromArray(out, 41, b.array, 4, 0, 20, 5, any), host, {}, b, {4, 0, 0}, 20, 5);
    step(hipMemcpy2DFromArrayAsync(device, 50, a.array, 0, 3, 36, 3, any), memory, {}, a, {0, 3, 0}, 36, 3);
    step(hipMemcpy2DArrayToArray(b.array, 4, 1, a.array, 12, 2, 24, 4, any), b, {4, 1, 0}, a, {12, 2, 0}, 24, 4);
    step(hipMemcpyHtoA(a.array, 8, in + 41, 20), a, {8, 0, 0}, host, {0, 1, 0}, 20, 1);
    step(hipMemcpyHtoAAsync(b.array, 4, in + 82, 24, 0), b, {4, 0, 0}, host, {0, 2, 0}, 24, 1);
    step(hipMemcpyAtoH(out, a.array, 4, 32), host, {}, a, {4, 0, 0}, 32, 1);
    step(hipMemcpyAtoHAsync(out, b.array, 12, 16, 0), host, {}, b, {12, 0, 0}, 16, 1);
    step(hipMemcpyDtoA(a.array, 12, device + 200, 8), a, {12, 0, 0}, memory, {0, 4, 0}, 8, 1);
    step(hipMemcpyAtoD(device + 1, b.array, 8, 12), memory, {1, 0, 0}, b, {8, 0, 0}, 12, 1);
    step(hipMemcpyAtoA(b.array, 16, a.array, 4, 12), b, {16, 0, 0}, a, {4, 0, 0}, 12, 1);
    // These go on into the next rows, as the model does.
    step(hipMemcpyToArray(a.array, 20, 1, in, 120, any), a, {20, 1, 0}, host, {}, 120, 1);
    step(hipMemcpyFromArray(out, b.array, 8, 2, 76, any), host, {}, b, {8, 2, 0}, 76, 1);

    GIVES(hipErrorInvalidValue, hipMemcpyFromArray(out, b.array, 8, 2, 80, any));
    GIVES(hipErrorInvalidValue, hipMemcpyToArray(b.array, 28, 0, in, 4, any));
    GIVES(hipErrorInvalidValue, hipMemcpyAtoH(out, b.array, 4, 28));
    GIVES(hipErrorInvalidValue, hipMemcpy2DToArray(b.array, 0, 1, in, 41, 28, 5, any));
    GIVES(hipErrorInvalidPitchValue, hipMemcpy2DToArray(b.array, 0, 0, in, 27, 28, 5, any));
    GIVES(hipErrorInvalidHandle, hipMemcpy2DFromArray(out, 41, nullptr, 0, 0, 4, 1, any));
}

CASE(mipmaps) {
    auto channels = hipCreateChannelDesc<short2>();
    hipMipmappedArray_t volume, layers;
    OK(hipMallocMipmappedArray(&volume, &channels, {13, 4, 6}, 4));
    HIP_ARRAY3D_DESCRIPTOR description = {5, 0, 9, HIP_AD_FORMAT_SIGNED_INT16, 2, hipArrayLayered};
    OK(hipMipmappedArrayCreate(&layers, &description, 3));
    EXPECT(volume->desc == channels && volume->width == 13 && volume->depth == 6 && volume->max_mipmap_level == 3);
    EXPECT(layers->flags == hipArrayLayered && layers->format == description.Format && layers->num_channels == 2);

    std::vector<Texels> levels;
    hipArray_t level;
    for (hipExtent expected : {hipExtent{13, 4, 6}, {6, 2, 3}, {3, 1, 1}, {1, 1, 1}, {5, 0, 9}, {2, 0, 9}, {1, 0, 9}}) {
        unsigned number = levels.size();
        OK(number < 4 ? hipGetMipmappedArrayLevel(&level, volume, number) : hipMipmappedArrayGetLevel(&level, layers, number - 4));
        hipExtent extent;
        OK(hipArrayGetInfo(nullptr, &extent, nullptr, level));
        EXPECT(extent == expected);
        levels.emplace_back(level, number + 1);
        OK(hipFreeArray(level));
    }
    for (auto& texels : levels) EXPECT(texels.agrees());

    GIVES(hipErrorInvalidValue, hipGetMipmappedArrayLevel(&level, volume, 4));
    OK(hipFreeMipmappedArray(volume));
    OK(hipMipmappedArrayDestroy(layers));
    GIVES(hipErrorInvalidValue, hipMipmappedArrayCreate(&layers, &description, 4));
    OK(hipMipmappedArrayCreate(&layers, &description, 1));
    GIVES(hipErrorContextIsDestroyed, hipFreeMipmappedArray(volume));
    GIVES(hipErrorInvalidHandle, hipGetMipmappedArrayLevel(&level, volume, 0));
    for (auto& texels : levels) GIVES(hipErrorInvalidHandle, hipGetChannelDesc(&channels, texels.array));
}

CASE(reset_ends_arrays) {
    Texels texels({4, 4, 0}, 1);
    auto channels = hipCreateChannelDesc<float>();
    hipMipmappedArray_t mipmap;
    hipArray_t level;
    OK(hipMallocMipmappedArray(&mipmap, &channels, {4, 4, 0}, 2));
    OK(hipGetMipmappedArrayLevel(&level, mipmap, 1));
    OK(hipDeviceReset());
    for (hipArray_t array : {texels.array, level}) GIVES(hipErrorInvalidHandle, hipGetChannelDesc(&channels, array));
    GIVES(hipErrorInvalidHandle, hipGetMipmappedArrayLevel(&level, mipmap, 0));
}

CASE(batches) {
    hipStream_t stream = new_stream();
    Model host({48, 5, 3}, 1);
    Memory memory({48, 5, 3}, 2);
    unsigned char *device = memory.device.data, *in = pinned(host.bytes);
    void *to[] = {device, device + 100, device + 300}, *from[] = {host.bytes.data() + 7, device + 600, in};
    size_t sizes[] = {10, 50, 90}, starts[] = {0, 2}, failed = 0;
    hipMemcpyAttributes attributes[] = {{hipMemcpySrcAccessOrderStream, {}, {}, 0}, {hipMemcpySrcAccessOrderDuringApiCall, {}, {}, 0}};
    OK(hipMemcpyBatchAsync(to, from, sizes, 3, attributes, starts, 2, &failed, stream));
    std::memset(in, 0, 90);
    memory.take({}, host, {7, 0, 0}, {10, 1, 1});
    memory.take({100, 0, 0}, memory, {600, 0, 0}, {50, 1, 1});
    memory.take({300, 0, 0}, host, {}, {90, 1, 1});
    EXPECT(memory.agrees() && failed == SIZE_MAX);

    // Nothing of a bad batch runs.
    from[0] = in, sizes[1] = 121;
    GIVES(hipErrorInvalidValue, hipMemcpyBatchAsync(to, from, sizes, 3, nullptr, nullptr, 0, &failed, stream));
    EXPECT(memory.agrees() && failed == 1);
    starts[1] = 0;
    GIVES(hipErrorInvalidValue, hipMemcpyBatchAsync(to, from, sizes, 1, attributes, starts, 2, &failed, stream));
    GIVES(hipErrorInvalidValue, hipMemcpyBatchAsync(to, nullptr, sizes, 1, nullptr, nullptr, 0, nullptr, stream));

    Texels texels({8, 6, 4}, 3);
    auto pointer = [](void* start, size_t row, size_t rows) { return hipMemcpy3DOperand{hipMemcpyOperandTypePointer, {{start, row, rows, {}}}}; };
    hipMemcpy3DOperand array = {hipMemcpyOperandTypeArray, {}};
    array.op.array = {texels.array, {2, 1, 1}};
    hipMemcpy3DBatchOp copies[] = {{pointer(host.bytes.data(), 12, 5), array, {5, 4, 3}, hipMemcpySrcAccessOrderAny, 0},
                                   {pointer(host.bytes.data(), 48, 5), pointer(device, 48, 5), {9, 2, 3}, hipMemcpySrcAccessOrderStream, 0}};
    OK(hipMemcpy3DBatchAsync(2, copies, &failed, 0, stream));
    texels.take({8, 1, 1}, host, {}, {20, 4, 3});
    memory.take({}, host, {}, {9, 2, 3});
    EXPECT(texels.agrees() && memory.agrees());
    copies[1].srcAccessOrder = hipMemcpySrcAccessOrderInvalid;
    GIVES(hipErrorInvalidValue, hipMemcpy3DBatchAsync(2, copies, &failed, 0, stream));
    EXPECT_EQ(failed, 1);
}

CASE(pageable_sources_pass_held_work) {
    hipStream_t stream = new_stream();
    Memory memory({4096, 600, 1}, 1);
    Model host({4100, 600, 1}, 2);
    {
        // The null stream is held too, since it follows this one.
        Hold hold(stream);
        OK(hipMemcpy2DAsync(memory.device.data, 4096, host.bytes.data(), 4100, 4000, 600, hipMemcpyHostToDevice, stream));
        memory.take({}, host, {}, {4000, 600, 1});
        host.bytes = pattern(host.bytes.size(), 3);
        OK(hipMemcpyAsync(memory.device.data + 5, host.bytes.data(), 100, hipMemcpyHostToDevice, 0));
        memory.take({5, 0, 0}, host, {}, {100, 1, 1});
        host.bytes = {};
        GIVES(hipErrorNotReady, hipStreamQuery(stream));
    }
    EXPECT(memory.agrees());
}

__global__ void await(volatile unsigned char* flag) {
    while (!*flag) {}
}

CASE(hip_6_waits_otherwise) {
    auto copy = (decltype(&hipMemcpyAsync))dlsym(dlopen("libamdhip64.so.6", RTLD_NOW), "hipMemcpyAsync");
    EXPECT(copy);
    hipStream_t stream = new_stream();
    Bytes source = pattern(3 << 20);
    unsigned char *flag = pinned({0}), *first = pinned(source), *second = pinned(Bytes(source.size()));
    OK(copy(second, first, source.size(), hipMemcpyHostToHost, stream));
    EXPECT(!std::memcmp(second, first, source.size()));

    Array<int> number(1);
    int value = 7;
    await<<<1, 1, 0, stream>>>(flag);
    OK(copy(number.data, &value, sizeof value, hipMemcpyHostToDevice, stream));
    value = 8, *(volatile unsigned char*)flag = 1;
    EXPECT_EQ(number.read()[0], 7);
}

// On the null stream, any of these would wait for the held one.
CASE(twins_use_the_threads_own_stream) {
    Texels texels({2, 2, 0}, 1);
    Array<unsigned char> device(16);
    unsigned char *host = pinned(Bytes(16)), *seen = pinned(Bytes(16)), *d = device.data;
    auto rows = [](void* start) { return make_hipPitchedPtr(start, 8, 8, 2); };
    hipMemcpy3DParms box = {nullptr, {}, rows(d), nullptr, {}, rows(seen), {8, 2, 1}, hipMemcpyDefault};
    OK(hipMemcpyFromSymbol(seen, table, 16));
    OK(hipDeviceSynchronize());

    Hold hold(new_stream());
    auto any = hipMemcpyDefault;
    int value = 0;
#define TRIP(there, back)                                  \
    std::memset(host, ++value, 16);                        \
    OK(there);                                             \
    OK(back);                                              \
    OK(hipStreamSynchronize(hipStreamPerThread));          \
    EXPECT(!std::memcmp(seen, host, 16))
    TRIP(hipMemset_spt(d, value, 16), hipMemcpy_spt(seen, d, 16, any));
    TRIP(hipMemsetAsync_spt(d, value, 16, 0), hipMemcpyAsync_spt(seen, d, 16, any, 0));
    TRIP(hipMemset2D_spt(d, 8, value, 8, 2), hipMemcpy2D_spt(seen, 8, d, 8, 8, 2, any));
    TRIP(hipMemset2DAsync_spt(d, 8, value, 8, 2, 0), hipMemcpy2DAsync_spt(seen, 8, d, 8, 8, 2, any, 0));
    TRIP(hipMemset3D_spt(rows(d), value, box.extent), hipMemcpy3D_spt(&box));
    TRIP(hipMemset3DAsync_spt(rows(d), value, box.extent, 0), hipMemcpy3DAsync_spt(&box, 0));
    TRIP(hipMemcpyToSymbol_spt(table, host, 16, 0, any), hipMemcpyFromSymbol_spt(seen, table, 16, 0, any));
    TRIP(hipMemcpyToSymbolAsync_spt(table, host, 16, 0, any, 0), hipMemcpyFromSymbolAsync_spt(seen, table, 16, 0, any, 0));
    hipArray_t array = texels.array;
    TRIP(hipMemcpy2DToArray_spt(array, 0, 0, host, 8, 8, 2, any), hipMemcpy2DFromArray_spt(seen, 8, array, 0, 0, 8, 2, any));
    TRIP(hipMemcpy2DToArray_spt(array, 0, 0, host, 8, 8, 2, any), hipMemcpyFromArray_spt(seen, array, 0, 0, 16, any));
    TRIP(hipMemcpy2DToArrayAsync_spt(array, 0, 0, host, 8, 8, 2, any, 0),
         hipMemcpy2DFromArrayAsync_spt(seen, 8, array, 0, 0, 8, 2, any, 0));
}

CASE(capture_makes_nodes) {
    hipStream_t stream = new_stream();
    Texels texels({6, 3, 0}, 1);
    Memory memory({32, 3, 1}, 2);
    Model host({24, 3, 1}, 3), seen({32, 3, 1}, 4);
    void *to = seen.bytes.data(), *from = memory.device.data;
    size_t size = seen.bytes.size(), count;
    hipGraph_t graph;
    hipGraphExec_t executable;
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    OK(hipMemcpy2DToArrayAsync(texels.array, 0, 0, host.bytes.data(), 24, 24, 3, hipMemcpyHostToDevice, stream));
    OK(hipMemsetD2D16Async(from, 32, 0x0707, 16, 3, stream));
    OK(hipMemcpy2DFromArrayAsync(from, 32, texels.array, 4, 0, 20, 3, hipMemcpyDeviceToDevice, stream));
    OK(hipMemcpyBatchAsync(&to, &from, &size, 1, nullptr, nullptr, 0, nullptr, stream));
    OK(hipStreamEndCapture(stream, &graph));
    OK(hipGraphGetNodes(graph, nullptr, &count));
    EXPECT(count == 4 && texels.agrees() && memory.agrees());

    // Pageable memory is read at each launch.
    OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    for (unsigned seed : {5, 6}) {
        std::memcpy(host.bytes.data(), pattern(72, seed).data(), 72);
        OK(hipGraphLaunch(executable, stream));
        OK(hipStreamSynchronize(stream));
        memory.bytes.assign(size, 7);
        memory.take({}, host, {4, 0, 0}, {20, 3, 1});
        EXPECT(seen.bytes == memory.bytes);
    }

    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    GIVES(hipErrorStreamCaptureImplicit, hipMemcpyAtoH(to, texels.array, 0, 4));
    GIVES(hipErrorStreamCaptureUnsupported, hipFreeArray(texels.array));
    GIVES(hipErrorStreamCaptureInvalidated, hipStreamEndCapture(stream, &graph));
    texels.bytes = host.bytes;
    EXPECT(texels.agrees());
}

// Each device's stream copies between the arrays and the memory of every pair of devices.
CASE(between_devices) {
    int count;
    OK(hipGetDeviceCount(&count));
    for (int i = 0; i < count * count * count; ++i) {
        OK(hipSetDevice(i % count));
        Texels texels({9, 6, 4}, i + 1);
        OK(hipSetDevice(i / count % count));
        Memory memory({45, 7, 3}, i + 100);
        OK(hipSetDevice(i / count / count));
        hipStream_t stream = new_stream(hipStreamNonBlocking);
        hipMemcpy3DParms box = {texels.array, {1, 2, 1}, {}, nullptr, {3, 1, 0}, memory.pitched(), {7, 4, 3}, hipMemcpyDefault};
        OK(hipMemcpy3DAsync(&box, stream));
        memory.take({3, 1, 0}, texels, {4, 2, 1}, {28, 4, 3});
        OK(hipStreamSynchronize(stream));
        OK(hipMemcpy2DToArray(texels.array, 0, 1, memory.device.data, 45, 36, 5, hipMemcpyDeviceToDevice));
        texels.take({0, 1, 0}, memory, {}, {36, 5, 1});
        EXPECT(memory.agrees() && texels.agrees());
    }
}
