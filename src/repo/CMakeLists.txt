regress_library(repo SOURCES checkout.cpp repository.cpp workspace.cpp USES regress_process PkgConfig::libgit2)
