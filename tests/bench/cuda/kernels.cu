// The kernels of ../kernels in CUDA. hipify makes the HIP version of them.
#include <cuda_runtime.h>

#include <cfloat>

#define KERNEL extern "C" __global__ void
#define GLOBAL_X (blockIdx.x * blockDim.x + threadIdx.x)
#define GLOBAL_Y (blockIdx.y * blockDim.y + threadIdx.y)

constexpr int TILE = 16, RADIUS = 2, BINS = 256, POINTS = 512, LENGTH = 32;

KERNEL triad(float* a, const float* b, const float* c, float scalar) {
    int i = GLOBAL_X;
    a[i] = b[i] + scalar * c[i];
}

KERNEL grayscale(uchar4* out, const uchar4* in, int count) {
    int i = GLOBAL_X;
    if (i >= count) return;
    uchar4 pixel = in[i];
    unsigned char luma = (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8;
    out[i] = make_uchar4(luma, luma, luma, pixel.w);
}

KERNEL heat(float* out, const float* in, int width, int height) {
    int x = GLOBAL_X, y = GLOBAL_Y, i = y * width + x;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
        out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
    else
        out[i] = in[i];
}

KERNEL convolution(float* out, const float* in, const float* filter, int width, int height) {
    int x = GLOBAL_X, y = GLOBAL_Y;
    float sum = 0.0f;
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            int row = min(max(y + dy, 0), height - 1), column = min(max(x + dx, 0), width - 1);
            sum += in[row * width + column] * filter[(dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS];
        }
    }
    out[y * width + x] = sum;
}

