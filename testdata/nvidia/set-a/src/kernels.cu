// Kernels with one or two planted bottlenecks each; harness.cuh says how -DFIXED removes them.
#include "harness.cuh"
#include <mma.h>

constexpr int N = 1 << 26;

// cache_bandwidth: two cached loads for each multiply-add; the fix keeps a 4x4 block in registers.
__global__ void gemm_naive(float *c, const float *a, const float *b, int side)
{
    constexpr int BLOCKING = FIX_MAIN ? 4 : 1;
    int column = blockIdx.x * 32 * BLOCKING + threadIdx.x, row = (blockIdx.y * 8 + threadIdx.y) * BLOCKING;
    float sum[BLOCKING][BLOCKING] = {};
#pragma unroll 8
    for (int k = 0; k < side; k++)
        for (int i = 0; i < BLOCKING; i++)
            for (int j = 0; j < BLOCKING; j++)
                sum[i][j] += a[(row + i) * side + k] * b[k * side + column + 32 * j];
    for (int i = 0; i < BLOCKING; i++)
        for (int j = 0; j < BLOCKING; j++) c[(row + i) * side + column + 32 * j] = sum[i][j];
}

// bank_conflicts: the tile of the transposed operand is read down a column; the fix pads it.
__global__ void gemm_tiled(float *c, const float *a, const float *b, int depth)
{
    __shared__ float a_tile[32][32], b_tile[32][32 + FIX_MAIN];
    int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int base = 0; base < depth; base += 32) {
        a_tile[y][x] = a[(blockIdx.y * 32 + y) * depth + base + x];
        b_tile[y][x] = b[(blockIdx.x * 32 + y) * depth + base + x];
        __syncthreads();
        for (int k = 0; k < 32; k++)
            sum += a_tile[y][k] * b_tile[x][k];
        __syncthreads();
    }
    c[(blockIdx.y * 32 + y) * gridDim.x * 32 + blockIdx.x * 32 + x] = sum;
}

// matrix_throughput: three half-precision products emulate one in FP32; the fix drops the corrections.
__global__ void gemm_split_precision(float *c, const __half *operands, int steps)
{
    using namespace nvcuda::wmma;
    constexpr int PITCH = 72;
    __shared__ __align__(32) __half panels[4][64 * PITCH];
    for (int i = threadIdx.x; i < 4 * 64 * PITCH; i += blockDim.x) panels[i / (64 * PITCH)][i % (64 * PITCH)] = operands[i];
    __syncthreads();
    fragment<accumulator, 16, 16, 16, float> sum[4][4];
    for (int i = 0; i < 16; i++) fill_fragment(sum[i / 4][i % 4], 0);
    for (int step = 0; step < steps; step++) {
        fragment<matrix_a, 16, 16, 16, __half, row_major> a_high[4], a_low[4];
        fragment<matrix_b, 16, 16, 16, __half, col_major> b_high[4], b_low[4];
        for (int i = 0; i < 4; i++) {
            int offset = i * 16 * PITCH + step % 4 * 16;
            load_matrix_sync(a_high[i], panels[0] + offset, PITCH);
            load_matrix_sync(b_high[i], panels[1] + offset, PITCH);
            if (FIX_MAIN) continue;
            load_matrix_sync(a_low[i], panels[2] + offset, PITCH);
            load_matrix_sync(b_low[i], panels[3] + offset, PITCH);
        }
#pragma unroll
        for (int i = 0; i < 16; i++) {
            auto &tile = sum[i / 4][i % 4];
            mma_sync(tile, a_high[i / 4], b_high[i % 4], tile);
            if (FIX_MAIN) continue;
            mma_sync(tile, a_high[i / 4], b_low[i % 4], tile);
            mma_sync(tile, a_low[i / 4], b_high[i % 4], tile);
        }
    }
    for (int i = 0; i < 16; i++) store_matrix_sync(c + (TID / 32 * 16 + i) * 256, sum[i / 4][i % 4], 16, mem_row_major);
}

// memory_latency: a warp follows one linked list at a time; the fix follows four at once.
__global__ void __launch_bounds__(256, 8) sum_linked_lists(float *out, const int2 *nodes, int length)
{
    constexpr int LISTS = 4, TOGETHER = FIX_MAIN ? LISTS : 1;
    int sum = 0;
#pragma unroll 1
    for (int first = 0; first < LISTS; first += TOGETHER) {
        int next[TOGETHER];
        for (int k = 0; k < TOGETHER; k++) next[k] = TID / 32 * LISTS + first + k;
#pragma unroll 1
        for (int hop = 0; hop < length; hop++)
            for (int k = 0; k < TOGETHER; k++) {
                int2 node = nodes[next[k]];
                next[k] = node.x;
                sum += node.y ^ LANE;
            }
    }
    out[TID] = sum;
}

