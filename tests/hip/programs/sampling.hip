// What kernels get from textures and surfaces.
#include "texture_fixtures.h"

static const float BORDER = -50;

// A texture whose texels count up, sampled as the programming guide of CUDA defines it.
struct Model {
    int size[3], dimensions;
    hipTextureDesc settings;

    // -1 for the border.
    int index(int axis, int i) const {
        int n = size[axis], mode = settings.addressMode[axis];
        if (mode == hipAddressModeBorder) return i < 0 || i >= n ? -1 : i;
        if (mode == hipAddressModeClamp || !settings.normalizedCoords) return std::clamp(i, 0, n - 1);
        int folded = (i % (2 * n) + 2 * n) % (2 * n);
        return mode == hipAddressModeWrap ? folded % n : std::min(folded, 2 * n - 1 - folded);
    }

    double sample(float4 point, int axis = 0, int offset = 0, int step = 1) const {
        if (axis == dimensions) return offset + step * std::clamp(int(point.w), 0, size[0] * size[1] * size[2] / step - 1);
        auto tap = [&](int i) { return (i = index(axis, i)) < 0 ? BORDER : sample(point, axis + 1, offset + i * step, step * size[axis]); };
        double x = (&point.x)[axis] * (settings.normalizedCoords ? size[axis] : 1.);
        if (settings.filterMode == hipFilterModePoint) return tap(std::floor(x));
        double whole = std::floor(x - .5), weight = x - .5 - whole;
        return (1 - weight) * tap(whole) + weight * tap(whole + 1);
    }
};

template <typename Read> void check_modes(hipExtent extent, unsigned flags, int dimensions, Read read) {
    Model model = {{int(extent.width), int(at_least_one(extent.height)), int(at_least_one(extent.depth))}, dimensions, {}};
    hipArray_t array = array_of(counting(model.size[0] * model.size[1] * model.size[2]), extent, flags);
    for (int choice = 0; choice < 16; choice++) {
        hipTextureDesc& settings = model.settings;
        settings.filterMode = hipTextureFilterMode(choice & 1), settings.normalizedCoords = choice & 2;
        settings.borderColor[0] = BORDER;
        std::vector<float4> points(400);
        for (int axis = 0; axis < 3; axis++) {
            settings.addressMode[axis] = hipTextureAddressMode((choice / 4 + axis) % 4);
            for (float4& point : points) {
                // Only a power of two keeps the edges of texels exact when it divides them.
                float x = (std::rand() % 80 - 32) / 4.f + (model.size[axis] == 4 ? 0 : .125f);
                (&point.x)[axis] = settings.normalizedCoords ? x / model.size[axis] : x;
                point.w = std::rand() % 6 - 1;
            }
        }
        auto seen = sampled(Texture(resource(array), settings).object, points, read);
        for (size_t i = 0; i < points.size(); i++) EXPECT_NEAR(seen[i], model.sample(points[i]));
    }
}

CASE(each_axis_follows_its_address_mode_and_the_filter) {
    check_modes({4, 0, 0}, 0, 1, READER(tex1D<float>(t, p.x)));
    check_modes({5, 4, 0}, 0, 2, READER(tex2D<float>(t, p.x, p.y)));
    // Rows of this size suit texture units.
    check_modes({8, 4, 0}, 0, 2, READER(tex2D<float>(t, p.x, p.y)));
    check_modes({8, 4, 0}, 0, 2, READER(tex2DLod<float4>(t, p.x, p.y, 1).x));
    check_modes({4, 3, 5}, 0, 3, READER(tex3D<float>(t, p.x, p.y, p.z)));
    check_modes({5, 0, 3}, hipArrayLayered, 1, READER(tex1DLayered<float>(t, p.x, p.w)));
    check_modes({4, 3, 3}, hipArrayLayered, 2, READER(tex2DLayered<float>(t, p.x, p.y, p.w)));
}

CASE(no_coordinate_leads_outside) {
    hipArray_t array = array_of(std::vector<float>(12, 7), {4, 3, 0});
    for (auto mode : {hipAddressModeWrap, hipAddressModeClamp, hipAddressModeMirror}) {
        hipTextureDesc settings = {};
        settings.normalizedCoords = 1, settings.addressMode[0] = settings.addressMode[1] = mode;
        std::vector<float> points = {NAN, INFINITY, -INFINITY, 1e30f, -1e30f, -1e-30f};
        for (float value : sampled(Texture(resource(array), settings).object, points, READER(tex2D<float>(t, p, -p)))) EXPECT_EQ(value, 7);
    }
}

// The lambda holds the object, so this kernel has code for every format.
static std::vector<float2> fetched(hipTextureObject_t object, int count) {
    return sampled<float2>(nullptr, counting<int>(count), READER(make_float2(tex1Dfetch<int>(object, p), tex1Dfetch<float>(object, p))));
}

