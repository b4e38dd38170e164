// The calls for texture objects and references. MODULE names the fixture textures-v1.co.
#include "texture_fixtures.h"

#include <cstring>

CASE(objects_keep_their_descriptions_in_both_forms) {
    hipArray_t array = array_of(std::vector<unsigned>{0x3f800000, 0x40400000}, {2, 0, 0});
    HIP_RESOURCE_DESC source = {};
    source.res.array.hArray = array;
    HIP_TEXTURE_DESC settings = {};
    settings.addressMode[0] = HIP_TR_ADDRESS_MODE_BORDER, settings.filterMode = HIP_TR_FILTER_MODE_LINEAR;
    settings.flags = HIP_TRSF_NORMALIZED_COORDINATES, settings.borderColor[0] = 8, settings.maxMipmapLevelClamp = 3;
    HIP_RESOURCE_VIEW_DESC view = {};
    view.format = HIP_RES_VIEW_FORMAT_FLOAT_1X32, view.width = 2;
    hipTextureObject_t object;
    OK(hipTexObjectCreate(&object, &source, &settings, &view));
    EXPECT(sampled<float, float>(object, {.5, 2}, READER(tex1D<float>(t, p))) == std::vector<float>{2, 8});

    HIP_TEXTURE_DESC same_settings;
    HIP_RESOURCE_VIEW_DESC same_view;
    OK(hipTexObjectGetTextureDesc(&same_settings, object));
    OK(hipTexObjectGetResourceViewDesc(&same_view, object));
    EXPECT(!std::memcmp(&same_settings, &settings, sizeof settings) && same_view.format == view.format && same_view.width == 2);

    hipResourceDesc other_source;
    hipTextureDesc other;
    hipResourceViewDesc other_view;
    OK(hipGetTextureObjectResourceDesc(&other_source, object));
    OK(hipGetTextureObjectTextureDesc(&other, object));
    OK(hipGetTextureObjectResourceViewDesc(&other_view, object));
    EXPECT(other_source.resType == hipResourceTypeArray && other_source.res.array.array == array);
    EXPECT(other.normalizedCoords && other.readMode == hipReadModeNormalizedFloat && other.addressMode[0] == hipAddressModeBorder);
    EXPECT(other.borderColor[0] == 8 && other.maxMipmapLevelClamp == 3 && other_view.format == hipResViewFormatFloat1);
    OK(hipTexObjectDestroy(object));
    GIVES(hipErrorInvalidValue, hipGetTextureObjectTextureDesc(&other, object));
    GIVES(hipErrorInvalidValue, hipDestroyTextureObject(object));

    Array<short2> memory(6);
    OK(hipTexObjectGetResourceDesc(&source, object = Texture(resource(memory)).object));
    GIVES(hipErrorInvalidValue, hipGetTextureObjectTextureDesc(&other, object));
    auto linear = source.res.linear;
    EXPECT(source.resType == HIP_RESOURCE_TYPE_LINEAR && linear.devPtr == memory.data && linear.sizeInBytes == 24);
    EXPECT(linear.format == HIP_AD_FORMAT_SIGNED_INT16 && linear.numChannels == 2);
}

CASE(bad_descriptions_are_refused) {
    hipTextureObject_t object;
    hipTextureDesc settings = {};
    auto make = [&](hipResourceDesc source, const hipResourceViewDesc* view = nullptr) {
        return hipCreateTextureObject(&object, &source, &settings, view);
    };
    Array<float> memory(64);
    auto pitched = [&](void* start, size_t width, size_t height, size_t pitch) {
        hipResourceDesc source = {};
        source.resType = hipResourceTypePitch2D, source.res.pitch2D = {start, hipCreateChannelDesc<float>(), width, height, pitch};
        return make(source);
    };
    float on_host[4];
    OK(pitched(memory.data, 8, 8, 32));
    for (hipError_t error : {pitched(memory.data, 8, 9, 32), pitched(memory.data, 9, 2, 32), pitched(memory.data, 0, 2, 32),
                             pitched(memory.data, 2, 2, 18), pitched((char*)memory.data + 1, 2, 2, 16), pitched(on_host, 2, 2, 8),
                             pitched(memory.data, 2, 3, size_t(1) << 63)})
        GIVES(hipErrorInvalidValue, error);

    hipArray_t array = array_of(counting(4), {4, 0, 0});
    hipResourceViewDesc view = {};
    GIVES(hipErrorInvalidValue, make(resource(memory), &view));
    view.format = hipResViewFormatFloat2;
    GIVES(hipErrorInvalidValue, make(resource(array), &view));
    view.format = hipResViewFormatUnsignedBlockCompressed1;
    GIVES(hipErrorNotSupported, make(resource(array), &view));
    view.format = hipResViewFormatNone, view.lastMipmapLevel = 2;
    GIVES(hipErrorInvalidValue, make(resource(mipmap_of({4, 0, 0}, 2)), &view));
    OK(hipFreeArray(array));
    GIVES(hipErrorInvalidHandle, make(resource(array)));
    GIVES(hipErrorInvalidValue, hipDestroySurfaceObject(hipSurfaceObject_t(object)));

    size_t width;
    hipDeviceProp_t properties;
    hipChannelFormatDesc channels = hipCreateChannelDesc<float>();
    OK(hipDeviceGetTexture1DLinearMaxWidth(&width, &channels, 0));
    OK(hipGetDeviceProperties(&properties, 0));
    EXPECT_EQ(width, properties.maxTexture1DLinear);
}

