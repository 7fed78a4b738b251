#include "support/site_sums.h"

#include "support/support.h"

static double value_at(const struct sites *sites, uint32_t site, const char *column)
{
    return sites_value(sites, site, intern_find(&sites->columns, slice_of(column)));
}

const char *place_text(const struct sites *sites, struct source_place place)
{
    if (!place.line)
        return "";
    return format_text("%s:%u", path_base_name(intern_text(&sites->files, place.file)), place.line);
}

double sum_at_line(const struct sites *sites, const char *column, const char *line)
{
    double sum = 0;
    for (uint32_t i = 0; i < sites->list.count; i++) {
        double value = value_at(sites, i, column);
        if (value != 0 && (!line || !strcmp(place_text(sites, sites->list.items[i].place), line)))
            sum += value;
    }
    return sum;
}

double sum_of_product(const struct sites *sites, const char *column, const char *factor)
{
    double sum = 0;
    for (uint32_t i = 0; i < sites->list.count; i++)
        sum += value_at(sites, i, column) * value_at(sites, i, factor);
    return sum;
}
