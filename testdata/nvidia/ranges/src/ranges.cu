// Six launches of one template kernel inside NVTX ranges; with the argument "graph", three as a CUDA graph.
#include "filters.cuh"
#include <cstdio>
#include <cstring>
#include <nvtx3/nvToolsExt.h>

template <class T, int TERMS> __global__ void apply_wave(T *values)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = damped_wave(values[i] + T(i % 100) / 100, TERMS);
}

static void forward(float *values, cudaStream_t stream)
{
    for (int blocks : {16, 264, 4224}) apply_wave<float, 16><<<blocks, 256, 0, stream>>>(values);
}

static void launch_as_graph(float *values, cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    forward(values, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    for (int repeat = 0; repeat < 2; repeat++) cudaGraphLaunch(executable, stream);
}

static void launch_in_ranges(float *values, double *precise_values, cudaStream_t stream)
{
    nvtxRangePushA("step");
    nvtxRangePushA("forward");
    forward(values, stream);
    nvtxRangePop();
    nvtxRangeId_t refine = nvtxRangeStartA("refine");
    apply_wave<double, 8><<<1056, 256, 0, stream>>>(precise_values);
    nvtxRangePop();
    apply_wave<double, 8><<<dim3(2112), 128, 0, stream>>>(precise_values);
    nvtxRangeEnd(refine);
    apply_wave<float, 16><<<4224, 256, 0, stream>>>(values);
}

int main(int argc, char **argv)
{
    constexpr size_t COUNT = 4224 * 256;
    float *values;
    double *precise_values;
    cudaStream_t stream;
    cudaMalloc(&values, COUNT * sizeof *values);
    cudaMalloc(&precise_values, COUNT * sizeof *precise_values);
    cudaMemset(values, 0, COUNT * sizeof *values);
    cudaMemset(precise_values, 0, COUNT * sizeof *precise_values);
    cudaStreamCreate(&stream);

    if (argc > 1 && !strcmp(argv[1], "graph")) launch_as_graph(values, stream);
    else launch_in_ranges(values, precise_values, stream);

    cudaError_t error = cudaDeviceSynchronize();
    if (error != cudaSuccess) fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return error != cudaSuccess;
}
