#pragma once

#include <set>
#include <string>

#include "store/cache.hpp"

namespace regress::build {

// A checkout that stays in one place from build to build, so that each redoes only what changed.
class IncrementalCheckout {
public:
    explicit IncrementalCheckout(store::CacheEntry entry) : entry_(std::move(entry)) {}

    [[nodiscard]] const fs::path& home() const { return entry_.folder(); }
    [[nodiscard]] fs::path tree() const { return home() / "tree"; }
    [[nodiscard]] const std::optional<store::CacheRecord>& record() const { return entry_.record(); }

    // Whether an earlier build has left something here to build on.
    [[nodiscard]] bool is_used() const;

    // Makes the sources here those of another checkout, touching only the files that differ.
    // The checkout counts as half-written until `finish`. False if there was nothing to build on.
    // `build_words` are those of the build command, which may name its scripts. After another `setup` it
    // starts from scratch, since that one's files may be older than what was built.
    bool start(const fs::path& sources, const std::set<std::string>& build_words, const std::string& setup);
    void finish(const store::CacheRecord& record) { entry_.keep(record); }

    // Moves the tree aside until the next start, so that no run can load anything from it.
    void hide() noexcept;

    void empty() { entry_.empty(); }

private:
    bool remove_outdated(const fs::path& sources, const std::set<std::string>& build_words);
    [[nodiscard]] fs::path hidden_tree() const { return home() / "hidden"; }

    store::CacheEntry entry_;
};

}  // namespace regress::build
