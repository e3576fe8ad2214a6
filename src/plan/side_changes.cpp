#include "plan/side_changes.hpp"

namespace regress::plan {

std::vector<git::Part> parts_of(const Side& side) {
    if (!side.commit) return {};
    return git::parts_of(git::Repository::holding(side.spec->folder, option::rev), side.commit->id,
                         side.pins);
}

git::Changes changes_between(const Side& a, const Side& b) {
    if (!a.commit) return {};
    if (b.commit) return git::Changes::between(parts_of(a), parts_of(b));
    return git::Changes::in_working_tree(git::Repository::holding(a.spec->folder, option::rev), a.commit->id);
}

std::vector<FileStat> diffstat_between(const Side& a, const Side& b) {
    try {
        return changes_between(a, b).diffstat();
    } catch (const std::runtime_error&) {
        return {};
    }
}

}  // namespace regress::plan
