#include "workflows/ci/config_diff.hpp"

#include <algorithm>
#include "util/folders.hpp"

namespace regress::ci {

std::optional<std::vector<settings::BenchmarkSpec>> benchmarks_at(const git::Repository& repository,
                                                                  const Base& base,
                                                                  const settings::OptionResolver& resolver) {
    const std::optional<settings::Config>& config = resolver.config();
    if (!config || !resolver.follows_config()) return std::nullopt;
    const fs::path file = fs::weakly_canonical(fs::absolute(config->file));
    if (!lies_in(file, repository.root())) return std::nullopt;
    const auto text = repository.file_at(base.commit.id, file.lexically_relative(repository.root()));
    try {
        return text ? std::optional(resolver.benchmarks_under(settings::parse_config(*text, file)))
                    : std::nullopt;
    } catch (const UsageError&) {
        return std::nullopt;
    }
}

bool is_redefined(const settings::BenchmarkSpec& then, const settings::BenchmarkSpec& now) {
    const bool reads_other_columns = then.rows.harness && then.rows.metrics != now.rows.metrics;
    return !then.definition.only({settings::Role::workload})
                .diff(now.definition.only({settings::Role::workload}))
                .empty() ||
           reads_other_columns;
}

bool is_reselected(const settings::BenchmarkSpec& then, const settings::BenchmarkSpec& now) {
    return !then.definition.only({settings::Role::selection})
                .diff(now.definition.only({settings::Role::selection}))
                .empty();
}

void build_like(const settings::SideSpec& model, settings::SideSpec& side) {
    std::vector<fs::path> inputs = std::move(side.build.inputs);
    side.build = model.build;
    if (side.build.inputs.empty()) side.build.inputs = std::move(inputs);
    side.build.environment = model.environment;
}

}  // namespace regress::ci
