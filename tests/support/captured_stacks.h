// Looks up imported call stacks.
#pragma once

#include "support/capture.h"

// The frame that "main;solve;step" names on that thread. Fails the test if there is none.
const struct frame *captured_frame(const struct capture *capture, int64_t thread, const char *path);
