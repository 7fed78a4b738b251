#include "import/perfetto/sequences.h"

#include "import/perfetto/fields.h"

struct sequence *sequences_find(struct sequences *all, uint64_t number, bool is_cleared)
{
    uint32_t id = intern_add(&all->keys, KEY_OF(number));
    if (id == all->list.count || is_cleared) {
        VEC_EXTEND(&all->list, (size_t)id + 1);
        all->list.items[id] = (struct sequence){.id = id, .epoch = ++all->epochs};
    }
    return &all->list.items[id];
}

void sequence_set_defaults(struct sequence *sequence, struct slice defaults)
{
    sequence->default_clock = message_field(defaults, PACKET_CLOCK).value;
    sequence->default_track =
        message_field(message_field(defaults, PACKET_TRACK_EVENT).bytes, FIELD_TRACK).value;
}

void sequence_intern(struct sequences *all, const struct sequence *sequence, struct slice data)
{
    struct protobuf_field entry;
    while (protobuf_next(&data, &entry)) {
        if (entry.number > INTERNED_ANNOTATION_NAME && entry.number != INTERNED_ANNOTATION_TEXT)
            continue;
        uint64_t key[] = {sequence->epoch, entry.number,
                          message_field(entry.bytes, ENTRY_ID).value};
        uint32_t id = intern_add(&all->entry_keys, KEY_OF(key));
        VEC_EXTEND(&all->entry_texts, (size_t)id + 1);
        all->entry_texts.items[id] =
            intern_add(&all->texts, message_field(entry.bytes, ENTRY_TEXT).bytes);
    }
}

uint32_t sequence_text(const struct sequences *all, const struct sequence *sequence, uint32_t kind,
                       uint64_t id)
{
    uint64_t key[] = {sequence->epoch, kind, id};
    uint32_t entry = intern_find(&all->entry_keys, KEY_OF(key));
    return entry == NO_ID ? NO_ID : all->entry_texts.items[entry];
}

static bool is_private(uint64_t clock)
{
    return clock >= FIRST_PRIVATE_CLOCK && clock < FIRST_CUSTOM_CLOCK;
}

struct clock_key {
    uint64_t owner, number;
};

static struct clock_key key_of_clock(const struct sequence *sequence, uint64_t number)
{
    return (struct clock_key){is_private(number) ? sequence->id : NO_ID, number};
}

static struct trace_clock *find_clock(struct sequences *all, const struct sequence *sequence,
                                      uint64_t number)
{
    struct clock_key key = key_of_clock(sequence, number);
    uint32_t id = intern_find(&all->clock_keys, KEY_OF(key));
    return id == NO_ID ? NULL : &all->clocks.items[id];
}

static struct trace_clock read_clock(struct slice message)
{
    uint64_t multiplier = message_field(message, CLOCK_MULTIPLIER).value;
    return (struct trace_clock){.multiplier = multiplier ? multiplier : 1,
                                .reading = message_field(message, CLOCK_TIME).value,
                                .is_incremental =
                                    message_field(message, CLOCK_INCREMENTAL).value != 0};
}

// When the snapshot was taken: by the boot clock, else by one already tied to it, else by its
// first.
static uint64_t snapshot_time(struct sequences *all, const struct sequence *sequence,
                              struct slice snapshot)
{
    struct protobuf_field field;
    uint64_t time = 0;
    int best = 0;
    while (protobuf_next(&snapshot, &field)) {
        if (field.number != SNAPSHOT_CLOCK)
            continue;
        uint64_t number = message_field(field.bytes, CLOCK_NUMBER).value;
        const struct trace_clock *known =
            is_private(number) ? NULL : find_clock(all, sequence, number);
        int merit = number == BOOT_CLOCK ? 4 : known ? 3 : is_private(number) ? 1 : 2;
        if (merit > best) {
            struct trace_clock clock = read_clock(field.bytes);
            time = clock.reading * clock.multiplier + (known ? known->offset : 0);
            best = merit;
        }
    }
    return time;
}

void sequence_set_clocks(struct sequences *all, const struct sequence *sequence,
                         struct slice snapshot)
{
    uint64_t time = snapshot_time(all, sequence, snapshot);
    struct protobuf_field field;
    while (protobuf_next(&snapshot, &field)) {
        if (field.number != SNAPSHOT_CLOCK)
            continue;
        struct clock_key key =
            key_of_clock(sequence, message_field(field.bytes, CLOCK_NUMBER).value);
        struct trace_clock clock = read_clock(field.bytes);
        clock.offset = key.number == BOOT_CLOCK ? 0 : time - clock.reading * clock.multiplier;
        if (key.number == WALL_CLOCK && !all->first_wall_ns)
            all->first_wall_ns = clock.reading * clock.multiplier;
        uint32_t id = intern_add(&all->clock_keys, KEY_OF(key));
        VEC_EXTEND(&all->clocks, (size_t)id + 1);
        all->clocks.items[id] = clock;
    }
}

int64_t sequence_time(struct sequences *all, const struct sequence *sequence, uint64_t clock,
                      uint64_t timestamp)
{
    uint64_t number = clock ? clock : sequence->default_clock;
    if (!number || number == BOOT_CLOCK)
        return (int64_t)timestamp;
    struct trace_clock *known = find_clock(all, sequence, number);
    if (!known)
        return is_private(number) ? -1 : (int64_t)timestamp;
    if (known->is_incremental)
        timestamp = known->reading += timestamp;
    return (int64_t)(timestamp * known->multiplier + known->offset);
}

void sequences_free(struct sequences *all)
{
    VEC_FREE(&all->list);
    VEC_FREE(&all->entry_texts);
    VEC_FREE(&all->clocks);
    intern_free(&all->keys);
    intern_free(&all->entry_keys);
    intern_free(&all->clock_keys);
    intern_free(&all->texts);
}