// dependency_latency: Horner's rule is one serial chain; the fix interleaves four partial chains.
__global__ void evaluate_series(float *out, const float *in, int terms)
{
    constexpr int CHAINS = FIX_MAIN ? 4 : 1;
    float x = in[TID], stride = FIX_MAIN ? x * x * x * x : x, sum[CHAINS];
    for (int chain = 0; chain < CHAINS; chain++) sum[chain] = x + chain;
#pragma unroll 64
    for (int k = 0; k < terms; k += CHAINS)
        for (int chain = 0; chain < CHAINS; chain++)
            sum[chain] = sum[chain] * stride + 1;
    float total = 0;
    for (int chain = 0; chain < CHAINS; chain++) total = total * x + sum[chain];
    out[TID] = total;
}

// tail_effect: four blocks are left over after one full wave; the fix cuts the sources into eight slices.
__global__ void __launch_bounds__(1024, 2) nbody_forces(float4 *force, const float4 *bodies, int sources)
{
    float4 self = bodies[TID], sum = {};
    int slice = sources / gridDim.y;
#pragma unroll 8
    for (int k = 0; k < slice; k++) {
        float4 other = bodies[blockIdx.y * slice + k];
        float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
        float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), pull = other.w * inverse * inverse * inverse;
        sum.x += dx * pull, sum.y += dy * pull, sum.z += dz * pull;
    }
    force[blockIdx.y * THREADS + TID] = sum;
}

// dram_bandwidth: a momentum update streams five arrays' worth of bytes; the fix drops the momentum.
__global__ void sgd_step(float4 *weights, float4 *momentum, const float4 *gradients, float rate)
{
    float4 w = weights[TID], step = gradients[TID];
    if (!FIX_MAIN) {
        float4 m = momentum[TID];
        step = {step.x + 0.9f * m.x, step.y + 0.9f * m.y, step.z + 0.9f * m.z, step.w + 0.9f * m.w};
        momentum[TID] = step;
    }
    weights[TID] = {w.x - rate * step.x, w.y - rate * step.y, w.z - rate * step.z, w.w - rate * step.w};
}

// compute_throughput: twelve rotate-and-xor rounds for each sample; the fix makes do with six.
__global__ void estimate_pi(int *hits, int samples)
{
    int inside = 0;
    for (int sample = 0; sample < samples; sample++) {
        unsigned x = TID, y = sample;
#pragma unroll
        for (int round = 0; round < (FIX_MAIN ? 6 : 12); round++) {
            x += y;
            y = __funnelshift_l(y, y, 5 + 2 * round) ^ x;
        }
        inside += __umulhi(x, x) < ~__umulhi(y, y);
    }
    hits[TID] = inside;
}

// atomic_contention: every sample updates one of 256 global bins; the fix counts in shared memory first.
__global__ void histogram(int *bins, const float *in, int count)
{
    __shared__ int block_bins[256];
    if (FIX_MAIN) {
        block_bins[threadIdx.x] = 0;
        __syncthreads();
    }
    for (int i = TID; i < count; i += THREADS)
        atomicAdd((FIX_MAIN ? block_bins : bins) + int(in[i] * 256), 1);
    if (FIX_MAIN) {
        __syncthreads();
        atomicAdd(bins + threadIdx.x, block_bins[threadIdx.x]);
    }
}

// fp64, then divergence: prices are computed in double, and calls alternate with puts lane by lane.
__global__ void price_options(float *out, const float *in, int dates)
{
    using Real = real<FIX_MAIN>;
    Real spot = in[TID], value = 0;
    if ((FIX_SECOND ? WARP : LANE) % 2)
        for (int date = 0; date < dates; date++) {
            spot = spot * exp(Real(0.01) - Real(0.02) * spot);
            value += spot * Real(0.99);
        }
    else
        for (int date = 0; date < dates; date++) {
            value = value * Real(0.98) + exp(-spot);
            spot = spot * Real(0.97) + value * Real(0.01);
        }
    out[TID] = value;
}

// uncoalesced_access, then small_grid: each thread walks its own row, and 96 blocks leave SMs idle.
__global__ void softmax_rows(float *out, const float *in, int rows, int columns)
{
    int row_step = FIX_MAIN ? 1 : columns, column_step = FIX_MAIN ? rows : 1;
    float sum = 0;
#pragma unroll 16
    for (int k = 0; k < columns; k++)
        sum += __expf(in[TID * row_step + k * column_step]);
    float scale = 1 / sum;
#pragma unroll 16
    for (int k = 0; k < columns; k++)
        out[TID * row_step + k * column_step] = __expf(__ldg(in + TID * row_step + k * column_step)) * scale;
}

