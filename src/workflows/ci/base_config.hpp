// A branch may edit the gate's own config, so the base's has a say too.
#pragma once

#include "workflows/ci/base.hpp"

namespace regress::ci {

struct BaseConfig {
    std::optional<settings::OptionResolver>
        resolver;       // absent if the base has none, or one that cannot be read
    std::string error;  // why it cannot, or where it was before the branch moved it
    std::vector<std::pair<std::string, std::optional<settings::BenchmarkSpec>>> benchmarks;

    // The one of that name, or else the same one under a name that is not among today's `labels`. Null if
    // there is none.
    [[nodiscard]] const settings::BenchmarkSpec* counterpart_of(const settings::BenchmarkSpec& now,
                                                                const std::vector<std::string>& labels) const;
};

// Makes `side` run as it does, but be built as `model` is.
void build_like(const settings::SideSpec& model, settings::SideSpec& side);

// The one that the same command line would have found at that commit.
BaseConfig config_at(const git::Repository& repository, const std::string& commit,
                     const settings::OptionResolver& resolver);

// Where the branch's config points the gate at something else than its target's does, and that may be the
// branch itself, has the resolver use the target. Gives a sentence for what it found, or none.
std::vector<std::string> hold_to_target(const git::Repository& repository,
                                        settings::OptionResolver& resolver);

// A sentence for each change to an option of judgement or budget, to a threshold's entry or to a waiver.
std::vector<std::string> rule_changes(const BaseConfig& base, const settings::OptionResolver& resolver);

}  // namespace regress::ci
