tilescope_part(viz plain .)
target_link_libraries(viz PUBLIC PkgConfig::Stb PkgConfig::Cairo)

# The styles and scripts of the web pages, each as a string that web/Assets.cpp includes.
file(GLOB assets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} web/assets/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
foreach(asset IN LISTS assets)
  file(READ ${asset} text)
  file(CONFIGURE OUTPUT ${asset}.inc CONTENT "R\"asset(@text@)asset\"" @ONLY)
endforeach()
set_source_files_properties(web/Assets.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