// load_imbalance, then uncoalesced_access: the long rows fall to a few blocks, and columns are scattered.
__global__ void spmv_csr(float *y, const int *row_start, const int *columns, const float *values, const float *x, int rows)
{
    int warps = THREADS / 32, warp = TID / 32, share = rows / warps;
    for (int k = 0; k < share; k++) {
        int row = FIX_MAIN ? k * warps + WARP * gridDim.x + blockIdx.x : warp * share + k;
        float sum = 0;
#pragma unroll 8
        for (int i = row_start[row] + LANE; i < row_start[row + 1]; i += 32)
            sum += values[i] * x[columns[i]];
        sum = warp_sum(sum);
        if (LANE == 0) y[row] = sum;
    }
}

// constant_cache, then partial_warps: lanes read different phases of a constant filter, in blocks of 16.
__constant__ float polyphase_taps[32][8];
__global__ void resample_audio(float *out, const float *in, const float *global_taps, int count, int taps)
{
    for (int i = TID; i < count; i += THREADS) {
        float sum = 0;
        for (int k = 0; k < taps; k++)
            sum += in[i / 8 + k] * (FIX_MAIN ? global_taps[k * 8 + i % 8] : polyphase_taps[k][i % 8]);
        out[i] = sum;
    }
}

// barrier, then fp64: one warp computes a row's statistics, in double, while the others wait.
__global__ void layer_norm(float *out, const float *in)
{
    constexpr int WIDTH = 4096, WORKERS = FIX_MAIN ? 1024 : 32;
    __shared__ float row[WIDTH], sums[32], squares[32];
    for (int k = threadIdx.x; k < WIDTH; k += 1024) row[k] = in[blockIdx.x * WIDTH + k];
    __syncthreads();
    if (threadIdx.x < WORKERS) {
        real<FIX_SECOND> sum = 0, square = 0;
#pragma unroll 1
        for (int k = threadIdx.x; k < WIDTH; k += WORKERS) {
            real<FIX_SECOND> value = row[k];
            sum += value, square += value * value;
        }
        float warp_total = warp_sum(sum), warp_squares = warp_sum(square);
        if (LANE == 0) sums[WARP] = warp_total, squares[WARP] = warp_squares;
    }
    __syncthreads();
    float mean = (FIX_MAIN ? warp_sum(sums[LANE]) : sums[0]) / WIDTH;
    float scale = rsqrtf((FIX_MAIN ? warp_sum(squares[LANE]) : squares[0]) / WIDTH - mean * mean);
    for (int k = threadIdx.x; k < WIDTH; k += 1024) out[blockIdx.x * WIDTH + k] = (row[k] - mean) * scale;
}

// local_memory: a ring of partial sums is indexed at run time; the fix unrolls so that it stays in registers.
__global__ void stencil_march(float *out, const float *__restrict__ in, int planes)
{
    constexpr int DEPTH = 16;
    float ring[DEPTH] = {};
    for (int base = 0; base < planes; base += DEPTH)
#pragma unroll(FIX_MAIN ? DEPTH : 1)
        for (int z = 0; z < DEPTH; z++) {
            int cell = (base + z) * THREADS + TID;
            float value = in[cell];
#pragma unroll
            for (int k = 0; k < DEPTH; k += 2)
                ring[(z + k) % DEPTH] += value * (1.0f / (k + 1));
            out[cell] = ring[z];
            ring[z] = 0;
        }
}

// small_grid, then special_function: 24 blocks do all the work, with a needless exponential for each tap.
__global__ void gabor_response(float *out, const float *in, int count, int taps)
{
    for (int i = TID; i < count; i += THREADS) {
        float frequency = in[i], sum = 0, envelope = 1, position = 0;
#pragma unroll 8
        for (int k = 0; k < taps; k++, position++, envelope *= 0.9659f)
            sum += __cosf(frequency * position) * (FIX_SECOND ? envelope : __expf(-0.0347f * position));
        out[i] = sum;
    }
}

// partial_warps, then fp64: blocks of 2x4 pixels use a quarter of each warp, and iterate in double.
__global__ void julia_orbit(float *out, int steps)
{
    using Real = real<FIX_SECOND>;
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    Real re = x / 2048.0f, im = y / 2048.0f;
#pragma unroll 16
    for (int step = 0; step < steps; step++) {
        Real next = re * re - im * im - Real(0.4);
        im = 2 * re * im + Real(0.1);
        re = next;
    }
    out[y * 1024 + x] = re + im;
}

// low_occupancy, then memory_latency: unused shared memory allows two blocks an SM, with one load in flight a thread.
__global__ void dequantize(__half2 *out, const char2 *in, int count, float scale)
{
    constexpr int BATCH = FIX_SECOND ? 2 : 1;
#pragma unroll 1
    for (int i = TID; i < count; i += BATCH * THREADS) {
        char2 codes[BATCH];
        for (int k = 0; k < BATCH; k++) codes[k] = in[i + k * THREADS];
        for (int k = 0; k < BATCH; k++) out[i + k * THREADS] = __floats2half2_rn(codes[k].x * scale, codes[k].y * scale);
    }
}

