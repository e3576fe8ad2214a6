#include "measure/output_digest.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/container_hash/hash.hpp>
#include "measure/extractor.hpp"

namespace regress::measure {

void OutputDigest::add(std::string_view bytes) {
    // In whole blocks, so that the digest does not depend on how the pipe cut the output.
    constexpr std::size_t block = 1U << 20U;
    for (last_ += bytes; last_.size() > 2 * block; last_.erase(0, block))
        boost::hash_combine(earlier_,
                            std::hash<std::string_view>()(std::string_view(last_).substr(0, block)));
}

std::size_t OutputDigest::finish(const std::vector<Regex>& extractions, const fs::path& checkout,
                                 const fs::path& project) {
    if (checkout != project) boost::replace_all(last_, checkout.native(), project.native());
    std::vector<bool> is_measured(last_.size());
    for (const Regex& extraction : extractions) {
        for (Regex::Groups found = extraction.find(last_); !found.empty() && !found[1].empty();
             found = extraction.find(last_, end_of(found[1], last_))) {
            const std::string_view number = whole_number(found, last_);
            std::fill_n(is_measured.begin() + static_cast<std::ptrdiff_t>(start_of(number, last_)),
                        number.size(), true);
        }
    }
    std::string rest;
    for (std::size_t at = 0; at < last_.size(); ++at) {
        if (!is_measured[at]) rest += last_[at];
    }
    boost::hash_combine(earlier_, std::hash<std::string>()(rest));
    return earlier_;
}

}  // namespace regress::measure
