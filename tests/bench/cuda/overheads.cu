// Prints the device's name, and then a line for each cost of the runtime: its label, a tab and its seconds.
#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define REQUIRE(claim) ((claim) ? void() : (std::fprintf(stderr, "%s is false\n", #claim), std::exit(1)))
#define OK(...) REQUIRE((__VA_ARGS__) == cudaSuccess)

__global__ void empty(int) {}
__global__ void count(unsigned* total, unsigned step) { *total += step; }

static cudaStream_t stream;

// Prints the median over `runs` of the time to do `work` and wait for it, divided among `parts`.
template <typename Work> void report(const char* label, int runs, int parts, Work work) {
    std::vector<double> times;
    for (int run = 0; run < runs; run++) {
        auto start = std::chrono::steady_clock::now();
        work();
        OK(cudaStreamSynchronize(stream));
        times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    std::printf("%s\t%g\n", label, times[runs / 2] / parts);
}

static void launches() {
    report("launch and wait", 2001, 1, [] { empty<<<1, 1, 0, stream>>>(0); });
    report("launches back to back", 11, 1000, [] {
        for (int i = 0; i < 1000; i++) empty<<<1, 1, 0, stream>>>(0);
    });
    report("the same, changing arguments", 11, 1000, [] {
        for (int i = 0; i < 1000; i++) empty<<<1, 1, 0, stream>>>(i);
    });

    // Each node has a page of its own, since the time to reach one word depends on where it lies.
    const int page = 1024;
    std::vector<unsigned> found(100 * page);
    size_t size = found.size() * sizeof found[0];
    unsigned* totals;
    OK(cudaMalloc(&totals, size));
    OK(cudaMemsetAsync(totals, 0, size, stream));
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 100; i++) count<<<1, 1, 0, stream>>>(totals + i * page, i + 1);
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    report("node in a graph of 100", 101, 100, [=] { OK(cudaGraphLaunch(executable, stream)); });
    OK(cudaMemcpy(found.data(), totals, size, cudaMemcpyDeviceToHost));
    for (unsigned i = 0; i < 100; i++) REQUIRE(found[i * page] == 101 * (i + 1));
    OK(cudaFree(totals));
}

static void copies(const char* memory, char* host, size_t size, int runs) {
    char *device, label[64];
    OK(cudaMalloc(&device, size));
    for (size_t i = 0; i < size; i++) host[i] = char(i + i / 4093);
    std::snprintf(label, sizeof label, "%s to the device", memory);
    report(label, runs, 1, [=] { OK(cudaMemcpyAsync(device, host, size, cudaMemcpyHostToDevice, stream)); });
    std::memset(host, 0, size);
    std::snprintf(label, sizeof label, "%s to the host", memory);
    report(label, runs, 1, [=] { OK(cudaMemcpyAsync(host, device, size, cudaMemcpyDeviceToHost, stream)); });
    for (size_t i = 0; i < size; i++) REQUIRE(host[i] == char(i + i / 4093));
    OK(cudaFree(device));
}

int main() {
    cudaDeviceProp properties;
    OK(cudaGetDeviceProperties(&properties, 0));
    std::puts(properties.name);
    OK(cudaStreamCreate(&stream));
    launches();
    size_t large = 256 << 20;
    char* pinned;
    OK(cudaMallocHost((void**)&pinned, large));
    copies("4 KiB pinned", pinned, 4096, 1001);
    copies("256 MiB pinned", pinned, large, 7);
    std::vector<char> pageable(large);
    copies("16 MiB pageable", pageable.data(), 16 << 20, 21);
    copies("256 MiB pageable", pageable.data(), large, 7);
    OK(cudaFreeHost(pinned));
}
