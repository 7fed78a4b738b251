#include "import/timemory/table.h"

#include "base/memory.h"
#include "base/number.h"

struct timemory_table *timemory_add_table(struct timemory_tables *tables, const char *path)
{
    VEC_PUSH(&tables->list, (struct timemory_table){.path = path, .metric = "", .unit = ""});
    return VEC_LAST(&tables->list);
}

// "|rank|thread>>> ", "|thread>>> " or ">>> "; then, below the top, an indent and "|_".
void timemory_read_label(struct run *run, struct slice label, struct timemory_row *row)
{
    const char *arrows = slice_find(label, ">>>");
    if (arrows && (arrows == label.text || label.text[0] == '|')) {
        struct slice numbers = slice_after(slice_between(label.text, arrows), 1);
        struct slice first = slice_take_until(&numbers, '|');
        int64_t number;
        if (parse_integer(slice_trim(first), &number))
            *(numbers.length ? &row->rank : &row->thread) = number;
        if (parse_integer(slice_trim(numbers), &number))
            row->thread = number;
        struct slice indented = slice_after(slice_between(arrows, slice_end(label)), 4);
        label = slice_trim(indented);
        int64_t indent = label.text - indented.text;
        row->depth = slice_drop_prefix(&label, "|_") ? indent / 2 + 1 : 0;
    }
    row->name = run_name(run, label);
}

double timemory_unit_ns(const struct timemory_table *table)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"psec", 1e-3}, {"nsec", 1},   {"ns", 1},     {"usec", 1e3}, {"us", 1e3},
                 {"msec", 1e6},  {"ms", 1e6},   {"csec", 1e7}, {"dsec", 1e8}, {"sec", 1e9},
                 {"s", 1e9},     {"min", 60e9}, {"hr", 3600e9}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (!strcmp(table->unit, units[i].name))
            return units[i].ns;
    return NAN;
}

struct slice timemory_stem(const char *path)
{
    const char *name = path_base_name(path);
    return slice_between(path, name + strcspn(name, "."));
}

int64_t timemory_file_number(const char *path)
{
    struct slice stem = timemory_stem(path_base_name(path));
    const char *dash = memrchr(stem.text, '-', stem.length);
    int64_t number;
    return dash && parse_integer(slice_between(dash + 1, slice_end(stem)), &number) ? number
                                                                                    : NO_NUMBER;
}
