#include "workflows/bisect/hunk_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "git/names.hpp"
#include "process/signals.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::bisect {
namespace {

using Piece = git::Changes::Piece;
using Tokens = std::span<const git::Token>;

// Null for what is binary, or too large to be written by hand.
git::FileVersion::Text source_text(const git::FileVersion& version, git::FileVersion::Text at_hand) {
    constexpr std::size_t most_bytes = 1U << 20U;
    if ((at_hand ? at_hand->size() : version.size()) > most_bytes) return nullptr;
    const git::FileVersion::Text text = at_hand ? std::move(at_hand) : version.content();
    return text->find('\0') == std::string::npos ? text : nullptr;
}

Tokens tokens_in(Tokens all, const Piece& piece, const git::Changes::Lines& lines) {
    if (piece.kind == git::Changes::Kind::whole_file) return all;
    return {std::ranges::lower_bound(all, lines.first_byte, {}, &git::Token::byte),
            std::ranges::lower_bound(all, lines.end_byte, {}, &git::Token::byte)};
}

HunkNames::Mentions mentions_in(Tokens tokens) {
    HunkNames::Mentions mentions;
    for (const git::Token& token : tokens) {
        const auto add = [&](const std::string& name) {
            HunkNames::Mention& mention = mentions[name];
            mention = {mention.is_declared || token.is_declared,
                       std::max(mention.end_of_scope, token.end_of_scope)};
        };
        if (token.is_name()) add(std::string(token.text));
        if (token.arity > 0) add(fmt::format("{}/{}", token.text, token.arity - 1));
    }
    return mentions;
}

int brackets_opened_by(Tokens tokens) {
    int opened = 0;
    for (const git::Token& token : tokens) {
        if (token.text == "(" || token.text == "[" || token.text == "{") ++opened;
        if (token.text == ")" || token.text == "]" || token.text == "}") --opened;
    }
    return opened;
}

bool declares(const HunkNames::Mentions& mentions, const std::string& name) {
    return mentions.contains(name) && mentions.at(name).is_declared;
}

}  // namespace

HunkNames::HunkNames(const git::Changes& changes) : changes_(&changes) {
    const std::vector<Piece>& pieces = changes.pieces();
    for (Side& side : sides_) {
        side.mentions.resize(pieces.size());
        side.first_bytes.resize(pieces.size());
        side.names.resize(changes.files().size());
    }
    for (std::size_t file = 0; file < changes.files().size(); ++file) {
        process::throw_if_interrupted();
        const auto own = std::ranges::equal_range(pieces, file, {}, &Piece::file);
        read_file(file, own.begin() - pieces.begin(), own.end() - pieces.begin());
    }
    for (std::size_t at = 0; at < sides_.size(); ++at) {
        Side& side = sides_.at(at);
        for (std::size_t hunk = 0; hunk < pieces.size(); ++hunk) {
            for (const auto& [name, mention] : side.mentions[hunk]) {
                side.hunks[name].push_back(hunk);
                if (mention.is_declared && !declares(sides_.at(1 - at).mentions[hunk], name))
                    side.declarers[name].push_back(hunk);
            }
        }
    }
}