KERNEL matmul_naive(float* c, const float* a, const float* b, int n) {
    int column = GLOBAL_X, row = GLOBAL_Y;
    float sum = 0.0f;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

KERNEL matmul_tiled(float* c, const float* a, const float* b, int n) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, column = GLOBAL_X, row = GLOBAL_Y;
    float sum = 0.0f;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

KERNEL transpose(float* out, const float* in, int width, int height) {
    __shared__ float tile[TILE][TILE + 1];
    int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    tile[y][x] = in[(top + y) * width + left + x];
    __syncthreads();
    out[(left + y) * height + top + x] = tile[x][y];
}

KERNEL reduction(float* sums, const float* in) {
    extern __shared__ float partial[];
    unsigned id = threadIdx.x;
    partial[id] = in[GLOBAL_X];
    __syncthreads();
    for (unsigned stride = blockDim.x / 2; stride > 0; stride >>= 1) {
        if (id < stride) partial[id] += partial[id + stride];
        __syncthreads();
    }
    if (id == 0) sums[blockIdx.x] = partial[0];
}

KERNEL scan(unsigned* out, const unsigned* in) {
    extern __shared__ unsigned sums[];
    unsigned id = threadIdx.x;
    sums[id] = in[GLOBAL_X];
    __syncthreads();
    for (unsigned offset = 1; offset < blockDim.x; offset <<= 1) {
        unsigned before = id >= offset ? sums[id - offset] : 0;
        __syncthreads();
        sums[id] += before;
        __syncthreads();
    }
    out[GLOBAL_X] = sums[id];
}

KERNEL bitonic(unsigned* out, const unsigned* in) {
    extern __shared__ unsigned keys[];
    unsigned id = threadIdx.x;
    keys[id] = in[GLOBAL_X];
    __syncthreads();
    for (unsigned size = 2; size <= blockDim.x; size <<= 1) {
        for (unsigned stride = size / 2; stride > 0; stride >>= 1) {
            unsigned partner = id ^ stride;
            if (partner > id) {
                unsigned low = keys[id], high = keys[partner];
                if ((low > high) == ((id & size) == 0)) {
                    keys[id] = high;
                    keys[partner] = low;
                }
            }
            __syncthreads();
        }
    }
    out[GLOBAL_X] = keys[id];
}

// Products are never fused, so the counts can be checked exactly.
KERNEL mandelbrot(int* counts, float left, float top, float step_x, float step_y, int limit) {
    int column = GLOBAL_X, row = GLOBAL_Y, count = 0;
    float cx = left + __fmul_rn(column, step_x), cy = top + __fmul_rn(row, step_y), x = 0.0f, y = 0.0f;
    while (count < limit && __fmul_rn(x, x) + __fmul_rn(y, y) <= 4.0f) {
        float next = __fmul_rn(x, x) - __fmul_rn(y, y) + cx;
        y = __fmul_rn(2.0f * x, y) + cy;
        x = next;
        count++;
    }
    counts[row * gridDim.x * blockDim.x + column] = count;
}

__device__ unsigned xorshift(unsigned state) {
    state ^= state << 13;
    state ^= state >> 17;
    return state ^ (state << 5);
}

KERNEL random_walk(unsigned* steps, const unsigned* seeds, int radius) {
    unsigned state = seeds[GLOBAL_X], count = 0;
    int x = 0, y = 0;
    while (x * x + y * y < radius * radius) {
        state = xorshift(state);
        switch (state >> 30) {
        case 0: x++; break;
        case 1: x--; break;
        case 2: y++; break;
        default: y--; break;
        }
        count++;
    }
    steps[GLOBAL_X] = count;
}

KERNEL nbody(float4* accelerations, const float4* bodies, int count, float softening) {
    float4 self = bodies[GLOBAL_X], sum = make_float4(0, 0, 0, 0);
    for (int j = 0; j < count; j++) {
        float4 other = bodies[j];
        float x = other.x - self.x, y = other.y - self.y, z = other.z - self.z;
        float inverse = rsqrtf(x * x + y * y + z * z + softening), pull = other.w * inverse * inverse * inverse;
        sum.x += x * pull;
        sum.y += y * pull;
        sum.z += z * pull;
    }
    accelerations[GLOBAL_X] = sum;
}

__device__ float normal(float d) {
    float t = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    float series =
        t * (0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

KERNEL black_scholes(float2* prices, const float* spots, const float* strikes, const float* years, float rate,
                     float volatility) {
    int i = GLOBAL_X;
    float spot = spots[i], strike = strikes[i], time = years[i], spread = volatility * sqrtf(time);
    float d1 = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
    float discounted = strike * expf(-rate * time), call = spot * normal(d1) - discounted * normal(d1 - spread);
    prices[i] = make_float2(call, call - spot + discounted);
}

KERNEL transcendental(float* out, const float* xs, const float* ys) {
    int i = GLOBAL_X;
    float x = xs[i], y = ys[i];
    out[i] = expf(-y) * sinf(x) + logf(x) + powf(x, y);
}

KERNEL histogram_local(unsigned* bins, const unsigned char* in, unsigned count) {
    __shared__ unsigned partial[BINS];
    for (unsigned bin = threadIdx.x; bin < BINS; bin += blockDim.x) partial[bin] = 0;
    __syncthreads();
    for (unsigned i = GLOBAL_X; i < count; i += gridDim.x * blockDim.x) atomicAdd(&partial[in[i]], 1);
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < BINS; bin += blockDim.x) atomicAdd(&bins[bin], partial[bin]);
}

KERNEL histogram_global(unsigned* bins, const unsigned* keys, unsigned shift) {
    atomicAdd(&bins[keys[GLOBAL_X] >> shift], 1);
}

KERNEL spmv(float* y, const int* row_starts, const int* columns, const float* values, const float* x) {
    int row = GLOBAL_X;
    float sum = 0.0f;
    for (int j = row_starts[row]; j < row_starts[row + 1]; j++) sum += values[j] * x[columns[j]];
    y[row] = sum;
}

KERNEL binary_search(unsigned* ranks, const unsigned* keys, const unsigned* table, unsigned length) {
    unsigned key = keys[GLOBAL_X], low = 0, high = length;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (table[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    ranks[GLOBAL_X] = low;
}

KERNEL kmeans(int* nearest, const float* points, const float* centres, int count, int clusters, int features) {
    int point = GLOBAL_X, best = 0;
    if (point >= count) return;
    float least = FLT_MAX;
    for (int cluster = 0; cluster < clusters; cluster++) {
        float square = 0.0f;
        for (int feature = 0; feature < features; feature++) {
            float offset = points[feature * count + point] - centres[cluster * features + feature];
            square += offset * offset;
        }
        if (square < least) least = square, best = cluster;
    }
    nearest[point] = best;
}

KERNEL median(float* out, const float* in, int width, int height) {
    int x = GLOBAL_X, y = GLOBAL_Y;
    float window[9];
    for (int i = 0; i < 9; i++)
        window[i] = in[min(max(y + i / 3 - 1, 0), height - 1) * width + min(max(x + i % 3 - 1, 0), width - 1)];
    for (int i = 0; i < 5; i++) {
        for (int j = i + 1; j < 9; j++) {
            float low = fminf(window[i], window[j]);
            window[j] = fmaxf(window[i], window[j]);
            window[i] = low;
        }
    }
    out[y * width + x] = window[4];
}

KERNEL fft(float2* out, const float2* in) {
    __shared__ float2 data[POINTS];
    int id = threadIdx.x, start = blockIdx.x * POINTS;
    float2 even = in[start + id], odd = in[start + id + POINTS / 2];
    for (int span = 1; span < POINTS; span <<= 1) {
        int k = id & (span - 1), place = 2 * id - k;
        float sine, cosine;
        sincosf(-3.14159265f * k / span, &sine, &cosine);
        odd = make_float2(odd.x * cosine - odd.y * sine, odd.x * sine + odd.y * cosine);
        data[place] = make_float2(even.x + odd.x, even.y + odd.y);
        data[place + span] = make_float2(even.x - odd.x, even.y - odd.y);
        __syncthreads();
        even = data[id];
        odd = data[id + POINTS / 2];
        __syncthreads();
    }
    out[start + id] = even;
    out[start + id + POINTS / 2] = odd;
}

KERNEL gemv(float* y, const float* a, const float* x, int columns) {
    extern __shared__ float partial[];
    int id = threadIdx.x, size = blockDim.x, row = blockIdx.x;
    float sum = 0.0f;
    for (int column = id; column < columns; column += size) sum += a[(size_t)row * columns + column] * x[column];
    partial[id] = sum;
    for (int stride = size / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (id < stride) partial[id] += partial[id + stride];
    }
    if (id == 0) y[row] = partial[0];
}

__device__ unsigned rotate(unsigned word, int count) { return word << count | word >> (32 - count); }

__device__ void quarter(unsigned* x, int a, int b, int c, int d) {
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 16);
    x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 12);
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 8);
    x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 7);
}

