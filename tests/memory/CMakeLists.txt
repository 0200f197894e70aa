# A sanitizer has its own allocator, which this one would have to replace.
if(NOT HATS_SANITIZE AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  hats_module(failing_allocator failing_allocator test SOURCES failing_allocator.c)
  hats_script_tests(memory)
endif()
