// Kernels with one or two planted bottlenecks each; harness.cuh says how -DFIXED removes them.
#include "../../set-a/src/harness.cuh"

constexpr int N = 1 << 26;

// compute_throughput: an 8x8 register block keeps the FP32 pipe busy; the fix multiplies pairs of halves.
__global__ void __launch_bounds__(256, 2) gemm_register_blocked(float *c, const float4 *operands, int depth)
{
    using Element = std::conditional_t<FIX_MAIN, __half2, float>;
    __shared__ float4 a_panel[2][16][16], b_panel[2][16][16];
    int x = threadIdx.x % 16, y = threadIdx.x / 16;
    for (int part = 0; part < 2; part++) {
        a_panel[part][y][x] = operands[(blockIdx.x * 4 + part) * 256 + threadIdx.x];
        b_panel[part][y][x] = operands[(blockIdx.x * 4 + part + 2) * 256 + threadIdx.x];
    }
    __syncthreads();
    Element sum[64] = {};
#pragma unroll 4
    for (int k = 0; k < depth / (FIX_MAIN ? 2 : 1); k++) {
        float4 a[2] = {a_panel[0][k & 15][y], a_panel[1][k & 15][y]};
        float4 b[2] = {b_panel[0][k & 15][x], b_panel[1][k & 15][x]};
#pragma unroll
        for (int n = 0; n < 64; n++)
            sum[n] += ((Element *)a)[n / 8] * ((Element *)b)[n % 8];
    }
#pragma unroll
    for (int n = 0; n < 64; n++) ((Element *)c)[n * THREADS + TID] = sum[n];
}

#if FIXED == 1
#define WGMMA_SHAPE "m64n64k32.f32.e4m3.e4m3"
#define WGMMA_TRANSPOSE ""
#else
#define WGMMA_SHAPE "m64n64k16.f32.f16.f16"
#define WGMMA_TRANSPOSE ", 0"
#endif
#define EIGHT_SUMS(i) \
    "+f"(sum[i]), "+f"(sum[i + 1]), "+f"(sum[i + 2]), "+f"(sum[i + 3]), \
    "+f"(sum[i + 4]), "+f"(sum[i + 5]), "+f"(sum[i + 6]), "+f"(sum[i + 7])

// matrix_throughput: warpgroup products in FP16 fill the tensor cores; the fix uses FP8.
__global__ void project_tokens(float *out, const uint4 *operands, int depth)
{
    constexpr int SLICES = 8, SLICE_DEPTH = FIX_MAIN ? 32 : 16;
    __shared__ __align__(128) uint4 weights[SLICES][128];
    for (int slice = 0; slice < SLICES; slice++) weights[slice][threadIdx.x] = operands[slice * 128 + threadIdx.x];
    uint4 token = operands[1024 + threadIdx.x];
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    float sum[32] = {};
    for (int k = 0; k < depth; k += SLICES * SLICE_DEPTH) {
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int slice = 0; slice < SLICES; slice++) {
            unsigned long long descriptor = __cvta_generic_to_shared(weights[slice]) >> 4 & 0x3fff | 8ull << 16 | 16ull << 32;
            asm volatile("wgmma.mma_async.sync.aligned." WGMMA_SHAPE
                         " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"
                         "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31},"
                         " {%32,%33,%34,%35}, %36, 1, 1, 1" WGMMA_TRANSPOSE ";"
                         : EIGHT_SUMS(0), EIGHT_SUMS(8), EIGHT_SUMS(16), EIGHT_SUMS(24)
                         : "r"(token.x), "r"(token.y), "r"(token.z), "r"(token.w), "l"(descriptor));
        }
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
        asm volatile("wgmma.wait_group.sync.aligned 0;"
                     : EIGHT_SUMS(0), EIGHT_SUMS(8), EIGHT_SUMS(16), EIGHT_SUMS(24) : : "memory");
    }
    for (int i = 0; i < 32; i++) out[i * THREADS + TID] = sum[i];
}

