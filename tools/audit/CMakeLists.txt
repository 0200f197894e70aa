hats_library(audit
  SOURCES audit.c checkpoints.c comparing.c contents.c copy.c document.c doubt.c find.c fleet.c
          grid.c heads.c joining.c machine.c merge.c placing.c problems.c question.c remedies.c
          sources.c report/blocks.c report/html.c report/html_details.c report/html_grid.c
          report/junit.c report/text.c report/text_grid.c report/words.c
  LINK hats_report_html hats_client hats_export hats_note hats_trust)
target_include_directories(hats_audit PUBLIC include)
hats_embed_file(hats_audit report/audit.css audit_style.inc)
hats_declare()
hats_public_library(audit audit.c)

hats_commands(audit SOURCES command.c LINK hats_report_command)
hats_command_module(audit SOURCES command_main.c LINK hats_audit)
