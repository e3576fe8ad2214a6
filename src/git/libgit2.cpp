#include "git/libgit2.hpp"

#include <array>

namespace regress::git::libgit2 {

void start() {
    [[maybe_unused]] static const bool started = [] {
        git_libgit2_init();
        // We read each commit about once, and by default it would keep hundreds of megabytes at hand.
        git_libgit2_opts(GIT_OPT_ENABLE_CACHING, 0);
        git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, std::size_t{4} << 20U);
        git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, std::size_t{32} << 20U);
        git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
        // None of these changes how commits are read.
        std::array harmless{"worktreeconfig", "partialclone", "preciousobjects", "relativeworktrees"};
        git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, harmless.data(), harmless.size());
        return true;
    }();
}

std::string text_or_empty(const char* text) {
    return text != nullptr ? text : "";
}

std::string last_error() {
    const git_error* error = git_error_last();
    return error != nullptr ? text_or_empty(error->message) : "";
}

git_oid oid_of(const std::string& id) {
    git_oid oid{};
    git_oid_fromstr(&oid, id.c_str());
    return oid;
}

}  // namespace regress::git::libgit2