// cache_bandwidth: every query streams the whole codebook from L2; the fix shares each load among four queries.
__global__ void score_codebook(float *out, const float4 *codebook, const float4 *queries, int entries)
{
    constexpr int QUERIES = FIX_MAIN ? 4 : 1;
    float4 query[QUERIES];
    float best[QUERIES] = {};
    for (int q = 0; q < QUERIES; q++) query[q] = queries[blockIdx.x * QUERIES + q];
#pragma unroll 8
    for (int i = threadIdx.x; i < entries; i += blockDim.x) {
        float4 code = __ldcg(codebook + ((i + blockIdx.x * 4096) & (entries - 1)));
        for (int q = 0; q < QUERIES; q++)
            best[q] = fmaxf(best[q], code.x * query[q].x + code.y * query[q].y + code.z * query[q].z + code.w * query[q].w);
    }
    for (int q = 0; q < QUERIES; q++) out[q * THREADS + TID] = best[q];
}

// dependency_latency: a stream's checksum is one chain of shifts and xors; the fix keeps four lanes of state.
__global__ void stream_checksum(unsigned *out, const unsigned *seeds, int words)
{
    constexpr int STATES = FIX_MAIN ? 4 : 1;
    unsigned state[STATES], digest = 0;
    for (int s = 0; s < STATES; s++) state[s] = seeds[s * THREADS + TID];
#pragma unroll 16
    for (int word = 0; word < words; word += STATES)
        for (int s = 0; s < STATES; s++) {
            state[s] = state[s] * 2654435761u + 97;
            state[s] ^= state[s] >> 15;
        }
    for (int s = 0; s < STATES; s++) digest ^= state[s];
    out[TID] = digest;
}

// uncoalesced_access: two fields of a 32-byte particle are used; the fix keeps each field in its own array.
__global__ void drift_particles(float *particles, int count, float time_step)
{
    constexpr int FIELDS = 8, POSITION = 0, VELOCITY = 4;
    auto field = [&](int i, int which) { return FIX_MAIN ? which * count + i : i * FIELDS + which; };
    float velocity = particles[field(TID, VELOCITY)];
    particles[field(TID, POSITION)] += time_step * velocity;
}

// local_memory: a cap of 32 registers spills the filter's 48 states; the fix lifts the cap.
__global__ void __launch_bounds__(256, FIX_MAIN ? 2 : 8) resonator_bank(float *out, const float *in, int samples)
{
    constexpr int BANDS = 48;
    float state[BANDS], sum = 0;
#pragma unroll
    for (int band = 0; band < BANDS; band++) state[band] = band;
#pragma unroll 1
    for (int t = 0; t < samples; t++) {
        float sample = in[TID + t * 32];
#pragma unroll
        for (int band = 0; band < BANDS; band++)
            state[band] = state[band] * (0.5f + band / 128.0f) + sample;
    }
#pragma unroll
    for (int band = 0; band < BANDS; band++) sum += state[band];
    out[TID] = sum;
}

// instruction_cache: a cascade of 3584 filter sections is straight code; the fix keeps the loop.
__global__ void lattice_cascade(float *out, const float *in, int passes)
{
    float left = in[TID], right = 1 - left, left_back = 0, right_back = 0;
#pragma unroll 1
    for (int pass = 0; pass < passes; pass++)
#pragma unroll(FIX_MAIN ? 16 : 3584)
        for (int section = 0; section < 3584; section++) {
            left -= 0.3f * left_back, right -= 0.3f * right_back;
            left_back += 0.3f * left, right_back += 0.3f * right;
            left += 0.01f * right_back, right -= 0.01f * left_back;
        }
    out[TID] = left + right;
}

