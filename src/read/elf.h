// Finds sections, symbols and relocations in a 64-bit little-endian ELF image held in memory.
// Whatever lies outside the image reads as empty.
#pragma once

#include <stdint.h>

#include "base/slice.h"

struct elf {
    struct slice image, section_headers, section_names;
    struct slice symbols, symbol_names;
    uint32_t section_count, symbol_count;
};

struct elf_section {
    uint32_t name, type, link, info;
    struct slice bytes;
};

struct elf_symbol {
    uint32_t name, section;
    uint64_t value, size;
    bool is_function;
};

struct elf_relocation {
    uint64_t offset, addend;
    uint32_t symbol;
};

// False if the image is not such a file. It must outlive `elf`.
bool elf_open(struct elf *elf, struct slice image);
struct elf_section elf_section(const struct elf *elf, uint32_t index);
// The index of the first section with this name, or 0.
uint32_t elf_find_section(const struct elf *elf, const char *name);
struct elf_symbol elf_symbol(const struct elf *elf, uint32_t index);
struct slice elf_symbol_name(const struct elf *elf, const struct elf_symbol *symbol);
// False past the section's last relocation, and for a section that holds none.
bool elf_relocation(const struct elf_section *section, size_t index,
                    struct elf_relocation *relocation);
// The string that starts at this offset of a string table.
struct slice elf_string(struct slice table, uint64_t offset);
