#include "read/elf.h"

#include "read/protobuf.h"

enum {
    SECTION_HEADER_BYTES = 64,
    SYMBOL_BYTES = 24,
    TYPE_SYMBOLS = 2,
    TYPE_RELOCATIONS_WITH_ADDENDS = 4,
    TYPE_NO_BYTES = 8,
    TYPE_RELOCATIONS = 9,
    SYMBOL_FUNCTION = 2,
    INDEX_ELSEWHERE = 0xFFFF,
    // Far above any mangled name. It keeps a table without terminators from costing quadratic time.
    LONGEST_STRING = 1 << 16,
};

static struct slice part(struct slice whole, uint64_t offset, uint64_t size)
{
    if (offset > whole.length || size > whole.length - offset)
        return slice_first(whole, 0);
    return (struct slice){whole.text + offset, (size_t)size};
}

static uint64_t number_at(struct slice bytes, size_t offset, size_t size)
{
    uint64_t value = 0;
    bytes = slice_after(bytes, offset);
    take_little_endian(&bytes, size, &value);
    return value;
}

static uint32_t word_at(struct slice bytes, size_t offset)
{
    return (uint32_t)number_at(bytes, offset, 4);
}

struct slice elf_string(struct slice table, uint64_t offset)
{
    struct slice rest = slice_first(slice_after(table, (size_t)offset), LONGEST_STRING);
    return slice_take_until(&rest, '\0');
}

struct elf_section elf_section(const struct elf *elf, uint32_t index)
{
    struct slice header =
        part(elf->section_headers, (uint64_t)index * SECTION_HEADER_BYTES, SECTION_HEADER_BYTES);
    uint32_t type = word_at(header, 4);
    uint64_t size = type == TYPE_NO_BYTES ? 0 : number_at(header, 32, 8);
    return (struct elf_section){word_at(header, 0), type, word_at(header, 40), word_at(header, 44),
                                part(elf->image, number_at(header, 24, 8), size)};
}

bool elf_open(struct elf *elf, struct slice image)
{
    struct slice none = slice_first(image, 0);
    *elf = (struct elf){image, none, none, none, none, 0, 0};
    if (!slice_starts_with(image, "\177ELF\2\1") || number_at(image, 58, 2) != SECTION_HEADER_BYTES)
        return false;
    uint64_t headers = number_at(image, 40, 8);
    struct slice first = part(image, headers, SECTION_HEADER_BYTES);
    // A count or an index too large for the file header stands in the first section header.
    uint64_t count = number_at(image, 60, 2), names = number_at(image, 62, 2);
    count = count ? count : word_at(first, 32);
    names = names == INDEX_ELSEWHERE ? word_at(first, 40) : names;
    elf->section_headers = part(image, headers, count * SECTION_HEADER_BYTES);
    elf->section_count = (uint32_t)(elf->section_headers.length / SECTION_HEADER_BYTES);
    elf->section_names = elf_section(elf, (uint32_t)names).bytes;
    for (uint32_t i = 1; i < elf->section_count && !elf->symbols.length; i++) {
        struct elf_section section = elf_section(elf, i);
        if (section.type == TYPE_SYMBOLS) {
            elf->symbols = section.bytes;
            elf->symbol_names = elf_section(elf, section.link).bytes;
            elf->symbol_count = (uint32_t)(section.bytes.length / SYMBOL_BYTES);
        }
    }
    return elf->section_count > 0;
}

uint32_t elf_find_section(const struct elf *elf, const char *name)
{
    struct slice terminated = {name, strlen(name) + 1};
    for (uint32_t i = 1; i < elf->section_count; i++)
        if (slices_equal(part(elf->section_names, elf_section(elf, i).name, terminated.length),
                         terminated))
            return i;
    return 0;
}

struct elf_symbol elf_symbol(const struct elf *elf, uint32_t index)
{
    struct slice entry = part(elf->symbols, (uint64_t)index * SYMBOL_BYTES, SYMBOL_BYTES);
    return (struct elf_symbol){word_at(entry, 0), (uint32_t)number_at(entry, 6, 2),
                               number_at(entry, 8, 8), number_at(entry, 16, 8),
                               (number_at(entry, 4, 1) & 0xF) == SYMBOL_FUNCTION};
}

struct slice elf_symbol_name(const struct elf *elf, const struct elf_symbol *symbol)
{
    return elf_string(elf->symbol_names, symbol->name);
}

bool elf_relocation(const struct elf_section *section, size_t index,
                    struct elf_relocation *relocation)
{
    if (section->type != TYPE_RELOCATIONS && section->type != TYPE_RELOCATIONS_WITH_ADDENDS)
        return false;
    size_t size = section->type == TYPE_RELOCATIONS ? 16 : 24;
    struct slice entry = part(section->bytes, (uint64_t)index * size, size);
    *relocation = (struct elf_relocation){number_at(entry, 0, 8), number_at(entry, 16, 8),
                                          word_at(entry, 12)};
    return entry.length > 0;
}