// barrier: one thread scans the block's counts while the rest wait; the fix scans with shuffles.
__global__ void block_scan(int *out, const int *in)
{
    __shared__ int partial[1024];
    int4 items = ((const int4 *)in)[TID];
    int own = items.x + items.y + items.z + items.w, before = own;
    if (FIX_MAIN) {
        for (int distance = 1; distance < 32; distance *= 2) {
            int lower = __shfl_up_sync(~0u, before, distance);
            if (LANE >= distance) before += lower;
        }
        if (LANE == 31) partial[WARP] = before;
        __syncthreads();
        before += __reduce_add_sync(~0u, LANE < WARP ? partial[LANE] : 0);
    } else {
        partial[threadIdx.x] = own;
        __syncthreads();
        if (threadIdx.x == 0)
            for (int k = 1; k < blockDim.x; k++) partial[k] += partial[k - 1];
        __syncthreads();
        before = partial[threadIdx.x];
    }
    before -= own;
    ((int4 *)out)[TID] = {before, before + items.x, before + items.x + items.y, before + own - items.w};
}

// bank_conflicts, then tail_effect: lanes read a shared signal eight words apart, in just over one wave.
__global__ void decimate_signal(float *out, const float *in, int taps)
{
    extern __shared__ float signal[];
    auto slot = [](int i) { return FIX_MAIN ? i + i / 32 : i; };
    for (int i = threadIdx.x; i < blockDim.x * 8 + taps; i += blockDim.x) signal[slot(i)] = in[blockIdx.x * blockDim.x * 8 + i];
    __syncthreads();
    float sum = 0;
#pragma unroll 1
    for (int k = 0; k < taps; k += 8) {
        const volatile float *window = signal + slot(threadIdx.x * 8 + k);
        for (int j = 0; j < 8; j++)
            sum = sum * 0.99f + window[j];
    }
    out[TID] = sum;
}

// special_function, then partial_warps: a sine and a cosine for each sample, in blocks of 48 threads.
__global__ void mix_down(float *out, const float *in, int samples)
{
    float step = in[TID], phase = 0, in_phase = 0, quadrature = 0;
    float cosine = 1, sine = 0, last_cosine = __cosf(step), last_sine = -__sinf(step), twice = 2 * last_cosine;
#pragma unroll 16
    for (int k = 0; k < samples; k++) {
        if (FIX_MAIN) {
            float next_cosine = twice * cosine - last_cosine, next_sine = twice * sine - last_sine;
            last_cosine = cosine, last_sine = sine, cosine = next_cosine, sine = next_sine;
        } else {
            phase += step;
            __sincosf(phase, &sine, &cosine);
        }
        in_phase += cosine, quadrature += sine;
    }
    out[TID] = in_phase * quadrature;
}

// tail_effect, then fp64: 136 one-to-an-SM blocks take two waves; the running sum is a needless double.
__global__ void radial_basis(float *out, const float *in, int points, int centres)
{
    extern __shared__ float centre[];
    for (int k = threadIdx.x; k < centres; k += blockDim.x) centre[k] = in[k];
    __syncthreads();
    int share = (points + gridDim.x - 1) / gridDim.x, end = min(points, (blockIdx.x + 1) * share);
    for (int i = blockIdx.x * share + threadIdx.x; i < end; i += blockDim.x) {
        float x = in[i];
        real<FIX_SECOND> sum = 0;
#pragma unroll 16
        for (int k = 0; k < centres; k++) {
            float distance = x - centre[k], support = fmaxf(1 - distance * distance, 0);
            sum += support * support * (4 * fabsf(distance) + 1);
        }
        out[i] = sum;
    }
}

// atomic_contention: every item takes its slot from one counter; the fix gives each block its own queue.
__global__ void enqueue_items(float *out, unsigned *counters, const float *in, int count)
{
    for (int i = TID; i < count; i += THREADS) {
        float value = in[i];
        unsigned *counter = counters + (FIX_MAIN ? blockIdx.x * 32 : 0);
        unsigned slot = atomicAdd(counter, 1);
        out[(FIX_MAIN ? blockIdx.x * 16384 : 0) + slot % (FIX_MAIN ? 16384 : count)] = value;
    }
}

