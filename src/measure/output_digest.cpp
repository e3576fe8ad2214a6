#include "measure/output_digest.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/container_hash/hash.hpp>

namespace regress::measure {

void OutputDigest::add(std::string_view bytes) {
    // In whole blocks, so that the digest does not depend on how the pipe cut the output.
    constexpr std::size_t block = 1U << 20U;
    for (last_ += bytes; last_.size() > 2 * block; last_.erase(0, block))
        boost::hash_combine(earlier_,
                            std::hash<std::string_view>()(std::string_view(last_).substr(0, block)));
}

std::size_t OutputDigest::finish(const Regex* extraction, const fs::path& checkout, const fs::path& project) {
    if (checkout != project) boost::replace_all(last_, checkout.native(), project.native());
    std::string_view rest = last_;
    for (Regex::Groups found;
         extraction != nullptr && !(found = extraction->find(rest)).empty() && !found[1].empty();) {
        boost::hash_combine(earlier_,
                            std::hash<std::string_view>()(rest.substr(0, start_of(found[1], rest))));
        rest.remove_prefix(end_of(found[1], rest));
    }
    boost::hash_combine(earlier_, std::hash<std::string_view>()(rest));
    return earlier_;
}

}  // namespace regress::measure
