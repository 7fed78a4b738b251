// Kernels with one or two planted bottlenecks each; harness.cuh says how -DFIXED removes them.
#include "../../set-a/src/harness.cuh"

constexpr int N = 1 << 26;

// cache_bandwidth: a 15x15 box filter loads every tap from L1; the fix reuses each row for four outputs.
__global__ void box_filter(float *out, const float *__restrict__ in, int width)
{
    constexpr int SPAN = 15, ROWS = FIX_MAIN ? 4 : 1;
    int x = blockIdx.x * 32 + threadIdx.x, y = (blockIdx.y * 8 + threadIdx.y) * ROWS;
    float sum[ROWS] = {};
#pragma unroll
    for (int dy = 0; dy < SPAN + ROWS - 1; dy++) {
        const float *line = in + (y + dy) * width + x;
        float across = 0;
#pragma unroll
        for (int dx = 0; dx < SPAN; dx++) across += line[dx];
        for (int row = 0; row < ROWS; row++)
            if (dy >= row && dy < row + SPAN) sum[row] += across;
    }
    for (int row = 0; row < ROWS; row++) out[(y + row) * width + x] = sum[row] / (SPAN * SPAN);
}

// matrix_throughput: attention scores are multiplied in TF32; the fix uses BF16, twice as deep an instruction.
__global__ void attention_scores(float4 *out, const uint4 *queries, const uint2 *keys, int depth)
{
    constexpr int TILES = 8;
    uint4 query = queries[threadIdx.x];
    uint2 key[TILES];
    float4 score[TILES] = {};
    for (int tile = 0; tile < TILES; tile++) key[tile] = keys[tile * 32 + LANE];
#pragma unroll 4
    for (int k = 0; k < depth; k += FIX_MAIN ? 16 : 8)
        for (int tile = 0; tile < TILES; tile++)
            asm volatile(
#if FIXED == 1
                "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"
#else
                "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
#endif
                " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                : "+f"(score[tile].x), "+f"(score[tile].y), "+f"(score[tile].z), "+f"(score[tile].w)
                : "r"(query.x), "r"(query.y), "r"(query.z), "r"(query.w), "r"(key[tile].x), "r"(key[tile].y));
    for (int tile = 0; tile < TILES; tile++) out[tile * THREADS + TID] = score[tile];
}

// dram_bandwidth: dropout stores its mask as floats; the fix stores a byte for four elements.
__global__ void dropout(float4 *out, float4 *mask, const float4 *in)
{
    unsigned bits = scramble(TID) & 15;
    float4 v = in[TID], keep = {bits & 1 ? 2.f : 0, bits & 2 ? 2.f : 0, bits & 4 ? 2.f : 0, bits & 8 ? 2.f : 0};
    out[TID] = {v.x * keep.x, v.y * keep.y, v.z * keep.z, v.w * keep.w};
    if (FIX_MAIN) ((unsigned char *)mask)[TID] = bits;
    else mask[TID] = keep;
}

// compute_throughput: distances to all centroids are computed in full; the fix expands the square into a dot product.
__global__ void assign_clusters(float *out, const float *in, int points)
{
    for (int i = TID; i < points; i += THREADS) {
        float point[16], nearest = 1e30f;
        for (int d = 0; d < 16; d++) point[d] = in[i % 65536 + d * 65536];
#pragma unroll
        for (int c = 0; c < 32; c++) {
            float distance = FIX_MAIN ? c * 0.5f : 0;
#pragma unroll
            for (int d = 0; d < 16; d++) {
                float coordinate = (c * 16 + d + 1) / 513.0f, gap = point[d] - coordinate;
                distance += FIX_MAIN ? point[d] * (-2 * coordinate) : gap * gap;
            }
            nearest = fminf(nearest, distance);
        }
        out[i] = nearest;
    }
}

// dependency_latency: each Newton solve is one serial chain; the fix advances four solves together.
__global__ void newton_reciprocals(float *out, const float *in, int steps)
{
    constexpr int SOLVES = 4, TOGETHER = FIX_MAIN ? SOLVES : 1;
#pragma unroll 1
    for (int first = 0; first < SOLVES; first += TOGETHER) {
        float target[TOGETHER], guess[TOGETHER];
        for (int s = 0; s < TOGETHER; s++) target[s] = in[(first + s) * THREADS + TID] + 0.5f, guess[s] = 0.1f;
#pragma unroll 32
        for (int step = 0; step < steps; step++)
            for (int s = 0; s < TOGETHER; s++)
                guess[s] *= 2 - target[s] * guess[s];
        for (int s = 0; s < TOGETHER; s++) out[(first + s) * THREADS + TID] = guess[s];
    }
}

