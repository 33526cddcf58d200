foreach(folder IN ITEMS ${shared_core} session)
  tilescope_part(${folder} plain ${folder})
endforeach()
tilescope_part(engine mlir engine)
set_source_files_properties(base/Installation.cpp PROPERTIES
  COMPILE_DEFINITIONS TILESCOPE_VERSION="${PROJECT_VERSION}")
