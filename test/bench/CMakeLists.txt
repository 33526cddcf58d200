tilescope_part(bench plain .)
tilescope_program(tilescope-bench PARTS bench test_tools viz session ${shared_core})
add_dependencies(tilescope-bench tilescope tilescope-opt)
