// Less obvious forms of the same bottlenecks. -DFIXED=1 removes each kernel's main one.
#include "../../set-a/src/harness.cuh"

constexpr int N = 1 << 25;

// atomic_contention: most lanes add to one float of shared memory; the fix sums within the warp first.
__global__ void shared_total(float *out, const float *in, int count)
{
    __shared__ float total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    for (int i = TID; i < count; i += THREADS) {
        float value = FIX_MAIN ? warp_sum(in[i]) : in[i];
        if (!FIX_MAIN || LANE == 0) atomicAdd(&total, value);
    }
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = total;
}

// atomic_contention: weights meet in two shared bins; the fix gives each lane its own copy.
__global__ void skewed_bins(int *out, const unsigned *in, int count)
{
    __shared__ int bins[2][32];
    if (threadIdx.x < 64) bins[WARP][LANE] = 0;
    __syncthreads();
    for (int i = TID; i < count; i += THREADS) {
        unsigned word = in[i];
        for (int bit = 0; bit < 8; bit++)
            atomicAdd(&bins[word >> bit & 1][FIX_MAIN ? LANE : 0], word >> 24);
    }
    __syncthreads();
    if (threadIdx.x < 64) out[blockIdx.x * 64 + threadIdx.x] = bins[WARP][LANE];
}

// atomic_contention: a compare-and-swap loop on 1024 floats; the fix updates once for each thread's batch.
__global__ void running_product(unsigned *slots, const float *in, int count)
{
    float product = 1;
    for (int i = TID; i < count; i += THREADS) {
        product *= 1 + in[i] * 1e-6f;
        if (FIX_MAIN && i + THREADS < count) continue;
        unsigned *slot = slots + TID % 1024, seen = *slot, expected;
        do {
            expected = seen;
            seen = atomicCAS(slot, expected, __float_as_uint(__uint_as_float(expected) * 0.5f + product));
        } while (seen != expected);
    }
}

// special_function: integer division by a run-time value; the fix divides by a constant.
__global__ void digit_sums(unsigned *out, const unsigned *in, unsigned base)
{
    unsigned value = in[TID], sum = 0;
    for (unsigned k = 0; k < 64; k++)
        sum += (value + sum) % (FIX_MAIN ? 1009 : base + k);
    out[TID] = sum;
}

// special_function: precise powers and sines; the fix uses the intrinsics.
__global__ void tone_curve(float *out, const float *in, float gamma)
{
    float v = in[TID], sum = 0;
#pragma unroll 4
    for (int k = 0; k < 32; k++, v += 0.01f)
        sum += FIX_MAIN ? __powf(v, gamma) * __sinf(v) : powf(v, gamma) * sinf(v);
    out[TID] = sum;
}

// special_function: a precise division and root for each pair; the fix uses one reciprocal root.
__global__ void inverse_distances(float *out, const float *in)
{
    float x = in[TID], sum = 0;
#pragma unroll 8
    for (int k = 0; k < 128; k++, x += 0.5f)
        sum += FIX_MAIN ? rsqrtf(x * x + 1) : 1 / sqrtf(x * x + 1);
    out[TID] = sum;
}

// fp64: literals without an f turn float arithmetic into double.
__global__ void damp(float *out, const float *in, int steps)
{
    using Real = real<FIX_MAIN>;
    float x = in[TID], v = 0;
    for (int k = 0; k < steps; k++) {
        v = v * Real(0.99) - x * Real(0.01);
        x += v;
    }
    out[TID] = x;
}

// low_occupancy: blocks of one warp; the fix uses eight.
__global__ void add_vectors(float *out, const float *in)
{
    out[TID] = in[TID] + in[TID + N / 2];
}

// uncoalesced_access: a gather through a random permutation; the fix sorts the indices.
__global__ void gather(float *out, const float *in, const unsigned *indices)
{
    int index = indices[TID] % N;
    out[TID] = in[FIX_MAIN ? TID + (index < 0) : index];
}

// uncoalesced_access: threadIdx.x runs along the rows of a matrix product.
__global__ void gemm_by_columns(float *c, const float *a, const float *b, int side)
{
    int row = blockIdx.x * 32 + (FIX_MAIN ? threadIdx.y : threadIdx.x);
    int column = blockIdx.y * 32 + (FIX_MAIN ? threadIdx.x : threadIdx.y);
    float sum = 0;
    for (int k = 0; k < 128; k++)
        sum += a[row * side + k] * b[k * side + column];
    c[row * side + column] = sum;
}

// cache_bandwidth: every block streams one 8 MB table from L2; the fix serves two queries with each read.
__global__ void match_table(float *out, const float4 *table, int entries)
{
    float first = 0, second = 0;
#pragma unroll 8
    for (int k = threadIdx.x; k < entries; k += blockDim.x) {
        float4 entry = __ldcg(table + (k + blockIdx.x * 8192) % (1 << 19));
        first += entry.x * entry.y + entry.z * entry.w;
        if (FIX_MAIN) second += entry.x * entry.w + entry.z * entry.y;
    }
    out[TID] = first + second;
}

