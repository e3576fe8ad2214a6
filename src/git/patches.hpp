// A user's patch, which is applied wherever it applies.
#pragma once

#include <cstdint>

#include "git/repository.hpp"

namespace regress::git {

enum class PatchFit : std::uint8_t { applies, is_included, conflicts };

// Throws UsageError unless git can read it.
void require_patch(const fs::path& patch);

// Throws TransientFailure.
PatchFit fit_of(const fs::path& patch, const Repository& repository, const std::string& commit);

// Wholly or not at all, to the files below `top`.
void apply_if_it_applies(const fs::path& patch, const fs::path& top);

}  // namespace regress::git