texture<float, 1> line;
texture<float, 2> plane;
texture<unsigned char, 2, hipReadModeNormalizedFloat> shades(0, hipFilterModeLinear);

static float in_line(int x) { return sampled<float, int>(nullptr, {x}, READER(tex1Dfetch(line, p)))[0]; }

static float in_plane(float x, float y, float level = 0) {
    return sampled(nullptr, {{x, y, level, 0}}, READER(tex2DLod(plane, p.x, p.y, p.z)))[0];
}

__global__ void fetch_first(float* out) { *out = tex1Dfetch(line, 0); }

CASE(references_are_bound_to_memory_arrays_and_mipmaps) {
    Array<float> memory(counting(12)), early(1);
    size_t offset = 9;
    OK(hipBindTexture(&offset, line, memory.data + 3));
    EXPECT(offset == 0 && in_line(8) == 11 && in_line(9) == 0);
    fetch_first<<<1, 1>>>(early.data);
    OK(hipBindTexture(nullptr, line, memory.data + 1, 8));
    EXPECT(early.read()[0] == 3 && in_line(1) == 2 && in_line(2) == 0);
    OK(hipGetTextureAlignmentOffset(&(offset = 9), &line));
    EXPECT_EQ(offset, 0);

    OK(hipBindTexture2D(nullptr, plane, memory.data, 3, 3, 16));
    EXPECT_EQ(in_plane(7, 1), 6);
    plane.normalized = 1, plane.maxMipmapLevelClamp = 9;
    OK(hipBindTextureToMipmappedArray(plane, mipmap_of({4, 4, 0}, 3), plane.channelDesc));
    EXPECT_EQ(in_plane(0, 0, 2), 20);

    hipArray_t array = array_of(std::vector<unsigned char>{0, 255}, {2, 1, 0});
    OK(hipBindTextureToArray(shades, array, shades.channelDesc));
    EXPECT_EQ(sampled(nullptr, {{1.25, 0, 0, 0}}, READER(tex2D(shades, p.x, p.y) + tex2Dgather(shades, p.x, p.y).y))[0], 1.75);
    GIVES(hipErrorInvalidValue, hipBindTextureToArray(plane, array, plane.channelDesc));

    const textureReference* found;
    void* pointer;
    OK(hipGetTextureReference(&found, &line));
    OK(hipTexRefGetAddress(&pointer, found));
    EXPECT(found == &line && pointer == memory.data + 1);
    OK(hipUnbindTexture(line));
    GIVES(hipErrorInvalidValue, hipTexRefGetAddress(&pointer, &line));
    textureReference unregistered = line;
    GIVES(hipErrorInvalidSymbol, hipBindTexture(nullptr, unregistered, memory.data));
}

