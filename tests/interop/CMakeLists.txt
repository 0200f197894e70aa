if(TARGET hats)
  hats_script_tests(interop)
endif()
