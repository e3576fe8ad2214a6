#include "results/origin.hpp"

#include <fmt/core.h>

#include "util/errors.hpp"

namespace regress {

std::vector<std::string> words_of(const OptionValues& recipe) {
    std::vector<std::string> words;
    for (const auto& [option, values] : recipe) {
        for (const std::string& value : values) words.insert(words.end(), {"--" + option, value});
    }
    return words;
}

void Origin::blame(const std::function<void()>& work) const {
    try {
        work();
    } catch (const FileError&) {
        throw;
    } catch (const UsageError& error) {
        // An error about an option starts with its name.
        const std::string_view message = error.what();
        if (message.starts_with("--")) {
            const std::size_t end = std::min(message.find_first_of(" :"), message.size());
            if (const auto found = options.find(std::string(message.substr(2, end - 2)));
                found != options.end())
                throw FileError(fmt::format("{}{}", found->second, message.substr(end)));
        }
        if (place.empty()) throw;
        throw FileError(fmt::format("{}: {}", place, message));
    }
}

}  // namespace regress
