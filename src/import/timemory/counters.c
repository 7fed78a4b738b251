// Hardware counters: a file for each counter, with a sum for each kernel and launching thread.
#include "base/memory.h"
#include "base/number.h"
#include "import/timemory/table.h"
#include "model/kernel_name.h"

struct kernel_key {
    int64_t process, rank;
    uint32_t kernel, device;
};

struct total {
    double sum, launches;
};

struct kernel_totals {
    struct kernel_key key;
    VEC(struct total) by_counter;
};

// Only the name, rocprof-device-<n>-<counter>, tells the device.
static uint32_t device_of(struct run *run, const struct machine *machine, const char *path)
{
    const char *label = strstr(path_base_name(path), "device-");
    struct slice rest = slice_of(label ? label + strlen("device-") : "");
    int64_t number;
    if (!parse_integer(slice_take_until(&rest, '-'), &number))
        number = run->devices.count == 1 ? run->devices.items[0].number : NO_NUMBER;
    return machine_device(machine, run, number);
}

static void add_dispatch(struct run *run, const struct kernel_totals *totals,
                         const struct intern *counters)
{
    size_t width = run->slot_counters.count;
    double *values = xcalloc(width, sizeof *values);
    for (size_t slot = 0; slot < width; slot++)
        values[slot] = NAN;
    struct dispatch dispatch = dispatch_of(totals->key.kernel, totals->key.device);
    dispatch.rank = totals->key.rank ? totals->key.rank : totals->key.process;
    for (size_t i = 0; i < totals->by_counter.count; i++) {
        struct total total = totals->by_counter.items[i];
        uint32_t slot = run_counter(run, counters->keys.items[i], NULL);
        if (slot < width && total.launches > 0)
            values[slot] = total.sum / total.launches;
        dispatch.launches = fmax(dispatch.launches, total.launches);
    }
    run_add_dispatch(run, &dispatch, values, width);
    free(values);
}

void timemory_add_counters(struct run *run, const struct machine *machine,
                           const struct timemory_table *const *tables, size_t count)
{
    struct intern keys = {0}, counters = {0};
    VEC(struct kernel_totals) kernels = {0};
    for (size_t i = 0; i < count; i++) {
        const struct timemory_table *table = tables[i];
        struct kernel_key key = {.process = timemory_file_number(table->path),
                                 .device = device_of(run, machine, table->path)};
        run_counter(run, slice_of(table->metric), NULL);
        run_note_input(run, table->path, NULL)->has_counters = true;
        size_t place = intern_add(&counters, slice_of(table->metric));
        VEC_EACH (row, &table->rows) {
            key.rank = row->rank;
            key.kernel =
                run_kernel(run, kernel_name_without_suffix(run->names.keys.items[row->name]));
            uint32_t id = intern_add(&keys, KEY_OF(key));
            VEC_EXTEND(&kernels, (size_t)id + 1);
            struct kernel_totals *totals = &kernels.items[id];
            totals->key = key;
            VEC_EXTEND(&totals->by_counter, place + 1);
            struct total *total = &totals->by_counter.items[place];
            total->sum += row->sum;
            total->launches += fmax(row->count, 1);
        }
    }
    VEC_EACH (totals, &kernels) {
        add_dispatch(run, totals, &counters);
        VEC_FREE(&totals->by_counter);
    }
    VEC_FREE(&kernels);
    intern_free(&keys);
    intern_free(&counters);
}
