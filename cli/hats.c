/* The hats program: every command that a feature has added with hats_commands. */
#include "dispatch.h"

#define COMMAND(name) extern const hats_command hats_command_##name;
#include "commands.inc"
#undef COMMAND

static const hats_command *const commands[] = {
#define COMMAND(name) &hats_command_##name,
#include "commands.inc"
#undef COMMAND
    NULL,
};

static const hats_command hats = {
    .name = "hats",
    .summary = "Prove offline that a signed record is intact, complete and from whom it claims",
    .description =
        "Exit codes: 0 VERIFIED; 1 FAILED or CHAIN_BREAK; 2 ERROR, for bad usage or unreadable "
        "input; 3 PARTIAL, when something was not established; 4 when the verifier is at fault.\n\n"
        "The guides and their examples are in share/doc/hats, beside hats's bin directory.",
    .examples = (const char *const[]){"hats trail init trail --name web1",
                                      "hats record trail '/var/log/nginx/*.log'",
                                      "hats verify --key web1.pub.json trail", "hats keygen acme",
                                      "hats seal --signing-key acme.key --tenant acme app.log",
                                      "hats verify --key acme.pub.json app.log",
                                      "hats verify --help", NULL},
    .subcommands = commands,
};

int main(int argc, char **argv) {
    return hats_main(&hats, argc, argv);
}
