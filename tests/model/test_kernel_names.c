#include "support/support.h"

#include "model/kernel_name.h"
#include "model/short_names.h"

static const char *key_of(const char *name)
{
    struct buffer key = {0};
    kernel_name_match_key(&key, slice_of(name));
    const char *text = format_text("%s", buffer_text(&key));
    buffer_free(&key);
    return text;
}

TEST(tools_spellings_share_a_key)
{
    assert_string_equal(key_of("void at::native::(anonymous namespace)::fill<4u, at::Op<float>, "
                               "true>(int, char*) [clone .kd]"),
                        key_of("void fill<(int)4, Op<float>, (bool)1>(int, char *)"));
    assert_string_not_equal(key_of("fill<4>(int)"), key_of("fill<8>(int)"));
}

TEST(short_names_keep_what_tells_kernels_apart)
{
    const char *names[] = {
        "void ns::alone<float, 256>(float*)",
        "void at::each<4, at::native::CUDAFunctor_add<float>, std::array<char*, 3ul> >(int)",
        "void at::each<4, at::native::FillFunctor<float>, std::array<char*, 3ul> >(int)",
        "tile<16>(float*)",
        "tile<32>(float*)",
        "a::twin(int)",
        "b::twin(int)",
        "training step",
    };
    static const char *const expected[] = {
        "alone",     "each<CUDAFunctor_add>", "each<FillFunctor>", "tile<16>", "tile<32>",
        "twin(int)", "twin(int) #2",          "training step"};
    struct arena arena = {0};
    shorten_names(names, COUNT_OF(names), &arena);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(names[i], expected[i]);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tools_spellings_share_a_key),
        cmocka_unit_test(short_names_keep_what_tells_kernels_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
