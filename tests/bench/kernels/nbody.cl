// The acceleration of each body by the first `count`. A body is its position and, in w, its mass.
__kernel void nbody(__global float4 *accelerations, __global const float4 *bodies, int count,
                    float softening) {
    float4 self = bodies[get_global_id(0)];
    float4 sum = 0.0f;
    for (int j = 0; j < count; j++) {
        float4 other = bodies[j];
        float4 offset = other - self;
        offset.w = 0.0f;
        float inverse = rsqrt(dot(offset, offset) + softening);
        sum += offset * (other.w * inverse * inverse * inverse);
    }
    accelerations[get_global_id(0)] = sum;
}
