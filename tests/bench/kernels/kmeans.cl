// The nearest centre of each point. Points are stored feature by feature.
__kernel void kmeans(__global int *nearest, __global const float *points,
                     __global const float *centres, int count, int clusters, int features) {
    int point = get_global_id(0);
    if (point >= count)
        return;
    float least = FLT_MAX;
    int best = 0;
    for (int cluster = 0; cluster < clusters; cluster++) {
        float square = 0.0f;
        for (int feature = 0; feature < features; feature++) {
            float offset = points[feature * count + point] - centres[cluster * features + feature];
            square += offset * offset;
        }
        if (square < least) {
            least = square;
            best = cluster;
        }
    }
    nearest[point] = best;
}
