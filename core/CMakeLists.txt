tilescope_part(model plain base model)
set_source_files_properties(base/Installation.cpp PROPERTIES
  COMPILE_DEFINITIONS TILESCOPE_VERSION="${PROJECT_VERSION}")
tilescope_part(analysis plain protocol text numerics)
tilescope_part(session plain session)
tilescope_part(engine mlir engine)
