// Sums over a table of sites.
#pragma once

#include "model/sites.h"

// One column over the sites whose innermost line is "name.cu:12", or over all for NULL.
double sum_at_line(const struct sites *sites, const char *column, const char *line);
// One column times another, over all sites.
double sum_of_product(const struct sites *sites, const char *column, const char *factor);
// As "name.cu:12", without directories; empty if there is no line.
const char *place_text(const struct sites *sites, struct source_place place);