// memory_latency: a warp descends one tree at a time, a load for each level; the fix descends four together.
__global__ void descend_forest(float *out, const float *thresholds, const float *features, int trees)
{
    constexpr int LEVELS = 14, TOGETHER = FIX_MAIN ? 4 : 1;
    float feature = features[TID / 32], weight = features[TID], vote = 0;
#pragma unroll 1
    for (int tree = 0; tree < trees; tree += TOGETHER) {
        int node[TOGETHER];
        for (int t = 0; t < TOGETHER; t++) node[t] = 1;
        const float *forest = thresholds + ((TID / 32 * 20 + tree) % 512 << LEVELS);
#pragma unroll
        for (int level = 0; level < LEVELS; level++)
            for (int t = 0; t < TOGETHER; t++)
                node[t] = 2 * node[t] + (__ldcg(forest + (t << LEVELS) + node[t]) < feature);
        for (int t = 0; t < TOGETHER; t++) vote += node[t] * weight;
    }
    out[TID] = vote;
}

// atomic_contention: all gradients of a bias land on 32 addresses; the fix sums in registers first.
__global__ void bias_gradient(float *bias, const float *gradients, int count)
{
    float sum = 0;
    for (int i = TID; i < count; i += THREADS) {
        if (FIX_MAIN) sum += gradients[i];
        else atomicAdd(bias + LANE, gradients[i]);
    }
    if (FIX_MAIN) atomicAdd(bias + LANE, sum);
}

// tail_effect: 140 tiles, one to an SM, take two waves; the fix cuts the same rows into 132 tiles.
__global__ void correlate_tiles(float *out, const float *in, int rows, int lags)
{
    extern __shared__ float pattern[];
    for (int k = threadIdx.x; k < lags; k += blockDim.x) pattern[k] = in[k];
    __syncthreads();
    for (int row = blockIdx.x; row < rows; row += gridDim.x) {
        float sample = in[row * blockDim.x + threadIdx.x], near = 0, far = 0;
#pragma unroll 16
        for (int k = 0; k < lags; k++) near += fabsf(sample - pattern[k]), far += near * pattern[k];
        out[row * blockDim.x + threadIdx.x] = near + far;
    }
}

// uncoalesced_access, then bank_conflicts: small matrices are read one to a thread, into an unpadded tile.
__global__ void batched_trace(float *out, const float *in)
{
    constexpr int ELEMENTS = 32, PITCH = FIX_SECOND ? 33 : 40;
    __shared__ volatile float tile[128 * PITCH];
#pragma unroll
    for (int k = 0; k < ELEMENTS; k++)
        tile[threadIdx.x * PITCH + k] = in[FIX_MAIN ? k * THREADS + TID : TID * ELEMENTS + k];
    float sum = 0;
#pragma unroll
    for (int k = 0; k < ELEMENTS; k += 2)
        sum += tile[threadIdx.x * PITCH + k];
    out[TID] = sum;
}

// bank_conflicts: the threads' rows of an edit table start in only two banks; the fix pads them.
__global__ void edit_distance(int *out, const unsigned *in, int length)
{
    constexpr int COLUMNS = 16;
    extern __shared__ int table[];
    volatile int *row = table + threadIdx.x * (COLUMNS + FIX_MAIN);
    unsigned text = in[TID];
    for (int j = 0; j < COLUMNS; j++) row[j] = j;
    for (int i = 0; i < length; i++) {
        int left = i + 1, diagonal = i;
#pragma unroll
        for (int j = 0; j < COLUMNS; j++) {
            int above = row[j];
            left = min(min(left, above) + 1, diagonal + ((text >> j ^ i) & 1));
            row[j] = left;
            diagonal = above;
        }
    }
    out[TID] = row[COLUMNS - 1];
}

