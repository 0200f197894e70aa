#include "parse.h"

#include "output.h"

#include "base/suggest.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const hats_flag *count_off(const hats_flag *flags, size_t *index) {
    for (; flags != NULL; flags++) {
        const hats_flag *found = NULL;
        if (flags->name != NULL) {
            found = (*index)-- == 0 ? flags : NULL;
        } else if (flags->more != NULL || flags->made != NULL) {
            found = count_off(flags->more != NULL ? flags->more : flags->made(), index);
        } else {
            break;
        }
        if (found != NULL) {
            return found;
        }
    }
    return NULL;
}

const hats_flag *hats_flag_at(const hats_flag *flags, size_t index) {
    return count_off(flags, &index);
}

const hats_flag *hats_flag_named(const hats_flag *flags, const char *name) {
    const hats_flag *flag = NULL;
    for (size_t i = 0; (flag = hats_flag_at(flags, i)) != NULL && strcmp(flag->name, name) != 0;
         i++) {
    }
    return flag;
}

bool hats_is_help_flag(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* "-j", or with a number joined to it, "-j2". */
static bool is_short_form(const hats_flag *flag, const char *word) {
    return flag->letter == word[1] &&
           (word[2] == '\0' || (flag->value_name != NULL && strcmp(flag->value_name, "N") == 0 &&
                                hats_ascii_is_digit((uint8_t)word[2])));
}

/* What people type who know other tools, and which no likeness of spelling would find: the name of
 * a flag's value, as in --time for "--at TIME", -k for a key, or one of these. */
static const char *usual_meaning(const hats_arguments *arguments, const char *typed) {
    static const char *const meanings[][3] = {
        {"key", "signing-key", "signing-key"}, {"k", "signing-key", "signing-key"},
        {"json", "format", "format json"},     {"out", "output", "output"},
        {"threads", "jobs", "jobs"},
    };
    for (size_t i = 0; i < HATS_COUNT(meanings); i++) {
        if (strcmp(typed, meanings[i][0]) == 0 &&
            hats_flag_named(arguments->command->flags, meanings[i][1]) != NULL) {
            return meanings[i][2];
        }
    }
    const hats_flag *flag = NULL;
    for (size_t i = 0; (flag = hats_flag_at(arguments->command->flags, i)) != NULL; i++) {
        const bool is_its_value = flag->value_name != NULL &&
                                  strcmp(flag->value_name, "FILE") != 0 &&
                                  hats_bytes_is_any_case(hats_bytes_of(typed), flag->value_name);
        if (is_its_value || (strcmp(typed, "k") == 0 && strcmp(flag->name, "key") == 0)) {
            return flag->name;
        }
    }
    return NULL;
}

/* Looks among the command's own flags, the options of --pipeline's stages, and those of ours. */
static bool find_flag(const hats_arguments *arguments, const char *word, hats_flag *found,
                      hats_error *error) {
    const bool is_long = word[1] == '-';
    char name[80];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 1 + is_long, "="), word + 1 + is_long);
    hats_suggestion suggestion = {.typed = name};

    const hats_parameter *option = is_long && arguments->pipeline != NULL
                                       ? hats_find_option(arguments->pipeline, name, 0)
                                       : NULL;
    const hats_flag *flag = NULL;
    for (size_t i = 0; (flag = hats_flag_at(arguments->command->flags, i)) != NULL; i++) {
        const bool gives_way = option != NULL && (flag->traits & HATS_FLAG_FOR_STAGES) != 0;
        if (is_long ? strcmp(flag->name, name) == 0 && !gives_way : is_short_form(flag, word)) {
            *found = *flag;
            return true;
        }
        hats_suggestion_offer(&suggestion, flag->name);
    }
    if (option != NULL) {
        /* The host refuses a repeat that the stage did not allow. */
        *found = (hats_flag){
            .name = option->name, .value_name = option->value_name, .traits = HATS_FLAG_REPEATS};
        return true;
    }
    hats_declaration stage;
    for (size_t i = 0;
         arguments->pipeline != NULL && hats_declaration_at(arguments->pipeline, i, &stage); i++) {
        for (option = stage.options; option != NULL && option->name != NULL; option++) {
            hats_suggestion_offer(&suggestion, option->name);
        }
    }
    const char *nearest =
        suggestion.nearest != NULL ? suggestion.nearest : usual_meaning(arguments, name);
    if (nearest != NULL) {
        return hats_fail(error, "unknown flag %s%s; did you mean --%s?", is_long ? "--" : "-", name,
                         nearest);
    }
    return hats_fail(error, "unknown flag %s%s; \"%s --help\" lists the flags",
                     is_long ? "--" : "-", name, arguments->name);
}

static bool is_a_choice(const char *choices, const char *value) {
    for (const char *choice = choices;; choice++) {
        const size_t size = strcspn(choice, "|");
        if (size == strlen(value) && strncmp(choice, value, size) == 0) {
            return true;
        }
        choice += size;
        if (*choice == '\0') {
            return false;
        }
    }
}

static bool check_value(const hats_arguments *arguments, const hats_flag *flag, const char *value,
                        hats_error *error) {
    if (flag->value_name == NULL) {
        return value == NULL || hats_fail(error, "--%s takes no value", flag->name);
    }
    /* An empty value is usually a shell variable that was not set. */
    if (value == NULL || value[0] == '\0') {
        return hats_fail(error, "--%s needs a value: --%s %s", flag->name, flag->name,
                         flag->value_name);
    }
    if (strchr(flag->value_name, '|') != NULL && !is_a_choice(flag->value_name, value)) {
        return hats_fail(error, "--%s takes %s, not \"%s\"", flag->name, flag->value_name, value);
    }
    return (flag->traits & HATS_FLAG_REPEATS) != 0 || !hats_flag_given(arguments, flag->name) ||
           hats_fail(error, "--%s is given more than once; give it once", flag->name);
}

