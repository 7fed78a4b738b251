// Launch helpers for the planted-bottleneck programs.
// With no argument each kernel is launched once (for the profiler); with "time" it is timed.
#pragma once
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>
#include <type_traits>

// -DFIXED=0 keeps every bottleneck, 1 removes each kernel's main one, and 2 only its second one.
constexpr bool FIX_MAIN = FIXED == 1, FIX_SECOND = FIXED == 2;

// The multiprocessors of an H100 or H200; grids are sized against it.
constexpr int SMS = 132;

template <bool single> using real = std::conditional_t<single, float, double>;

static bool timing;

static void check(const char *what)
{
    cudaError_t error = cudaDeviceSynchronize();
    if (error == cudaSuccess) error = cudaGetLastError();
    if (error == cudaSuccess) return;
    fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(error));
    exit(1);
}

template <class Launch> static void run(const char *name, Launch launch)
{
    launch();
    check(name);
    if (!timing) return;
    float ms[9];
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    for (float &sample : ms) {
        cudaEventRecord(start);
        launch();
        cudaEventRecord(stop);
        cudaEventSynchronize(stop);
        cudaEventElapsedTime(&sample, start, stop);
    }
    std::sort(ms, ms + 9);
    printf("%s\t%.1f\n", name, ms[4] * 1000);
}
#define RUN(kernel, grid, block, shared, ...) \
    run(#kernel, [&] { kernel<<<grid, block, shared>>>(__VA_ARGS__); })

// A device array whose element i is value(i), filled on the host so that no extra kernel is profiled.
template <class T, class Value> static T *filled(size_t count, Value value)
{
    T *host = (T *)malloc(count * sizeof(T)), *device;
    for (size_t i = 0; i < count; i++) host[i] = value(i);
    cudaMalloc(&device, count * sizeof(T));
    cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice);
    free(host);
    check("fill");
    return device;
}

__host__ __device__ static unsigned scramble(size_t i)
{
    unsigned x = (unsigned)i * 2654435761u;
    x ^= x >> 15;
    x *= 2246822519u;
    return x ^ (x >> 13);
}

__device__ __forceinline__ float warp_sum(float value)
{
    for (int distance = 16; distance; distance /= 2) value += __shfl_xor_sync(~0u, value, distance);
    return value;
}

#define LANE (threadIdx.x % 32)
#define WARP (threadIdx.x / 32)
#define TID (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)
