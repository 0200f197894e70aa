add_library(hats_sdk INTERFACE)
target_include_directories(hats_sdk INTERFACE include)
install(DIRECTORY include/ DESTINATION include)