void HunkNames::read_file(std::size_t file, std::size_t first_hunk, std::size_t end) {
    static const Regex document(
        R"((?i)\.(?:md|rst|adoc)\z|(?:\A|/)(?:readme|news|changelog|\.gitignore)[^/]*\z)");
    const git::ChangedFile& changed = changes_->files()[file];
    if (document.is_in(changed.path)) {
        for (std::size_t hunk = first_hunk; hunk < end; ++hunk) idle_.insert(hunk);
        return;
    }
    const std::array texts{source_text(changed.before, changed.old_text),
                           source_text(changed.after, changed.new_text)};
    if (!texts[0] || !texts[1]) return;
    const std::array tokens{git::tokens_of(*texts[0], changed.old_path),
                            git::tokens_of(*texts[1], changed.path)};
    for (std::size_t at = 0; at < sides_.size(); ++at) {
        for (const auto& [name, mention] : mentions_in(tokens.at(at))) sides_.at(at).names[file].insert(name);
    }
    int open = 0;
    std::size_t opener = 0;
    for (std::size_t hunk = first_hunk; hunk < end; ++hunk) {
        const Piece& piece = changes_->pieces()[hunk];
        const std::array own{tokens_in(tokens[0], piece, piece.removed),
                             tokens_in(tokens[1], piece, piece.added)};
        for (std::size_t at = 0; at < sides_.size(); ++at) {
            sides_.at(at).mentions[hunk] = mentions_in(own.at(at));
            sides_.at(at).first_bytes[hunk] = (at == 0 ? piece.removed : piece.added).first_byte;
        }
        if (piece.kind != git::Changes::Kind::lines) continue;
        if (std::ranges::equal(own[0], own[1], {}, &git::Token::text, &git::Token::text)) idle_.insert(hunk);
        // A hunk that leaves a bracket open goes with the one that closes it.
        const int opened = brackets_opened_by(own[1]) - brackets_opened_by(own[0]);
        if (opened == 0) continue;
        if (open != 0) brackets_.insert(brackets_.end(), {{hunk, opener}, {opener, hunk}});
        open += opened;
        opener = hunk;
    }
}

// The hunks that bring in what `hunk` uses: the one in whose scope it lies, or for a name that its file did
// not have, the nearest.
std::vector<std::size_t> HunkNames::declarers_for(std::size_t hunk, const std::string& name, const Side& side,
                                                  const Side& other) const {
    constexpr std::size_t most_elsewhere = 2;  // a header and a source
    const auto found = side.declarers.find(name);
    if (found == side.declarers.end()) return {};
    const std::vector<std::size_t>& all = found->second;
    const auto file_of = [&](std::size_t each) { return changes_->pieces()[each].file; };
    const auto here = std::ranges::equal_range(all, file_of(hunk), {}, file_of);
    const auto next = std::ranges::lower_bound(here, hunk);
    const bool is_new = !other.names[file_of(hunk)].contains(name);
    if (next != here.begin()) {
        const std::size_t above = *std::prev(next);
        if (is_new || side.mentions[above].at(name).end_of_scope > side.first_bytes[hunk]) return {above};
    }
    if (!is_new) return {};
    if (next != here.end()) return {*next};
    if (all.size() > most_elsewhere) return {};
    std::vector<std::size_t> elsewhere = all;
    std::erase_if(elsewhere, [&](std::size_t each) {
        return !git::share_a_language(changes_->file_of(each), changes_->file_of(hunk));
    });
    return elsewhere;
}

std::vector<search::Need> HunkNames::uses_in(const Side& side, const Side& other) const {
    std::vector<search::Need> uses;
    for (std::size_t hunk = 0; hunk < side.mentions.size(); ++hunk) {
        for (const auto& [name, mention] : side.mentions[hunk]) {
            if (mention.is_declared || other.mentions[hunk].contains(name)) continue;
            for (const std::size_t declarer : declarers_for(hunk, name, side, other))
                uses.push_back({hunk, declarer});
        }
    }
    return uses;
}

std::vector<search::Need> HunkNames::needs() const {
    std::vector<search::Need> needs = uses_in(sides_[1], sides_[0]);
    // A declaration can go only when its uses have.
    for (const auto& [user, declarer] : uses_in(sides_[0], sides_[1])) needs.push_back({declarer, user});
    append(needs, brackets_);
    return needs;
}

std::map<std::size_t, HunkNames::Role> HunkNames::mentioning(const std::string& name) const {
    std::map<std::size_t, Role> hunks;
    for (const Side& side : sides_) {
        if (!side.hunks.contains(name)) continue;
        for (const std::size_t hunk : side.hunks.at(name)) {
            const std::size_t file = changes_->pieces()[hunk].file;
            const bool is_old = sides_[0].names[file].contains(name) && sides_[1].names[file].contains(name);
            const Role use = is_old ? Role::uses_old : Role::uses;
            hunks[hunk] = std::max(hunks[hunk], declares(side.mentions[hunk], name) ? Role::declares : use);
        }
    }
    return hunks;
}

}  // namespace regress::bisect
