# `./dev fuzz` configures a build of its own, with the sanitizers in CMAKE_CXX_FLAGS.
tilescope_part(fuzz plain .)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  tilescope_program(tilescope-fuzz PARTS fuzz ${shared_core})
  target_link_options(tilescope-fuzz PRIVATE -fsanitize=fuzzer)
endif()
