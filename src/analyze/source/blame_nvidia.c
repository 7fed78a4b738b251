// Walks a kernel carrying the instructions whose results are still outstanding. The first user of
// a result is the one that waits for it. Branches carry that set to their targets; a second walk
// sees what the first one carried round each loop.
#include "analyze/source/code.h"
#include "base/memory.h"

enum {
    MOST_PENDING = 128,      // bounds the work for each instruction; the oldest is then forgotten
    MOST_FIXED_LATENCY = 16, // instructions, after which any result of fixed latency has arrived
    LONG_KINDS = KIND_GLOBAL | KIND_LOCAL | KIND_GENERIC | KIND_POLL,
    SHORT_KINDS = KIND_SHARED | KIND_CONSTANT | KIND_GENERIC | KIND_SPECIAL | KIND_QUEUED,
    // These have a fixed latency on data-centre chips and a scoreboard on the others.
    MAYBE_SHORT_KINDS = KIND_FP64 | KIND_MATRIX,
    SYNC_KINDS = KIND_BARRIER | KIND_FENCE,
};

// A pending item is an instruction's index. With this bit it stands for the reading of its
// operands, which whoever overwrites one of them waits for; without, for its result.
#define OPERANDS 0x80000000U

struct pending {
    uint32_t items[MOST_PENDING];
    size_t count;
};

struct arrivals {
    VEC(uint32_t) pending;
    bool is_target;
};

struct walk {
    struct code *code;
    struct pending pending;
    struct arrivals *arrivals; // for each instruction
};

static void remember(struct pending *pending, uint32_t index)
{
    for (size_t i = 0; i < pending->count; i++)
        if (pending->items[i] == index)
            return;
    if (pending->count == MOST_PENDING)
        memmove(pending->items, pending->items + 1, --pending->count * sizeof *pending->items);
    pending->items[pending->count++] = index;
}

static void join(struct pending *pending, const struct arrivals *arrivals)
{
    VEC_EACH (index, &arrivals->pending)
        remember(pending, *index);
}

static void follow_branch(struct walk *walk, size_t index)
{
    const struct instruction *branch = &walk->code->list.items[index];
    if (branch->target_index != NO_ID) {
        struct arrivals *arrivals = &walk->arrivals[branch->target_index];
        struct pending merged = walk->pending;
        join(&merged, arrivals);
        arrivals->is_target = true;
        arrivals->pending.count = 0;
        for (size_t i = 0; i < merged.count; i++)
            VEC_PUSH(&arrivals->pending, merged.items[i]);
    }
    // Code that no known branch reaches keeps the set, as the best guess there is.
    if (!branch->is_conditional && !(branch->kinds & KIND_FALLS_THROUGH) &&
        index + 1 < walk->code->list.count && walk->arrivals[index + 1].is_target)
        walk->pending.count = 0;
}

static bool needs_result(const struct instruction *user, const struct instruction *producer)
{
    if (producer->kinds & KIND_ASYNC_COPY && user->kinds & KIND_ASYNC_WAIT)
        return true;
    if (user->machine && producer->machine)
        return producer->machine->guards_result & user->machine->awaits;
    return resources_overlap(&producer->writes, &user->reads) ||
           resources_overlap(&producer->writes, &user->writes);
}

static bool needs_operands(const struct instruction *user, const struct instruction *producer)
{
    if (user->machine && producer->machine)
        return producer->machine->guards_operands & user->machine->awaits;
    return resources_overlap(&producer->reads, &user->writes);
}

static bool ends(const struct instruction *later, const struct instruction *earlier, uint32_t item)
{
    if (earlier->kinds & SYNC_KINDS)
        return later->kinds & earlier->kinds & SYNC_KINDS;
    if (later->is_followed)
        return needs_result(later, earlier) || (item & OPERANDS && needs_operands(later, earlier));
    // With nothing to follow, the latest access to each space stands for all the earlier ones.
    return later->kinds & (KIND_LOAD | KIND_ATOMIC) &&
           !(later->kinds & LONG_KINDS) == !(earlier->kinds & LONG_KINDS);
}

static bool has_late_result(const struct instruction *instruction)
{
    unsigned kinds = instruction->kinds;
    if (kinds & (SYNC_KINDS | KIND_ASYNC_COPY))
        return true;
    if (instruction->machine)
        return instruction->machine->guards_result;
    if (!instruction->is_followed)
        return kinds & (KIND_LOAD | KIND_ATOMIC);
    return kinds & (LONG_KINDS | SHORT_KINDS | MAYBE_SHORT_KINDS) &&
           resources_overlap(&instruction->writes, &instruction->writes);
}

