#include <ctype.h>

#include "analyze/source/blame.h"
#include "support/support.h"

// An instruction, and one column's value at it.
struct row {
    const char *text, *column;
    double value;
    uint32_t line; // an AMD instruction with one has no address
};

static struct sites sites;

static void blame(const struct row *rows, size_t count)
{
    sites_free(&sites);
    sites = (struct sites){0};
    for (size_t i = 0; i < count; i++) {
        uint32_t site = sites_at(&sites, 0, 16 * i, (struct source_place){0, rows[i].line});
        sites.list.items[site].instruction = rows[i].text;
        if (rows[i].line && islower(rows[i].text[0]))
            sites.list.items[site].address = NO_ADDRESS;
        if (rows[i].column)
            sites_add(&sites, site, sites_column(&sites, 0, rows[i].column), rows[i].value);
    }
    blame_producers(&sites);
}
#define BLAME(...)                                                                                 \
    blame((struct row[]){__VA_ARGS__}, sizeof((struct row[]){__VA_ARGS__}) / sizeof(struct row))
#define DOES(instruction)                                                                          \
    {                                                                                              \
        .text = (instruction)                                                                      \
    }
#define HAS(instruction, name, amount)                                                             \
    {                                                                                              \
        .text = (instruction), .column = (name), .value = (amount)                                 \
    }

static bool has_column(const char *name)
{
    return sites_has_column(&sites, 0, intern_find(&sites.columns, slice_of(name)));
}

// The column's values in order, as text.
static const char *column(const char *name)
{
    const char *text = "";
    assert_true(has_column(name));
    for (uint32_t i = 0; i < sites.list.count; i++)
        text = format_text("%s%s%g", text, i ? " " : "",
                           sites_value(&sites, i, intern_find(&sites.columns, slice_of(name))));
    return text;
}

TEST(a_stall_moves_to_the_load_of_any_register_of_a_quad)
{
    BLAME(DOES("LDG.E.128 R4, desc[UR4][R2.64]"), DOES("LDG.E R8, desc[UR4][R2.64+0x10]"),
          HAS("FADD R0, R7.reuse, -|R1|", "stall_long_scoreboard", 90),
          HAS("FADD R0, R6, R0", "stall_long_scoreboard", 3));
    assert_string_equal(column("blamed_long_scoreboard"), "90 0 0 3");
    assert_false(has_column("blamed_barrier"));
    blame_producers(&sites);
    assert_string_equal(column("blamed_long_scoreboard"), "90 0 0 3");
    assert_string_equal(column("is_load"), "1 1 0 0");
}

TEST(two_loads_share_a_stall_by_their_sectors)
{
    BLAME(HAS("LDG.E R4, [R2.64]", "sectors", 32), HAS("LDG.E R5, [R6.64]", "sectors", 4),
          DOES("LDS R8, [R0]"), HAS("FFMA R0, R4, R5, R8", "stall_long_scoreboard", 90));
    assert_string_equal(column("blamed_long_scoreboard"), "80 10 0 0");
}

TEST(pairs_predicates_and_uniform_registers_are_followed)
{
    BLAME(DOES("LDS R3, [R0]"), HAS("DADD R8, R2, R10", "stall_short_scoreboard", 1),
          DOES("S2UR UR5, SR_CTAID.X"), HAS("IMAD R0, R1, UR5, RZ", "stall_short_scoreboard", 2),
          DOES("SHFL.UP P0, R3, R0, 0x1, RZ"), HAS("@!P0 MOV R1, RZ", "stall_short_scoreboard", 3),
          DOES("ISETP.GE.AND P1, PT, R0, 0x1, PT"), DOES("MOV R9, RZ"),
          HAS("@P1 EXIT", "stall_wait", 4));
    assert_string_equal(column("blamed_short_scoreboard"), "1 0 2 0 3 0 0 0 0");
    assert_string_equal(column("blamed_wait"), "0 0 0 0 0 0 4 0 0");
}

TEST(a_loop_carries_a_load_to_its_top)
{
    BLAME(HAS("LDG.E R4, [R2.64]", "executed", 1),
          HAS("FADD R0, R4, R0", "stall_long_scoreboard", 100),
          HAS("LDG.E R4, [R2.64]", "executed", 9), DOES("@P0 BRA 0x7f0000000110"), DOES("EXIT"),
          DOES("BRA 0x7f0000000150"), DOES("NOP"));
    assert_string_equal(column("blamed_long_scoreboard"), "10 0 90 0 0 0 0");
}

TEST(the_other_arm_of_a_branch_is_not_blamed)
{
    BLAME(DOES("LDG.E R4, [R2.64]"), DOES("@P0 BRA 0x40"), DOES("LDL R4, [R1]"), DOES("EXIT"),
          HAS("STG.E [R2.64], R4", "stall_long_scoreboard", 5));
    assert_string_equal(column("blamed_long_scoreboard"), "5 0 0 0 0");
}

TEST(barriers_fences_and_asynchronous_copies_take_their_stalls)
{
    BLAME(DOES("LDGSTS.E.128 [R3], [R4.64]"), HAS("DEPBAR.LE SB0, 0x0", "stall_long_scoreboard", 6),
          DOES("BAR.SYNC.DEFER_BLOCKING 0x0"), DOES("MOV R0, RZ"),
          HAS("LDS R0, [R0]", "stall_barrier", 7), DOES("MEMBAR.SC.GPU"),
          HAS("ERRBAR", "stall_membar", 8));
    assert_string_equal(column("blamed_long_scoreboard"), "6 0 0 0 0 0 0");
    assert_string_equal(column("blamed_barrier"), "0 0 7 0 0 0 0");
    assert_string_equal(column("blamed_membar"), "0 0 0 0 0 8 0");
}

