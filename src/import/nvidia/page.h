// What the readers of all printed forms share while they read one file: its numbers, the lines
// that are not data, and one grouped diagnostic for each kind of trouble.
#pragma once

#include "base/buffer.h"
#include "model/run.h"
#include "read/number_style.h"
#include "read/source.h"

// How often something happened, and its first occurrence.
struct tally {
    uint64_t count, line;
    struct buffer example;
};

struct page {
    struct run *run;
    struct source *source;
    const char *path;
    uint64_t line;
    char separator;

    // The start of each file is first read into a scratch run, to learn these two.
    bool is_rehearsal;
    struct number_style style;
    bool has_several_processes;

    uint64_t cells, launches;
    struct tally skipped_rows, unreadable_cells, guessed_cells, untimed_launches;
    struct intern errors, warnings; // the profiler's own
};

struct printed_form {
    const char *name; // as `check` shows it
    // The line that proves this form, or an empty slice.
    struct slice (*find)(struct slice head);
    void (*read)(struct page *page);
};

// NaN for a cell that holds no number. If one was `expected` and the cell does not say that it is
// missing, that is reported.
struct styled_number page_number(struct page *page, struct slice cell, bool expected);
// Whether a rehearsal has seen enough.
bool page_is_done(const struct page *page);

// Keeps the line if it is an error or a warning of the profiler. True for any line of the profiler.
bool page_take_message(struct page *page, struct slice line);
void page_tally(const struct page *page, struct tally *tally, struct slice example);
void page_report_cut_off(struct page *page);

// Reports what was gathered, and frees it. Without `has_content`, the profiler's errors are fatal.
void page_finish(struct page *page, bool has_content);
