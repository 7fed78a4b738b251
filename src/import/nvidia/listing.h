// One launch's instructions as a source export lists them. The export repeats an instruction under
// every line that it was inlined through; here each is counted once.
#pragma once

#include "base/buffer.h"
#include "model/sites.h"

struct listed_instruction {
    uint64_t address; // absolute
    const char *text;
    uint32_t first_place;            // a list in listing.places
    size_t first_value, value_count; // in listing.values
};

struct listed_place {
    struct source_place place;
    uint32_t next;
};

struct listed_value {
    uint32_t column;
    double value;
};

// A zeroed listing is empty.
struct listing {
    struct intern addresses;
    VEC(struct listed_instruction) instructions;
    VEC(struct listed_place) places;
    VEC(struct listed_value) values;
};

// True if the instruction is new; its values must then be added before the next one.
bool listing_add(struct listing *listing, uint64_t address, struct slice text,
                 struct source_place place);
void listing_add_value(struct listing *listing, uint32_t column, double value);
// Equal for two listings of the same counts, and otherwise almost never.
double listing_checksum(const struct listing *listing);
void listing_clear(struct listing *listing);
// Moves everything into the kernel's sites, and leaves the listing empty.
void listing_flush(struct listing *listing, struct sites *sites, uint32_t kernel);
