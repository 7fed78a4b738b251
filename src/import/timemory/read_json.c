// timemory's JSON. It holds each metric as flat rows, as a tree, or both.
#include "base/limits.h"
#include "base/memory.h"
#include "import/timemory/table.h"
#include "read/json_stream.h"

struct reader {
    struct run *run;
    struct json_stream json;
    struct timemory_table *table;
    struct buffer text;
};

// Where a node of the tree stands. The tree merges threads that ran the same code.
struct branch {
    int64_t rank, thread, depth;
    uint64_t threads; // a bit for each, modulo 64
};

bool timemory_is_json(struct slice head)
{
    // The tools' own names head their metadata and function lists.
    static const char *const keys[] = {"timemory", "omnitrace", "rocprofsys", "rocprof-sys",
                                       "rocprofiler-systems"};
    head = slice_trim(slice_first(head, 256));
    if (!slice_drop_prefix(&head, "{"))
        return false;
    head = slice_trim(head);
    if (!slice_drop_prefix(&head, "\""))
        return false;
    struct slice key = slice_take_until(&head, '"');
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (slice_is(key, keys[i]))
            return true;
    return false;
}

// `value` is in another unit than the one that the file declares, so repr_data is used.
static void add_row(struct reader *reader, struct timemory_row row, struct slice prefix,
                    struct slice entry)
{
    int64_t depth = row.depth;
    timemory_read_label(reader->run, json_text(prefix, &reader->text), &row);
    row.depth = depth == NO_NUMBER ? row.depth : depth;
    row.count = json_number(json_member(entry, "laps"));
    row.sum = json_number(json_member(entry, "repr_data"));
    row.self_share = NAN;
    VEC_PUSH(&reader->table->rows, row);
}

static void read_flat_rank(struct reader *reader, int64_t rank)
{
    struct json_stream *json = &reader->json;
    struct slice key, value;
    while (json_stream_next_key(json, &key)) {
        if (slice_is(key, "graph") && json_stream_enter(json, '[')) {
            while (json_stream_next_item(json) && json_stream_take(json, &value))
                add_row(reader,
                        (struct timemory_row){
                            .rank = rank,
                            .depth = json_integer(json_member(value, "depth"), NO_NUMBER)},
                        json_member(value, "prefix"), json_member(value, "entry"));
        } else if (!slice_is(key, "rank")) {
            json_stream_skip(json);
        } else if (json_stream_take(json, &value)) {
            rank = json_integer(value, rank);
        }
    }
}

static struct branch read_node(struct reader *reader, struct slice node, struct branch parent)
{
    struct slice prefix = json_member(node, "prefix"), item;
    if (slice_is(json_unquoted(prefix), "unknown-hash=0"))
        return parent;
    struct branch branch = {parent.rank, 0, parent.depth + 1, 0};
    struct json_cursor threads = json_elements(json_member(node, "tid"));
    while (json_next_element(&threads, &item)) {
        int64_t thread = json_integer(item, 0);
        reader->table->merges_threads |= branch.threads != 0;
        branch.thread = branch.threads ? branch.thread : thread;
        branch.threads |= UINT64_C(1) << ((uint64_t)thread % 64);
    }
    if (branch.threads & parent.threads)
        branch.thread = parent.thread;
    add_row(
        reader,
        (struct timemory_row){.rank = branch.rank, .thread = branch.thread, .depth = parent.depth},
        prefix, json_member(json_member(node, "inclusive"), "entry"));
    return branch;
}

// A list of trees, a list of such lists (one for each rank), or one tree.
static void read_trees(struct reader *reader, struct branch branch, int nesting)
{
    enum { DEEPEST = 10 * LIMIT_NESTING }; // two levels for each call
    struct json_stream *json = &reader->json;
    struct slice key, node;
    if (nesting > DEEPEST) {
        source_fail(json->source, "limit_exceeded", 0, "the call tree is over %d calls deep",
                    DEEPEST / 2);
    } else if (json_stream_enter(json, '[')) {
        for (int64_t i = 0; json_stream_next_item(json); i++) {
            if (!nesting && json_stream_peek(json) == '[')
                branch.rank = i;
            read_trees(reader, branch, nesting + 1);
        }
    } else if (json_stream_enter(json, '{')) {
        while (json_stream_next_key(json, &key))
            if (slice_is(key, "children"))
                read_trees(reader, branch, nesting + 1);
            else if (!slice_is(key, "node"))
                json_stream_skip(json);
            else if (json_stream_take(json, &node))
                branch = read_node(reader, node, branch);
    } else {
        json_stream_skip(json);
    }
}

static void read_metric(struct reader *reader, struct arena *arena)
{
    struct json_stream *json = &reader->json;
    struct timemory_table *table = reader->table;
    struct slice key, value;
    while (json_stream_next_key(json, &key)) {
        bool is_tree = slice_is(key, "graph") || slice_is(key, "mpi") || slice_is(key, "upcxx");
        if (is_tree && !table->rows.count) {
            read_trees(reader, (struct branch){0}, 0);
        } else if (slice_is(key, "ranks") && json_stream_enter(json, '[')) {
            // These keep threads apart, so they replace a tree.
            for (int64_t rank = 0; json_stream_next_item(json); rank++) {
                table->rows.count = rank ? table->rows.count : 0;
                table->merges_threads = false;
                if (json_stream_enter(json, '{'))
                    read_flat_rank(reader, rank);
                else
                    json_stream_skip(json);
            }
        } else if (!slice_is(key, "unit_repr")) {
            json_stream_skip(json);
        } else if (json_stream_take(json, &value)) {
            table->unit = arena_copy(arena, json_unquoted(value));
        }
    }
}

void timemory_read_json(struct run *run, struct source *source, struct timemory_tables *tables,
                        const char *path)
{
    struct reader reader = {.run = run};
    struct json_stream *json = &reader.json;
    struct slice key;
    json_stream_open(json, source);
    if (json_stream_enter(json, '{') && json_stream_next_key(json, &key) &&
        slice_is(key, "timemory") && json_stream_enter(json, '{'))
        while (json_stream_next_key(json, &key)) {
            if (!json_stream_enter(json, '{')) {
                json_stream_skip(json);
                continue;
            }
            reader.table = timemory_add_table(tables, path);
            reader.table->metric = arena_copy(&tables->arena, key);
            read_metric(&reader, &tables->arena);
        }
    json_stream_close(json);
    buffer_free(&reader.text);
}
