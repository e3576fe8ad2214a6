
#include <algorithm>

#include "measure/catalog.hpp"
#include "search/switch_sets.hpp"
#include "util/errors.hpp"
#include "util/strings.hpp"
#include "workflows/bisect/search_space.hpp"

namespace regress::bisect {
namespace {

constexpr const char* switches_placeholder = "switches";

class SwitchSpace : public SearchSpace {
public:
    SwitchSpace(const settings::BisectOptions& request, const settings::BenchmarkSpec& spec)
        : SearchSpace(spec), switches_(request.switches), sets_(switches_.size()) {}

    [[nodiscard]] CauseKind kind() const override { return CauseKind::switches; }
    [[nodiscard]] search::Path path() const override { return sets_.path(); }

    [[nodiscard]] plan::Side side_of(search::Point point) const override {
        plan::Side side = side_named(point == 0 ? label_of(point) : "switches " + join(words_of(point), " "));
        (spec().variants.empty() ? side.values[switches_placeholder] : side.variant_switches) =
            words_of(point);
        return side;
    }

    [[nodiscard]] Candidate candidate(search::Point point) const override {
        return {join(words_of(point), " "), label_of(point)};
    }

    [[nodiscard]] bool are_steps_causes() const override { return false; }

    void add_causes_behind(search::CulpritSearch& search,
                           std::vector<search::Confirmation>& causes) override {
        for (const search::Confirmation& cause : search.causes()) {
            if (auto set = sets_.smallest_set(cause, search)) causes.push_back(std::move(*set));
        }
    }

    [[nodiscard]] Culprit culprit(const search::Confirmation& cause) const override {
        Culprit culprit{.kind = kind(), .parent = candidate(0)};
        for (const std::string& word : words_of(cause.points.b)) culprit.candidates.push_back({word, word});
        return culprit;
    }

private:
    [[nodiscard]] std::vector<std::string> words_of(search::Point point) const {
        std::vector<std::string> words;
        for (const std::size_t member : sets_.set_of(point)) words.push_back(switches_[member]);
        return words;
    }

    [[nodiscard]] std::string label_of(search::Point point) const {
        const std::vector<std::string> words = words_of(point);
        if (words.empty()) return "no switch";
        const bool is_on_the_path = point <= switches_.size();
        return is_on_the_path && words.size() > 1 ? "all up to " + words.back() : join(words, " ");
    }

    std::vector<std::string> switches_;
    search::SwitchSets sets_;
};

}  // namespace

void require_switches_of(const measure::FamilyInfo& family, const std::vector<std::string>& switches) {
    Params chosen;
    for (const std::string& each : switches) {
        const std::string name = split(each, '=').front();
        measure::require_switch(family, name, each.substr(std::min(name.size() + 1, each.size())),
                                option::switches);
        if (const auto [earlier, is_first] = chosen.emplace(name, each); !is_first) {
            throw OptionError(option::switches, "'{}' and '{}' cannot both be on; give one of them",
                              earlier->second, each);
        }
    }
}

std::unique_ptr<SearchSpace> switch_space(const settings::BisectOptions& request,
                                          const settings::BenchmarkSpec& spec) {
    if (spec.variants.empty()) require_placeholder(switches_placeholder, option::switches, spec);
    return std::make_unique<SwitchSpace>(request, spec);
}

}  // namespace regress::bisect