CASE(settings_of_a_reference_apply_before_and_after_it_is_bound) {
    Array<float> memory(counting(12));
    OK(hipTexRefSetFormat(&line, HIP_AD_FORMAT_FLOAT, 2));
    OK(hipTexRefSetAddress(nullptr, &line, memory.data, 48));
    EXPECT_EQ(in_line(2), 4);
    hipArray_Format format;
    int number;
    OK(hipTexRefGetFormat(&format, &number, &line));
    EXPECT(format == HIP_AD_FORMAT_FLOAT && number == 2);

    HIP_ARRAY_DESCRIPTOR shape = {4, 3, HIP_AD_FORMAT_FLOAT, 1};
    float border[4] = {-5, 1, 2, 3}, seen[4];
    OK(hipTexRefSetAddressMode(&plane, 1, hipAddressModeBorder));
    OK(hipTexRefSetAddress2D(&plane, &shape, memory.data, 16));
    OK(hipTexRefSetBorderColor(&plane, border));
    OK(hipTexRefSetFilterMode(&plane, hipFilterModeLinear));
    EXPECT(in_plane(1, 9) == -5 && in_plane(1, 1.5) == 4.5);
    hipTextureAddressMode mode;
    hipTextureFilterMode filter;
    OK(hipTexRefGetAddressMode(&mode, &plane, 1));
    OK(hipTexRefGetBorderColor(seen, &plane));
    OK(hipTexRefGetFilterMode(&filter, &plane));
    EXPECT(mode == hipAddressModeBorder && seen[3] == 3 && filter == hipFilterModeLinear);
    GIVES(hipErrorInvalidValue, hipTexRefSetAddressMode(&plane, 3, mode));

    hipMipmappedArray_t mipmap = mipmap_of({8, 8, 0}, 4), same;
    OK(hipTexRefSetMipmappedArray(&plane, mipmap, HIP_TRSA_OVERRIDE_FORMAT));
    OK(hipTexRefSetFlags(&plane, HIP_TRSF_NORMALIZED_COORDINATES));
    OK(hipTexRefSetMipmapFilterMode(&plane, hipFilterModeLinear));
    OK(hipTexRefSetMipmapLevelBias(&plane, .5));
    OK(hipTexRefSetMipmapLevelClamp(&plane, .25, 2));
    OK(hipTexRefSetMaxAnisotropy(&plane, 4));
    EXPECT(in_plane(.5, .5, 1) == 15 && in_plane(.5, .5, 3) == 20);
    unsigned flags;
    OK(hipTexRefGetMipMappedArray(&same, &plane));
    OK(hipTexRefGetFlags(&flags, &plane));
    OK(hipTexRefGetMipmapFilterMode(&(filter = hipFilterModePoint), &plane));
    OK(hipTexRefGetMipmapLevelBias(seen, &plane));
    OK(hipTexRefGetMipmapLevelClamp(seen + 1, seen + 2, &plane));
    OK(hipTexRefGetMaxAnisotropy(&number, &plane));
    EXPECT(same == mipmap && flags == HIP_TRSF_NORMALIZED_COORDINATES && filter == hipFilterModeLinear);
    EXPECT(seen[0] == .5 && seen[1] == .25 && seen[2] == 2 && number == 4);
}

CASE(a_module_of_version_1_has_references_and_surfaces) {
    hipModule_t module;
    hipFunction_t look;
    hipTexRef reference, again;
    OK(hipModuleLoad(&module, std::getenv("MODULE")));
    OK(hipModuleGetFunction(&look, module, "look"));
    OK(hipModuleGetTexRef(&reference, module, "plane"));
    OK(hipModuleGetTexRef(&again, module, "plane"));
    EXPECT(again == reference);
    GIVES(hipErrorNotFound, hipModuleGetTexRef(&again, module, "number"));

    hipArray_t array = array_of(counting(6), {3, 2, 0}), same;
    OK(hipTexRefSetArray(reference, array, HIP_TRSA_OVERRIDE_FORMAT));
    OK(hipTexRefGetArray(&same, reference));
    Array<float> out(5);
    hipSurfaceObject_t surface = surface_of(array);
    float x = 2, y = 1;
    void* arguments[] = {&out.data, &surface, &x, &y};
    OK(hipModuleLaunchKernel(look, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    EXPECT(out.read() == std::vector<float>{5, 5, 5, 1, 2} && same == array && contents<float>(array)[0] == 9);
    OK(hipModuleUnload(module));
}

// HIP has no such template, but clang registers the variables of one.
template <typename, int> struct __attribute__((device_builtin_surface_type)) surface : surfaceReference {};
surface<void, 1> canvas;

__global__ void paint() { surf1Dwrite(7.f, canvas.surfaceObject, 4); }

CASE(a_surface_reference_is_a_symbol) {
    hipArray_t array = array_of(counting(3), {3, 0, 0});
    hipSurfaceObject_t object = surface_of(array);
    OK(hipMemcpyToSymbol(canvas, &object, sizeof object));
    paint<<<1, 1>>>();
    EXPECT(contents<float>(array) == std::vector<float>{0, 7, 2});
}

CASE(a_reset_ends_objects_and_bindings) {
    hipArray_t array = array_of(counting(4), {2, 2, 0});
    hipTextureObject_t object = (new Texture(resource(array)))->object;
    OK(hipBindTextureToArray(plane, array));
    OK(hipDeviceReset());
    GIVES(hipErrorInvalidValue, hipDestroyTextureObject(object));
    GIVES(hipErrorInvalidValue, hipTexRefGetArray(&array, &plane));
    OK(hipBindTextureToArray(plane, array_of(counting(4), {2, 2, 0})));
    EXPECT_EQ(in_plane(1, 1), 3);
}
