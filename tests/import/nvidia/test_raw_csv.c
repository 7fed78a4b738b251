#include "support/capture.h"
#include "support/support.h"

TEST(reads_the_planted_capture_in_base_units)
{
    struct capture *capture = capture_import("testdata/nvidia/planted/before.raw.csv.zst", NULL);
    assert_true(capture->succeeded);
    assert_int_equal(capture->run.diagnostics.list.count, 0);
    assert_int_equal(capture->dispatches.count, 18);
    assert_string_equal(capture_kernel_name(capture, 0), "transpose(float *, const float *)");
    const struct dispatch *first = &capture->dispatches.items[0].dispatch;
    assert_near(first->duration_ns, 276160, 0);
    assert_near(first->blocks, 16384, 0);
    assert_near(first->block_size, 256, 0);
    assert_near(first->registers, 22, 0);
    assert_true(first->rank == NO_NUMBER);
    assert_near(capture_value(capture, 0, "dram__bytes_read.sum"), 79158784, 0);
    assert_near(capture_value(capture, 0, "dram__bytes.sum.per_second"), 505069e6, 1e-9);
    assert_string_equal(capture->run.devices.items[0].name, "NVIDIA H200");
    assert_string_equal(capture->run.devices.items[0].arch, "sm_90");
    capture_free(capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_planted_capture_in_base_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
