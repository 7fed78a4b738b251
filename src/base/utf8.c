#include "base/utf8.h"

static bool is_scalar_value(uint32_t code_point)
{
    return code_point < 0xD800 || (code_point > 0xDFFF && code_point <= 0x10FFFF);
}

uint32_t utf8_take(struct slice *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text->text;
    size_t length = bytes[0] < 0xC0 ? 1 : bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t code_point = length == 1 ? bytes[0] : bytes[0] & 0x7FU >> length;
    bool valid = length == 1 ? bytes[0] < 0x80 : length <= text->length && bytes[0] < 0xF8;
    for (size_t i = 1; valid && i < length; i++) {
        valid = (bytes[i] & 0xC0) == 0x80;
        code_point = code_point << 6 | (bytes[i] & 0x3FU);
    }
    valid = valid && code_point >= smallest[length] && is_scalar_value(code_point);
    *text = slice_after(*text, valid ? length : 1);
    return valid ? code_point : REPLACEMENT_CHARACTER;
}

size_t utf8_encode(uint32_t code_point, char bytes[static 4])
{
    static const uint32_t lead[] = {0, 0, 0xC0, 0xE0, 0xF0};
    if (!is_scalar_value(code_point))
        code_point = REPLACEMENT_CHARACTER;
    size_t length = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code_point >>= 6)
        bytes[i] = (char)(0x80 | (code_point & 0x3F));
    bytes[0] = (char)(lead[length] | code_point);
    return length;
}

void utf8_add(struct buffer *buffer, uint32_t code_point)
{
    char bytes[4];
    buffer_add_slice(buffer, (struct slice){bytes, utf8_encode(code_point, bytes)});
}

static void add_mapped(struct buffer *buffer, struct slice text, uint32_t (*map)(uint32_t))
{
    while (text.length) {
        size_t plain = 0;
        while (plain < text.length && text.text[plain] >= ' ' && text.text[plain] <= '~')
            plain++;
        buffer_add_slice(buffer, slice_first(text, plain));
        text = slice_after(text, plain);
        if (text.length)
            utf8_add(buffer, map(utf8_take(&text)));
    }
}

static uint32_t without_nul(uint32_t code_point)
{
    return code_point ? code_point : REPLACEMENT_CHARACTER;
}

bool utf8_steers_terminal(uint32_t code_point)
{
    return code_point < ' ' || (code_point >= 0x7F && code_point < 0xA0) ||
           (code_point >= 0x2028 && code_point <= 0x202E) ||
           (code_point >= 0x2066 && code_point <= 0x2069);
}

static uint32_t printable(uint32_t code_point)
{
    if (code_point == '\t' || code_point == '\n' || code_point == '\r')
        return ' ';
    return utf8_steers_terminal(code_point) ? REPLACEMENT_CHARACTER : code_point;
}

void utf8_add_valid(struct buffer *buffer, struct slice text)
{
    add_mapped(buffer, text, without_nul);
}

void utf8_add_printable(struct buffer *buffer, struct slice text)
{
    add_mapped(buffer, text, printable);
}
