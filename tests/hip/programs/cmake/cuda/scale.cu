__device__ int scale(int x) { return 4 * x; }
