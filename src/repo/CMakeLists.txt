regress_library(repo
  SOURCES ancestry.cpp artifacts.cpp build_inputs.cpp checkout.cpp digest.cpp git.cpp lasting_checkout.cpp libgit2.cpp
          repository.cpp working_tree.cpp workspace.cpp
  USES regress_store PkgConfig::libgit2)
