regress_library(process
  SOURCES baton.cpp child.cpp command.cpp counted_launch.cpp cpus.cpp event_counter.cpp executor.cpp guardian.cpp
          launch.cpp lean_parent.cpp lock.cpp open_watch.cpp output_tail.cpp placeholders.cpp secrets.cpp sentinel.cpp shell.cpp signals.cpp strays.cpp turns.cpp
  USES regress_results Threads::Threads)