TEST(overwriting_an_operand_waits_for_the_access_that_reads_it)
{
    BLAME(DOES("STG.E [R2.64], R4"), DOES("LDG.E R5, [R6.64]"),
          HAS("IADD3 R3, R3, 0x1, RZ", "stall_long_scoreboard", 5),
          HAS("FADD R4, R5, R5", "stall_long_scoreboard", 2));
    assert_string_equal(column("blamed_long_scoreboard"), "5 2 0 0");
}

TEST(a_routine_with_no_lines_gets_its_busiest_caller)
{
    static const struct row rows[] = {
        {"CALL.REL.NOINC 0x40", "executed", 1, 5}, {"CALL.REL.NOINC 0x40", "executed", 9, 6},
        {"CALL.REL.NOINC 0x60", "executed", 9, 7}, {"EXIT", "executed", 9, 8},
        {"MUFU.RCP R0, R1", "executed", 10, 8},    {"RET.REL.NODEC R4, 0x0", "executed", 10, 8},
        {"FADD R0, R0, R0", "executed", 9, 2},     {"RET.REL.NODEC R4, 0x0", "executed", 9, 3}};
    static const uint32_t expected[] = {5, 6, 7, 8, 6, 6, 2, 3};
    blame(rows, COUNT_OF(rows));
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_int_equal(sites.list.items[i].place.line, expected[i]);
}

TEST(kinds_become_columns)
{
    BLAME(DOES("STL.64 [R1], R2"), DOES("ATOMS.ADD R0, [R1], R2"), DOES("MUFU.RCP R0, R1"),
          DOES("HMMA.16816.F32 R4, R8, R12, R4"), HAS("LD.E R0, [R2.64]", "wavefronts", 2),
          DOES("DFMA R0, R2, R4, R6"), DOES("@"), DOES("R999999999999 P9, [["));
    assert_string_equal(column("is_local"), "1 0 0 0 0 0 0 0");
    assert_string_equal(column("is_shared"), "0 1 0 0 1 0 0 0");
    assert_string_equal(column("is_special"), "0 0 1 0 0 0 0 0");
    assert_string_equal(column("is_matrix"), "0 0 0 1 0 0 0 0");
    assert_string_equal(column("is_fp64"), "0 0 0 0 0 1 0 0");
}

TEST(without_text_the_nearest_earlier_load_is_blamed)
{
    BLAME(HAS(NULL, "stall_long_scoreboard", 1), HAS(NULL, "is_load", 1), HAS(NULL, "is_load", 1),
          HAS(NULL, "is_store", 1), HAS(NULL, "stall_long_scoreboard", 9));
    assert_string_equal(column("blamed_long_scoreboard"), "1 0 9 0 0");
    assert_false(has_column("is_fp64"));
}

TEST(an_amd_wait_goes_to_the_loads_that_it_covers)
{
    BLAME(DOES("s_load_dword s2, s[0:1], 0x18"), DOES("global_load_dword v2, v[2:3], off"),
          DOES("global_load_dword v3, v[4:5], off"), HAS("s_waitcnt vmcnt(1)", "stall_waitcnt", 10),
          HAS("s_waitcnt vmcnt(0) lgkmcnt(0)", "stall_waitcnt", 4), DOES("s_barrier"),
          HAS("ds_read_b32 v0, v1", "stall_barrier_wait", 3));
    assert_string_equal(column("blamed_waitcnt"), "2 10 2 0 0 0 0");
    assert_string_equal(column("blamed_barrier_wait"), "0 0 0 0 0 3 0");
    assert_string_equal(column("is_shared"), "0 0 0 0 0 0 1");
}

TEST(without_addresses_an_amd_wait_goes_to_the_nearest_line_with_a_load)
{
    BLAME({"s_waitcnt vmcnt(1)", "stall_waitcnt", 8, 21},
          {"global_load_dword v2, v[2:3], off", NULL, 0, 21},
          {"global_load_dword v1, v[0:1], off", NULL, 0, 12},
          {"s_waitcnt lgkmcnt(0)", "stall_waitcnt", 2, 30});
    assert_string_equal(column("blamed_waitcnt"), "0 8 0 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stall_moves_to_the_load_of_any_register_of_a_quad),
        cmocka_unit_test(two_loads_share_a_stall_by_their_sectors),
        cmocka_unit_test(pairs_predicates_and_uniform_registers_are_followed),
        cmocka_unit_test(a_loop_carries_a_load_to_its_top),
        cmocka_unit_test(the_other_arm_of_a_branch_is_not_blamed),
        cmocka_unit_test(barriers_fences_and_asynchronous_copies_take_their_stalls),
        cmocka_unit_test(overwriting_an_operand_waits_for_the_access_that_reads_it),
        cmocka_unit_test(a_routine_with_no_lines_gets_its_busiest_caller),
        cmocka_unit_test(kinds_become_columns),
        cmocka_unit_test(without_text_the_nearest_earlier_load_is_blamed),
        cmocka_unit_test(an_amd_wait_goes_to_the_loads_that_it_covers),
        cmocka_unit_test(without_addresses_an_amd_wait_goes_to_the_nearest_line_with_a_load),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    sites_free(&sites);
    return failed;
}
