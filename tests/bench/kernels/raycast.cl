// Products are never fused, so every runtime agrees on which rays graze a sphere.
#pragma OPENCL FP_CONTRACT OFF

float inner(float3 a, float3 b) {
    float3 products = a * b;
    return products.x + products.y + products.z;
}

// The depth of the first sphere along each pixel's ray. A sphere is its centre and, in w, its radius.
__kernel void raycast(__global float *depths, __constant float4 *spheres, int count, float step_x,
                      float step_y) {
    int x = get_global_id(0), y = get_global_id(1);
    float3 ray = (float3)(x * step_x - 1.0f, y * step_y - 1.0f, 1.0f);
    float square = inner(ray, ray), depth = 100.0f;
    for (int i = 0; i < count; i++) {
        float4 sphere = spheres[i];
        float along = inner(ray, sphere.xyz);
        float gap = along * along - square * (inner(sphere.xyz, sphere.xyz) - sphere.w * sphere.w);
        if (gap > 0.0f)
            depth = fmin(depth, (along - sqrt(gap)) / square);
    }
    depths[y * get_global_size(0) + x] = depth;
}
