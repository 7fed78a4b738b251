#include "read/decoder.h"

#include "base/memory.h"
#include "base/utf8.h"

// UTF-16 without a byte order mark shows as ASCII with a zero beside each character.
static bool starts_with_wide_ascii(struct slice head, bool big_endian)
{
    enum { BYTES_CHECKED = 16 };
    if (head.length < BYTES_CHECKED)
        return false;
    for (size_t i = 0; i < BYTES_CHECKED; i += 2) {
        unsigned char low = (unsigned char)head.text[i + big_endian];
        if (head.text[i + !big_endian] || low < '\t' || low > '~')
            return false;
    }
    return true;
}

static bool is_big_endian(struct slice head)
{
    return slice_starts_with(head, "\xfe\xff") || starts_with_wide_ascii(head, true);
}

static bool utf16_recognises(struct slice head)
{
    return is_big_endian(head) || slice_starts_with(head, "\xff\xfe") ||
           starts_with_wide_ascii(head, false);
}

static void *utf16_open(struct slice head)
{
    bool *big_endian = xmalloc(sizeof *big_endian);
    *big_endian = is_big_endian(head);
    return big_endian;
}

static uint32_t unit_at(const char *bytes, bool big_endian)
{
    return (uint32_t)(unsigned char)bytes[!big_endian] << 8 | (unsigned char)bytes[big_endian];
}

static size_t utf16_decode(void *state, struct source *encoded, char *bytes, size_t room)
{
    bool big_endian = *(bool *)state;
    size_t written = 0;
    while (written + 4 <= room) {
        struct slice window = source_peek(encoded, 4);
        if (window.length < 2)
            break;
        uint32_t unit = unit_at(window.text, big_endian);
        uint32_t next = window.length >= 4 ? unit_at(window.text + 2, big_endian) : 0;
        bool is_pair = (unit & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00;
        if (is_pair)
            unit = 0x10000 + ((unit & 0x3FF) << 10 | (next & 0x3FF));
        written += utf8_encode(unit, bytes + written);
        source_consume(encoded, is_pair ? 4 : 2);
    }
    return written;
}

const struct decoder utf16_decoder = {utf16_recognises, utf16_open, utf16_decode, free};