// local_memory, then small_grid: a per-thread table of counts is indexed by data, on 80 SMs.
__global__ void count_symbols(int *out, const unsigned *in, int count)
{
    constexpr int SYMBOLS = 32;
    __shared__ short shared_counts[FIX_MAIN ? SYMBOLS : 1][512];
    int own_counts[SYMBOLS] = {}, most = 0;
    if (FIX_MAIN)
        for (int s = 0; s < SYMBOLS; s++) shared_counts[s][threadIdx.x] = 0;
#pragma unroll 4
    for (int i = TID; i < count; i += THREADS) {
        unsigned word = __ldg(in + i);
        for (int shift = 0; shift < 30; shift += 5) {
            if (FIX_MAIN) shared_counts[word >> shift & 31][threadIdx.x]++;
            else own_counts[word >> shift & 31]++;
        }
    }
    for (int s = 0; s < SYMBOLS; s++) most = max(most, FIX_MAIN ? shared_counts[s][threadIdx.x] : own_counts[s]);
    out[TID] = most;
}

// fp64, then load_imbalance: unsuffixed literals promote a float update, and some blocks take more substeps.
__global__ void react_species(float *out, const float *in, const int *substeps)
{
    using Literal = real<FIX_MAIN>;
    float fuel = in[TID], heat = 1 - fuel;
    int count = substeps[blockIdx.x];
#pragma unroll 8
    for (int step = 0; step < count; step++) {
        fuel = fuel * Literal(0.999) + Literal(0.0003) * heat;
        heat = heat * Literal(0.998) + Literal(0.0007) * fuel;
    }
    out[TID] = fuel + heat;
}

// divergence, then fp64: neighbouring lanes shade different surfaces, in double.
__global__ void shade_surfaces(float *out, const float *in, int lights)
{
    using Real = real<FIX_SECOND>;
    Real n = in[TID], colour = 0;
    switch ((FIX_MAIN ? TID / 32 : TID) % 6) {
    case 0: for (int k = 0; k < lights; k++) colour += n * n, n = n * Real(0.9) + Real(0.05); break;
    case 1: for (int k = 0; k < lights; k++) colour = colour * n + Real(0.3), n = n * Real(0.8) + Real(0.1); break;
    case 2: for (int k = 0; k < lights; k++) colour = colour * Real(0.5) + n, n = n - n * n; break;
    case 3: for (int k = 0; k < lights; k++) colour -= n * Real(0.2), n = n * n + Real(0.1); break;
    case 4: for (int k = 0; k < lights; k++) colour = n * Real(0.6) - colour, n = Real(0.7) - n * n; break;
    case 5: for (int k = 0; k < lights; k++) colour = colour * n + n, n = n * Real(0.4) + Real(0.2); break;
    }
    out[TID] = colour;
}

// special_function, then tail_effect: an integer power is taken through log and exp, in just over one wave.
__global__ void minkowski_norms(float *out, const float *in, int terms, float order)
{
    float x = in[TID] + 0.1f, sum = 0;
#pragma unroll 16
    for (int k = 0; k < terms; k++, x += 0.0001f)
        sum += FIX_MAIN ? x * x * x : __powf(x, order);
    out[TID] = sum;
}

// barrier, then special_function: one warp computes each tile's weights while the rest wait for it.
__global__ void weighted_tiles(float *out, const float *in, int tiles)
{
    __shared__ float weights[1024];
    float x = in[TID], sum = 0;
    for (int tile = 0; tile < tiles; tile++) {
        if (FIX_MAIN || WARP == 0)
#pragma unroll 1
            for (int k = threadIdx.x; k < 1024; k += FIX_MAIN ? 1024 : 32)
                weights[k] = FIX_SECOND ? 1 - (k + tile) * 0.0005f : __expf(-__logf(1 + (k + tile) * 0.0005f));
        __syncthreads();
        for (int k = 0; k < 4; k++) sum += x * weights[(threadIdx.x + 32 * k) % 1024];
        __syncthreads();
    }
    out[TID] = sum;
}

// small_grid, then fp64: 40 blocks price every bond, in double.
__global__ void price_bonds(float *out, const float *in, int count, int coupons)
{
    for (int i = TID; i < count; i += THREADS) {
        real<FIX_SECOND> discount = 1 - 0.1f * in[i], factor = 1, value = 0;
#pragma unroll 16
        for (int k = 0; k < coupons; k++) factor *= discount, value += factor;
        out[i] = value;
    }
}

