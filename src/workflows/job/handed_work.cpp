#include "workflows/job/handed_work.hpp"

#include "git/digest.hpp"
#include "isolation/file_kinds.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"

namespace regress::job {
namespace {

// As `-v .:/src` and a compose file's volumes do, which then differ although their words do not.
bool may_share_its_folder(const std::vector<std::string>& words) {
    const auto is_relative = [](const std::string& word) {
        const std::string mounted = word.substr(word.find('=') + 1);
        return word == "compose" || (mounted.starts_with('.') && mounted.find(':') != std::string::npos) ||
               word.find("src=.") != std::string::npos || word.find("source=.") != std::string::npos;
    };
    return fs::path(words.front()).filename() != "ssh" && std::ranges::any_of(words, is_relative);
}

const char* example_for(const std::string& client) {
    if (client == "ssh") return "ssh HOST";
    return client == "kubectl" ? "kubectl exec -i POD --" : "docker run -i --rm IMAGE";
}

}  // namespace

void HandedWork::check(const trace::FileTrace& files, const isolation::Checkout& tree,
                       const std::string& given, const std::string& subject) {
    if (has_checked_ || (first_ && first_->first == tree.owner())) return;
    std::string client;
    git::Digest digest;
    digest.add(given);
    for (const std::vector<std::string>& words : files.handed_over) {
        // Its own ssh or kubectl is what the project measures.
        if (tree.holds(words.front())) continue;
        client = fs::path(words.front()).filename();
        digest.add(words).add(may_share_its_folder(words) ? tree.top.native() : "");
    }
    for (const fs::path& file : client.empty() ? std::set<fs::path>() : files.read) {
        if (tree.holds(file) && isolation::is_plain_file(file) && !lies_in(file, tree.top / ".git"))
            digest.add(file.lexically_relative(lies_in(file, tree.top) ? tree.top : tree.prefix).native())
                .add_content(file);
    }
    has_checked_ = first_.has_value();
    if (!first_) {
        first_.emplace(tree.owner(), digest.text());
    } else if (!client.empty() && first_->second == digest.text()) {
        throw UsageError(
            "'{}' hands its work to {}, and nothing that it is given or opens differs between the sides, so "
            "both would "
            "run the same code; put the way there into --via, like --via '{}', and keep --build and --run to "
            "what "
            "happens there",
            subject, client, example_for(client));
    }
}

}  // namespace regress::job
