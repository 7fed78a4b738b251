#include "store/format.h"

#include <endian.h>
#include <stdint.h>
#include <stdio.h>

#include "read/foreign_db.h"

bool file_is_stored_run(const char *path)
{
    struct {
        char start[68];
        uint32_t application_id;
    } header;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    bool is_whole = fread(&header, sizeof header, 1, file) == 1;
    fclose(file);
    return is_whole && foreign_db_recognises((struct slice){header.start, sizeof header.start}) &&
           be32toh(header.application_id) == STORED_APPLICATION_ID;
}