// divergence, then special_function: lanes pick one of four activations, and tanh is built from exp and a division.
__device__ __forceinline__ float squash(float x)
{
    return FIX_SECOND ? __tanhf(x) : 1 - __fdividef(2, __expf(2 * x) + 1);
}

__global__ void mixed_activations(float *out, const float *in, int layers)
{
    float v = in[TID];
    switch ((FIX_MAIN ? WARP : LANE) % 4) {
    case 0: for (int k = 0; k < layers; k++) v = squash(v + 0.3f); break;
    case 1: for (int k = 0; k < layers; k++) v = 0.5f * squash(0.5f * v) + 0.5f; break;
    case 2: for (int k = 0; k < layers; k++) v = v * squash(v) + 0.2f; break;
    case 3: for (int k = 0; k < layers; k++) v = v - squash(v * v); break;
    }
    out[TID] = v;
}

int main(int argc, char **)
{
    timing = argc > 1;
    auto unit = [](size_t i) { return scramble(i) % 1000 / 1000.0f; };
    float *in = filled<float>(N, unit), *out = filled<float>(N, unit);
    __half *halves = filled<__half>(1 << 15, [&](size_t i) { return __half(unit(i) - 0.5f); });
    int2 *nodes = filled<int2>(1 << 20, [](size_t i) { return int2{int((i * 1664525 + 12345) % (1 << 20)), int(i % 999)}; });

    constexpr int ROWS = 8 * SMS * 8 * 16, LONG_ROWS = ROWS / 128, LONG = 4096, SHORT = 64;
    auto start_of = [](size_t row) { return int(row * SHORT + std::min<size_t>(row, LONG_ROWS) * (LONG - SHORT)); };
    int *row_start = filled<int>(ROWS + 1, start_of);
    int *columns = filled<int>(start_of(ROWS), [](size_t i) { return (FIX_SECOND ? i : scramble(i)) % (1 << 21); });
    cudaFuncSetAttribute(dequantize, cudaFuncAttributeMaxDynamicSharedMemorySize, 96 << 10);

    int blocking = FIX_MAIN ? 4 : 1, softmax_block = FIX_SECOND ? 256 : 1024;
    dim3 pixel_block = FIX_MAIN ? dim3(32, 4) : dim3(2, 4);
    RUN(gemm_naive, dim3(48 / blocking, 176 / blocking), dim3(32, 8), 0, out, in, in + N / 2, 1536);
    RUN(gemm_tiled, dim3(32, 33), dim3(32, 32), 0, out, in, in + N / 2, 512);
    RUN(gemm_split_precision, 2 * SMS, 128, 0, out, halves, 1024);
    RUN(sum_linked_lists, 8 * SMS, 256, 0, out, nodes, 192);
    RUN(evaluate_series, SMS, 256, 0, out, in, 1 << 17);
    RUN(nbody_forces, dim3(2 * SMS + 4, FIX_MAIN ? 8 : 1), 1024, 0, (float4 *)out, (float4 *)in, 2048);
    RUN(sgd_step, N / 8 / 256, 256, 0, (float4 *)out, (float4 *)(out + N / 2), (float4 *)in, 0.01f);
    RUN(estimate_pi, 32 * SMS, 256, 0, (int *)out, 128);
    RUN(histogram, 8 * SMS, 256, 0, (int *)out, in, N / 16);
    RUN(price_options, 32 * SMS, 256, 0, out, in, 64);
    RUN(softmax_rows, 96 * 1024 / softmax_block, softmax_block, 0, out, in, 96 * 1024, 128);
    RUN(spmv_csr, 8 * SMS, 256, 0, out, row_start, columns, in, in + N / 2, ROWS);
    RUN(resample_audio, 128 * SMS, FIX_SECOND ? 128 : 16, 0, out, in, in + N / 2, N / 32, 32);
    RUN(layer_norm, 32 * SMS, 1024, 0, out, in);
    RUN(stencil_march, 8 * SMS, 256, 0, out, in, 96);
    RUN(gabor_response, FIX_MAIN ? 8 * SMS : 24, 1024, 0, out, in, 8 * SMS * 1024, 128);
    RUN(julia_orbit, dim3(1024 / pixel_block.x, 512 / pixel_block.y), pixel_block, 0, out, 1024);
    RUN(dequantize, 8192, 256, FIX_MAIN ? 0 : 96 << 10, (__half2 *)out, (char2 *)in, N / 2, 0.1f);
    RUN(mixed_activations, 32 * SMS, 256, 0, out, in, 128);
}
