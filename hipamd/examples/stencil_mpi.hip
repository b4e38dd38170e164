// Spreads heat over a plate, of which each MPI rank holds a band of rows, and checks that the
// result is the same as when one rank computes the whole plate.
//
//     hipcc stencil_mpi.hip $(mpicc --showme:compile) $(mpicc --showme:link) -o stencil
//     mpirun -n 4 ./stencil
//
// Ranks may share a kernel cache, also when they all fill it at the same moment.

#define OMPI_SKIP_MPICXX
#include <hip/hip_runtime.h>
#include <mpi.h>

#include <cstdio>
#include <utility>
#include <vector>

#define CHECK(call) check(call, #call)

constexpr int width = 250, height = 203, steps = 120;
constexpr size_t row_bytes = width * sizeof(float);

static void check(hipError_t error, const char* call) {
    if (error == hipSuccess) return;
    std::fprintf(stderr, "%s: %s\n", call, hipGetErrorString(error));
    MPI_Abort(MPI_COMM_WORLD, 1);
}

// A band has an extra row above and below, which belongs to a neighbour or is the cold edge.
__global__ void diffuse(const float* from, float* to, int rows) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
    if (x >= width || y > rows) return;
    int i = y * width + x;
    float left = x > 0 ? from[i - 1] : 0, right = x < width - 1 ? from[i + 1] : 0;
    to[i] = 0.2f * (from[i] + left + right + from[i - width] + from[i + width]);
}

static int first_row(int rank, int ranks) { return height * rank / ranks; }

// Sends the row `out` to one neighbour and fills `in` from the other. MPI sees only host memory.
static void pass_row(const float* out, int to, float* in, int from, MPI_Comm group) {
    float row[width];
    if (to != MPI_PROC_NULL) CHECK(hipMemcpy(row, out, row_bytes, hipMemcpyDeviceToHost));
    MPI_Sendrecv_replace(row, width, MPI_FLOAT, to, 0, from, 0, group, MPI_STATUS_IGNORE);
    if (from != MPI_PROC_NULL) CHECK(hipMemcpy(in, row, row_bytes, hipMemcpyHostToDevice));
}

// The plate after all steps, on the first rank of `group`.
static std::vector<float> simulate(MPI_Comm group) {
    int rank, ranks;
    MPI_Comm_rank(group, &rank);
    MPI_Comm_size(group, &ranks);
    const int first = first_row(rank, ranks), rows = first_row(rank + 1, ranks) - first;
    const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

    std::vector<float> band(rows * width);
    for (int i = 0; i < rows * width; ++i) band[i] = (first * width + i) * 37 % 101;
    float *now, *next;
    for (float** buffer : {&now, &next}) {
        CHECK(hipMalloc(buffer, (rows + 2) * row_bytes));
        CHECK(hipMemset(*buffer, 0, (rows + 2) * row_bytes));
    }
    CHECK(hipMemcpy(now + width, band.data(), rows * row_bytes, hipMemcpyHostToDevice));

    for (int step = 0; step < steps; ++step) {
        pass_row(now + width, above, now + (rows + 1) * width, below, group);
        pass_row(now + rows * width, below, now, above, group);
        diffuse<<<dim3((width + 31) / 32, (rows + 7) / 8), dim3(32, 8)>>>(now, next, rows);
        CHECK(hipGetLastError());
        std::swap(now, next);
    }
    CHECK(hipMemcpy(band.data(), now + width, rows * row_bytes, hipMemcpyDeviceToHost));
    CHECK(hipFree(now));
    CHECK(hipFree(next));

    std::vector<int> starts, counts;
    for (int other = 0; other < ranks; ++other) {
        starts.push_back(first_row(other, ranks) * width);
        counts.push_back(first_row(other + 1, ranks) * width - starts.back());
    }
    std::vector<float> plate(rank == 0 ? height * width : 0);
    MPI_Gatherv(band.data(), rows * width, MPI_FLOAT, plate.data(), counts.data(), starts.data(), MPI_FLOAT, 0, group);
    return plate;
}

// The ranks of one machine take turns among its GPUs. The CPU is the last device.
static void choose_device() {
    MPI_Comm machine;
    int place, devices;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &place);
    MPI_Comm_free(&machine);
    CHECK(hipGetDeviceCount(&devices));
    CHECK(hipSetDevice(devices > 1 ? place % (devices - 1) : 0));
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > height) {
        if (rank == 0) std::fprintf(stderr, "there are more ranks than the %d rows\n", height);
        MPI_Finalize();
        return 1;
    }
    choose_device();

    const std::vector<float> plate = simulate(MPI_COMM_WORLD);
    bool same = true;
    if (rank == 0) {
        same = plate == simulate(MPI_COMM_SELF);
        double heat = 0;
        for (float cell : plate) heat += cell;
        std::printf("%d ranks: the heat is %.0f, %s on one rank\n", ranks, heat, same ? "as" : "but the plate differs");
    }
    MPI_Finalize();
    return !same;
}
