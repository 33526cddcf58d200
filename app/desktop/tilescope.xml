<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-mlir">
    <comment>MLIR</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.mlir"/>
  </mime-type>
  <mime-type type="application/x-tilescope-trace">
    <comment>Tilescope trace</comment>
    <magic><match type="string" offset="1" value="TILESCOPE TRACE"/></magic>
  </mime-type>
</mime-info>
