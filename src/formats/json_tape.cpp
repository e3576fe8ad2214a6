#include "formats/json_tape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "util/printable.hpp"

namespace regress::formats {
namespace {

using Type = JsonTape::Type;

// The parser tells no positions, so it reads through a pointer that we can see.
struct Cursor {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    char operator*() const { return **at; }
    Cursor& operator++() {
        ++*at;
        return *this;
    }
    bool operator==(const Cursor& other) const { return *at == *other.at; }

    const char** at;
};

// The library's message, less its code and its own count of lines.
std::string reason_in(std::string_view message) {
    const std::size_t dash = message.find(" - ");
    return shorten(
        printable(message.substr(dash != std::string_view::npos ? dash + 3 : message.find("] ") + 2)), 120);
}

class Recorder {
public:
    Recorder(JsonTape& tape, const char* const& at) : tape_(&tape), at_(&at) {}

    bool null() { return add(Type::null); }
    bool boolean(bool flag) { return add(flag ? Type::yes : Type::no); }
    bool number_integer(std::int64_t number) { return number_float(static_cast<double>(number), {}); }
    bool number_float(double number, const std::string& /*text*/) {
        return add(Type::number, std::bit_cast<std::uint64_t>(number));
    }
    bool number_unsigned(std::uint64_t number) {
        const bool stands_in =
            number == 0 && tape_->non_numbers && std::ranges::binary_search(*tape_->non_numbers, offset());
        return stands_in ? number_float(std::nan(""), {}) : add(Type::whole, number);
    }
    bool string(const std::string& text) { return add(Type::text, std::bit_cast<std::uint64_t>(keep(text))); }
    static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
    bool key(const std::string& text) {
        key_ = keep(text);
        return true;
    }
    bool start_object(std::size_t /*size*/) { return open(Type::object); }
    bool start_array(std::size_t /*size*/) { return open(Type::list); }
    bool end_object() { return end_array(); }
    bool end_array() {
        tape_->values[open_.back()].end = static_cast<std::uint32_t>(tape_->values.size());
        open_.pop_back();
        return true;
    }
    bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const std::exception& cause) {
        error = reason_in(cause.what());
        return false;
    }

    std::string error;

private:
    // Of the last character read. After a number, that is the one that ended it.
    [[nodiscard]] std::size_t offset() const { return *at_ - 1 - tape_->source.data(); }

    JsonTape::Span keep(const std::string& text) {
        const JsonTape::Span span{static_cast<std::uint32_t>(tape_->strings.size()),
                                  static_cast<std::uint32_t>(text.size())};
        tape_->strings += text;
        return span;
    }

    bool add(Type type, std::uint64_t bits = 0) {
        const auto end = static_cast<std::uint32_t>(tape_->values.size() + 1);
        tape_->values.push_back(
            {std::exchange(key_, {}), bits, end, static_cast<std::uint32_t>(offset()), type});
        return true;
    }

    bool open(Type type) {
        open_.push_back(tape_->values.size());
        if (open_.size() > JsonTape::deepest_nesting)
            error = fmt::format("nested too deeply, over {} levels", JsonTape::deepest_nesting);
        return error.empty() && add(type);
    }

    JsonTape* tape_;
    const char* const* at_;
    std::vector<std::size_t> open_;
    JsonTape::Span key_;
};

// Python and C write these bare, though JSON has no such numbers. Each becomes a 0 of the same length.
std::vector<std::size_t> replace_non_numbers(std::string& text) {
    std::vector<std::size_t> ends;
    for (const std::string_view word : {"NaN", "nan", "Infinity", "Inf", "inf"}) {
        std::size_t scanned = 0;
        bool in_string = false;
        for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
            const std::size_t end = at + word.size();
            if (std::string_view(",]} \t\r\n").find(text[end]) == std::string_view::npos) continue;
            for (; scanned < at; ++scanned) {
                if (text[scanned] == '\\')
                    ++scanned;
                else if (text[scanned] == '"' || text[scanned] == '\n')
                    in_string = text[scanned] == '"' && !in_string;
            }
            if (in_string) continue;
            const std::size_t start = at > 0 && text[at - 1] == '-' ? at - 1 : at;
            text.replace(start, end - start, std::string(end - start - 1, ' ') + "0");
            ends.push_back(end);
        }
    }
    std::ranges::sort(ends);
    return ends;
}

}  // namespace

JsonTape::JsonTape(std::string text, std::string file_name, std::string next_step)
    : source(std::move(text)), file(std::move(file_name)), advice(std::move(next_step)) {}

JsonTape::Outcome JsonTape::read(std::size_t from, bool alone) {
    const std::size_t before = values.size();
    const char* at = source.data() + from;
    const char* end = source.data() + source.size();
    Recorder recorder(*this, at);
    if (!nlohmann::json::sax_parse(Cursor{&at}, Cursor{&end}, &recorder, nlohmann::json::input_format_t::json,
                                   alone)) {
        values.resize(before);
        // Few files have any, and looking for them takes a tenth as long as parsing.
        if (!non_numbers && !non_numbers.emplace(replace_non_numbers(source)).empty())
            return read(from, alone);
    }
    return {static_cast<std::size_t>(at - source.data()), recorder.error};
}

std::string JsonTape::place_of(std::size_t offset) const {
    return fmt::format("{}:{}", file,
                       1 + std::ranges::count(std::string_view(source).substr(0, offset), '\n'));
}

}  // namespace regress::formats
