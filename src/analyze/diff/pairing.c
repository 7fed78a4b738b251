#include "analyze/diff/pairing.h"

#include "model/kernel_name.h"

void side_load(struct side *side, struct db *db)
{
    *side = (struct side){0};
    sqlite3_stmt *rows =
        db_select(db, "SELECT id, name, short_name FROM kernel ORDER BY position", "");
    while (db_next(db, rows))
        VEC_PUSH(&side->kernels,
                 (struct side_kernel){
                     .id = row_integer(rows, "id"),
                     .name = arena_strdup(&side->arena, row_text(rows, "name")),
                     .short_name = arena_strdup(&side->arena, row_text(rows, "short_name"))});
}

void side_free(struct side *side)
{
    VEC_FREE(&side->kernels);
    arena_free(&side->arena);
}

void side_add_names(struct buffer *out, const struct side *side)
{
    enum { MOST_NAMES = 6 };
    const char *names[MOST_NAMES];
    for (size_t i = 0; i < side->kernels.count && i < MOST_NAMES; i++)
        names[i] = side->kernels.items[i].short_name;
    buffer_add_list(out, names, side->kernels.count, MOST_NAMES);
    buffer_add(out, side->kernels.count ? "" : "no kernel");
}

static void join(struct side_kernel *a, struct side_kernel *b, const char *match)
{
    a->partner = b;
    b->partner = a;
    a->match = b->match = match;
}

// A whole name is preferred to a part of one. NULL unless exactly one kernel fits.
static struct side_kernel *find_by_hand(struct side *side, const char *text)
{
    for (int is_partial = 0; is_partial <= 1 && *text; is_partial++) {
        struct side_kernel *found = NULL;
        size_t count = 0;
        VEC_EACH (kernel, &side->kernels) {
            bool fits = is_partial
                            ? strstr(kernel->name, text) != NULL
                            : !strcmp(kernel->name, text) || !strcmp(kernel->short_name, text);
            found = fits && !kernel->partner ? kernel : found;
            count += fits && !kernel->partner;
        }
        if (count)
            return count == 1 ? found : NULL;
    }
    return NULL;
}

static bool pair_by_hand(struct side sides[static 2], const char *pair,
                         struct diagnostics *diagnostics)
{
    struct slice rest = slice_of(pair);
    const char *texts[] = {arena_copy(&sides->arena, slice_take_until(&rest, '=')), NULL};
    texts[1] = rest.text;
    struct side_kernel *found[2];
    for (int i = 0; i < 2; i++) {
        found[i] = find_by_hand(&sides[i], texts[i]);
        if (found[i])
            continue;
        struct buffer names = {0};
        side_add_names(&names, &sides[i]);
        diagnose(diagnostics, SEVERITY_ERROR, "no_match", NULL, 0,
                 "--pair %s: '%s' does not name exactly one kernel of the %s run, which has %s",
                 pair, texts[i], i ? "later" : "earlier", buffer_text(&names));
        buffer_free(&names);
        return false;
    }
    join(found[0], found[1], "manual");
    return true;
}

typedef void key_function(struct buffer *out, struct slice name);

static void add_whole_name(struct buffer *out, struct slice name)
{
    buffer_add_slice(out, kernel_name_without_suffix(name));
}

static void add_function_name(struct buffer *out, struct slice name)
{
    struct slice function = kernel_name_parts(name).function;
    // Compilers name a clone f.constprop.0 or f.clone.1.
    buffer_add_slice(out, slice_take_until(&function, '.'));
}

// The unpaired kernels of both runs that share a key.
struct bucket {
    VEC(struct side_kernel *) members[2];
};

// Counts the template arguments that agree in place.
static size_t likeness(const struct side_kernel *a, const struct side_kernel *b)
{
    struct slice left = kernel_name_parts(slice_of(a->name)).arguments;
    struct slice right = kernel_name_parts(slice_of(b->name)).arguments;
    size_t same = 0;
    for (struct slice word; (word = kernel_name_take_word(&left)).length;)
        same += slices_equal(word, kernel_name_take_word(&right));
    return same;
}

// NULL on a tie.
static struct side_kernel *most_alike(const struct side_kernel *kernel, const struct bucket *bucket,
                                      int side)
{
    struct side_kernel *best = NULL;
    size_t best_score = 0;
    VEC_EACH (other, &bucket->members[side]) {
        size_t score = 1 + likeness(kernel, *other);
        best = score > best_score ? *other : score == best_score ? NULL : best;
        best_score = score > best_score ? score : best_score;
    }
    return best;
}

// Kernels pair when each is the other's best match. Large families are left to --pair: their
// members differ too little to guess, and comparing all with all would be slow.
static void pair_within(const struct bucket *bucket, const char *match)
{
    enum { LARGEST_FAMILY = 16 };
    if (bucket->members[0].count > LARGEST_FAMILY || bucket->members[1].count > LARGEST_FAMILY)
        return;
    VEC_EACH (kernel, &bucket->members[0]) {
        struct side_kernel *other = most_alike(*kernel, bucket, 1);
        if (other && most_alike(other, bucket, 0) == *kernel)
            join(*kernel, other, match);
    }
}

static void pair_by_key(struct side sides[static 2], key_function *add_key, const char *match)
{
    VEC(struct bucket) buckets = {0};
    struct intern keys = {0};
    struct buffer key = {0};
    for (int side = 0; side < 2; side++) {
        VEC_EACH (kernel, &sides[side].kernels) {
            if (kernel->partner)
                continue;
            buffer_truncate(&key, 0);
            add_key(&key, slice_of(kernel->name));
            uint32_t id = intern_add(&keys, buffer_slice(&key));
            VEC_EXTEND(&buckets, (size_t)id + 1);
            VEC_PUSH(&buckets.items[id].members[side], kernel);
        }
    }
    VEC_EACH (bucket, &buckets) {
        pair_within(bucket, match);
        VEC_FREE(&bucket->members[0]);
        VEC_FREE(&bucket->members[1]);
    }
    VEC_FREE(&buckets);
    intern_free(&keys);
    buffer_free(&key);
}

bool pair_kernels(struct side sides[static 2], const char *const *pairs, size_t count,
                  struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < count; i++)
        if (!pair_by_hand(sides, pairs[i], diagnostics))
            return false;
    pair_by_key(sides, add_whole_name, "exact");
    pair_by_key(sides, kernel_name_match_key, "spelling");
    pair_by_key(sides, add_function_name, "template");
    return true;
}
