// Reads one line of AMD disassembly: "global_load_dword v2, v[2:3], off", "s_waitcnt vmcnt(0)".
#include <ctype.h>

#include "analyze/source/instruction.h"
#include "base/memory.h"
#include "base/number.h"

struct family {
    const char *patterns; // separated by blanks
    unsigned kinds;
};

// In each table the first match holds.
static const struct family spaces[] = {
    {"ds_*permute* ds_swizzle*", KIND_QUEUED},
    {"buffer_wb* buffer_inv* buffer_gl* global_wb* global_inv* s_dcache_*", KIND_FENCE},
    {"global_* flat_* buffer_* tbuffer_* image_*", KIND_GLOBAL},
    {"scratch_*", KIND_LOCAL},
    {"ds_*", KIND_SHARED},
    {"s_load_* s_buffer_load_*", KIND_CONSTANT},
    {"v_mfma_* v_smfmac_* v_wmma_* v_swmmac_*", KIND_MATRIX},
    {"v_rcp_* v_rsq_* v_sqrt_* v_exp_* v_log_* v_sin_* v_cos_* v_cvt_*", KIND_SPECIAL},
    {"v_*_f64*", KIND_FP64},
    {"s_barrier*", KIND_BARRIER},
    {"s_branch s_cbranch_* s_setpc_* s_swappc_* s_endpgm", KIND_BRANCH},
};
static const struct family accesses[] = {
    {"*_load* ds_read* image_sample* image_gather*", KIND_LOAD},
    {"*_store* ds_write*", KIND_STORE},
    {"*_atomic* ds_*", KIND_ATOMIC},
};

static unsigned first_match(const struct family *families, size_t count, struct slice mnemonic)
{
    for (size_t i = 0; i < count; i++)
        for (struct slice rest = slice_of(families[i].patterns); rest.length;) {
            struct slice word = slice_take_word(&rest);
            char pattern[24] = {0};
            memcpy(pattern, word.text, slice_first(word, sizeof pattern - 1).length);
            if (slice_matches(mnemonic, pattern))
                return families[i].kinds;
        }
    return 0;
}

bool amdgpu_is_instruction(struct slice text)
{
    text = slice_trim(text);
    return text.length && islower((unsigned char)text.text[0]);
}

unsigned amdgpu_kinds(struct slice text)
{
    struct slice mnemonic = slice_take_word(&text);
    unsigned kinds = first_match(spaces, COUNT_OF(spaces), mnemonic);
    if (kinds & KIND_ANY_SPACE)
        kinds |= first_match(accesses, COUNT_OF(accesses), mnemonic);
    return kinds;
}

bool amdgpu_waits_for(struct slice text, enum wait_counter counter, unsigned *may_remain)
{
    // From gfx12 on the counter is part of the mnemonic: "s_wait_loadcnt 0x1".
    static const char *const names[WAIT_COUNTERS][3] = {{"vmcnt(", "loadcnt ", "loadcnt_dscnt "},
                                                        {"lgkmcnt(", "dscnt ", "kmcnt "}};
    if (!slice_starts_with(slice_trim(text), "s_wait"))
        return false;
    for (size_t i = 0; i < COUNT_OF(names[counter]); i++) {
        const char *found = slice_find(text, names[counter][i]);
        if (!found)
            continue;
        struct slice rest = slice_between(found + strlen(names[counter][i]), slice_end(text));
        struct slice digits = slice_trim(slice_take_until(&rest, ')'));
        uint64_t count = 0;
        int64_t decimal;
        if (parse_integer(digits, &decimal))
            count = (uint64_t)decimal;
        else if (!parse_hex(digits, &count))
            return false;
        *may_remain = (unsigned)(count % 64);
        return true;
    }
    return false;
}