// divergence, then load_imbalance: one lane in eight has a long path, and a few blocks have three times the rays.
__global__ void march_rays(float *out, const float *in, const int *rays_of_block, int long_path)
{
    float light = 0;
    for (int ray = 0; ray < rays_of_block[blockIdx.x]; ray++) {
        bool in_fog = (FIX_MAIN ? WARP + ray : LANE + ray) % 8 == 0;
        float x = in[TID + ray], y = x + 1, z = x + 2;
#pragma unroll 8
        for (int step = 0; step < (in_fog ? long_path : 16); step++) {
            x = x * 0.9f + 0.1f, y = y * 0.8f + 0.2f, z = z * 0.7f + 0.3f;
            light += x * y * z;
        }
    }
    out[TID] = light;
}

// load_imbalance, then fp64: a few cells hold most of the pairs, whose energies are summed in double.
__global__ void cell_energies(float *out, const float *in, const int *neighbours)
{
    using Real = real<FIX_SECOND>;
    Real position = in[TID], other = 0, energy = 0;
    int count = neighbours[blockIdx.x];
#pragma unroll 8
    for (int k = 0; k < count; k++, other += Real(0.001)) {
        Real distance = position - other, square = distance * distance;
        energy += square * (square * (square * Real(0.1) - Real(0.3)) + Real(0.5));
    }
    out[TID] = energy;
}

// small_grid, then memory_latency: 16 blocks sum a whole image, each thread with two loads in flight.
__global__ void mean_brightness(float *out, const float *in, int pixels)
{
    constexpr int BATCH = FIX_SECOND ? 4 : 2;
    float sum = 0;
#pragma unroll 1
    for (int i = TID; i < pixels; i += BATCH * THREADS)
        for (int k = 0; k < BATCH; k++)
            sum += in[i + k * THREADS];
    sum = warp_sum(sum);
    if (LANE == 0) out[TID / 32] = sum / pixels;
}

// low_occupancy: a tile of 48 KiB is reserved where 520 bytes are used; the fix reserves only those.
__global__ void jacobi_sweep(float *out, const float *in, int width)
{
    extern __shared__ float tile[];
    for (int row = blockIdx.y * 8; row < blockIdx.y * 8 + 8; row++) {
        int cell = (row + 1) * width + TID;
        tile[threadIdx.x + 1] = in[cell];
        if (threadIdx.x < 2) tile[threadIdx.x * 129] = in[cell - 1 + threadIdx.x * 128];
        float vertical = in[cell - width] + in[cell + width];
        __syncthreads();
        out[cell] = 0.25f * (vertical + tile[threadIdx.x] + tile[threadIdx.x + 2]);
        __syncthreads();
    }
}

// constant_cache, then small_grid: each lane looks up its own entry of a constant box, on 96 SMs.
__constant__ unsigned substitution_box[256];
__global__ void substitute_bytes(unsigned *out, const unsigned *in, int count, int rounds)
{
    __shared__ unsigned shared_box[256];
    if (FIX_MAIN) {
        if (threadIdx.x < 256) shared_box[threadIdx.x] = in[threadIdx.x];
        __syncthreads();
    }
    const unsigned *box = FIX_MAIN ? shared_box : substitution_box;
    for (int i = TID; i < count; i += THREADS) {
        unsigned word = in[i];
        for (int round = 0; round < rounds; round++)
            word = __funnelshift_l(word, word, 7) ^ box[word & 255];
        out[i] = word;
    }
}

// partial_warps, then special_function: a block has one thread for each of 6 assets, and calls sine and exp every step.
__global__ void simulate_basket(float *out, const float *in, int steps)
{
    float price = 1, variance = in[TID] + 0.1f, noise = variance, time = 1;
    float fixed_volatility = sqrtf(variance);
#pragma unroll 8
    for (int step = 0; step < steps; step++, time++) {
        noise = 1 - 1.9f * noise * noise;
        float shock = noise * fixed_volatility;
        price *= FIX_SECOND ? 1 + shock * (0.01f + 0.00005f * shock) : __expf(0.01f * __sinf(shock));
    }
    out[TID] = price;
}

