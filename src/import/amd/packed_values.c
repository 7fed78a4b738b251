#include "import/amd/packed_values.h"

#include <string.h>

static const uint32_t MARK = UINT32_MAX;

// Adding 2^52 leaves a small whole number in the low bits, and is defined for any value.
static inline uint32_t word_for(double value)
{
    double shifted = value + 0x1p52;
    uint64_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    return (double)(uint32_t)bits == value ? (uint32_t)bits : MARK;
}

uint64_t packer_write(struct packer *packer, struct spool *spool, const double *values,
                      size_t count)
{
    uint32_t *words = VEC_RESERVE(&packer->words, count);
    double *others = VEC_RESERVE(&packer->others, count);
    size_t other_count = 0;
    for (size_t i = 0; i < count; i++) {
        words[i] = word_for(values[i]);
        if (words[i] == MARK)
            others[other_count++] = values[i];
    }
    uint64_t offset = spool_append(spool, words, count * sizeof *words);
    spool_append(spool, others, other_count * sizeof *others);
    return offset;
}

void packer_read(struct packer *packer, struct spool *spool, uint64_t offset, double *values,
                 size_t count)
{
    uint32_t *words = VEC_RESERVE(&packer->words, count);
    spool_read(spool, offset, words, count * sizeof *words);
    size_t other_count = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = words[i];
        other_count += words[i] == MARK;
    }
    double *others = VEC_RESERVE(&packer->others, other_count);
    spool_read(spool, offset + count * sizeof *words, others, other_count * sizeof *others);
    for (size_t i = 0, next = 0; next < other_count; i++)
        if (words[i] == MARK)
            values[i] = others[next++];
}

void packer_free(struct packer *packer)
{
    VEC_FREE(&packer->words);
    VEC_FREE(&packer->others);
}
