#include "variants/table.hpp"

#include <fmt/core.h>

#include "results/errors.hpp"
#include "text/spelling.hpp"
#include "variants/capture/family.hpp"

namespace regress {

const std::vector<Family>& families() {
    static const std::vector<Family> table{
        capture::family(),
    };
    return table;
}

Selection select_variants(const std::string& name, std::string_view place) {
    std::vector<std::string> known;
    for (const Family& family : families()) {
        Selection whole{&family, {}, true};
        known.push_back(family.name);
        for (const Variant& variant : family.variants) {
            if (known.emplace_back(full_name(family, variant)) == name) return {&family, {&variant}, false};
            whole.variants.push_back(&variant);
        }
        if (family.name == name) return whole;
    }
    throw UsageError(fmt::format("{}: unknown variant '{}'; {} (regress list shows all)", place, name,
                                 suggest(name, known)));
}

std::string full_name(const Family& family, const Variant& variant) {
    return family.name + "/" + variant.name;
}

std::vector<Device> devices() {
    return {{"cpu", true, ""},
            {"cuda", false, "this build has no CUDA back end"},
            {"hip", false, "this build has no HIP back end"}};
}

}  // namespace regress