template <typename T> void check_narrow_integers() {
    const int count = 1 << 8 * sizeof(T);
    const float most = T(-1) < 0 ? count / 2 - 1 : count - 1;
    Array<T> memory(counting<T>(count));
    auto seen = fetched(Texture(resource(memory)).object, count);
    for (int i = 0; i < count; i++) {
        EXPECT_EQ(seen[i].x, T(i));
        EXPECT_EQ(seen[i].y, std::max(T(i) / most, -1.f));
    }
}

CASE(narrow_integers_are_read_as_they_are_or_normalised_exactly) {
    check_narrow_integers<signed char>(), check_narrow_integers<unsigned char>();
    check_narrow_integers<short>(), check_narrow_integers<unsigned short>();
}

CASE(halves_srgb_and_vectors_are_converted) {
    auto fetch = READER(tex1Dfetch<float4>(t, p));
    Array<ushort2> halves({{0x3c00, 0xc100}});
    float4 colour = sampled<float4, int>(Texture(resource(halves, hipCreateChannelDescHalf2())).object, {0}, fetch)[0];
    EXPECT(colour == make_float4(1, -2.5, 0, 1));

    Array<uchar4> bytes({{5, 128, 255, 128}});
    hipTextureDesc settings = {};
    settings.sRGB = 1, settings.readMode = hipReadModeNormalizedFloat, settings.borderColor[0] = 9;
    auto colours = sampled<float4, int>(Texture(resource(bytes), settings).object, {0, 1, -1}, fetch);
    EXPECT_NEAR(100 * colours[0].x, .15176);
    EXPECT_NEAR(colours[0].y, .21586);
    EXPECT(colours[0].z == 1 && colours[0].w == 128 / 255.f);
    EXPECT(colours[1] == make_float4(0, 0, 0, 0) && colours[2] == colours[1]);

    Array<short4> shorts({{1, -2, 3, -32768}});
    EXPECT(sampled<short4, int>(Texture(resource(shorts)).object, {0}, READER(tex1Dfetch<short4>(t, p)))[0] == shorts.read()[0]);
}

CASE(pitched_memory_is_gathered_from) {
    std::vector<int2> values;
    for (int i = 0; i < 15; i++) values.push_back({i, -i});
    Array<int2> memory(values);
    hipResourceDesc source = {};
    source.resType = hipResourceTypePitch2D;
    source.res.pitch2D = {memory.data + 1, hipCreateChannelDesc<int2>(), 3, 3, 5 * sizeof(int2)};
    auto seen = sampled<int4>(Texture(source).object, {{1, 1, 0, 0}, {1.4999f, 2, 1, 0}, {9, 0, 0, 0}}, READER(tex2Dgather<int4>(t, p.x, p.y, p.z)));
    EXPECT(seen[0] == make_int4(6, 7, 2, 1) && seen[1] == make_int4(-12, -13, -8, -7) && seen[2] == make_int4(3, 3, 3, 3));
}

CASE(a_filtered_texture_can_also_be_gathered_from) {
    hipTextureDesc settings = {};
    settings.filterMode = hipFilterModeLinear, settings.readMode = hipReadModeNormalizedFloat;
    settings.addressMode[0] = settings.addressMode[1] = hipAddressModeClamp;
    Texture texture(resource(array_of(counting<unsigned char>(128), {64, 2, 0})), settings);
    float4 blend = sampled<float4>(texture.object, {{3, 1, 0, 0}}, READER(tex2D<float4>(t, p.x, p.y)))[0];
    EXPECT_NEAR(blend.x, 34.5 / 255);
    EXPECT(blend.y == 0 && blend.z == 0 && blend.w == 1);
    float4 corners = sampled<float4>(texture.object, {{3, 1, 0, 0}}, READER(tex2Dgather<float4>(t, p.x, p.y, 0)))[0];
    EXPECT(corners == make_float4(66 / 255.f, 67 / 255.f, 3 / 255.f, 2 / 255.f));
}

CASE(levels_are_chosen_blended_and_limited) {
    hipResourceDesc source = resource(mipmap_of({16, 8, 3}, 5, hipArrayLayered));
    hipTextureDesc settings = {};
    settings.normalizedCoords = 1, settings.maxMipmapLevelClamp = 99;
    auto at_levels = [&](std::vector<float> levels, const hipResourceViewDesc* view = nullptr) {
        return sampled(Texture(source, settings, view).object, levels, READER(tex2DLayeredLod<float>(t, .3f, .6f, 1, p)));
    };
    EXPECT(at_levels({-1, .4, .6, 3, 9}) == std::vector<float>{1, 1, 11, 31, 41});
    hipResourceViewDesc view = {hipResViewFormatFloat1, 16, 8, 3, 2, 3, 1, 2};
    EXPECT(at_levels({0, 1, 2}, &view) == std::vector<float>{22, 32, 32});

    settings.mipmapFilterMode = hipFilterModeLinear;
    auto seen = sampled<float, float2>(Texture(source, settings).object, {{0, 0}, {.25, 0}, {.01, 1}},
                                       READER(tex2DLayeredGrad<float>(t, .3f, .6f, 0, make_float2(p.x, 0), make_float2(0, p.y))));
    for (int i = 0; i < 3; i++) EXPECT_NEAR(seen[i], (std::vector{0, 20, 30}[i]));

    settings.mipmapLevelBias = 1, settings.minMipmapLevelClamp = .5, settings.maxMipmapLevelClamp = 2.5;
    EXPECT(at_levels({-1, .25, 3}) == std::vector<float>{6, 13.5, 26});
}

