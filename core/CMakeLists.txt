tilescope_part(model plain model)
tilescope_part(analysis plain analysis)
tilescope_part(session plain session)
tilescope_part(engine mlir engine)
