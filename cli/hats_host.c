/* The hats-host program, whose one command is in tools/verify. */
#include "dispatch.h"

extern const hats_command hats_host_command;

int main(int argc, char **argv) {
    return hats_main(&hats_host_command, argc, argv);
}