// barrier: a tree reduction with a barrier at each level; the fix uses shuffles.
__global__ void tree_sums(float *out, const float *in)
{
    __shared__ float partial[1024];
    float value = in[TID];
    if (FIX_MAIN) {
        value = warp_sum(value);
        if (LANE == 0) partial[WARP] = value;
        __syncthreads();
        if (WARP == 0) value = warp_sum(partial[LANE]);
    } else {
        partial[threadIdx.x] = value;
        __syncthreads();
        for (int stride = blockDim.x / 2; stride; stride /= 2) {
            if (threadIdx.x < stride) partial[threadIdx.x] = value += partial[threadIdx.x + stride];
            __syncthreads();
        }
    }
    if (threadIdx.x == 0) out[blockIdx.x] = value;
}

// load_imbalance: one warp of each block has most of the work; the fix shares it out.
__global__ void uneven_warps(float *out, const float *in, int work)
{
    float v = in[TID];
    int steps = FIX_MAIN ? work / 32 : WARP == 0 ? work - 31 * 64 : 64;
#pragma unroll 16
    for (int k = 0; k < steps; k++) v = v * v * 0.5f + 0.1f;
    out[TID] = v;
}

// divergence: lanes loop for very different counts; the fix gives a warp one count.
__global__ void escape_times(float *out, const float *in)
{
    float a = in[TID], b = a + 1;
    int steps = scramble(FIX_MAIN ? TID / 32 : TID) % 8 == 0 ? 1024 : 32;
    for (int k = 0; k < steps; k++)
        a = a * b + 0.1f, b = b * 0.5f + a;
    out[TID] = a + b;
}

// constant_cache: warps read all over a 64 kB constant table; the fix reads it through L1.
__constant__ float weights[16000];
__global__ void scattered_weights(float *out, const float *in, int reads)
{
    float sum = 0;
    unsigned at = scramble(TID / 32);
    for (int k = 0; k < reads; k++, at = at * 1664525 + 12345)
        sum += (FIX_MAIN ? in : weights)[(at >> 8) % 16000];
    out[TID] = sum;
}

// low_occupancy: a large register tile leaves few warps for a stream; the fix holds less.
__global__ void __launch_bounds__(256) wide_state(float *out, const float *in, int count)
{
    constexpr int HELD = FIX_MAIN ? 8 : 160;
    float held[HELD], sum = 0;
    for (int k = 0; k < HELD; k++) held[k] = in[k * 256 + threadIdx.x];
#pragma unroll 1
    for (int i = TID; i < count; i += THREADS) out[i] = sum += in[i];
    for (int k = 0; k < HELD; k++) sum = sum * held[k] + 1;
    out[TID] = sum;
}

// bank_conflicts: a transposing tile without padding, beside a stream from DRAM.
__global__ void tile_transpose(float *out, const float *in, int side)
{
    __shared__ float tile[32][32 + FIX_MAIN];
    for (int r = threadIdx.y; r < 32; r += 8)
        tile[r][threadIdx.x] = in[(blockIdx.y * 32 + r) * side + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int r = threadIdx.y; r < 32; r += 8)
        out[(blockIdx.x * 32 + r) * side + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][r];
}

// local_memory: a small private histogram, beside a stream from DRAM; the fix packs it in a register.
__global__ void private_counts(unsigned *out, const uint4 *in, int count)
{
    unsigned counts[16] = {}, packed = 0;
    for (int i = TID; i < count; i += THREADS) {
        uint4 v = in[i];
        for (unsigned word : {v.x, v.y, v.z, v.w})
            if (FIX_MAIN) packed += 1u << word % 16 * 2;
            else counts[word % 16]++;
    }
    for (int k = 0; k < 16; k++) packed += counts[k] << 2 * k;
    out[TID] = packed;
}

int main(int argc, char **)
{
    timing = argc > 1;
    auto unit = [](size_t i) { return 0.1f + scramble(i) % 1000 / 1000.0f; };
    float *in = filled<float>(N, unit), *out = filled<float>(N, unit);
    unsigned *words = filled<unsigned>(N, scramble);

    RUN(shared_total, 8 * SMS, 256, 0, out, in, N / 32);
    RUN(skewed_bins, 8 * SMS, 256, 0, (int *)out, words, N / 4);
    RUN(running_product, SMS, 256, 0, (unsigned *)out, in, N / 64);
    RUN(digit_sums, 64 * SMS, 256, 0, (unsigned *)out, words, 1009);
    RUN(tone_curve, 64 * SMS, 256, 0, out, in, 2.2f);
    RUN(inverse_distances, 64 * SMS, 256, 0, out, in);
    RUN(damp, 32 * SMS, 256, 0, out, in, 256);
    RUN(add_vectors, N / 2 / (FIX_MAIN ? 256 : 32), FIX_MAIN ? 256 : 32, 0, out, in);
    RUN(gather, N / 4 / 256, 256, 0, out, in, words);
    RUN(gemm_by_columns, dim3(32, 33), dim3(32, 32), 0, out, in, in + N / 2, 2048);
    RUN(match_table, 8 * SMS / (FIX_MAIN ? 2 : 1), 256, 0, out, (float4 *)in, 1 << 16);
    RUN(tree_sums, N / 2 / 1024, 1024, 0, out, in);
    RUN(uneven_warps, 2 * SMS, 1024, 0, out, in, 1 << 16);
    RUN(escape_times, 64 * SMS, 256, 0, out, in);
    RUN(scattered_weights, 16 * SMS, 256, 0, out, in, 256);
    RUN(wide_state, 8 * SMS, 256, 0, out, in, N);
    RUN(tile_transpose, dim3(128, 128), dim3(32, 8), 0, out, in, 4096);
    RUN(private_counts, 8 * SMS, 256, 0, (unsigned *)out, (uint4 *)words, N / 4);
}
