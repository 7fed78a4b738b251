// Joins captures of one program that collected different metrics. They are passes over the same
// launches, so their times must not add up. Captures with the same metrics are ranks.
#pragma once

#include "model/run.h"

struct held_launches;

// From now on the run's NVIDIA launches wait, as a later file may add metrics to them.
struct held_launches *passes_hold(struct run *run);
// Hands the joined launches to the run's consumer, and frees `held`, which may be NULL.
void passes_release(struct held_launches *held);
