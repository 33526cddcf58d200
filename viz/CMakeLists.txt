tilescope_part(viz plain .)
target_link_libraries(viz PUBLIC PkgConfig::Stb PkgConfig::Cairo)
