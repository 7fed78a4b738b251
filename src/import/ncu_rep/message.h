// Single fields of the report's protobuf messages.
#pragma once

#include "read/protobuf.h"

// Takes the next field with this number.
static inline bool message_next(struct slice *message, uint32_t number,
                                struct protobuf_field *field)
{
    while (protobuf_next(message, field))
        if (field->number == number)
            return true;
    return false;
}

// The first field with this number; zero and empty if there is none.
static inline struct protobuf_field message_field(struct slice message, uint32_t number)
{
    struct protobuf_field field;
    return message_next(&message, number, &field) ? field
                                                  : (struct protobuf_field){.bytes = {"", 0}};
}

// The one field of a metric's value, which is text or a number of any type.
static inline struct protobuf_field value_field(struct slice value)
{
    struct protobuf_field field;
    return protobuf_next(&value, &field) ? field
                                         : (struct protobuf_field){0, WIRE_BYTES, 0, {"", 0}};
}

// NaN for text.
static inline double value_number(struct protobuf_field field)
{
    if (field.wire == WIRE_BYTES)
        return __builtin_nan("");
    return field.wire == WIRE_VARINT ? (double)field.value : protobuf_real(&field);
}

// One value of a metric that has one for each address, opcode or launch.
struct instance {
    struct protobuf_field key, value;
};

static inline bool metric_next_instance(struct slice *metric, struct instance *instance)
{
    enum { METRIC_INSTANCE = 3, INSTANCE_KEY = 1, INSTANCE_VALUE = 2 };
    struct protobuf_field field;
    if (!message_next(metric, METRIC_INSTANCE, &field))
        return false;
    instance->key = value_field(message_field(field.bytes, INSTANCE_KEY).bytes);
    instance->value = value_field(message_field(field.bytes, INSTANCE_VALUE).bytes);
    return true;
}
