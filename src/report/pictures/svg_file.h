// The pictures that --format svg can draw.
#pragma once

#include <stdbool.h>

// NULL stands for the tree.
bool is_picture_name(const char *name);
