// The functions that the fuzzer drives and that the tests replay.
#pragma once

#include "base/slice.h"

// Returns the promise that the input breaks, or NULL. Analysis and the writers cost a hundred times
// more than a parser, so they run only when `is_thorough`.
typedef const char *fuzz_target(struct slice input, bool is_thorough);

fuzz_target fuzz_csv, fuzz_elf, fuzz_json, fuzz_rules;
// Importers are chosen by content, so their targets differ only in their seeds. An input is one
// file, or a directory whose files each follow a line "#file NAME".
fuzz_target fuzz_profile;

// By the name of its directory in tests/fuzz/seeds.
fuzz_target *fuzz_target_named(const char *name);
