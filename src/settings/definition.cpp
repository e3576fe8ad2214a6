#include "settings/definition.hpp"

#include <algorithm>

#include "git/digest.hpp"
#include "shell/secrets.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::settings {

Definition::Definition(const OptionValues& values) {
    const OptionSet given{values};
    for (const Option* each : option::of_a_job) set(*each, given.all(*each));
}

void Definition::set(const Option& option, std::vector<std::string> values) {
    // Of two values for one variable the later wins, so those keep their order.
    if (option.type == ValueType::variables)
        std::ranges::stable_sort(values, {},
                                 [](const std::string& text) { return split(text, '=').front() + '='; });
    options_.erase(option);
    if (!values.empty()) options_[option] = std::move(values);
}

Definition Definition::only(std::initializer_list<Role> roles) const {
    Definition part;
    for (const Option* each : option::of_a_job) {
        if (contains(roles, each->role)) part.set(*each, all(*each));
    }
    return part;
}

Definition Definition::recipe() const {
    Definition part = only({Role::workload, Role::selection, Role::build});
    // These choose the config or the points of a search, and say nothing of the benchmark.
    for (const Option* each : option::of_a_job) {
        if (each->scope == Scope::command && each->role == Role::selection) part.set(*each, {});
    }
    return part;
}

Definition Definition::masked() const {
    Definition copy;
    for (const Option* each : option::of_a_job)
        copy.set(*each, transformed(all(*each), shell::with_secrets_masked));
    return copy;
}

std::vector<Difference> Definition::diff(const Definition& newer) const {
    std::vector<Difference> differences;
    for (const Option* each : option::of_a_job) {
        const auto text_in = [&](const Definition& one) {
            return one.has(*each) ? join(one.all(*each), ", ") : "none";
        };
        if (all(*each) != newer.all(*each))
            differences.push_back({std::string(each->name), text_in(*this), text_in(newer)});
    }
    return differences;
}

bool Definition::is_same_but_for_name(const Definition& other) const {
    Definition renamed = other;
    renamed.set(option::name, all(option::name));
    return recipe().only({Role::workload, Role::selection}).values() ==
           renamed.recipe().only({Role::workload, Role::selection}).values();
}

std::string Definition::digest() const {
    git::Digest digest;
    for (const Difference& each : Definition().diff(*this)) digest.add(each.what).add(each.b);
    return digest.text();
}

std::vector<std::string> Definition::as_flags() const {
    std::vector<std::string> words;
    for (const Option* each : option::of_a_job) {
        for (const std::string& value : all(*each)) {
            words.push_back(Place(*each).name);
            if (each->type != ValueType::flag) words.push_back(value);
        }
    }
    return words;
}

}  // namespace regress::settings