static bool reads_late(const struct instruction *instruction)
{
    if (instruction->machine)
        return instruction->machine->guards_operands && !(instruction->kinds & SYNC_KINDS);
    return instruction->is_followed && instruction->kinds & KIND_ANY_ACCESS;
}

static void advance(struct walk *walk, size_t index)
{
    const struct instruction *list = walk->code->list.items;
    struct pending *pending = &walk->pending;
    size_t kept = 0;
    for (size_t i = 0; i < pending->count; i++) {
        uint32_t item = pending->items[i];
        if (!ends(&list[index], &list[item & ~OPERANDS], item))
            pending->items[kept++] = item;
    }
    pending->count = kept;
    if (reads_late(&list[index]))
        remember(pending, (uint32_t)index | OPERANDS);
    if (has_late_result(&list[index]))
        remember(pending, (uint32_t)index);
    if (list[index].kinds & KIND_BRANCH)
        follow_branch(walk, index);
}

// Adds the instructions of these kinds that this one waits for; `part` is OPERANDS or 0.
static void find_awaited(const struct walk *walk, size_t index, unsigned kinds, uint32_t part,
                         struct pending *found)
{
    const struct instruction *list = walk->code->list.items, *user = &list[index];
    for (size_t i = 0; i < walk->pending.count; i++) {
        uint32_t item = walk->pending.items[i];
        const struct instruction *producer = &list[item & ~OPERANDS];
        if ((item & OPERANDS) != part || !(producer->kinds & kinds))
            continue;
        if (kinds & SYNC_KINDS || !user->is_followed ||
            (part ? needs_operands(user, producer) : needs_result(user, producer)))
            found->items[found->count++] = item & ~OPERANDS;
    }
}

static void blame_pending(struct walk *walk, size_t index, enum reason reason, unsigned kinds,
                          unsigned fallback_kinds)
{
    if (code_stalls(walk->code, index, reason) == 0)
        return;
    struct pending found;
    found.count = 0;
    find_awaited(walk, index, kinds, 0, &found);
    if (!found.count)
        find_awaited(walk, index, fallback_kinds, 0, &found);
    if (!found.count)
        find_awaited(walk, index, kinds | fallback_kinds, OPERANDS, &found);
    code_blame(walk->code, index, reason, found.items, found.count);
}

// The nearest writer of an operand, in straight-line code. With no operands it is the instruction
// just before, whose encoding holds the delay.
static void blame_fixed_wait(struct walk *walk, size_t index)
{
    const struct instruction *list = walk->code->list.items;
    uint32_t producer = NO_ID;
    if (code_stalls(walk->code, index, FIXED_WAIT) == 0)
        return;
    for (size_t at = index; at > 0 && index - at < MOST_FIXED_LATENCY && producer == NO_ID; at--) {
        const struct instruction *earlier = &list[at - 1];
        if (walk->arrivals[at].is_target || earlier->kinds & KIND_BRANCH)
            break;
        if (!code_site(walk->code, index)->instruction
                ? earlier->machine != NULL
                : !(earlier->kinds & (LONG_KINDS | SHORT_KINDS)) &&
                      resources_overlap(&earlier->writes, &list[index].reads))
            producer = (uint32_t)at - 1;
    }
    code_blame(walk->code, index, FIXED_WAIT, &producer, producer != NO_ID);
}

static void blame_stalls(struct walk *walk, size_t index)
{
    bool is_fence = walk->code->list.items[index].kinds & KIND_FENCE;
    // A whole line has no place in the order of instructions.
    if (code_site(walk->code, index)->address == NO_ADDRESS) {
        for (enum reason reason = LONG_SCOREBOARD; reason <= MEMBAR; reason++)
            code_blame(walk->code, index, reason, NULL, 0);
        return;
    }
    blame_pending(walk, index, LONG_SCOREBOARD, LONG_KINDS, 0);
    blame_pending(walk, index, SHORT_SCOREBOARD, SHORT_KINDS, MAYBE_SHORT_KINDS);
    blame_pending(walk, index, BARRIER, KIND_BARRIER, 0);
    blame_pending(walk, index, MEMBAR, is_fence ? 0 : KIND_FENCE, 0);
    blame_fixed_wait(walk, index);
}

void blame_nvidia(struct code *code)
{
    struct walk walk = {.code = code, .arrivals = xcalloc(code->list.count, sizeof *walk.arrivals)};
    for (int pass = 0; pass < 2; pass++) {
        walk.pending.count = 0;
        for (size_t i = 0; i < code->list.count; i++) {
            join(&walk.pending, &walk.arrivals[i]);
            if (pass)
                blame_stalls(&walk, i);
            advance(&walk, i);
        }
    }
    for (size_t i = 0; i < code->list.count; i++)
        VEC_FREE(&walk.arrivals[i].pending);
    free(walk.arrivals);
}
