#include "workflows/bisect/search_space.hpp"

#include "util/errors.hpp"

namespace regress::bisect {

plan::Side SearchSpace::side_named(std::string name) const {
    const settings::SideSpec& side = spec_->sides.front();
    return {.spec = &side,
            .name = std::move(name),
            .is_private = side.build.needs_checkout(),
            .edits = side.pinned};
}

void require_placeholder(const std::string& name, const settings::Option& user,
                         const settings::BenchmarkSpec& spec) {
    if (spec.params.contains(name))
        throw OptionError(option::param, "{{{}}} already stands for --{}; choose another name", name,
                          user.name);
    if (!spec.uses(name))
        throw OptionError(user, "nothing uses it; write {{{}}} in --build, --run or an --env value", name);
}

}  // namespace regress::bisect
