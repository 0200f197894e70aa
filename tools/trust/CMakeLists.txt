hats_commands(trust
  SOURCES claims.c command.c command_file.c command_list.c command_parties.c command_signers.c
          command_trails.c edit.c encoding.c places.c writer.c
  LINK hats_bundle hats_stamp hats_trail_identity hats_trust)