CASE(a_direction_picks_a_face_and_a_texel_of_a_cube) {
    // Each leans to the second column of the first row, so to texel 1 of the face.
    std::vector<float4> directions = {{4, 1, -1, 0}, {-4, 1, 1, 0}, {1, 4, -1, 0}, {1, -4, 1, 1}, {1, 1, 4, 1}, {-1, 1, -4, 7}};
    Texture cube(resource(array_of(counting(24), {2, 2, 6}, hipArrayCubemap)));
    EXPECT(sampled(cube.object, directions, READER(texCubemap<float>(t, p.x, p.y, p.z))) == std::vector<float>{1, 5, 9, 13, 17, 21});

    hipTextureDesc settings = {};
    settings.maxMipmapLevelClamp = 3;
    Texture cubes(resource(mipmap_of({8, 8, 12}, 4, hipArrayCubemap | hipArrayLayered)), settings);
    // On the faces along z, a step of 4 at a distance of 4 is half of 8 texels. On those along x, it mostly leads away.
    auto seen = sampled(cubes.object, directions, READER(texCubemapLayeredGrad<float>(t, p.x, p.y, p.z, p.w, make_float4(4, 0, 0, 0), float4{})));
    EXPECT(seen[2] == 22 && seen[3] == 29 && seen[4] == 30 && seen[5] == 31 && seen[0] < 20);
}

// `s` has 12 slices of 4 by 4 integers that count up.
__global__ void surface_claims(int* line, hipSurfaceObject_t s) {
    int value;
    surf1Dread(&value, s, 8);
    CLAIM(value == 2 && surf2Dread<int>(s, 4, 2) == 9 && surf3Dread<int>(s, 4, 2, 1) == 25);
    CLAIM(surf1DLayeredread<int>(s, 4, 2) == 33 && surf2DLayeredread<int>(s, 4, 1, 2) == 37);
    CLAIM(surfCubemapread<int>(s, 0, 0, 5) == 80 && surfCubemapLayeredread<int>(s, 0, 0, 1, 1) == 112);
    CLAIM(surfCubemapLayeredread<int>(s, 0, 0, 7, hipBoundaryModeTrap) == 112);
    CLAIM(surf2Dread<int4>(s, 0, 1) == make_int4(4, 5, 6, 7) && surf2Dread<int2>(s, 8, 1) == make_int2(6, 7));
    CLAIM(surf2Dread<short>(s, 4, 1) == 5 && surf2Dread<char>(s, 5, 1) == 0);
    CLAIM(surf2Dread<int>(s, 16, 1) == 0 && surf2Dread<int>(s, -1, 1) == 0 && surf3Dread<int>(s, 4, 1, 12) == 0);
    CLAIM(surf2Dread<int>(s, 99, -3, hipBoundaryModeClamp) == 3);

    surf2Dwrite(make_int2(-1, -2), s, 8, 0), surf3Dwrite<short>(300, s, 0, 0, 1), surf1Dwrite<char>(1, s, 1);
    surf2Dwrite(-3, s, 16, 0), surf2Dwrite(-4, s, 0, 99, hipBoundaryModeClamp);
    CLAIM(surf1Dread<int>(s, 12) == -2);
}

CASE(surfaces_move_bytes_within_their_bounds) {
    std::vector<int> values = counting<int>(192);
    hipArray_t array = array_of(values, {4, 4, 12}, hipArraySurfaceLoadStore);
    hipSurfaceObject_t object = surface_of(array);
    Array<int> line(1, INT_MAX);
    surface_claims<<<1, 1>>>(line.data, object);
    OK(hipDestroySurfaceObject(object));
    EXPECT_EQ(line.read()[0], INT_MAX);
    values[0] = 256, values[2] = -1, values[3] = -2, values[12] = -4, values[16] = 300;
    EXPECT(contents<int>(array) == values);
    GIVES(hipErrorInvalidValue, hipDestroySurfaceObject(object));
}

__global__ void write_or_trap(hipSurfaceObject_t s) { surf1Dwrite(1, s, 4 * threadIdx.x, hipBoundaryModeTrap); }

CASE(a_surface_can_trap) {
    hipSurfaceObject_t object = surface_of(array_of(counting<int>(5), {5, 0, 0}));
    write_or_trap<<<1, 5>>>(object);
    OK(hipDeviceSynchronize());
    write_or_trap<<<1, 6>>>(object);
    GIVES(hipErrorLaunchFailure, hipDeviceSynchronize());
}
