#include "unmatched.h"

#include "follower.h"

static const char *hint_for(const char *pattern) {
    struct stat status;
    const hats_bytes text = hats_bytes_of(pattern);
    if (hats_bytes_is(text, "/dev/stdin") || hats_bytes_start_with(text, "/dev/fd/") ||
        hats_bytes_start_with(text, "/proc/self/fd/")) {
        return "to record a pipe, make it standard input and give the pattern -";
    }
    if (stat(pattern, &status) == 0 && S_ISDIR(status.st_mode)) {
        return "it is a directory; add /* for its files, or /** for all below it";
    }
    if (pattern[0] == '~') {
        return "~ is not expanded; write out the home directory";
    }
    if (strchr(pattern, '{') != NULL) {
        return "braces are not expanded; give each choice as a pattern of its own";
    }
    return "one that appears later will be recorded";
}

void hats_unmatched_report(const hats_follower *follower) {
    const hats_follow_options *options = &follower->options;
    if (options->pattern_count == 0) {
        options->note("no pattern was given, so no line will be recorded; name files, or - for "
                      "standard input");
    }
    for (size_t i = 0; i < options->pattern_count; i++) {
        if (follower->pattern_ends[i] != NULL && !follower->pattern_ends[i]->has_matched) {
            hats_follow_note(follower, options->patterns[i], "matches no file",
                             hint_for(options->patterns[i]));
        }
    }
}
