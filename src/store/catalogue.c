#include "store/catalogue.h"

void store_catalogue(struct db *db, const struct run *run)
{
    VEC_EACH (input, &run->inputs)
        db_run(db, "INSERT INTO input VALUES (?, ?, ?, ?, ?)", "ttinn", input->path, input->format,
               (int64_t)input->size, input->has_counters, input->has_sites);
    for (uint32_t id = 0; id < run->devices.count; id++) {
        const struct device *device = &run->devices.items[id];
        db_run(db,
               "INSERT INTO device (id, number, vendor, arch, name, recorded_name)"
               " VALUES (?, ?, ?, ?, coalesce(?, ?6), ?6)",
               "uitttt", id, device->number, device->vendor, device->arch, device->known_as,
               device->name);
        VEC_EACH (property, &device->properties)
            if (isfinite(property->value))
                db_run(db, "INSERT INTO device_property VALUES (?, ?, ?)", "utd", id,
                       property->name, property->value);
    }
}

void store_counter_names(struct db *db, const struct run *run)
{
    for (uint32_t id = 0; id < run->counters.count; id++)
        db_run(db, "INSERT INTO counter (id, name, unit) VALUES (?, ?, ?)", "utt", id,
               intern_text(&run->counter_names, id), run->counters.items[id].unit);
}

void store_source_text(struct db *db, const struct sites *sites)
{
    for (uint32_t id = 0; id < sites->texts.count; id++) {
        struct source_place place;
        memcpy(&place, intern_text(&sites->text_keys, id), sizeof place);
        db_run(db, "INSERT INTO source_line VALUES (?, ?, ?)", "tit",
               intern_text(&sites->files, place.file), (int64_t)place.line, sites->texts.items[id]);
    }
}

static void store_items(struct db *db, int64_t diagnostic, const char *kind,
                        const char *const *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        db_run(db, "INSERT INTO diagnostic_item VALUES (?, ?, ?)", "itt", diagnostic, kind,
               items[i]);
}

void store_diagnostics(struct db *db, const struct diagnostics *diagnostics, size_t import_count)
{
    for (size_t i = 0; i < diagnostics->list.count; i++) {
        const struct diagnostic *entry = diagnostics->list.items[i];
        int64_t id = db_run(
            db,
            "INSERT INTO diagnostic (stage, severity, code, file, line, message, fix)"
            " VALUES (?, ?, ?, ?, nullif(?, 0), ?, ?)",
            "ttttitt", i < import_count ? "import" : "analysis", severity_name(entry->severity),
            entry->code, entry->file, (int64_t)entry->line, entry->message, entry->fix);
        store_items(db, id, "missing", entry->missing.items, entry->missing.count);
        store_items(db, id, "skipped", entry->skipped.items, entry->skipped.count);
    }
}
