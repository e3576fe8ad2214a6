#pragma once

#include <set>
#include <string>
#include <vector>

namespace regress::inline results {

// A remark in a report. No code decides by one. Each is of a kind in results/note_kinds.hpp.
class Note {
public:
    // In the words of a saved report, or of a user's program.
    static Note quoting(std::string text) { return Note(std::move(text)); }

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    explicit Note(std::string text) : text_(std::move(text)) {}

    std::string text_;
};

// Each once, in the order in which they came.
class Notes {
public:
    void add(const Note& note) {
        if (known_.insert(note.text()).second) texts_.push_back(note.text());
    }
    void add(const std::vector<Note>& notes) {
        for (const Note& note : notes) add(note);
    }
    void add(const Notes& others) {
        for (const std::string& text : others.texts_) add(Note::quoting(text));
    }

    [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

private:
    std::vector<std::string> texts_;
    std::set<std::string> known_;
};

}  // namespace regress::inline results
