#include "workflows/bisect/search_space.hpp"

#include <fmt/core.h>

#include "util/errors.hpp"

namespace regress {

void SearchSpace::search(CulpritSearch& search, std::vector<Confirmation>& causes) {
    try {
        search.search(path(), *this);
    } catch (...) {
        causes = search.causes();
        throw;
    }
    causes = search.causes();
}

void require_placeholder(const std::string& name, std::string_view option, const Settings& settings) {
    if (settings.params.contains(name))
        throw UsageError(
            fmt::format("--param: {{{}}} already stands for {}; choose another name", name, option));
    if (!is_mentioned(name, settings)) {
        throw UsageError(fmt::format("{}: nothing uses it; write {{{}}} in --build, --run or an --env value",
                                     option, name));
    }
    if (settings.checkouts > 0) {
        throw UsageError(
            fmt::format("--checkouts is for commits, whose files differ; leave it out with {}", option));
    }
}

}  // namespace regress
