#include "output.h"
#include "session.h"

static int32_t verify(const hats_arguments *arguments) {
    hats_session session;
    hats_error error;
    const int32_t exit_code = hats_session_open(&session, arguments, &error)
                                  ? hats_session_verify(&session, hats_session_operand(&session))
                                  : hats_show_error(arguments, &error);
    hats_session_close(&session);
    return exit_code;
}

const hats_command hats_command_verify = {
    .name = "verify",
    .summary = "Say whether evidence is intact, complete and from a signer that you trust",
    .operands = "[BUNDLE]",
    .max_operands = 1,
    .description = "BUNDLE is a HATS bundle, or evidence of H33 or Matrix; its kind is recognised. "
                   "With none, a piped "
                   "standard input is read. Without --at, the logical timestamp is the present.\n\n"
                   "Exit codes: 0 VERIFIED; 1 FAILED or CHAIN_BREAK; 2 ERROR; 3 PARTIAL, which is "
                   "not a pass; 4 when "
                   "the verifier is at fault.",
    .flags =
        (const hats_flag[]){
            {.name = "format",
             .value_name = "text|json",
             .help = "how to print the result (default text)"},
            {.more = hats_run_flags},
            {0},
        },
    .examples =
        (const char *const[]){
            "hats verify --key acme.pub.json bundle.json",
            "hats verify --trust trust.yaml --at 2026-05-15T14:30:00Z --format json bundle.json",
            "hats verify --key acme.pub.json --payloads agent.log agent.log.hats.json",
            NULL,
        },
    .run = verify,
    .reports_result = true,
};