// load_imbalance, then fp64: the last blocks own the long segments, whose moments are kept in double.
__global__ void segment_moments(float *out, const float *in, const int *lengths)
{
    real<FIX_SECOND> x = in[TID], first = 0, second = 0, third = 0;
    int length = lengths[blockIdx.x];
#pragma unroll 16
    for (int k = 0; k < length; k++) {
        x = x * 0.999f + 0.001f;
        first += x, second += x * x, third += x * second;
    }
    out[TID] = first + second + third;
}

// low_occupancy: reserved shared memory allows one block an SM; the fix reserves none.
__global__ void max_pool(float *out, const float *in, int count)
{
    for (int i = TID; i < count; i += THREADS) {
        float2 pair = ((const float2 *)in)[i];
        out[i] = fmaxf(pair.x, pair.y);
    }
}

// partial_warps, then divergence: blocks of 8 threads, whose odd and even lanes run different generators.
__global__ void advance_generators(unsigned *out, const unsigned *in, int steps)
{
    unsigned x = in[TID], y = ~x;
    if ((FIX_SECOND ? blockIdx.x : threadIdx.x) % 2)
        for (int k = 0; k < steps; k++) x = x * 69069 + y, y ^= x >> 7;
    else
        for (int k = 0; k < steps; k++) y = y * 40503 + 1, x += y ^ x << 3;
    out[TID] = x ^ y;
}

int main(int argc, char **)
{
    timing = argc > 1;
    auto unit = [](size_t i) { return scramble(i) % 1000 / 1000.0f; };
    float *in = filled<float>(N, unit), *out = filled<float>(N, unit);
    unsigned *words = filled<unsigned>(N / 4, scramble);
    int *substeps = filled<int>(2 * SMS, [](size_t i) { return FIX_SECOND ? 515 : i % 67 == 0 ? 1490 : 500; });
    int *lengths = filled<int>(8 * SMS, [](size_t i) { return FIX_MAIN ? 2500 : i >= 8 * SMS - 12 ? 46000 : 2000; });
    cudaFuncSetAttribute(correlate_tiles, cudaFuncAttributeMaxDynamicSharedMemorySize, 160 << 10);
    cudaFuncSetAttribute(max_pool, cudaFuncAttributeMaxDynamicSharedMemorySize, 160 << 10);

    int norm_block = FIX_SECOND ? 128 : 1024, generator_block = FIX_MAIN ? 128 : 8;
    RUN(box_filter, dim3(64, FIX_MAIN ? 64 : 256), dim3(32, 8), 0, out, in, 2048);
    RUN(attention_scores, 4 * SMS, 256, 0, (float4 *)out, (uint4 *)in, (uint2 *)in, 16384);
    RUN(dropout, N / 8 / 256, 256, 0, (float4 *)out, (float4 *)(out + N / 2), (float4 *)in);
    RUN(assign_clusters, 32 * SMS, 256, 0, out, in, 8 * 32 * SMS * 256);
    RUN(newton_reciprocals, SMS, 256, 0, out, in, 8192);
    RUN(descend_forest, 8 * SMS, 256, 0, out, in, in + N / 2, 64);
    RUN(bias_gradient, 4 * SMS, 256, 0, out, in, N / 16);
    RUN(correlate_tiles, FIX_MAIN ? SMS : 140, 1024, 160 << 10, out, in, 35 * SMS, 256);
    RUN(batched_trace, 8192, 128, 0, out, in);
    RUN(edit_distance, 32 * SMS, 128, 128 * 17 * 4, (int *)out, words, 24);
    RUN(count_symbols, FIX_SECOND ? SMS : 80, 512, 0, (int *)out, words, N / 8);
    RUN(react_species, 2 * SMS, 1024, 0, out, in, substeps);
    RUN(shade_surfaces, 32 * SMS, 256, 0, out, in, 512);
    RUN(minkowski_norms, (2 * SMS + 8) * 1024 / norm_block, norm_block, 0, out, in, 2048, 3);
    RUN(weighted_tiles, 2 * SMS, 1024, 0, out, in, 128);
    RUN(price_bonds, FIX_MAIN ? 8 * SMS : 40, 512, 0, out, in, 8 * SMS * 512, 1024);
    RUN(segment_moments, 8 * SMS, 256, 0, out, in, lengths);
    RUN(max_pool, 16384, 384, FIX_MAIN ? 0 : 160 << 10, out, in, N / 2);
    RUN(advance_generators, 128 * 16 * SMS / generator_block, generator_block, 0, (unsigned *)out, words, 1024);
}
