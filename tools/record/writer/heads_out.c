#include "heads_out.h"

#include "home.h"
#include "records.h"

#include <stdio.h>

static bool write_range(hats_heads_out *heads, const hats_range *range) {
    hats_buffer record = {0};
    const size_t begun = hats_record_begin(&record);
    hats_range_append(&record, range);
    hats_record_end(&record, begun, heads->size);
    const bool ok =
        !record.failed && hats_write_at(heads->fd, heads->size, hats_buffer_bytes(&record));
    if (ok) {
        heads->size += record.size;
        heads->unwritten = (hats_range){.begin = range->end, .end = range->end};
    }
    hats_buffer_free(&record);
    return ok;
}

void hats_heads_out_start(hats_heads_out *heads, const hats_range *tree) {
    if (heads->fd >= 0) {
        return;
    }
    const hats_home_path temporary = hats_home_file(heads->directory, HATS_HOME_HEADS ".new");
    heads->fd = hats_create_afresh(temporary.text);
    if (heads->fd < 0 || !write_range(heads, tree) ||
        rename(temporary.text, hats_home_file(heads->directory, HATS_HOME_HEADS).text) != 0) {
        hats_heads_out_close(heads);
    }
}

void hats_heads_out_add(hats_heads_out *heads, const hats_range *added) {
    if (heads->fd < 0) {
        return;
    }
    hats_range_join(&heads->unwritten, added);
    if (heads->unwritten.count > 0) {
        (void)write_range(heads, &heads->unwritten);
    }
}

void hats_heads_out_close(hats_heads_out *heads) {
    hats_close_fd(&heads->fd);
    heads->size = 0;
}
