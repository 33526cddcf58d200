tilescope_part(model plain model)
set_source_files_properties(model/Installation.cpp PROPERTIES
  COMPILE_DEFINITIONS TILESCOPE_VERSION="${PROJECT_VERSION}")
tilescope_part(analysis plain analysis)
tilescope_part(session plain session)
tilescope_part(engine mlir engine)
