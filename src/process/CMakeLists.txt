regress_library(process
  SOURCES child.cpp command.cpp cpus.cpp launch.cpp lean_parent.cpp output_tail.cpp placeholders.cpp shell.cpp
          signals.cpp
  USES regress_results)
