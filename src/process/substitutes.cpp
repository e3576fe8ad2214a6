#include "process/substitutes.hpp"

namespace regress::process {

namespace {

fs::path beside(fs::path file, const char* ending) {
    return file += ending;
}

}  // namespace

Substitution::Substitution(Substitutes files) : files_(std::move(files)) {
    for (const auto& [file, substitute] : files_) {
        // A run that was lost may have left the original there.
        if (!fs::exists(beside(substitute, ".original")))
            fs::create_hard_link(file, beside(substitute, ".original"));
        fs::remove(beside(substitute, ".next"));
        fs::create_hard_link(substitute, beside(substitute, ".next"));
        fs::rename(beside(substitute, ".next"), file);
    }
}

// Should this fail, the cache finds the file changed, and builds again.
Substitution::~Substitution() {
    std::error_code ignored;
    for (const auto& [file, substitute] : files_) fs::rename(beside(substitute, ".original"), file, ignored);
}

}  // namespace regress::process
