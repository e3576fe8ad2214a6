#include "workflows/bisect/hunk_errors.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::bisect {
namespace {

// An error's own line, and those that belong to it, such as notes and quoted source.
struct Complaint {
    std::string headline;
    std::string text;
};

std::vector<Complaint> complaints_in(std::string_view output) {
    constexpr std::size_t most_complaints = 5;
    constexpr std::size_t most_lines = 30;
    static const Regex error(
        R"((?i)\berror(?:\[\w+\]| \w+)?:|undefined (?:reference|symbol)|multiple definition)");
    static const Regex other(
        R"((?i)\bwarning\b[^:]*:|: In (?:member )?function|^(?:g?make|ninja)\b|^\[\d+/\d+\])");
    static const Regex colour(R"(\x1b\[[0-9;]*[mK])");
    std::string plain(output);
    colour.replace_all(plain, "");
    const std::vector<std::string> lines = split(trim(plain), '\n');
    std::vector<Complaint> complaints;
    std::size_t room = 0;
    for (const std::string& line : lines) {
        if (error.is_in(line)) {
            if (complaints.size() == most_complaints) break;
            complaints.push_back({line});
            room = most_lines;
        } else if (other.is_in(line)) {
            room = 0;
        }
        if (room == 0) continue;
        complaints.back().text += line + '\n';
        --room;
    }
    if (!complaints.empty()) return complaints;
    // An interpreter ends with its complaint, and names the innermost place last.
    Complaint last{lines.back()};
    for (std::size_t line = 0; line < std::min(lines.size(), most_lines); ++line)
        last.text += lines[lines.size() - 1 - line] + '\n';
    return {last};
}

// How much each hunk seems to have to do with one complaint.
class Suspicion {
public:
    Suspicion(const search::MemberSet& mix, const git::Changes& changes) : mix_(&mix), changes_(&changes) {}

    void add_places(const std::string& text) {
        static const Regex place(R"re(([\w./+-]+\.\w+)(?::|\(|: |: line |", line )(\d{1,9}))re");
        double weight = of_own_place;
        for (const Regex::Groups& found : place.find_all(text)) {
            if (add_place(found[1], std::stoul(std::string(found[2])), weight)) weight = of_other_place;
        }
    }

    void add_names(const Complaint& complaint, const HunkNames& names) {
        static const Regex quoted(R"((?:‘|['`"])[^'`"\n]*?(?:’|['`"]))");
        std::string subjects;
        for (const Regex::Groups& found : quoted.find_all(complaint.headline)) subjects += found[0];
        add_words(subjects.empty() ? complaint.headline : subjects, of_subject, names);
        add_words(complaint.text, of_other_word, names);
    }

    // The most suspect of these hunks, if any is suspect enough.
    [[nodiscard]] std::optional<std::size_t> first_of(const search::MemberSet& hunks, double least) const {
        std::optional<std::size_t> first;
        for (const auto& [hunk, score] : scores_) {
            if (score <= least || !hunks.contains(hunk)) continue;
            first = hunk;
            least = score;
        }
        return first;
    }

private:
    static constexpr double of_own_place = 8;
    static constexpr double of_other_place = 2;
    static constexpr double of_subject = 4;
    static constexpr double of_other_word = 0.3;
    static constexpr std::array of_role{0.2, 1.0, 3.0};  // as factors
    static constexpr double of_nearness = 0.25;

    // The line counts in the mix. False if the file has no hunks.
    bool add_place(std::string_view file, std::size_t line, double weight) {
        while (file.starts_with("./") || file.starts_with("../")) file.remove_prefix(file.find('/') + 1);
        const std::string named = "/" + std::string(file);
        const std::vector<git::Changes::Piece>& pieces = changes_->pieces();
        bool has_hunks = false;
        double shift = 0;
        for (std::size_t hunk = 0; hunk < pieces.size(); ++hunk) {
            const git::Changes::Piece& piece = pieces[hunk];
            if (hunk > 0 && piece.file != pieces[hunk - 1].file) shift = 0;
            const std::string own = "/" + changes_->file_of(hunk);
            if (!own.ends_with(named) && !named.ends_with(own)) continue;
            has_hunks = true;
            const auto count =
                static_cast<double>(mix_->contains(hunk) ? piece.added.count : piece.removed.count);
            const double above =
                static_cast<double>(piece.removed.start) + shift + 1 - static_cast<double>(line);
            const double distance = std::max(above + (count == 0 ? 0.5 : 0), 1 - above - count);
            scores_[hunk] += distance <= 0 ? weight : of_nearness * weight / (1 + distance);
            shift += count - static_cast<double>(piece.removed.count);
        }
        return has_hunks;
    }

    // A name that many hunks have says little of each.
    void add_words(const std::string& text, double weight, const HunkNames& names) {
        static const Regex word(R"([A-Za-z_]\w*)");
        std::set<std::string> words;
        for (const Regex::Groups& found : word.find_all(text)) words.emplace(found[0]);
        for (const std::string& name : words) {
            const std::map<std::size_t, HunkNames::Role> roles = names.mentioning(name);
            std::array<double, of_role.size()> counts{};
            for (const auto& [hunk, role] : roles) ++counts.at(static_cast<std::size_t>(role));
            for (const auto& [hunk, role] : roles) {
                const auto kind = static_cast<std::size_t>(role);
                scores_[hunk] += weight * of_role.at(kind) / counts.at(kind);
            }
        }
    }

    const search::MemberSet* mix_;
    const git::Changes* changes_;
    std::map<std::size_t, double> scores_;
};

}  // namespace

std::vector<search::Need> needs_shown_by(std::string_view output, const search::MemberSet& mix,
                                         const search::MemberSet& whole, const git::Changes& changes,
                                         const HunkNames& names) {
    // A later error may only follow from an earlier one, so it counts only if it is plain.
    constexpr double plain = 1;
    const search::MemberSet present = search::without(mix, names.idle());
    const search::MemberSet lacking = search::without(search::without(whole, mix), names.idle());
    std::vector<search::Need> needs;
    for (const Complaint& complaint : complaints_in(output)) {
        Suspicion suspicion(mix, changes);
        suspicion.add_places(complaint.text);
        suspicion.add_names(complaint, names);
        const double least = needs.empty() ? 0 : plain;
        const std::optional<std::size_t> member = suspicion.first_of(present, least);
        const std::optional<std::size_t> needed = suspicion.first_of(lacking, least);
        if (member && needed) needs.push_back({*member, *needed});
    }
    return needs;
}

}  // namespace regress::bisect
