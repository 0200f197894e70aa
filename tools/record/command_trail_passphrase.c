#include "command_trail_passphrase.h"

#include "keys/file.h"
#include "writer/home.h"

#include <sys/resource.h>

bool hats_trail_passphrase(const hats_arguments *arguments, const char *directory,
                           hats_passphrase *passphrase, hats_error *error) {
    (void)setrlimit(RLIMIT_CORE, &(const struct rlimit){0, 0}); /* it would hold the key */
    hats_trail_identity identity;
    passphrase->size = 0;
    if (!hats_home_identify(directory, &identity, error)) {
        return false;
    }
    const hats_home_path path = hats_key_path(directory, &identity);
    hats_key_file file;
    hats_error unread; /* the writer meets it again, and raises an alarm */
    const bool is_encrypted = hats_key_file_read(path.text, &file, &unread) && file.is_encrypted;
    hats_key_file_wipe(&file);
    return !(is_encrypted || hats_flag_given(arguments, "passphrase-file")) ||
           hats_flag_passphrase(arguments, path.text, passphrase, error);
}