/* As "14:30:00Z" does, when no file has that name. */
static bool starts_like_a_clock(const char *word) {
    return word != NULL && strspn(word, "0123456789") == 2 && word[2] == ':' &&
           access(word, F_OK) != 0;
}

/* Advances `*words` to the flag's last word. */
static bool take_flag(hats_arguments *arguments, char *const **words, hats_error *error) {
    const char *word = **words;
    hats_flag flag;
    if (!find_flag(arguments, word, &flag, error)) {
        return false;
    }
    const char *equals = strchr(word, '=');
    const char *next = (*words)[1];
    const char *value = word[1] != '-' && word[2] != '\0' ? word + 2
                        : equals != NULL                  ? equals + 1
                                                          : NULL;
    if (value == NULL && flag.value_name != NULL && next != NULL && strncmp(next, "--", 2) != 0) {
        value = *++*words;
    }
    if (!check_value(arguments, &flag, value, error)) {
        return false;
    }
    if (strcmp(flag.name, "at") == 0 && starts_like_a_clock((*words)[1])) {
        return hats_fail(error, "put a time that has a space in quotes: --at \"%s %s\"", value,
                         (*words)[1]);
    }
    arguments->flags[arguments->flag_count++] = (hats_argument){flag.name, value};
    return true;
}

/* A word processor turns the two hyphens of a flag into an en or em dash. */
static bool check_operand(const hats_arguments *arguments, const char *word, hats_error *error) {
    static const char *const dashes[] = {"\xe2\x80\x93", "\xe2\x80\x94"};
    for (size_t i = 0; i < HATS_COUNT(dashes); i++) {
        if (hats_bytes_start_with(hats_bytes_of(word), dashes[i])) {
            const char *name = word + strlen(dashes[i]);
            name += *name == '-';
            return hats_flag_named(arguments->command->flags, name) == NULL ||
                   hats_fail(error, "\"%s\" starts with a long dash; did you mean --%s?", word,
                             name);
        }
    }
    return true;
}

/* It comes first, because its stages may declare flags of their own. */
static bool load_pipeline(hats_arguments *arguments, char *const *words, hats_error *error) {
    static const char joined[] = "--pipeline=";
    const char *path = NULL;
    for (; *words != NULL && strcmp(*words, "--") != 0 && path == NULL; words++) {
        if (strcmp(*words, "--pipeline") == 0 && words[1] != NULL &&
            strncmp(words[1], "--", 2) != 0) {
            path = words[1];
        } else if (strncmp(*words, joined, strlen(joined)) == 0) {
            path = *words + strlen(joined);
        }
    }
    if (path == NULL || path[0] == '\0' ||
        hats_flag_named(arguments->command->flags, "pipeline") == NULL) {
        return true;
    }
    hats_problem problem;
    arguments->pipeline = hats_pipeline_load(path, &problem);
    return arguments->pipeline != NULL || hats_error_of_problem(error, &problem);
}

static bool check_whole(const hats_arguments *arguments, hats_error *error) {
    const hats_command *command = arguments->command;
    const hats_flag *flag = NULL;
    for (size_t i = 0; (flag = hats_flag_at(command->flags, i)) != NULL; i++) {
        if ((flag->traits & HATS_FLAG_REQUIRED) != 0 && !hats_flag_given(arguments, flag->name)) {
            return hats_fail(error, "%s needs --%s %s; see \"%s --help\"", arguments->name,
                             flag->name, flag->value_name != NULL ? flag->value_name : "",
                             arguments->name);
        }
    }
    if (arguments->operand_count < command->min_operands) {
        return hats_fail(error, "%s needs %s; see \"%s --help\"", arguments->name,
                         command->operands, arguments->name);
    }
    return arguments->operand_count <= command->max_operands ||
           hats_fail(error, "\"%s\" is one argument too many: %s takes %s",
                     arguments->operands[command->max_operands], arguments->name,
                     command->operands != NULL ? command->operands : "none");
}

bool hats_parse_arguments(hats_arguments *arguments, char *const *words, bool *wants_help,
                          hats_error *error) {
    size_t count = 0;
    for (bool has_ended = false; words[count] != NULL; count++) {
        has_ended = has_ended || strcmp(words[count], "--") == 0;
        *wants_help = *wants_help || (!has_ended && hats_is_help_flag(words[count]));
    }
    if (*wants_help) {
        if (!load_pipeline(arguments, words, error)) {
            hats_note("%s", error->message); /* help goes on, without the options of its stages */
        }
        return true;
    }
    arguments->flags = calloc(count + 1, sizeof *arguments->flags);
    arguments->operands = calloc(count + 1, sizeof *arguments->operands);
    if (arguments->flags == NULL || arguments->operands == NULL) {
        return hats_out_of_memory(error);
    }
    bool ok = load_pipeline(arguments, words, error);
    hats_error later; /* only the first error is reported */
    for (bool has_ended = false; *words != NULL; words++) {
        if (has_ended || (*words)[0] != '-' || (*words)[1] == '\0') {
            arguments->operands[arguments->operand_count++] = *words;
            ok = ok && (has_ended || check_operand(arguments, *words, error));
        } else if (strcmp(*words, "--") == 0) {
            has_ended = true;
        } else {
            ok = take_flag(arguments, &words, ok ? error : &later) && ok;
        }
    }
    return ok && check_whole(arguments, error);
}

void hats_free_arguments(hats_arguments *arguments) {
    free(arguments->flags);
    free(arguments->operands);
    hats_pipeline_free(arguments->pipeline);
}
