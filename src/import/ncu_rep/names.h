// Spells kernel names as Nsight Compute prints them. A report stores
// "void at::native::fill<(int)4>(T2)", and its pages print "void native::fill<4>(T2)".
#pragma once

#include "model/run.h"

// A zeroed set is empty.
struct kernel_names {
    struct intern scopes; // "at::native::"
    struct intern kernels;
};

// The kernel with this stored name, which keeps its namespaces until kernel_names_finish.
uint32_t kernel_names_add(struct kernel_names *names, struct run *run, struct slice stored);
// Shortens the namespaces, which depends on all the names of the report, and frees the set.
void kernel_names_finish(struct kernel_names *names, struct run *run);
