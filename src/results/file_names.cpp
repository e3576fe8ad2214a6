#include "results/file_names.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "results/file_sweeps.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::inline results {
namespace {

struct NameWord {
    std::string text;
    std::string stem;    // what stands around its number
    std::string number;  // empty unless it has just one
};

std::vector<NameWord> words_in(const std::string& file) {
    static const Regex extension(R"((?:\.[a-zA-Z]\w*)+\z)");
    static const Regex word(R"([^-_/.,= ]+)");
    static const Regex numbered(R"(\A(\D*)(\d+)(\D*)\z)");
    std::string name = file;
    extension.replace_all(name, "");
    name = without_run_number(std::move(name));
    return transformed(word.find_all(name), [](const Regex::Groups& found) {
        const Regex::Groups parts = numbered.find(found[0]);
        NameWord each{std::string(found[0])};
        if (!parts.empty()) each = {each.text, std::string(parts[1]).append(parts[3]), std::string(parts[2])};
        return each;
    });
}

// Of each file, by its name.
using Words = std::map<std::string, std::vector<NameWord>>;

// The words of some files of one side.
struct Vocabulary {
    std::map<std::string, std::size_t> files_with;
    std::map<std::string, std::set<std::string>> numbers;  // by their stem, of those that not all files have
    std::size_t files = 0;

    Vocabulary(const std::vector<std::string>& names, const Words& all) : files(names.size()) {
        for (const std::string& name : names) {
            const std::vector<std::string> words = transformed(all.at(name), &NameWord::text);
            for (const std::string& word : std::set(words.begin(), words.end())) ++files_with[word];
        }
        for (const std::string& name : names) {
            for (const NameWord& word : all.at(name)) {
                if (!word.number.empty() && files_with[word.text] < files)
                    numbers[word.stem].insert(word.number);
            }
        }
    }

    // Numbers must be the steps of a sweep. Those of a clock may meet on both sides by chance.
    [[nodiscard]] bool is_set_apart_by(const NameWord& word, const Vocabulary& other) const {
        if (!files_with.contains(word.text) || files_with.at(word.text) == files ||
            !other.files_with.contains(word.text))
            return false;
        if (word.number.empty()) return true;
        const std::set<std::string>& own = numbers.at(word.stem);
        return lie_far_apart(own) && (!other.numbers.contains(word.stem) ||
                                      std::ranges::includes(own, other.numbers.at(word.stem)));
    }
};

// For each side, the names of the files that hold one benchmark.
using Holders = std::array<std::vector<std::string>, 2>;

Params labels_for(const Holders& holders, const Words& all) {
    const Vocabulary a(holders[0], all);
    const Vocabulary b(holders[1], all);
    Params labels;
    for (const std::vector<std::string>& side : holders) {
        for (const std::string& name : side) {
            std::vector<NameWord> words = all.at(name);
            std::erase_if(words, [&](const NameWord& word) {
                return !a.is_set_apart_by(word, b) && !b.is_set_apart_by(word, a);
            });
            labels[name] = join(transformed(words, &NameWord::text), " ");
        }
    }
    return labels;
}

std::string key_in(const SuiteResults& file, const Reported& benchmark) {
    return file.scopes_may_vary ? benchmark.identity.key_without_scope() : benchmark.identity.key();
}

}  // namespace

std::string without_run_number(std::string name) {
    static const Regex number(
        R"((?i)(?:\A|[^a-z])(?:run|rep(?:eat|etition)?|trial|round|iter(?:ation)?|attempt|seed)[-_ ]?#?\d+)");
    number.replace_all(name, "");
    return name;
}

void keep_named_files_apart(std::vector<SuiteResults>& files_of_a, std::vector<SuiteResults>& files_of_b) {
    if (files_of_a.size() < 2 && files_of_b.size() < 2) return;
    const std::array sides{&files_of_a, &files_of_b};
    std::map<std::string, Holders> holders;
    Words words;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        for (const SuiteResults& file : *sides.at(side)) {
            words[file.file] = words_in(file.file);
            for (const Reported& benchmark : file.benchmarks()) {
                std::vector<std::string>& names = holders[key_in(file, benchmark)].at(side);
                if (names.empty() || names.back() != file.file) names.push_back(file.file);
            }
        }
    }
    // Most benchmarks lie in the same files.
    std::map<Holders, Params> known;
    std::map<std::string, Params*> labels;
    for (const auto& [key, names] : holders) {
        const auto [found, is_new] = known.try_emplace(names);
        if (is_new) found->second = labels_for(names, words);
        labels[key] = &found->second;
    }
    for (std::vector<SuiteResults>* side : sides) {
        for (SuiteResults& file : *side)
            file.add_parameter(
                "file", [&](const Reported& each) { return labels.at(key_in(file, each))->at(file.file); });
    }
}

}  // namespace regress::inline results