KERNEL chacha(unsigned* stream, const unsigned* state) {
    unsigned block = GLOBAL_X, x[16];
    for (int i = 0; i < 16; i++) x[i] = i == 12 ? block : state[i];
    for (int round = 0; round < 20; round += 2) {
        for (int i = 0; i < 4; i++) quarter(x, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++) quarter(x, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    for (int i = 0; i < 16; i++) stream[block * 16 + i] = x[i] + (i == 12 ? block : state[i]);
}

KERNEL edit_distance(int* distances, const unsigned char* words, const int* lengths, const unsigned char* query,
                     int query_length) {
    int word = GLOBAL_X, row[LENGTH + 1];
    for (int j = 0; j <= query_length; j++) row[j] = j;
    for (int i = 0; i < lengths[word]; i++) {
        unsigned char letter = words[word * LENGTH + i];
        int diagonal = row[0]++;
        for (int j = 1; j <= query_length; j++) {
            int changed = diagonal + (letter != query[j - 1]);
            diagonal = row[j];
            row[j] = min(changed, min(diagonal, row[j - 1]) + 1);
        }
    }
    distances[word] = row[query_length];
}

__device__ float inner(float3 a, float3 b) { return __fmul_rn(a.x, b.x) + __fmul_rn(a.y, b.y) + __fmul_rn(a.z, b.z); }

KERNEL raycast(float* depths, const float4* spheres, int count, float step_x, float step_y) {
    int x = GLOBAL_X, y = GLOBAL_Y;
    float3 ray = make_float3(__fmul_rn(x, step_x) - 1.0f, __fmul_rn(y, step_y) - 1.0f, 1.0f);
    float square = inner(ray, ray), depth = 100.0f;
    for (int i = 0; i < count; i++) {
        float4 sphere = spheres[i];
        float3 centre = make_float3(sphere.x, sphere.y, sphere.z);
        float along = inner(ray, centre);
        float gap = __fmul_rn(along, along) - __fmul_rn(square, inner(centre, centre) - __fmul_rn(sphere.w, sphere.w));
        if (gap > 0.0f) depth = fminf(depth, (along - sqrtf(gap)) / square);
    }
    depths[y * gridDim.x * blockDim.x + x] = depth;
}