// memory_fence, then uncoalesced_access: each field of a message is fenced, and messages are stored whole.
__global__ void post_messages(float *mailbox, int messages)
{
    constexpr int FIELDS = 4;
    for (int message = TID; message < messages; message += THREADS)
        for (int field = 0; field < FIELDS; field++) {
            mailbox[FIX_SECOND ? field * messages + message : message * FIELDS + field] = message + field;
            if (!FIX_MAIN) __threadfence();
        }
    if (FIX_MAIN) __threadfence();
}

int main(int argc, char **)
{
    timing = argc > 1;
    auto unit = [](size_t i) { return scramble(i) % 1000 / 1000.0f; };
    float *in = filled<float>(N, unit), *out = filled<float>(N, unit);
    unsigned *words = filled<unsigned>(N / 16, scramble), *counters = filled<unsigned>(1 << 16, [](size_t) { return 0; });
    uint4 *halves = (uint4 *)filled<__half>(1 << 15, [&](size_t i) { return __half(unit(i) - 0.5f); });
    int *rays = filled<int>(2 * SMS, [](size_t i) { return FIX_SECOND ? 16 + i % 2 : i % 67 == 0 ? 49 : 16; });
    int *neighbours = filled<int>(8 * SMS, [](size_t i) { return FIX_MAIN ? 1625 : i % 176 == 0 ? 23500 : 1500; });
    cudaFuncSetAttribute(radial_basis, cudaFuncAttributeMaxDynamicSharedMemorySize, 128 << 10);
    cudaFuncSetAttribute(jacobi_sweep, cudaFuncAttributeMaxDynamicSharedMemorySize, 48 << 10);

    int signal_block = FIX_SECOND ? 128 : 1024, mixer_block = FIX_SECOND ? 192 : 48, basket_block = FIX_MAIN ? 192 : 6;
    RUN(gemm_register_blocked, 4 * SMS, 256, 0, out, (float4 *)in, 2048);
    RUN(project_tokens, 4 * SMS, 128, 0, out, halves, 1 << 16);
    RUN(score_codebook, 16 * SMS / (FIX_MAIN ? 4 : 1), 512, 0, out, (float4 *)in, (float4 *)(in + N / 2), 1 << 16);
    RUN(stream_checksum, SMS, 128, 0, (unsigned *)out, words, 1 << 15);
    RUN(drift_particles, N / 8 / 256, 256, 0, out, N / 8, 0.01f);
    RUN(resonator_bank, 16 * SMS, 256, 0, out, in, 32);
    RUN(lattice_cascade, 16 * SMS, 64, 0, out, in, 3);
    RUN(block_scan, N / 2 / 4096, 1024, 0, (int *)out, (int *)in);
    RUN(decimate_signal, (2 * SMS + 6) * 1024 / signal_block, signal_block, (signal_block * 8 + 1024) * 33 / 8, out, in, 1024);
    RUN(mix_down, 192 * 32 * SMS / mixer_block, mixer_block, 0, out, in, 512);
    RUN(radial_basis, FIX_MAIN ? SMS : SMS + 4, 1024, 128 << 10, out, in, SMS * 34 * 1024, 128);
    RUN(enqueue_items, 8 * SMS, 256, 0, out, counters, in, N / 8);
    RUN(march_rays, 2 * SMS, 1024, 0, out, in, rays, 256);
    RUN(cell_energies, 8 * SMS, 256, 0, out, in, neighbours);
    RUN(mean_brightness, FIX_MAIN ? 1024 : 16, 1024, 0, out, in, N / 4);
    RUN(jacobi_sweep, dim3(32, 512), 128, FIX_MAIN ? 130 * 4 : 48 << 10, out, in, 4096);
    RUN(substitute_bytes, FIX_SECOND ? 2 * SMS : 96, 1024, 0, (unsigned *)out, words, 16 * SMS * 1024, 8);
    RUN(simulate_basket, 192 * 16 * SMS / basket_block, basket_block, 0, out, in, 256);
    RUN(post_messages, 8 * SMS, 256, 0, out, N / 16);
}
