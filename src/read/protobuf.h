// Walks the fields of a protobuf message in memory. It knows the wire format and no schema.
#pragma once

#include <stdint.h>

#include "base/slice.h"

enum protobuf_wire { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

struct protobuf_field {
    uint32_t number;
    enum protobuf_wire wire;
    uint64_t value;     // the bits of a varint or fixed field, else 0
    struct slice bytes; // a string, nested message or packed list, else empty
};

// Takes a varint; false, with nothing taken, if it is cut off or too long.
static inline bool protobuf_take_varint(struct slice *rest, uint64_t *value)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < rest->length && i < 10; i++) {
        unsigned char byte = (unsigned char)rest->text[i];
        bits |= (uint64_t)(byte & 0x7F) << (7 * i);
        if (byte < 0x80) {
            *value = bits;
            *rest = slice_after(*rest, i + 1);
            return true;
        }
    }
    return false;
}

// Takes an unsigned little-endian number of up to eight bytes; false if it is cut off.
static inline bool take_little_endian(struct slice *rest, size_t size, uint64_t *value)
{
    if (rest->length < size)
        return false;
    *value = 0;
    for (size_t i = 0; i < size; i++)
        *value |= (uint64_t)(unsigned char)rest->text[i] << (8 * i);
    *rest = slice_after(*rest, size);
    return true;
}

// Takes the next field. False at the end of the message, and on damage, which leaves bytes in
// *message.
static inline bool protobuf_next(struct slice *message, struct protobuf_field *field)
{
    struct slice rest = *message;
    uint64_t key, length;
    if (!protobuf_take_varint(&rest, &key) || key >> 3 == 0 || key > UINT32_MAX)
        return false;
    *field = (struct protobuf_field){(uint32_t)(key >> 3), key & 7, 0, {rest.text, 0}};
    bool whole = false;
    if (field->wire == WIRE_VARINT) {
        whole = protobuf_take_varint(&rest, &field->value);
    } else if (field->wire == WIRE_FIXED64 || field->wire == WIRE_FIXED32) {
        whole = take_little_endian(&rest, field->wire == WIRE_FIXED64 ? 8 : 4, &field->value);
    } else if (field->wire == WIRE_BYTES && protobuf_take_varint(&rest, &length) &&
               length <= rest.length) {
        field->bytes = slice_first(rest, (size_t)length);
        rest = slice_after(rest, (size_t)length);
        whole = true;
    }
    if (whole)
        *message = rest;
    return whole;
}

// The value of a float or double field.
static inline double protobuf_real(const struct protobuf_field *field)
{
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)field->value};
    union {
        uint64_t bits;
        double value;
    } wide = {field->value};
    return field->wire == WIRE_FIXED32 ? (double)narrow.value : wide.value;
}
