#include "import/ncu_rep/message.h"
#include "import/ncu_rep/report.h"

enum state_field { STATE_THREAD = 2, STATE_START_END_DOMAIN = 3, STATE_SCOPE = 5 };
enum { THREAD_ID = 1, THREAD_DOMAIN = 2, DOMAIN_RANGE = 3, PUSHED_NAME = 1, STARTED_NAME = 2 };

static void add_domains(struct launch *launch, struct slice owner, uint32_t domain_field,
                        uint32_t name_field)
{
    struct protobuf_field domain, range;
    while (message_next(&owner, domain_field, &domain))
        while (message_next(&domain.bytes, DOMAIN_RANGE, &range)) {
            struct slice name = message_field(range.bytes, name_field).bytes;
            if (name.length)
                launch_add_range(launch, name);
        }
}

void report_read_nvtx(struct launch *launch, struct slice state, uint64_t thread)
{
    bool is_process_wide = message_field(state, STATE_SCOPE).value;
    add_domains(launch, state, STATE_START_END_DOMAIN, STARTED_NAME);
    struct protobuf_field field;
    while (message_next(&state, STATE_THREAD, &field))
        if (is_process_wide || message_field(field.bytes, THREAD_ID).value == thread)
            add_domains(launch, field.bytes, THREAD_DOMAIN, PUSHED_NAME);
}
