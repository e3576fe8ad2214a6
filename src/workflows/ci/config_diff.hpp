#pragma once

#include <optional>
#include <string>
#include <vector>
#include "git/repository.hpp"
#include "settings/option_resolver.hpp"
#include "workflows/ci/base.hpp"

namespace regress::ci {

// The config's benchmarks as the base commit has them. Absent if it has no config that can be read.
std::optional<std::vector<settings::BenchmarkSpec>> benchmarks_at(const git::Repository& repository,
                                                                  const Base& base,
                                                                  const settings::OptionResolver& resolver);

// Whether the two would give another value for the same code, or read it another way.
bool is_redefined(const settings::BenchmarkSpec& then, const settings::BenchmarkSpec& now);

// Whether they may choose other rows.
bool is_reselected(const settings::BenchmarkSpec& then, const settings::BenchmarkSpec& now);

// Makes `side` run as it does, but be built as `model` is.
void build_like(const settings::SideSpec& model, settings::SideSpec& side);

}  // namespace regress::ci
