#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace regress::inline results {

// A remark in a report. No code decides by one. Each is of a kind in results/note_kinds.hpp.
class Note {
public:
    // A detail would not change what the reader does.
    enum class Weight : bool { advice, detail };

    // `kind` lasts as long as the program.
    Note(std::string text, std::string_view kind, Weight weight)
        : text_(std::move(text)), kind_(kind), weight_(weight) {}

    // In the words of a saved report, or of a user's program.
    static Note quoting(std::string text, Weight weight = Weight::advice) {
        return {std::move(text), {}, weight};
    }

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    friend class Notes;

    std::string text_;
    std::string_view kind_;
    Weight weight_;
};

// Each once, in the order in which they came. After the first few of a kind, the others are details.
class Notes {
public:
    void add(Note note) {
        constexpr std::size_t most_of_a_kind = 3;
        if (!known_.insert(note.text_).second) return;
        if (!note.kind_.empty() && ++counts_[note.kind_] > most_of_a_kind)
            note.weight_ = Note::Weight::detail;
        notes_.push_back(std::move(note));
    }
    void add(const std::vector<Note>& notes) {
        for (const Note& note : notes) add(note);
    }
    void add(const Notes& others) { add(others.notes_); }

    [[nodiscard]] bool empty() const { return notes_.empty(); }

    [[nodiscard]] std::vector<std::string> texts(std::optional<Note::Weight> only = {}) const {
        std::vector<std::string> texts;
        for (const Note& note : notes_) {
            if (only.value_or(note.weight_) == note.weight_) texts.push_back(note.text_);
        }
        return texts;
    }

private:
    std::vector<Note> notes_;
    std::set<std::string> known_;
    std::map<std::string_view, std::size_t> counts_;
};

}  // namespace regress::inline results
