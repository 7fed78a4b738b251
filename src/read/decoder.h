// The encodings that a source unwraps. Internal to source.c.
#pragma once

#include "read/source.h"

struct decoder {
    bool (*recognises)(struct slice head);
    void *(*open)(struct slice head);
    // Decodes from `encoded` into `bytes`, which has room for four or more. Returns how many were
    // written, 0 at the end. Reports damage with source_fail on `encoded`.
    size_t (*decode)(void *state, struct source *encoded, char *bytes, size_t room);
    void (*close)(void *state);
};

extern const struct decoder gzip_decoder, zstd_decoder, utf16_decoder;
