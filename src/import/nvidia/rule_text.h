// The default details page has no stall, coalescing or pipeline metrics, but the advice under its
// tables quotes some of them in fixed sentences.
#pragma once

#include "import/nvidia/launch.h"

// Gives the launch each quoted metric that it lacks. Only sentences known word for word are read.
void rule_text_read(struct launch *launch, struct slice text);
