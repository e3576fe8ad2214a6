regress_library(process
  SOURCES child.cpp command.cpp cpus.cpp guardian.cpp launch.cpp lean_parent.cpp lock.cpp output_tail.cpp
          placeholders.cpp secrets.cpp shell.cpp signals.cpp turns.cpp
  USES regress_results)
