#include "command_recover.h"

#include "cli/output.h"
#include "tools/seal/producer/pair.h"

bool hats_recover_key_pair(const char *secret_path, hats_error *error) {
    const char *dot = secret_path != NULL ? strrchr(secret_path, '.') : NULL;
    if (dot == NULL || strcmp(dot, HATS_SECRET_KEY_SUFFIX) != 0) {
        return true;
    }
    hats_buffer path = {0};
    hats_buffer_append(&path, secret_path, (size_t)(dot - secret_path));
    hats_buffer_append_text(&path, HATS_PUBLIC_KEY_SUFFIX);
    bool has_recovered = false;
    const bool ok = path.failed ? hats_out_of_memory(error)
                                : hats_pair_recover(hats_buffer_text(&path), secret_path,
                                                    &has_recovered, error);
    if (has_recovered) {
        hats_note(HATS_PAIR_RECOVERED, hats_buffer_text(&path), secret_path);
    }
    hats_buffer_free(&path);
    return ok;
}
