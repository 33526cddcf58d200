# The tests that MLIR 23 skips, by cause.

# Their inputs use a pass, an op or a layout that MLIR 23 lacks or refuses.
set(only_in_22
  "fault: a pattern that erases its op and declines is blamed for the crash after it"
  "labels: every kind of figure keeps them whole and apart"
  "lineage: each op that is moved out of a warp's region keeps its own line of descent"
  "run: the upstream pack programs print what their CHECK lines say"
  "simulator: a block store drops what is out of bounds, and follows a view's strides"
  "simulator: atomics count every subgroup of every workgroup, and are no race"
  "simulator: gathers and scatters follow their masks and chunks"
  "steps: every public file opens, or is refused with a cause"
  "text only: files of other versions have graphs, and IREE's layouts are drawn"
  "x86 emulation: the upstream AMX programs print what their CHECK lines say"
  "xegpu: a shape that does not divide and ops left undistributed are explained"
  "xegpu: every repair on offer makes the numbers right"
  "xegpu: in the window a conflict is listed, repaired by a click, and then checks out"
  "xegpu: published kernels have layouts to draw, and no conflicts"
  "xegpu: the graph leads back to the anchor, and shows where the stock pass differs"
  "xegpu: under MLIR's own passes a conflict goes wrong when subgroups are made")

# They need the miscompile of a wide scf.index_switch, which MLIR 23 has mended.
set(mended
  "cases: a sound pass is not blamed for a fault of the stock lowering"
  "evidence: a RUN line's entry does not hide the other functions")

# They quote MLIR 22: the manual, the course and a log.
set(quoting_22
  "lesson command: the course fits its samples, and its solutions solve it"
  "lessons: every page is the same forward and backward"
  "manual: its commands give what it shows"
  "own tool: a --debug-only log gives the rewrites and reasons of a live run")

# They need a schedule to have no spills, and LLVM 23 gives it two.
set(spilling
  "profile: the copies around a clean loop are named, each with its share"
  "speed pane: timings outlast a save of the file, and go with its trace")

# libMLIR 23 has that relocation, and a second engine's build installs no app.
set(about_the_build
  "features: the probe fails a stand-in for which libMLIR has no relocation"
  "install: an installation works with the checkout and the build folder gone")

set_tests_properties(${only_in_22} ${mended} ${quoting_22} ${spilling} ${about_the_build}
                     PROPERTIES DISABLED TRUE)
