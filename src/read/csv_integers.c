#include "read/csv_integers.h"

#include <math.h>

static bool convert_singly(const struct csv_rows *rows, const uint32_t *fields, size_t count,
                           double *restrict values)
{
    bool are_plain = true;
    for (size_t i = 0; i < count; i++) {
        int64_t whole;
        bool is_plain = csv_rows_plain_integer(rows, fields[i], &whole);
        values[i] = is_plain ? (double)whole : NAN;
        are_plain &= is_plain;
    }
    return are_plain;
}

#ifdef WITH_AVX2
#define VECTOR_STEP WITH_AVX2 __attribute__((always_inline)) static inline

enum { MOST_DIGITS = 16, FIELDS_AT_ONCE = 4 };

// The field's bytes less '0', moved to the right end of 16 zeros. The window's padding allows the
// load. Sets a bit from MOST_DIGITS upwards in `odd_lengths` if it is empty or too long.
VECTOR_STEP __m128i digits_of(const struct csv_rows *rows, size_t field, size_t *odd_lengths)
{
    static const signed char slide[2 * MOST_DIGITS] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
                                                       -1, -1, -1, -1, -1, 0,  1,  2,  3,  4,  5,
                                                       6,  7,  8,  9,  10, 11, 12, 13, 14, 15};
    struct slice text = csv_rows_whole_part(rows, field);
    *odd_lengths |= text.length - 1;
    return _mm_shuffle_epi8(
        _mm_sub_epi8(_mm_loadu_si128((const void *)text.text), _mm_set1_epi8('0')),
        _mm_loadu_si128((const void *)(slide + 1 + (text.length - 1) % MOST_DIGITS)));
}

// Each four digits become one 32-bit number.
VECTOR_STEP __m256i join_digits(__m256i digits)
{
    return _mm256_madd_epi16(_mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10)),
                             _mm256_set1_epi32(1 << 16 | 100));
}

VECTOR_STEP bool convert_four(const struct csv_rows *rows, const uint32_t *fields, double *values)
{
    if (fields[0] >= rows->count || fields[1] >= rows->count || fields[2] >= rows->count ||
        fields[3] >= rows->count)
        return false;
    size_t odd_lengths = 0;
    __m128i first = digits_of(rows, fields[0], &odd_lengths);
    __m128i second = digits_of(rows, fields[1], &odd_lengths);
    __m256i even = _mm256_set_m128i(digits_of(rows, fields[2], &odd_lengths), first);
    __m256i odd = _mm256_set_m128i(digits_of(rows, fields[3], &odd_lengths), second);
    __m256i past_nine = _mm256_subs_epu8(_mm256_max_epu8(even, odd), _mm256_set1_epi8(9));
    if (odd_lengths >= MOST_DIGITS || !_mm256_testz_si256(past_nine, past_nine))
        return false;
    __m256i halves = _mm256_madd_epi16(_mm256_packus_epi32(join_digits(even), join_digits(odd)),
                                       _mm256_set1_epi32(1 << 16 | 10000));
    halves = _mm256_permutevar8x32_epi32(halves, _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
    // The product is exact, so the sum is rounded once, as a cast of the integer would be.
    __m256d high = _mm256_cvtepi32_pd(_mm256_castsi256_si128(halves));
    __m256d low = _mm256_cvtepi32_pd(_mm256_extracti128_si256(halves, 1));
    _mm256_storeu_pd(values, _mm256_add_pd(_mm256_mul_pd(high, _mm256_set1_pd(1e8)), low));
    return true;
}

WITH_AVX2 static bool convert_by_fours(const struct csv_rows *rows, const uint32_t *fields,
                                       size_t count, double *values)
{
    const struct csv_rows unaliased = *rows; // so that it stays in registers across the stores
    bool are_plain = true;
    size_t i = 0;
    for (; i + FIELDS_AT_ONCE <= count; i += FIELDS_AT_ONCE)
        if (!convert_four(&unaliased, fields + i, values + i))
            are_plain &= convert_singly(rows, fields + i, FIELDS_AT_ONCE, values + i);
    return convert_singly(rows, fields + i, count - i, values + i) && are_plain;
}
#endif

bool csv_rows_plain_integers(const struct csv_rows *rows, const uint32_t *fields, size_t count,
                             double *values)
{
#ifdef WITH_AVX2
    if (rows->find_bytes == byte_mask_avx2 && !rows->is_decoded && count >= FIELDS_AT_ONCE)
        return convert_by_fours(rows, fields, count, values);
#endif
    return convert_singly(rows, fields, count, values);
}
